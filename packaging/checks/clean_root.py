"""The .deb on a minimal Debian, to prove that its Depends are enough."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from shell import need_debian_packages, output, require, run

from checks.deb import APT, DESKTOP_ENTRY, DESKTOP_PACKAGES, as_student, built_deb
from checks.program import NEW_TITLE, PROJECT, PROJECT_TITLE, step, try_commands
from checks.screen import require_window, virtual_screen

HOME = "/home/student"


def check_clean_root(suite: str = "bookworm") -> None:
    need_debian_packages("debootstrap")
    with virtual_screen(), TemporaryDirectory() as folder:
        root = Path(folder)
        root.chmod(0o755)
        # /proc is mounted in a private namespace, so it is gone when each command ends.
        inside = ["unshare", f"--root={root}", f"--wd={HOME}", "--mount-proc"]
        student = [*inside, *as_student(HOME, "/usr/bin")]
        home = root / HOME.lstrip("/")

        step(f"a minimal Debian {suite} takes the .deb with only its Depends, and no Python")
        output("debootstrap", "--variant=minbase", suite, root)
        home.mkdir()
        shutil.chown(home, "nobody")
        shutil.copy(built_deb(), root / "gdstudio.deb")
        output(*inside, *APT, "install", "/gdstudio.deb")
        require(not list(root.glob("usr/bin/python*")), "Python was installed")
        try_commands([*student, "gdstudio"], home)

        step("its desktop entry opens the window")
        # The launcher is only unpacked: installing it could bring a library that Depends forgot.
        output(*inside, *APT, "download", "libglib2.0-bin")
        run("dpkg-deb", "--extract", *home.glob("libglib2.0-bin*.deb"), home / "glib")
        launch = ["glib/usr/bin/gio", "launch", DESKTOP_ENTRY]
        require_window(NEW_TITLE, f"{suite}-menu", *student, *launch)

        step("with a desktop's file-type tools added, a double-click opens a project")
        output(*inside, *APT, "install", *DESKTOP_PACKAGES)
        require_window(PROJECT_TITLE, f"{suite}-project", *student, "gio", "open", PROJECT)
