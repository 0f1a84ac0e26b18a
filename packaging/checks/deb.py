"""The .deb and the portable archive, on this system."""

import os
import platform
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from product import APP_ID, PROJECT_MIME_TYPE, artefact
from shell import need_debian_packages, output, require, run

from checks.program import PROJECT, PROJECT_TITLE, step, try_commands
from checks.screen import require_window, virtual_screen

DESKTOP_ENTRY = "/usr/share/applications/gdstudio.desktop"
METAINFO = f"/usr/share/metainfo/{APP_ID}.metainfo.xml"
APT = ("env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq", "-y", "--no-install-recommends")
# What a desktop uses to open a file by its type.
DESKTOP_PACKAGES = ("desktop-file-utils", "libglib2.0-bin", "shared-mime-info")


def built_deb() -> Path:
    return artefact(f"linux-{output('dpkg', '--print-architecture')}.deb")


def as_student(home: str | Path, path: str | Path) -> list[str]:
    """The start of a command that runs without root, with a bare environment."""
    return [
        *("setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups", "env", "-i"),
        *(f"HOME={home}", f"PATH={path}", f"DISPLAY={os.environ['DISPLAY']}", "LANG=C.UTF-8"),
    ]


def check_deb() -> None:
    need_debian_packages("appstream", *DESKTOP_PACKAGES)
    with virtual_screen(), TemporaryDirectory() as folder:
        home = Path(folder)
        shutil.chown(home, "nobody")
        step("the .deb installs")
        output(*APT, "install", "--reinstall", built_deb())
        installed = output("dpkg", "--listfiles", "gdstudio").splitlines()
        try:
            _try_installed(home)
        finally:
            output(*APT, "remove", "gdstudio")
        step("removing it leaves nothing behind")
        left = [path for path in installed if "gdstudio" in path and os.path.lexists(path)]
        require(not left, f"still there: {left}")
        require(_type_of(home / PROJECT) != PROJECT_MIME_TYPE, ".gds is still registered")
        _try_portable(home)


def _try_installed(home: Path) -> None:
    step("its desktop entry and AppStream data are valid")
    complaints = output("desktop-file-validate", DESKTOP_ENTRY)
    require(not complaints, complaints)
    output("appstreamcli", "validate", "--no-net", METAINFO)

    programs = home / "bin"  # a PATH with gdstudio on it, and no Python
    programs.mkdir()
    (programs / "gdstudio").symlink_to("/usr/bin/gdstudio")
    student = as_student(home, programs)
    try_commands([*student, "gdstudio"], home)

    step("a double-click on a project opens it")
    found = _type_of(home / PROJECT)
    require(found == PROJECT_MIME_TYPE, f"a project's type is {found}")
    require_window(PROJECT_TITLE, "deb", *student, "/usr/bin/gio", "open", PROJECT, cwd=home)


def _try_portable(home: Path) -> None:
    step("the portable archive needs no links, which a USB stick cannot hold")
    stick = home / "USB stick"
    stick.mkdir()
    run("tar", "-xf", artefact(f"linux-{platform.machine()}.tar.xz"), "-C", stick)
    links = [path.name for path in stick.rglob("*") if path.is_symlink()]
    require(not links, f"it holds links: {links}")
    try_commands([*as_student(home, stick / "gdstudio"), "gdstudio"], home)


def _type_of(file: Path) -> str:
    return output("gio", "info", "--attributes=standard::content-type", file).split()[-1]
