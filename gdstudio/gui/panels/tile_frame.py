"""The card around a tile, with a switch in its corner to enlarge it."""

from collections.abc import Callable

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from gdstudio.gui.widgets.basics import column, explain, icon_button
from gdstudio.gui.widgets.icons import icon

_SWITCH_SIDE = 24


class TileFrame(QFrame):
    def __init__(self, contents: QWidget, toggle: Callable[[], None]) -> None:
        super().__init__()
        self.setObjectName("card")
        layout = column(contents)
        layout.setContentsMargins(12, 8, 10, 6)
        self.setLayout(layout)
        # Tiles share the room evenly, whatever is in them.
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.switch = icon_button("enlarge", "Enlarge this plot", toggle, "Enlarge this plot (E)")
        self.switch.setFixedSize(_SWITCH_SIDE, _SWITCH_SIDE)
        self.switch.setParent(self)
        self._enlarged = False

    def offer_switch(self, offered: bool, *, enlarged: bool) -> None:
        self.switch.setVisible(offered)
        if enlarged != self._enlarged:
            self._enlarged, title = enlarged, "Show every plot" if enlarged else "Enlarge this plot"
            self.switch.setIcon(icon("shrink" if enlarged else "enlarge"))
            self.switch.setAccessibleName(title)
            explain(self.switch, f"{title} ({'Esc' if enlarged else 'E'})")

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.switch.move(self.width() - _SWITCH_SIDE - 4, self.height() - _SWITCH_SIDE - 4)
