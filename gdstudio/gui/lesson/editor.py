"""The panel in which a lesson is written: its scenes in order, and the current one."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QGridLayout, QLineEdit, QListWidget, QWidget

from gdstudio.files.card import MAX_TITLE_LENGTH
from gdstudio.files.project import Project, Tile
from gdstudio.gui.lesson.actions import LessonActions
from gdstudio.gui.lesson.card_form import CardForm
from gdstudio.gui.panels.controls import SIDE_WIDTH
from gdstudio.gui.studio import Studio
from gdstudio.gui.widgets.basics import STRETCH, button, check_box, column, icon_button, label, row
from gdstudio.gui.widgets.containers import Scroller
from gdstudio.lessons import scenes

_TILES: dict[Tile, str] = {"fit": "Data", "cost": "Contour", "loss": "Loss", "side": "Side tabs"}


class Editor(QWidget):
    def __init__(self, studio: Studio, lessons: LessonActions, save: Callable[[], object]) -> None:
        super().__init__()
        self._studio, self._lessons = studio, lessons
        # A burst of typing is undone as one edit.
        self._pause = QTimer(self, singleShot=True, interval=800)
        self._pause.timeout.connect(studio.end_gesture)
        self.title = QLineEdit(placeholderText="The lesson's title")
        self.title.setAccessibleName("Lesson title")
        self.title.setMaxLength(MAX_TITLE_LENGTH)
        self.title.textEdited.connect(lambda text: self._type(lambda p: scenes.retitle(p, text)))
        self.list = QListWidget()
        self.list.setAccessibleName("Scenes")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.currentRowChanged.connect(lessons.go_to)
        self.earlier = icon_button("up", "Move this scene earlier", partial(self._move, -1))
        self.later = icon_button("down", "Move this scene later", partial(self._move, 1))
        self.remove = icon_button("close", "Remove this scene", lessons.remove)
        self.capture = button(
            "Capture", lessons.capture, "Add what is on screen as a scene (Ctrl+K)"
        )
        self.update_scene = button(
            "Update", lessons.recapture, "Put what is on screen into this scene, keeping its words."
        )
        self.form = CardForm()
        self.form.edited.connect(lambda: self._type(lambda p: scenes.write(p, self.form.card())))

        self.tiles = {
            tile: check_box(text, partial(self._toggle_tile, tile), "Show it in this scene.")
            for tile, text in _TILES.items()
        }
        self.show_best = check_box(
            "Minimum", lambda on: self._arrange(show_best=on), "Show the minimum and the exact fit."
        )
        self.blindfold = check_box(
            "Blindfold",
            lambda on: self._arrange(blindfold=on),
            "Hide the contour. Without the play buttons, the student walks by clicking.",
        )
        shown = QGridLayout()
        for index, box in enumerate([*self.tiles.values(), self.show_best, self.blindfold]):
            shown.addWidget(box, *divmod(index, 2))
        tools = row(
            self.capture, self.update_scene, STRETCH, self.earlier, self.later, self.remove, gap=3
        )
        heading = label("This scene", bold=True)
        parts = (
            self.title,
            self.list,
            tools,
            heading,
            self.form,
            label("Plots on show", bold=True),
            shown,
        )
        scroller = Scroller(column(*parts, STRETCH, gap=6), SIDE_WIDTH)
        header = row(
            label("Edit the lesson", bold=True),
            STRETCH,
            button("Save", save, "As one file, with its data (Ctrl+S)", "chip"),
            button("Done", lessons.toggle_editor, "Close the editor (Ctrl+L)", "chip"),
            gap=4,
        )
        header.setContentsMargins(0, 0, 12, 0)
        self.setLayout(column(header, scroller))
        studio.project_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        project = self._studio.project
        lesson, scene = project.lesson, project.scene
        self.setEnabled(self._studio.authoring)  # at once; it is hidden only at the next drawing
        if not self._studio.authoring:
            return
        if self.title.text() != lesson.title:
            self.title.setText(lesson.title)
        self.list.blockSignals(True)
        titles = [f"{n}.  {each.card.title}" for n, each in enumerate(lesson.scenes, 1)]
        if titles != [self.list.item(n).text() for n in range(self.list.count())]:
            self.list.clear()
            self.list.addItems(titles)
            self.list.setFixedHeight(self.list.sizeHintForRow(0) * min(len(titles), 6) + 8)
        self.list.setCurrentRow(project.place)
        self.list.blockSignals(False)
        self.earlier.setEnabled(project.place > 0)
        self.later.setEnabled(project.place + 1 < len(lesson.scenes))
        if scene:
            self.form.show_card(scene.card)
            for tile, box in self.tiles.items():
                box.setChecked(tile in scene.view.tiles)
            self.show_best.setChecked(scene.view.show_best)
            self.blindfold.setChecked(scene.view.blindfold)

    def _type(self, change: Callable[[Project], Project]) -> None:
        self._studio.edit(change, gesture=True)
        self._pause.start()

    def _move(self, by: int) -> None:
        self._studio.edit(lambda project: scenes.move(project, by))

    def _toggle_tile(self, tile: Tile, _: bool) -> None:
        if scene := self._studio.project.scene:
            self._arrange(tiles=scene.view.tiles ^ {tile})

    def _arrange(self, **view: Any) -> None:
        if self._studio.edit(lambda project: scenes.arrange(project, **view)):
            self._studio.set_view(**view)
