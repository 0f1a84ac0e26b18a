"""The menu bar, which is also where every key is bound."""

import sys
from collections.abc import Callable
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QPoint, QRect, QUrl
from PySide6.QtGui import QAction, QActionGroup, QDesktopServices, QKeySequence
from PySide6.QtWidgets import QMenu

from gdstudio import __version__
from gdstudio.document import edits
from gdstudio.files.project import Layer
from gdstudio.gui import preferences
from gdstudio.gui.dialogs.messages import tell
from gdstudio.gui.plots.history_plot import uses_log_work
from gdstudio.gui.widgets.basics import menu_item

if TYPE_CHECKING:
    from gdstudio.gui.window import Window


class Menus(QObject):
    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self._window, self._studio = window, window.studio
        self.actions: dict[str, QAction] = {}
        self._ticks: dict[QAction, Callable[[], bool]] = {}
        builders = {
            "&File": self._file,
            "&Edit": self._edit,
            "&View": self._view,
            "&Play": self._play,
            "&Runs": self._runs,
            "&Lessons": self._lessons,
            "&Help": self._help,
        }
        for title, build in builders.items():
            build(window.menuBar().addMenu(title))
        self._studio.project_changed.connect(self._refresh)
        self._studio.changed.connect(self._refresh)

    def _file(self, menu: QMenu) -> None:
        files = self._window.files
        self._add(menu, "New", files.new, "Ctrl+N")
        self._add(menu, "Open…", files.open, "Ctrl+O")
        self.recent = menu.addMenu("Open recent")
        self.recent.aboutToShow.connect(self._list_recent)
        files.fill_examples(menu.addMenu("Examples"))
        menu.addSeparator()
        self._add(menu, "Save", files.save, "Ctrl+S")
        self._add(menu, "Save as…", files.save_as, "Ctrl+Shift+S")
        menu.addSeparator()
        self._add(menu, "Export…", self._export, "Ctrl+E")
        self._add(menu, "Copy the plots", self._copy_plots, "Ctrl+Shift+C")
        menu.addSeparator()
        self._add(menu, "Quit", self._window.close, "Ctrl+Q")

    def _edit(self, menu: QMenu) -> None:
        self._add(menu, "Undo", self._studio.undo, "Ctrl+Z")
        self._add(menu, "Redo", self._studio.redo, "Ctrl+Shift+Z", "Ctrl+Y")
        menu.addSeparator()
        self._add(menu, "Paste data", self._window.files.paste, "Ctrl+V")
        self._add(menu, "Choose columns…", self._window.files.choose_columns)
        self._add(menu, "Edit table…", self._window.files.edit_table, "Ctrl+T")
        moves = menu.addMenu("Move the start")
        for side, way in {"Left": (-1, 0), "Right": (1, 0), "Up": (0, -1), "Down": (0, 1)}.items():
            nudge = partial(self._window.board.cost_tile.nudge, *way)
            self._add(moves, f"Move the start {side.lower()}", nudge, f"Shift+{side}")

    def _view(self, menu: QMenu) -> None:
        self._add(menu, "Present", self._window.toggle_presenting, "F5", "Shift+F5")
        self._add(menu, "Enlarge a plot", self._window.board.enlarge_next, "E")
        self._add(menu, "Back to the usual view", self._step_out, "Esc")
        menu.addSeparator()
        self._switch(menu, "Inside this step", "inside", "I")
        self._switch(menu, "Show what lies ahead", "show_ahead", "A")
        self._switch(menu, "Cost in 3-D", "relief", "3")
        turns = menu.addMenu("Turn the 3-D view")
        for side, turn in {
            "Left": (-10, 0),
            "Right": (10, 0),
            "Up": (0, 8),
            "Down": (0, -8),
        }.items():
            self._add(turns, f"Turn {side.lower()}", partial(self._turn, *turn), f"Alt+{side}")
        self._layer(menu, "Gradient field", "field", "G")
        self._layer(menu, "Basins of a surface", "basins", "B")
        self._switch(menu, "Log cost", "log_cost", "L")
        self._switch(menu, "Log steps", "log_work", "Shift+L", lambda: uses_log_work(self._studio))
        menu.addSeparator()
        self._add(
            menu, "Zoom in on the minimum", partial(self._window.board.contour.zoom, 0.5), "+", "="
        )
        self._add(menu, "Zoom out", partial(self._window.board.contour.zoom, 2), "-")
        self._add(
            menu,
            "Reset all views",
            lambda: self._studio.set_view(zooms=dict(self._studio.home_zooms), angles=None),
            "0",
        )
        menu.addSeparator()
        themes, group = menu.addMenu("Theme"), QActionGroup(self)
        for choice in ("system", "light", "dark"):
            action = self._add(themes, choice.capitalize(), partial(self._window.set_theme, choice))
            action.setCheckable(True)
            action.setChecked(choice == preferences.theme_choice())
            group.addAction(action)

    def _play(self, menu: QMenu) -> None:
        player = self._studio.player
        self._add(menu, "Play or pause", player.toggle, "Space")
        self._add(menu, "Step forward", player.step_forward, "Right")
        self._add(menu, "Step back", player.step_back, "Left")
        self._add(menu, "Skip forward", lambda: player.scrub(player.share + 0.05), "Ctrl+Right")
        self._add(menu, "Skip back", lambda: player.scrub(player.share - 0.05), "Ctrl+Left")
        self._add(menu, "Reset", lambda: player.scrub(0), "Home", "R")
        self._add(menu, "Go to the end", lambda: player.scrub(1), "End")
        self._moving = menu.actions()
        menu.addSeparator()
        self._add(menu, "Faster", lambda: player.change_speed(1), "]")
        self._add(menu, "Slower", lambda: player.change_speed(-1), "[")
        self._add(menu, "Cancel computing", self._studio.stop_computing, "Esc")

    def _runs(self, menu: QMenu) -> None:
        runs, studio = self._window.runs, self._studio
        self._add(menu, "Pin this run", runs.pin, "P")
        self._add(menu, "Continue from here", runs.branch, "C")
        self._add(menu, "Next run", lambda: studio.select(studio.project.selected + 1), "N")
        self._add(menu, "Hide or show this run", lambda: studio.edit(edits.toggle_visible), "H")
        self._add(menu, "Remove this run", lambda: studio.edit(edits.remove))
        menu.addSeparator()
        self._add(menu, "The three variants", runs.three_variants)
        self._add(menu, "α too small, right, too large", runs.three_rates)
        self._add(menu, "Race the optimizers", runs.race)
        menu.addSeparator()
        self._add(menu, "Sweep α", partial(runs.sweep, "alpha"))
        self._add(menu, "Sweep batch size", partial(runs.sweep, "batch_size"))
        menu.addSeparator()
        self._add(menu, "Check my steps…", self._check_steps, "K")

    def _lessons(self, menu: QMenu) -> None:
        lessons, self._lesson_menu = self._window.lessons, menu
        first = menu.addSeparator()
        menu.aboutToShow.connect(lambda: self._list_lessons(menu, first))
        self._add(menu, "Next scene", lessons.forward, "PgDown")
        self._add(menu, "Previous scene", lessons.back, "PgUp")
        self._add(menu, "Jump to a lesson", self._offer_lessons, "J")
        self._add(menu, "Leave the lesson", self._window.files.new)
        menu.addSeparator()
        self._add(menu, "Capture this scene", lessons.capture, "Ctrl+K")
        self._add(menu, "Edit the lesson", lessons.toggle_editor, "Ctrl+L").setCheckable(True)

    def _list_lessons(self, menu: QMenu, before: QAction) -> None:
        from gdstudio.lessons.catalogue import lesson_titles

        if menu.actions()[0] is before:
            for number, (name, title) in enumerate(lesson_titles().items(), 1):
                opener = partial(self._window.lessons.open_built_in, name)
                text = f"{number}. {title}"
                self._add(menu, text, opener).setText(
                    text.replace(f"{number % 10}", f"&{number % 10}", 1)
                )
                menu.insertAction(before, self.actions[text])

    def _offer_lessons(self) -> None:
        """The lessons alone, in mid-window: a presentation has no menu bar."""
        self._lesson_menu.aboutToShow.emit()
        chooser = QMenu(self._window)
        chooser.addActions(list(takewhile(QAction.text, self._lesson_menu.actions())))
        chooser.aboutToHide.connect(chooser.deleteLater)
        middle = self._window.geometry().center()
        chooser.popup(middle - QRect(QPoint(), chooser.sizeHint()).center())

    def _help(self, menu: QMenu) -> None:
        self._add(menu, "Keyboard shortcuts", self._show_shortcuts, "F1", "?")
        self._add(menu, "About gdstudio", self._about)
        licences = Path(getattr(sys, "_MEIPASS", "")) / "licenses"
        if hasattr(sys, "_MEIPASS") and licences.is_dir():
            url = QUrl.fromLocalFile(licences)
            self._add(menu, "Third-party licences", lambda: QDesktopServices.openUrl(url))

    def _add(self, menu: QMenu, text: str, act: Callable[[], object], *keys: str) -> QAction:
        action = self.actions[text] = menu_item(menu, text)
        action.setShortcuts([QKeySequence(key) for key in keys])
        action.triggered.connect(lambda: act())
        if keys:
            self._window.addAction(action)  # so that it works while the menus are hidden
        return action

    def _switch(
        self, menu: QMenu, text: str, name: str, key: str, is_on: Callable[[], bool] | None = None
    ) -> None:
        ticked = is_on or (lambda: bool(getattr(self._studio.view, name)))
        action = self._add(menu, text, lambda: self._studio.set_view(**{name: not ticked()}), key)
        action.setCheckable(True)
        self._ticks[action] = ticked

    def _layer(self, menu: QMenu, text: str, layer: Layer, key: str) -> None:
        action = self._add(menu, text, partial(self._studio.toggle_layer, layer), key)
        action.setCheckable(True)
        self._ticks[action] = lambda: layer in self._studio.view.layers

    def _step_out(self) -> None:
        if self._studio.view.enlarged:
            self._studio.set_view(enlarged=None)
        else:
            self._window.toggle_presenting()

    def _show_shortcuts(self) -> None:
        from gdstudio.gui.dialogs.shortcuts import Shortcuts

        Shortcuts(self._window).open()

    def _export(self) -> None:
        from gdstudio.gui.exports.actions import export

        export(self._window)

    def _copy_plots(self) -> None:
        from gdstudio.gui.exports.actions import copy_plots

        copy_plots(self._window)

    def _check_steps(self) -> None:
        from gdstudio.gui.dialogs.check_steps import check_steps

        check_steps(self._window)

    def _turn(self, turn: float, tilt: float) -> None:
        from gdstudio.gui.plots.relief import Relief

        for relief in self._window.parts(Relief):
            if relief.isVisible():
                relief.rotate(turn, tilt)

    def _refresh(self) -> None:
        self.actions["Undo"].setEnabled(self._studio.document.can_undo)
        self.actions["Redo"].setEnabled(self._studio.document.can_redo)
        self.actions["Cancel computing"].setEnabled(self._studio.computing)
        self.actions["Choose columns…"].setEnabled(self._window.files.can_choose_columns)
        for action in self._moving:  # a scene without the buttons is not meant to be played
            action.setEnabled(self._window.stage.offers_playback)
        # Escape belongs to one action at a time, or Qt would give it to neither.
        narrowed = self._window.presenting or self._studio.view.enlarged is not None
        self.actions["Back to the usual view"].setEnabled(narrowed and not self._studio.computing)
        for text in ("Next scene", "Previous scene", "Leave the lesson", "Edit the lesson"):
            self.actions[text].setEnabled(self._studio.project.scene is not None)
        self.actions["Edit the lesson"].setChecked(self._studio.authoring)
        for action, ticked in self._ticks.items():
            action.setChecked(ticked())

    def _list_recent(self) -> None:
        self.recent.clear()
        for path in preferences.recent_files():
            text = f"{path.name}  ({path.parent})".replace("&", "&&")
            self.recent.addAction(text, partial(self._window.files.open_path, path))
        if self.recent.isEmpty():
            self.recent.addAction("Nothing yet").setEnabled(False)

    def _about(self) -> None:
        detail = (
            "A studio for teaching and learning gradient descent.\n\n"
            "Built with Qt and PySide6 (LGPL 3), pyqtgraph, NumPy and the Inter typeface."
        )
        tell(self._window, f"gdstudio {__version__}", detail, bad=False)
