import sys
from pathlib import Path

# The build's modules are scripts, not a package: `packaging` is the name of a library.
sys.path.append(str(Path(__file__).parents[2] / "packaging"))
