"""Where the frozen app starts."""

import os
import sys

from gdstudio.cli import main

if sys.platform == "linux":
    # A file manager or browser opened from the app must not load the app's libraries.
    os.environ["LD_LIBRARY_PATH"] = os.environ.get("LD_LIBRARY_PATH_ORIG", "")
    os.environ.pop("QT_PLUGIN_PATH", None)

sys.exit(main())
