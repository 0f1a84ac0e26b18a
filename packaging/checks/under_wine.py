"""The Windows installer and the portable zip, on a new Wine system that has no Python."""

import getpass
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import wine
from product import artefact
from shell import output, require, run
from wine import WINE, WINESERVER

from checks.program import NEW_TITLE, PROJECT, PROJECT_TITLE, step, try_commands
from checks.screen import require_window, virtual_screen, wait_until, window

INSTALLER = artefact("windows-x64-setup.exe")
REFUSED = 2


class Windows:
    """A Wine prefix, and where the installer puts things in it."""

    def __init__(self, prefix: Path) -> None:
        wine.make_prefix(prefix)
        self.prefix = prefix
        self.home = prefix / "drive_c/users" / getpass.getuser()
        self.installed = self.home / "AppData/Local/Programs/gdstudio"
        menu = self.home / "AppData/Roaming/Microsoft/Windows/Start Menu/Programs"
        self.shortcut = menu / "gdstudio.lnk"
        self.env = wine.environment(prefix) | {"LC_ALL": "C.UTF-8"}

    def status_of(self, *command: str | Path) -> int:
        return subprocess.run([WINE, *command], env=self.env, stdin=subprocess.DEVNULL).returncode

    def close_everything(self) -> None:
        subprocess.run([WINESERVER, "--kill"], env=self.env)  # fails if nothing is running
        run(WINESERVER, "--wait", env=self.env)

    def mentions_gdstudio(self, registry_file: str) -> bool:
        run(WINESERVER, "--wait", env=self.env)  # the registry is written out when Wine goes idle
        return "gdstudio" in (self.prefix / registry_file).read_text("utf-8")


def check_under_wine() -> None:
    with virtual_screen(), TemporaryDirectory() as folder:
        windows = Windows(Path(folder))
        try:
            _install(windows)
            try_commands([WINE, windows.installed / "gdstudio.com"], windows.home, env=windows.env)
            _open_windows(windows)
            _uninstall(windows)
            _try_portable(windows)
        finally:
            windows.close_everything()


def _install(windows: Windows) -> None:
    step("the installer shows its first page")
    require_window("gdstudio Setup", "wine-installer", WINE, INSTALLER, env=windows.env)
    windows.close_everything()

    step("it installs silently, for this user only")
    run(WINE, INSTALLER, "/S", env=windows.env)
    require(windows.mentions_gdstudio("user.reg"), "it registered nothing")
    require(not windows.mentions_gdstudio("system.reg"), "it wrote to the machine's registry")

    step("installing again clears the older version's files")
    stale = windows.installed / "_internal/older.dll"
    stale.touch()
    run(WINE, INSTALLER, "/S", env=windows.env)
    require(not stale.exists(), f"{stale.name} is still there")


def _open_windows(windows: Windows) -> None:
    step("the Start menu entry opens the window, and the installer will not replace a running app")
    with window(NEW_TITLE, "wine-menu", WINE, "start", "/unix", windows.shortcut, env=windows.env):
        require(windows.status_of(INSTALLER, "/S") == REFUSED, "the installer went ahead")
    windows.close_everything()

    step("a double-click on a project opens it")
    # Windows merges the user's file types into the machine's. Wine does not, so copy them.
    output(WINE, "reg", "copy", r"HKCU\Software\Classes", "HKCR", "/s", "/f", env=windows.env)
    double_click = (WINE, "start", "/unix", windows.home / PROJECT)
    require_window(PROJECT_TITLE, "wine-project", *double_click, env=windows.env)
    windows.close_everything()


def _uninstall(windows: Windows) -> None:
    step("the uninstaller removes everything but the user's own files")
    homework = windows.installed / "homework.gds"
    homework.touch()
    uninstaller = windows.installed / "uninstall.exe"
    run(WINE, uninstaller, "/S", env=windows.env)  # it returns at once, and works from a copy
    wait_until(lambda: not uninstaller.exists(), "the uninstaller did not finish")
    require(not windows.mentions_gdstudio("user.reg"), "it is still in the registry")
    require(not windows.shortcut.exists(), "it is still in the Start menu")
    left = list(windows.installed.glob("*"))
    require(left == [homework], f"the folder holds {left}")


def _try_portable(windows: Windows) -> None:
    step("the portable zip works where it is unpacked")
    stick = windows.home / "USB stick"
    shutil.unpack_archive(artefact("windows-x64.zip"), stick)
    try_commands([WINE, stick / "gdstudio/gdstudio.com"], windows.home, env=windows.env)
