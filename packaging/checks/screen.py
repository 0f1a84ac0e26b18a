"""A virtual X screen, and the windows on it."""

import itertools
import os
import signal
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from product import WORK
from shell import need_debian_packages, require, run

FIRST_DISPLAY = 150  # well clear of real screens and of xvfb-run's 99
PATIENCE_SECONDS = 120
SCREENSHOTS = WORK / "screenshots"


@contextmanager
def running(*command: str | Path, **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    """Start a program, and afterwards end it and whatever it started."""
    options |= {"stdin": subprocess.DEVNULL, "start_new_session": True}
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGTERM)


@contextmanager
def virtual_screen() -> Iterator[None]:
    need_debian_packages("xvfb", "xdotool", "imagemagick")
    number = next(
        n for n in itertools.count(FIRST_DISPLAY) if not Path(f"/tmp/.X{n}-lock").exists()
    )
    os.environ["DISPLAY"] = f":{number}"
    server = ["Xvfb", f":{number}", "-screen", "0", "1440x900x24", "-noreset", "-displayfd", "1"]
    with running(*server, stdout=subprocess.PIPE) as process:
        # It prints a line once it is ready.
        require(process.stdout and process.stdout.readline(), "Xvfb did not start")
        yield


def wait_until(happened: Callable[[], object], complaint: str) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not happened():
        require(time.monotonic() < deadline, complaint)
        time.sleep(0.2)


def is_showing(title: str) -> bool:
    pattern = "".join(letter if letter.isascii() else ".+" for letter in title)  # in any encoding
    search = ["xdotool", "search", "--onlyvisible", "--name", pattern]
    return subprocess.run(search, capture_output=True).returncode == 0


@contextmanager
def window(title: str, picture: str, *command: str | Path, **options: Any) -> Iterator[None]:
    """Require that a command opens a window with this in its title, and keep a screenshot."""
    wait_until(lambda: not is_showing(title), f"an earlier window named {title} is still open")
    with running(*command, **options):
        wait_until(lambda: is_showing(title), f"no window named {title} appeared")
        time.sleep(3)  # to be drawn, or to crash
        require(is_showing(title), f"the window named {title} closed by itself")
        SCREENSHOTS.mkdir(parents=True, exist_ok=True)
        run("import", "-window", "root", SCREENSHOTS / f"{picture}.png")
        yield


def require_window(title: str, picture: str, *command: str | Path, **options: Any) -> None:
    with window(title, picture, *command, **options):
        pass
