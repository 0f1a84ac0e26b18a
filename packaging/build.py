"""Build this system's installers into dist/. Needs only Python 3.11 or later.

python3 packaging/build.py          for the system it runs on
python3 packaging/build.py --wine   for Windows, on Debian
"""

import argparse
import os
import sys
import venv
from pathlib import Path

from bootstrap import CONSTRAINTS, QT_LIBRARIES, call
from product import PACKAGING, ROOT, WORK
from shell import Failure, empty_folder, need_debian_packages, run

LINUX_TOOLS = ("binutils", "dpkg-dev", "libwayland-cursor0")


def install_linux_packages() -> None:
    need_debian_packages(*LINUX_TOOLS, *QT_LIBRARIES.values())
    if sys.base_prefix == "/usr":  # Debian splits its own Python into several packages
        python = f"python3.{sys.version_info.minor}"
        need_debian_packages(f"{python}-venv", f"lib{python}")


def clean_environment() -> Path:
    """A Python with only gdstudio and the build tools, so that nothing else can be bundled."""
    folder = WORK / "environment"
    venv.create(folder, clear=True, with_pip=True, symlinks=os.name != "nt")
    empty_folder(ROOT / "build" / "lib")  # or setuptools would ship modules since deleted
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    run(python, "-m", "pip", "install", "-q", "-c", CONSTRAINTS, ".[build]", cwd=ROOT)
    return python


def main() -> None:
    parser = argparse.ArgumentParser(description="Build gdstudio's installers into dist/.")
    parser.add_argument("--wine", action="store_true", help="build for Windows, on Debian")
    target = "wine" if parser.parse_args().wine else sys.platform
    os.umask(0o022)  # every user must be able to read what is installed
    if sys.platform == "linux":
        install_linux_packages()
    call(clean_environment(), PACKAGING / "assemble.py", target)


if __name__ == "__main__":
    try:
        main()
    except Failure as failure:
        sys.exit(f"FAIL: {failure}")
