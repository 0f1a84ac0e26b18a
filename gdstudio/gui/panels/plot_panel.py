"""A plot under a line that holds its legend and switches."""

from PySide6.QtWidgets import QWidget

from gdstudio.gui.panels.tile_frame import header
from gdstudio.gui.plots.plot import Plot
from gdstudio.gui.widgets.basics import button, column
from gdstudio.gui.widgets.key import Key


class PlotPanel(QWidget):
    def __init__(self, plot: Plot, before: QWidget | None = None, *after: QWidget) -> None:
        super().__init__()
        self.plot, self.key = plot, Key()
        self.unzoom = button(
            "Reset view",
            lambda: plot.studio.reset_zoom(plot.key),
            "Undo panning and zooming.",
            "chip",
        )
        self.unzoom.hide()
        line = header(*filter(None, [before]), self.key, self.unzoom, *after)
        self.setLayout(column(line, plot, gap=0))
        plot.studio.changed.connect(self._refresh)
        plot.presented.connect(self._refresh)

    def _refresh(self) -> None:
        if self.isVisible() and (snapshot := self.plot.studio.snapshot):
            self.key.show_entries(self.plot.legend(snapshot))
            studio, key = self.plot.studio, self.plot.key
            self.unzoom.setVisible(studio.view.zooms.get(key) != studio.home_zooms.get(key))
