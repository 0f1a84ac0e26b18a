"""The left-hand panel: four controls, and the rest folded away."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea, QWidget

from gdstudio.core.kinds import Choice
from gdstudio.core.settings import SPECS
from gdstudio.gui.file_actions import FileActions
from gdstudio.gui.panels.data_section import DataSection
from gdstudio.gui.panels.fields import why_not
from gdstudio.gui.panels.method_sections import ModelSection, OptimizerSection
from gdstudio.gui.panels.runs_section import RunsSection
from gdstudio.gui.panels.slider_fields import AlphaField, BatchSizeField, NoiseField
from gdstudio.gui.run_actions import RunActions
from gdstudio.gui.studio import Studio
from gdstudio.gui.widgets.basics import STRETCH, column, explain, label
from gdstudio.gui.widgets.containers import Section
from gdstudio.gui.widgets.segments import Segments

_CONTENT_WIDTH = 248


class Controls(QScrollArea):
    def __init__(
        self,
        studio: Studio,
        files: FileActions,
        runs: RunActions,
        edit_points: Callable[[bool], None],
    ) -> None:
        super().__init__()
        self._studio = studio
        spec = SPECS["variant"]
        assert isinstance(spec.kind, Choice)
        self.variant = Segments(
            spec.kind.labels, lambda name: studio.change_settings({"variant": name})
        )
        self.alpha, self.batch_size = AlphaField(studio), BatchSizeField(studio)
        self.noise = NoiseField(studio)
        self.whose = label(muted=True)
        self.notes = label(muted=True, wrap=True)
        self.notes.hide()

        builders: dict[str, Callable[[], QWidget]] = {
            "Data": partial(DataSection, studio, files, edit_points),
            "Model": partial(ModelSection, studio),
            "Optimizer": partial(OptimizerSection, studio),
            "Runs": partial(RunsSection, studio, runs),
        }
        self.sections = {
            title: Section(title, partial(self._filled, build)) for title, build in builders.items()
        }

        panel = QWidget()
        panel.setLayout(
            column(
                column(self.whose, label(spec.label, bold=True), self.variant, gap=6),
                *(field.block() for field in (self.alpha, self.batch_size, self.noise)),
                self.notes,
                column(*self.sections.values(), gap=0),
                STRETCH,
                gap=16,
            )
        )
        panel.setFixedWidth(_CONTENT_WIDTH)
        self.setWidget(panel)
        self.setWidgetResizable(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFixedWidth(_CONTENT_WIDTH + 12)
        studio.project_changed.connect(self._refresh)
        studio.changed.connect(self._refresh)

    def _filled(self, build: Callable[[], QWidget]) -> QWidget:
        contents = build()
        self._studio.announce()
        return contents

    def _refresh(self) -> None:
        snapshot = self._studio.snapshot
        self.variant.show_choice(self._studio.project.settings.variant)
        obstacle = why_not(self._studio, "variant")
        self.variant.setEnabled(not obstacle)
        explain(self.variant, obstacle or SPECS["variant"].help)
        self.whose.setVisible(bool(snapshot and len(snapshot.runs) > 1))
        if snapshot:
            self.whose.setText(f"Editing {snapshot.names[snapshot.project.selected]}")
            self.notes.setText("\n\n".join(snapshot.run.notes))
            self.notes.setVisible(bool(snapshot.run.notes))
