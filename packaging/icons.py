"""The icon in each system's format, drawn from the one SVG."""

from pathlib import Path

from PIL import Image
from product import ICON_SOURCE, ICONS
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader
from shell import empty_folder, require

SIZES = (16, 24, 32, 48, 64, 128, 256, 512)


def png(size: int) -> Path:
    return ICONS / f"{size}.png"


def draw_icons() -> None:
    empty_folder(ICONS)
    for size in SIZES:
        reader = QImageReader(str(ICON_SOURCE))
        reader.setScaledSize(QSize(size, size))
        require(reader.read().save(str(png(size))), f"cannot draw {ICON_SOURCE}")
    *smaller, largest = (Image.open(png(size)) for size in SIZES)
    for name in ("gdstudio.ico", "gdstudio.icns"):
        largest.save(ICONS / name, append_images=smaller)
    _draw_installer_banner()


def _draw_installer_banner() -> None:
    """The picture beside the Windows installer's first and last pages, at twice NSIS's size."""
    banner, icon = Image.new("RGB", (328, 628), "#dcedf8"), Image.open(png(256))
    banner.paste(icon, (36, 72), mask=icon)
    banner.save(ICONS / "banner.bmp")
