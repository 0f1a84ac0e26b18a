"""What every installer says about gdstudio, and where the build keeps its files."""

import re
import tomllib
from pathlib import Path
from string import Template

PACKAGING = Path(__file__).resolve().parent
ROOT = PACKAGING.parent
DIST = ROOT / "dist"
WORK = ROOT / "build" / "installers"
ICONS = WORK / "icons"
ICON_SOURCE = ROOT / "resources" / "icons" / "gdstudio.svg"

# Read as text, because importing gdstudio needs numpy and a build starts from a bare Python.
VERSION: str = re.findall(
    r'__version__ = "(.+)"', (ROOT / "gdstudio" / "__init__.py").read_text("utf-8")
)[0]
SUMMARY: str = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["description"]

# The project has no domain or address, so these use names that nobody can own.
APP_ID = "local.gdstudio.gdstudio"
PUBLISHER = "The gdstudio project"
MAINTAINER = f"{PUBLISHER} <gdstudio@example.invalid>"

PROJECT_MIME_TYPE = "application/x-gdstudio-project"
PROJECT_TYPE_NAME = "gdstudio project"

FACTS = {
    "version": VERSION,
    "summary": SUMMARY,
    "app_id": APP_ID,
    "publisher": PUBLISHER,
    "maintainer": MAINTAINER,
    "mime_type": PROJECT_MIME_TYPE,
    "type_name": PROJECT_TYPE_NAME,
}


def filled(template: str, **more_facts: object) -> str:
    """The text of a file in templates/, with each $name replaced."""
    text = (PACKAGING / "templates" / template).read_text("utf-8")
    return Template(text).substitute(FACTS, **more_facts)


def artefact(ending: str) -> Path:
    return DIST / f"gdstudio-{VERSION}-{ending}"
