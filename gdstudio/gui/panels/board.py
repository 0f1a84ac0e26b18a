"""The three plots, and whatever has been unfolded beside them."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QWidget

from gdstudio.document.topics import tiles_available, tiles_shown
from gdstudio.files.project import Tile
from gdstudio.gui.panels.plot_panel import PlotPanel
from gdstudio.gui.panels.tile_frame import TileFrame
from gdstudio.gui.panels.upper_tiles import CostTile, FitTile
from gdstudio.gui.plots.history_plot import uses_log_work
from gdstudio.gui.plots.loss_plot import LossPlot, can_log_cost
from gdstudio.gui.studio import Studio
from gdstudio.gui.widgets.basics import chip, column, label, row
from gdstudio.gui.widgets.containers import card
from gdstudio.gui.widgets.key import Key, run_entries

if TYPE_CHECKING:
    from gdstudio.gui.panels.side_panel import SidePanel

GAP = 8
_NARROWEST_LOSS = 270
_AT_FIRST: list[Tile] = ["fit", "cost", "loss"]
_ACROSS, _DOWN = QBoxLayout.Direction.LeftToRight, QBoxLayout.Direction.TopToBottom


class Board(QWidget):
    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._studio = studio
        self.fit_tile, self.cost_tile = FitTile(studio), CostTile(studio)
        self.data, self.contour = self.fit_tile.data, self.cost_tile.contour
        self.loss = LossPlot(studio)
        self.side: SidePanel | None = None  # built on first use, so launching does not wait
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
        self.frames: dict[Tile, TileFrame] = {}
        self._upper = row(
            self._frame("fit", self.fit_tile), self._frame("cost", self.cost_tile), gap=GAP
        )
        self._lower = row(self._frame("loss", loss), gap=GAP)
        self._rows = column(self._upper, self._lower, gap=GAP)
        layout = column(self._key_card, self._rows, gap=GAP)
        layout.setStretchFactor(self._rows, 1)
        self.setLayout(layout)
        self._share_room()
        studio.changed.connect(self._refresh)

    @property
    def available(self) -> list[Tile]:
        snapshot = self._studio.snapshot
        return tiles_available(snapshot, self._studio.view) if snapshot else _AT_FIRST

    @property
    def shown(self) -> list[Tile]:
        snapshot = self._studio.snapshot
        return tiles_shown(snapshot, self._studio.view) if snapshot else _AT_FIRST

    def enlarge_next(self) -> None:
        """Each tile alone in turn, and then all again."""
        tiles, enlarged = self.available, self._studio.view.enlarged
        later = tiles[tiles.index(enlarged) + 1 :] if enlarged in tiles else tiles
        self._studio.set_view(enlarged=later[0] if later else None)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._share_room()

    def _frame(self, tile: Tile, contents: QWidget) -> TileFrame:
        self.frames[tile] = TileFrame(contents, partial(self._toggle_enlarged, tile))
        return self.frames[tile]

    def _toggle_enlarged(self, tile: Tile) -> None:
        self._studio.set_view(enlarged=None if self._studio.view.enlarged == tile else tile)

    def _refresh(self) -> None:
        if not (snapshot := self._studio.snapshot):
            return
        view = self._studio.view
        self.log_cost.setEnabled(can_log_cost(snapshot))
        self.log_cost.setChecked(view.log_cost and can_log_cost(snapshot))
        self.log_work.setChecked(uses_log_work(self._studio))
        self.run_key.show_entries(run_entries(snapshot))
        shown, several = self.shown, len(self.available) > 1
        if "side" in shown:
            self._built_side().show_tabs(list(self._studio.topics), view.tab)
        for tile, frame in self.frames.items():
            frame.setVisible(tile in shown)
            frame.offer_switch(several, enlarged=len(shown) == 1)
        self._share_room()

    def _built_side(self) -> "SidePanel":
        if not self.side:
            from gdstudio.gui.panels.side_panel import SidePanel

            self.side = SidePanel(self._studio)
            self._lower.addWidget(self._frame("side", self.side))
        return self.side

    def _share_room(self) -> None:
        shown, short = self.shown, self.height() < 420
        with_side = "side" in shown
        # In a short window the table of runs has to serve as their key.
        several = len(self._studio.project.runs) > 1
        self._key_card.setVisible(several and not (short and with_side and len(shown) > 2))
        # A lone pair goes whichever way leaves the two closer to square.
        pair = len(shown) == 2
        way = _ACROSS if self.width() > 1.2 * self.height() and not with_side else _DOWN
        self._rows.setDirection(way if pair else _DOWN)
        for layout in (self._upper, self._lower):
            layout.setDirection(way if pair else _ACROSS)
        upper = 52 if pair or (short and with_side) else 55 if with_side else 58 if short else 62
        self._rows.setStretch(0, upper * bool({"fit", "cost"} & {*shown}))
        self._rows.setStretch(1, (100 - upper) * bool({"loss", "side"} & {*shown}))
        side = self.width() // 2
        if self.side and not pair:
            side = max(side, min(self.side.wanted_width, self.width() - _NARROWEST_LOSS))
        self._lower.setStretch(0, self.width() - side)
        self._lower.setStretch(1, side)
        # Their keys and menu items still work where the switches would be squashed.
        beside = with_side and len(shown) > 2
        for switch in (self.log_cost, self.log_work):
            switch.setVisible(not beside or self.width() - side >= _NARROWEST_LOSS - 10)
