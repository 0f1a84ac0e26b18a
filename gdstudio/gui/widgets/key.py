"""A one-line legend. It sits above its plot, so it never covers the data."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from gdstudio.gui import theme
from gdstudio.gui.plots.marks import Dots, Lines
from gdstudio.gui.widgets.basics import explain, painting

SWATCH, GAP = 23, 14


class KeyEntry(NamedTuple):
    text: str
    colour: str = ""  # none: just a note
    swatch: str = ""  # "line", "dashes", "ring" or a marker's shape


class Key(QWidget):
    """Entries come most important first; those that do not fit are left to the tooltip."""

    def __init__(self, *, centred: bool = False) -> None:
        super().__init__()
        self._centred = centred
        self.entries: list[KeyEntry] = []
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setFixedHeight(24)

    def show_entries(self, entries: list[KeyEntry]) -> None:
        if entries != self.entries:
            self.entries = entries
            explain(self, "; ".join(entry.text for entry in entries))
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with painting(self) as painter:
            painter.setFont(theme.font(13))
            metrics, fitted, room = (
                painter.fontMetrics(),
                list[tuple[KeyEntry, int]](),
                self.width(),
            )
            for entry in self.entries:
                swatch = SWATCH if entry.colour else 0
                text = metrics.elidedText(entry.text, Qt.TextElideMode.ElideRight, room - swatch)
                # Only a note may be cut short: half a number would be a wrong one.
                if text != entry.text and (fitted or entry.colour or room < 120):
                    break
                width = swatch + metrics.horizontalAdvance(text)
                fitted.append((entry._replace(text=text), width))
                room -= width + GAP
            x = (room + GAP - 1) // (2 if self._centred else 1)
            for entry, width in fitted:
                draw_entry(painter, entry, QRectF(x, 0, width + 1, self.height()))
                x += width + GAP


def draw_entry(painter: QPainter, entry: KeyEntry, place: QRectF) -> None:
    if entry.colour:
        draw_swatch(painter, entry, place.left() + 9, place.center().y())
    painter.setPen(QColor(theme.current().muted))
    painter.drawText(place, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, entry.text)


def draw_swatch(painter: QPainter, entry: KeyEntry, x: float, y: float) -> None:
    if entry.swatch in ("line", "dashes"):
        dashed, segment = entry.swatch == "dashes", np.array([[x - 8, y, x + 8, y]])
        Lines(segment, entry.colour, 1.6 if dashed else 2.5, dashed=dashed).draw(painter)
    elif entry.swatch == "ring":
        Dots(np.array([[x + 2, y]]), theme.current().card, 10, outline=entry.colour).draw(painter)
    else:
        Dots(np.array([[x + 2, y]]), entry.colour, 10, entry.swatch).draw(painter)
