"""The Lessons menu. The lessons themselves are listed on first use, so launching does not wait."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QPoint, QRect
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu

from gdstudio.gui.widgets.commands import Commands

if TYPE_CHECKING:
    from gdstudio.gui.window import Window


class LessonMenu(QObject):
    def __init__(self, window: "Window", commands: Commands, menu: QMenu) -> None:
        super().__init__(commands)
        self._window, self._commands, self._menu = window, commands, menu
        self._openers: list[QAction] = []
        lessons, studio, add = window.lessons, window.studio, partial(commands.add, menu)
        in_lesson = partial(add, when=lambda: studio.project.scene)
        menu.aboutToShow.connect(self._list_lessons)
        menu.addSeparator()
        in_lesson("Next scene", lessons.forward, "PgDown")
        in_lesson("Previous scene", lessons.back, "PgUp")
        add("Jump to a lesson", self._offer_lessons, "J")
        in_lesson("Leave the lesson", window.files.new)
        menu.addSeparator()
        add("Capture this scene", lessons.capture, "Ctrl+K")
        in_lesson(
            "Edit the lesson", lessons.toggle_editor, "Ctrl+L", ticked=lambda: studio.authoring
        )

    def _list_lessons(self) -> None:
        from gdstudio.lessons.catalogue import lesson_titles

        if self._openers:
            return
        for number, (name, title) in enumerate(lesson_titles().items(), 1):
            text, digit = f"{number}. {title}", str(number % 10)
            opener = partial(self._window.lessons.open_built_in, name)
            self._openers.append(self._commands.add(self._menu, text, opener))
            self._openers[-1].setText(text.replace(digit, f"&{digit}", 1))
        self._menu.insertActions(self._menu.actions()[0], self._openers)

    def _offer_lessons(self) -> None:
        """The lessons alone, in mid-window: a presentation has no menu bar."""
        self._list_lessons()
        chooser = QMenu(self._window)
        chooser.addActions(self._openers)
        chooser.aboutToHide.connect(chooser.deleteLater)
        middle = self._window.geometry().center()
        chooser.popup(middle - QRect(QPoint(), chooser.sizeHint()).center())
