"""Running programs, and the other chores that the builds and the checks share."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

from bootstrap import apt_install


class Failure(Exception):
    """A build or a check went wrong, in a way that the message explains."""


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise Failure(complaint)


def run(*command: str | Path, **options: Any) -> str:
    """Run a program to its end, and fail if it does."""
    finished = subprocess.run(command, stdin=subprocess.DEVNULL, text=True, **options)
    printed = f"{finished.stdout or ''}{finished.stderr or ''}"
    require(finished.returncode == 0, f"{command[0]} exited with {finished.returncode}\n{printed}")
    return finished.stdout or ""


def output(*command: str | Path, **options: Any) -> str:
    """What a program prints. Its warnings are shown only if it fails."""
    return run(*command, capture_output=True, errors="replace", **options).strip()


def need_debian_packages(*packages: str) -> None:
    listing = output("dpkg-query", "--show", "--showformat=${Package} ${db:Status-Status}\n")
    if missing := [name for name in packages if f"{name} installed" not in listing.splitlines()]:
        apt_install(missing)


def empty_folder(folder: Path) -> Path:
    if folder.exists():
        shutil.rmtree(folder)
    folder.mkdir(parents=True)
    return folder
