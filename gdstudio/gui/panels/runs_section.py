"""Ways to get more than one run, and to compare them."""

from PySide6.QtWidgets import QWidget

from gdstudio.document import edits, presets
from gdstudio.document.scene import Scene
from gdstudio.files.project import Project
from gdstudio.gui.dialogs.waiting import wait_for
from gdstudio.gui.studio import Studio
from gdstudio.gui.widgets.basics import button, check_box, column, explain, label, row
from gdstudio.gui.widgets.segments import Segments
from gdstudio.gui.worker import Report

_REPLACES = "Replaces the runs; Undo brings them back."


class RunsSection(QWidget):
    def __init__(self, studio: Studio) -> None:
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
                button("Pin", self.pin, "Keep this run on the plots, and go on with a copy."),
                button(
                    "Continue from here",
                    self.branch,
                    "Branch off at the cursor, to try new settings.",
                ),
                gap=6,
            ),
            button("The three variants", self.three_variants, "From one start. " + _REPLACES),
            button("Race the optimizers", self.race, "Each at a rate tuned for it. " + _REPLACES),
            button("α too small, right, too large", self.three_rates, "Three rates. " + _REPLACES),
            row(
                button("Sweep α", lambda: self.sweep("alpha"), "Final cost at 100 rates."),
                button(
                    "Sweep batch size", lambda: self.sweep("batch_size"), "The noise floor at each."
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

    def pin(self) -> None:
        self._studio.edit(edits.pin)

    def branch(self) -> None:
        step_of = self._studio.player.step_of
        self._studio.edit_with_scene(
            lambda p, scene: edits.branch(p, scene.run, step_of(scene.run))
        )

    def three_variants(self) -> None:
        self._compare(presets.three_variants)

    def three_rates(self) -> None:
        self._compare(presets.three_rates)

    def race(self) -> None:
        self._compare(presets.race, log_cost=True)

    def sweep(self, setting: str) -> None:
        self._studio.set_view(sweep=setting)

    def _compare(self, preset: presets.Preset, **view: bool) -> None:
        def worked_out(project: Project, scene: Scene) -> Project:
            def job(_: Report) -> Project:
                return preset(project, scene.run.plan)

            return wait_for(self.window(), "Finding good rates…", job, stoppable=False)

        if self._studio.edit_with_scene(worked_out):
            self._studio.restart_view(unit="steps", **view)

    def _refresh(self) -> None:
        self.unit.show_choice(self._studio.view.unit)
        self.shared.setChecked(self._studio.project.shared)
