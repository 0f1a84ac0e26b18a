"""The three plots, and whatever has been unfolded beside them."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QStackedWidget, QWidget

from gdstudio.document.arithmetic import symbol
from gdstudio.document.scene import Scene
from gdstudio.gui import theme
from gdstudio.gui.panels.plot_panel import PlotPanel
from gdstudio.gui.plots.contour_plot import ContourPlot
from gdstudio.gui.plots.data_plot import DataPlot
from gdstudio.gui.plots.history_plot import uses_log_work
from gdstudio.gui.plots.loss_plot import LossPlot
from gdstudio.gui.studio import Studio
from gdstudio.gui.widgets.basics import chip, choice_box, column, explain, label, row
from gdstudio.gui.widgets.containers import card
from gdstudio.gui.widgets.key import Key, KeyEntry

if TYPE_CHECKING:
    from gdstudio.gui.panels.side_panel import SidePanel
    from gdstudio.gui.plots.prediction_plot import PredictionPlot

GAP = 8
_ARITHMETIC_WIDTH, _NARROWEST_LOSS = 900, 330


class Board(QWidget):
    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._studio = studio
        self.data, self.contour, self.loss = DataPlot(studio), ContourPlot(studio), LossPlot(studio)
        # Most sessions need neither of these, so launching does not wait for them.
        self.predictions: PredictionPlot | None = None
        self.side: SidePanel | None = None
        self._side_card: QFrame | None = None
        self.contour.hovered.connect(self.data.preview)

        self._fits = QStackedWidget()
        self._fits.addWidget(PlotPanel(self.data, label("Data and fit", bold=True)))
        self._contour_title = label("Cost contour", bold=True)
        self.pair_boxes = [
            choice_box(f"Parameter {side}", {}, partial(self._choose_parameter, place))
            for place, side in enumerate(("across", "up"))
        ]
        self._parameter_names: list[str] = []
        self.log_cost = chip(
            "Log cost", lambda on: studio.set_view(log_cost=on), "Shows small costs clearly (L)"
        )
        self.log_work = chip(
            "Log steps",
            lambda on: studio.set_view(log_work=on),
            "Gives the first steps room (Shift+L)",
        )
        loss = PlotPanel(self.loss, label("Loss", bold=True), self.log_cost, self.log_work)
        contour = PlotPanel(self.contour, self._contour_title, *self.pair_boxes)
        self.run_key = Key(centred=True)
        self._key_card = card(column(self.run_key), (12, 2, 12, 2))
        self._key_card.hide()
        self._upper = row(_tile(self._fits), _tile(contour), gap=GAP)
        self._lower = row(_tile(loss), gap=GAP)
        self._rows = column(self._key_card, self._upper, self._lower, gap=GAP)
        self.setLayout(self._rows)
        self._share_room()
        studio.changed.connect(self._refresh)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._share_room()

    def _refresh(self) -> None:
        if not (scene := self._studio.scene):
            return
        many = scene.problem.parameters > 2
        if many and not self.predictions:
            from gdstudio.gui.plots.prediction_plot import PredictionPlot

            self.predictions = PredictionPlot(self._studio)
            title = label("Predicted against actual", bold=True)
            self._fits.addWidget(PlotPanel(self.predictions, title))
        self._fits.setCurrentIndex(many)
        self._show_pair(scene, many)
        self.log_cost.setChecked(self._studio.view.log_cost)
        self.log_work.setChecked(uses_log_work(self._studio))

        colours, shown = theme.current(), sorted(scene.shown, key=lambda each: each.index)
        self.run_key.show_entries(
            [
                KeyEntry(scene.names[s.index], colours.run_colour(s.look), theme.run_shape(s.look))
                for s in shown
            ]
        )
        self._key_card.setVisible(len(scene.runs) > 1)
        topics = self._side_topics(scene)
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

    def _side_topics(self, scene: Scene) -> dict[str, object]:
        """The side panel's tabs that apply, each with what it is about."""
        view, many = self._studio.view, scene.problem.parameters > 2
        topics = {
            "Values": many,
            "Parameters": many,
            "Runs": len(scene.runs) > 1,
            "Sweep": view.sweep,
            "This step": view.inside,
        }
        return {title: topic for title, topic in topics.items() if topic}

    def _share_room(self, *_: int) -> None:
        with_side = self._side_card is not None and not self._side_card.isHidden()
        self._rows.setStretch(1, 55 if with_side else 62)
        self._rows.setStretch(2, 45 if with_side else 38)
        side = self.width() // 2
        if self.side and self.side.wants_width:
            side = max(side, min(_ARITHMETIC_WIDTH, self.width() - _NARROWEST_LOSS))
        self._lower.setStretch(0, self.width() - side)
        self._lower.setStretch(1, side)

    def _show_pair(self, scene: Scene, many: bool) -> None:
        view, parameters = self._studio.view, scene.problem.parameters
        self._contour_title.setText("Cost slice" if many else "Cost contour")
        names = [symbol(index, view.notation, parameters) for index in range(parameters)]
        for box, chosen in zip(self.pair_boxes, view.pair, strict=True):
            if names != self._parameter_names:
                box.clear()
                for index, name in enumerate(names):
                    box.addItem(name, str(index))
                explain(
                    box, "The slice runs through these two. The path is its shadow on the slice."
                )
            box.setCurrentIndex(chosen)
            box.setVisible(many)
        self._parameter_names = names

    def _choose_parameter(self, place: int, chosen: str) -> None:
        pair = list(self._studio.view.pair)
        if int(chosen) == pair[1 - place]:
            pair[1 - place] = pair[place]
        pair[place] = int(chosen)
        self._studio.set_view(pair=tuple(pair))


def _tile(contents: QWidget) -> QFrame:
    """Tiles share the room evenly, whatever is in them."""
    tile = card(column(contents), (12, 8, 10, 6))
    tile.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
    return tile
