"""Making and comparing runs, for the buttons and the menu alike."""

from PySide6.QtWidgets import QWidget

from gdstudio.document import edits, presets
from gdstudio.document.scene import Scene
from gdstudio.files.project import Project
from gdstudio.gui.dialogs.waiting import wait_for
from gdstudio.gui.studio import Studio
from gdstudio.gui.worker import Report


class RunActions:
    def __init__(self, window: QWidget, studio: Studio) -> None:
        self._window, self._studio = window, studio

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

            return wait_for(self._window, "Finding good rates…", job, stoppable=False)

        if self._studio.edit_with_scene(worked_out):
            self._studio.restart_view(unit="steps", **view)
