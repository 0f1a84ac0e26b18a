"""The three plots, and whatever has been unfolded beside them."""

from typing import TYPE_CHECKING

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from gdstudio.document.snapshot import Snapshot
from gdstudio.gui import theme
from gdstudio.gui.panels.plot_panel import PlotPanel
from gdstudio.gui.panels.upper_tiles import CostTile, FitTile
from gdstudio.gui.plots.history_plot import uses_log_work
from gdstudio.gui.plots.loss_plot import LossPlot, can_log_cost
from gdstudio.gui.studio import Studio
from gdstudio.gui.widgets.basics import chip, column, label, row
from gdstudio.gui.widgets.containers import card
from gdstudio.gui.widgets.key import Key, KeyEntry

if TYPE_CHECKING:
    from gdstudio.gui.panels.side_panel import SidePanel

GAP = 8
_NARROWEST_LOSS = 270


class Board(QWidget):
    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._studio = studio
        self.fit_tile, self.cost_tile = FitTile(studio), CostTile(studio)
        self.data, self.contour, self.loss = (
            self.fit_tile.data,
            self.cost_tile.contour,
            LossPlot(studio),
        )
        self.side: SidePanel | None = None  # built on first use, so launching does not wait
        self._side_card: QFrame | None = None
        self.contour.hovered.connect(self.data.preview)

        self.log_cost = chip(
            "Log cost", lambda on: studio.set_view(log_cost=on), "Shows small costs clearly (L)"
        )
        self.log_work = chip(
            "Log steps",
            lambda on: studio.set_view(log_work=on),
            "Gives the first steps room (Shift+L)",
        )
        loss = PlotPanel(self.loss, label("Loss", bold=True), self.log_cost, self.log_work)
        self.run_key = Key(centred=True)
        self._key_card = card(column(self.run_key), (12, 2, 12, 2))
        self._key_card.hide()
        self._lower = row(_tile(loss), gap=GAP)
        upper = row(_tile(self.fit_tile), _tile(self.cost_tile), gap=GAP)
        self._rows = column(self._key_card, upper, self._lower, gap=GAP)
        self.setLayout(self._rows)
        self._share_room()
        studio.changed.connect(self._refresh)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._share_room()

    def _refresh(self) -> None:
        if not (snapshot := self._studio.snapshot):
            return
        self.log_cost.setEnabled(can_log_cost(snapshot))
        self.log_cost.setChecked(self._studio.view.log_cost and can_log_cost(snapshot))
        self.log_work.setChecked(uses_log_work(self._studio))
        colours, shown = theme.current(), sorted(snapshot.shown, key=lambda each: each.index)
        self.run_key.show_entries(
            [
                KeyEntry(
                    snapshot.names[s.index], colours.run_colour(s.look), theme.run_shape(s.look)
                )
                for s in shown
            ]
        )
        topics = self._side_topics(snapshot)
        if topics and not self.side:
            from gdstudio.gui.panels.side_panel import SidePanel

            self.side = SidePanel(self._studio)
            self.side.tabs.currentChanged.connect(self._share_room)
            self._side_card = _tile(self.side)
            self._lower.addWidget(self._side_card)
        if self.side and self._side_card:
            self.side.show_topics(topics)
            self._side_card.setVisible(bool(topics))
        self._share_room()

    def _side_topics(self, snapshot: Snapshot) -> dict[str, object]:
        """The side panel's tabs that apply, each with what it is about."""
        view, many = self._studio.view, snapshot.problem.parameters > 2
        topics = {
            "Values": many,
            "Parameters": many,
            "Runs": len(snapshot.runs) > 1,
            "Rate": any(entry.settings.schedule != "constant" for entry in snapshot.project.runs),
            "Sweep": view.sweep,
            "This step": view.inside,
        }
        return {title: topic for title, topic in topics.items() if topic}

    def _share_room(self, *_: int) -> None:
        with_side = self._side_card is not None and not self._side_card.isHidden()
        short = self.height() < 420
        # In a short window the table of runs has to serve as their key.
        self._key_card.setVisible(len(self._studio.project.runs) > 1 and not short)
        self._rows.setStretch(1, 52 if short else 55 if with_side else 62)
        self._rows.setStretch(2, 48 if short else 45 if with_side else 38)
        side = self.width() // 2
        if self.side:
            side = max(side, min(self.side.wanted_width, self.width() - _NARROWEST_LOSS))
        self._lower.setStretch(0, self.width() - side)
        self._lower.setStretch(1, side)


def _tile(contents: QWidget) -> QFrame:
    """Tiles share the room evenly, whatever is in them."""
    tile = card(column(contents), (12, 8, 10, 6))
    tile.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
    return tile
