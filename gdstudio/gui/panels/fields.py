"""Editors for settings, built from each setting's declaration."""

from typing import Any

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QComboBox, QLayout, QWidget

from gdstudio.core.kinds import Choice, Point
from gdstudio.core.numbers import show_exactly
from gdstudio.core.settings import SPECS
from gdstudio.gui.studio import Studio
from gdstudio.gui.widgets.basics import STRETCH, choice_box, explain, label, row, select
from gdstudio.gui.widgets.text_field import TextField


class Field(QObject):
    """A label and an editor that follow one setting of the selected run."""

    def __init__(self, studio: Studio, name: str, *, bold: bool = False) -> None:
        super().__init__(studio)
        self._studio, self.name, self._spec = studio, name, SPECS[name]
        self.label = label(self._spec.label, bold=bold)
        self.editor: QComboBox | TextField
        if isinstance(self._spec.kind, Choice):
            self.editor = choice_box(self._spec.label, self._spec.kind.labels, self._enter)
            self.editor.setFixedWidth(148)
        else:
            self.editor = TextField(
                self._spec.label, 148 if isinstance(self._spec.kind, Point) else 92
            )
            self.editor.entered.connect(self._enter)
        self.editor.setObjectName(name)
        self.label.setBuddy(self.editor)
        self.parts: list[QWidget] = [self.label, self.editor]
        self._tip = ""
        studio.project_changed.connect(self.refresh)
        studio.changed.connect(self.refresh)

    def line(self, *extras: QWidget) -> QLayout:
        return row(self.label, STRETCH, *extras, self.editor, gap=4)

    @property
    def value(self) -> Any:
        """The setting, or what gdstudio picked for it."""
        value, scene = getattr(self._studio.project.settings, self.name), self._studio.scene
        return getattr(scene.run.plan.definite, self.name) if value is None and scene else value

    def refresh(self) -> None:
        if isinstance(self.editor, QComboBox):
            select(self.editor, self.value)
        else:
            self.editor.show_text(_text(self.value))
        obstacle = self._obstacle()
        tip = obstacle or self._spec.help.replace("alpha", "α")
        if self._spec.default is None:
            tip += " Clear the field to let gdstudio pick."
        if tip != self._tip:
            self._tip = tip
            for part in self.parts:
                part.setEnabled(not obstacle)
                explain(part, tip)

    def _enter(self, text: str) -> None:
        self._studio.change_settings({self.name: text or None})

    def _obstacle(self) -> str:
        """Why the setting does not apply just now, if it does not."""
        project = self._studio.project
        variant = project.settings.variant
        if self._spec.generates_data and project.data:
            return "This applies only to generated points, and these data are your own."
        if self.name == "batch_size" and variant != "mini-batch":
            rows = "every row" if variant == "batch" else "one row"
            return f"{variant.capitalize()} descent uses {rows}. Choose Mini-batch to set a size."
        if self.name == "order" and variant == "batch":
            return "Batch descent uses every row in every step, so their order makes no difference."
        return ""


def _text(value: object) -> str:
    if isinstance(value, tuple):
        return ", ".join(map(show_exactly, value))
    if isinstance(value, float):
        return show_exactly(value)
    return "" if value is None else str(value)
