"""Ways to get more than one run, and to compare them."""

from PySide6.QtWidgets import QWidget

from gdstudio.document import edits
from gdstudio.gui.run_actions import RunActions
from gdstudio.gui.studio import Studio
from gdstudio.gui.widgets.basics import button, check_box, column, explain, label, row
from gdstudio.gui.widgets.segments import Segments

_REPLACES = "Replaces the runs; Undo brings them back."


class RunsSection(QWidget):
    def __init__(self, studio: Studio, runs: RunActions) -> None:
        super().__init__()
        self._studio = studio
        self.unit = Segments(
            {"steps": "Steps", "epochs": "Epochs", "examples": "Examples"},
            lambda unit: studio.set_view(unit=unit),
        )
        explain(self.unit, "What counts as equal work. The winner of a race depends on it.")
        self.shared = check_box(
            "Share data, start and seed",
            lambda on: studio.edit(lambda project: edits.share(project, on)),
            "Send any change of these to every run, so that the comparison stays fair.",
        )
        layout = column(
            row(
                button("Pin", runs.pin, "Keep this run on the plots, and go on with a copy."),
                button(
                    "Continue from here",
                    runs.branch,
                    "Branch off at the cursor, to try new settings.",
                ),
                gap=6,
            ),
            button("The three variants", runs.three_variants, "From one start. " + _REPLACES),
            button("Race the optimizers", runs.race, "Each at a rate tuned for it. " + _REPLACES),
            button("α too small, right, too large", runs.three_rates, "Three rates. " + _REPLACES),
            row(
                button("Sweep α", lambda: runs.sweep("alpha"), "Final cost at 100 rates."),
                button(
                    "Sweep batch size", lambda: runs.sweep("batch_size"), "The noise floor at each."
                ),
                gap=6,
            ),
            label("Count work in", muted=True),
            self.unit,
            self.shared,
            gap=6,
        )
        self.setLayout(layout)
        studio.changed.connect(self._refresh)

    def _refresh(self) -> None:
        self.unit.show_choice(self._studio.view.unit)
        self.shared.setChecked(self._studio.project.shared)
