"""Every parameter at the cursor, in both sets of units, beside its exact value."""

from PySide6.QtGui import QShowEvent

from gdstudio.document.arithmetic import number, symbol
from gdstudio.gui.studio import Studio
from gdstudio.gui.widgets.figures_table import FiguresTable

_HEADINGS = {
    "Parameter": "What the parameter multiplies.",
    "Scaled": "In the units that the descent works in.",
    "Data's units": "The same line, for the features as they are.",
    "Exact": "The least-squares answer, in the data's units.",
}


class ValuesTable(FiguresTable):
    def __init__(self, studio: Studio) -> None:
        super().__init__("Parameter values")
        self._studio = studio
        self.set_headings(_HEADINGS)
        studio.changed.connect(self._refresh)
        studio.player.moved.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        if not (scene := self._studio.scene) or not self.isVisible():
            return
        run, problem, step = scene.run, scene.problem, self._studio.player.step_of(scene.run)
        columns = run.trace.thetas[step], run.theta_at(step), problem.exact
        self.setColumnHidden(1, run.scale == "none")
        self.set_rows(
            [
                [f"{symbol(index, self._studio.view.notation, problem.parameters)}  {name}"]
                + [number(column[index]) for column in columns]
                for index, name in enumerate(("intercept", *problem.data.x_names))
            ]
        )
