"""What any installed gdstudio must be able to do."""

import json
import math
import zipfile
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from product import ROOT, VERSION
from shell import output, require

DEFAULT_THETA = (4.21509616, 2.77011339)
NEW_TITLE = "Untitled"
# The space and the accent catch bad quoting and encodings.
PROJECT_TITLE = "première leçon"
PROJECT = f"{PROJECT_TITLE}.gds"
LESSON = ROOT / "resources/lessons/03-one-update.json"
# What each export must hold. A formula that could not be typeset would be no image.
EXPORTS = {
    "scene.gif": b"NETSCAPE2.0",  # the mark of an animation
    "scene.html": b'alt="J = \\frac',
    "scene.pdf": b"%PDF",
    "scene.png": b"PNG",
    "scene.py": b"theta = theta - alpha * g",
    "scene.svg": b"<path",
}


def step(claim: str) -> None:
    print(f"- {claim}", flush=True)


def try_commands(program: Sequence[str | Path], folder: Path, **options: Any) -> None:
    """Use the command line and the self-test in a folder, and leave PROJECT there."""

    def gdstudio(*arguments: str) -> str:
        return output(*program, *arguments, cwd=folder, **options)

    step("it knows its version")
    printed = gdstudio("--version")
    require(printed == f"gdstudio {VERSION}", f"it printed {printed!r}")

    step("it fits the default data")
    require_fit(gdstudio("run", "--json"), DEFAULT_THETA)

    step("it reads a table, saves a project and reads that back")
    (folder / "line.csv").write_text("x,y\n0,1\n1,3\n2,5\n3,7\n")
    gdstudio("run", "--data", "line.csv", "--save", PROJECT)
    require_fit(gdstudio("run", PROJECT, "--json"), (1, 2))

    step("it exports a lesson's scene in each format")
    with zipfile.ZipFile(folder / "lesson.gds", "w") as lesson:
        lesson.write(LESSON, "project.json")
    for name, mark in EXPORTS.items():
        gdstudio("export", "lesson.gds", name, "--scene=1")
        require(mark in (folder / name).read_bytes(), f"{name} lacks {mark!r}")

    step("it passes its self-test")
    gdstudio("--self-test")


def require_fit(printed: str, theta: Sequence[float]) -> None:
    result = json.loads(printed)
    found = result["exact"]["theta"]
    require(math.dist(found, theta) < 1e-7, f"the exact fit is {found}, not {theta}")
    require(result["status"] == "converged", f"the run's status is {result['status']}")


def check_program(path: str) -> None:
    with TemporaryDirectory() as folder:
        try_commands([Path(path).resolve()], Path(folder))
