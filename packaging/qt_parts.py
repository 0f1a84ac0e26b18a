"""Which parts of Qt ship. The wheel also holds parts that the LGPL does not cover."""

import re
from pathlib import Path, PurePath

from shell import require

MODULES = {"QtCore", "QtGui", "QtWidgets", "QtSvg"}
SUPPORT = {
    *("pyside6", "QtDBus", "QtXcbQpa", "QtWaylandClient"),
    *("icudata", "icui18n", "icuuc"),
    *("msvcp140", "msvcp140_1", "msvcp140_2", "vcruntime140", "vcruntime140_1"),
}
PLUGINS = {
    *("qsvg", "qsvgicon", "qoffscreen"),
    *("qwindows", "qmodernwindowsstyle"),
    *("qcocoa", "qmacstyle"),
    *("qxcb", "qxdgdesktopportal", "qwayland", "xdg-shell", "adwaita", "bradient"),
    *("composeplatforminputcontextplugin", "ibusplatforminputcontextplugin"),
}
SHIPPED = {name.lower() for name in MODULES | SUPPORT | PLUGINS}

# A second opinion on the lists above, for the day someone adds to them.
GPL_ONLY = re.compile(
    r"qt(canvaspainter|charts|coap|datavisualization|graphs|grpc|httpserver|lottie|mqtt"
    r"|networkauth|qmlcompiler|quick3d|quicktimeline|virtualkeyboard|wayland(egl)?compositor"
    r"|-wayland-compositor)|qlottie"
)


def plain_name(file_name: str) -> str:
    """libQt6Svg.so.6, Qt6Svg.dll and QtSvg.framework are all "qtsvg"."""
    return file_name.lower().split(".")[0].removeprefix("lib").replace("qt6", "qt")


def is_unwanted(path: PurePath) -> bool:
    """Whether this file of the PySide6 package stays out of the bundle."""
    frameworks = [part for part in path.parts if part.endswith(".framework")]
    name = frameworks[0] if frameworks else path.name
    return "PySide6" in path.parts and plain_name(name) not in SHIPPED


def refuse_gpl_only(bundle: Path) -> None:
    found = sorted(path.name for path in bundle.rglob("*") if GPL_ONLY.match(plain_name(path.name)))
    require(not found, f"the bundle holds GPL-only parts of Qt: {', '.join(found)}")
