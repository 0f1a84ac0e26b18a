"""Menu items that know their keys, when they apply and when they are ticked."""

from collections.abc import Callable

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from gdstudio.gui.widgets.basics import menu_item

Question = Callable[[], object]


class Commands(QObject):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.actions: dict[str, QAction] = {}
        self._owner = window
        self._conditions: dict[QAction, Question] = {}
        self._ticks: dict[QAction, Question] = {}

    def add(
        self,
        menu: QMenu,
        text: str,
        act: Callable[[], object],
        *keys: str,
        when: Question | None = None,
        ticked: Question | None = None,
    ) -> QAction:
        action = self.actions[text] = menu_item(menu, text, checkable=ticked is not None)
        action.setShortcuts([QKeySequence(key) for key in keys])
        action.triggered.connect(lambda: act())
        if keys:
            self._owner.addAction(action)  # so that it works while the menus are hidden
        if when:
            self._conditions[action] = when
        if ticked:
            self._ticks[action] = ticked
        return action

    def refresh(self) -> None:
        for action, applies in self._conditions.items():
            action.setEnabled(bool(applies()))
        for action, ticked in self._ticks.items():
            action.setChecked(bool(ticked()))
