"""Freeze the app, inspect it and pack it. build.py runs this in the build environment."""

import sys
from pathlib import Path
from typing import Any

import linux
import macos
import qt_parts
import sizes
import windows
import wine
from icons import draw_icons
from product import DIST, PACKAGING, WORK
from shell import Failure, empty_folder, output


def freeze(target: str, *python: str | Path, **options: Any) -> Path:
    """Run PyInstaller, and return the folder that it filled."""
    print("Freezing the app for", target, flush=True)
    folder = empty_folder(WORK / target)
    output(  # through pipes: under Wine, Python cannot start if its output is a file
        *(*python, "-m", "PyInstaller", "--clean"),
        *("--distpath=frozen", "--workpath=analysis", PACKAGING / "gdstudio.spec"),
        cwd=folder,
        **options,
    )
    return folder / "frozen"


def assemble(target: str) -> None:
    draw_icons()
    if target == "wine":
        frozen = freeze(target, *wine.prepare_python(), env=wine.build_environment())
    else:
        frozen = freeze(target, sys.executable)
    bundle = frozen / ("gdstudio.app" if target == "darwin" else "gdstudio")
    qt_parts.refuse_gpl_only(bundle)
    DIST.mkdir(exist_ok=True)
    system = {"linux": linux, "darwin": macos, "win32": windows, "wine": windows}[target]
    downloads = system.pack(bundle)
    sizes.require_at_most(sizes.INSTALLED_LIMIT, bundle)
    for download in downloads:
        sizes.require_at_most(sizes.DOWNLOAD_LIMIT, download)
    print("PASS: built into", DIST)


if __name__ == "__main__":
    try:
        assemble(sys.argv[1])
    except Failure as failure:
        sys.exit(f"FAIL: {failure}")
