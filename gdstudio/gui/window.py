"""The main window: it lays the panels out and wires them together."""

from PySide6.QtCore import QEvent, QMimeData, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication, QKeyEvent
from PySide6.QtWidgets import QAbstractButton, QMainWindow, QWidget

from gdstudio.files.project import Project
from gdstudio.gui import preferences, theme
from gdstudio.gui.file_actions import FileActions
from gdstudio.gui.menus import Menus
from gdstudio.gui.panels.board import GAP, Board
from gdstudio.gui.panels.controls import Controls
from gdstudio.gui.panels.readouts import Readouts
from gdstudio.gui.panels.transport import Transport
from gdstudio.gui.panels.verdict_bar import VerdictBar
from gdstudio.gui.plots.plot import Plot
from gdstudio.gui.recovery import Recovery
from gdstudio.gui.run_actions import RunActions
from gdstudio.gui.studio import Studio
from gdstudio.gui.widgets.basics import column, icon, row
from gdstudio.gui.widgets.containers import card
from gdstudio.gui.worker import Worker


class Window(QMainWindow):
    def __init__(self, project: Project | None = None) -> None:
        theme.choose(preferences.theme_choice())
        super().__init__()
        self.studio = Studio(self, project or Project())
        self.files = FileActions(self, self.studio)
        self.recovery = Recovery(self, self.studio)
        self.runs = RunActions(self, self.studio)
        self.board = Board(self.studio)
        self.controls = Controls(self.studio, self.files, self.runs, self.board.data.set_editing)
        self.transport = Transport(self.studio.player)
        self.readouts = Readouts(self.studio)
        self.verdict = VerdictBar(self.studio)
        self.menus = Menus(self)
        self._lay_out()
        theme.dress()  # last: under a style sheet, building each widget is several times slower

        self.studio.changed.connect(self.transport.refresh)
        self.studio.project_changed.connect(self._show_title)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._dress)
        self.setWindowIcon(icon("gdstudio"))
        self.setAcceptDrops(True)
        self.setFocus()
        self.studio.recompute()

    @property
    def settled(self) -> bool:
        """Whether every computation is done and drawn."""
        busy = any(worker.busy for worker in self.findChildren(Worker))
        return not busy and all(plot.settled for plot in self.findChildren(Plot))

    def set_theme(self, choice: str) -> None:
        preferences.set_theme_choice(choice)
        self._dress(choice=choice)

    def event(self, event: QEvent) -> bool:
        # A button reached with Tab keeps Space for itself, rather than losing it to Play.
        if (
            isinstance(event, QKeyEvent)
            and (event.type(), event.key()) == (QEvent.Type.ShortcutOverride, Qt.Key.Key_Space)
            and isinstance(self.focusWidget(), QAbstractButton)
        ):
            event.accept()
            return True
        return super().event(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.mimeData().hasUrls() or event.mimeData().hasText():
            event.setDropAction(Qt.DropAction.CopyAction)  # a move would delete the original
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        # Finish the drop first, or the program it came from would hang behind any dialog.
        offer = QMimeData()
        offer.setUrls(event.mimeData().urls())
        offer.setText(event.mimeData().text())
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        QTimer.singleShot(0, self, lambda: self.files.receive(offer))

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.files.may_discard():
            event.ignore()
            return
        preferences.set_geometry(self.saveGeometry())
        self.studio.player.pause()
        self.recovery.close()
        for worker in self.findChildren(Worker):
            worker.close()

    def _lay_out(self) -> None:
        playing = card(column(self.transport, self.readouts, gap=6), (12, 8, 12, 6))
        stage = column(self.board, playing, gap=GAP)
        stage.setStretchFactor(self.board, 1)
        upper = row(card(column(self.controls), (14, 12, 2, 8)), stage, gap=GAP)
        upper.setStretchFactor(stage, 1)
        layout = column(upper, card(column(self.verdict), (14, 3, 10, 3)), gap=GAP)
        layout.setStretchFactor(upper, 1)
        layout.setContentsMargins(GAP, 4, GAP, GAP)
        centre = QWidget()
        centre.setLayout(layout)
        self.setCentralWidget(centre)
        self.setMinimumSize(940, 500)
        if not self.restoreGeometry(preferences.geometry()):
            room = self.screen().availableSize()
            self.resize(min(1360, room.width() - 16), min(860, room.height() - 48))

    def _show_title(self) -> None:
        document = self.studio.document
        self.setWindowTitle(f"{document.path.stem if document.path else 'Untitled'}[*] – gdstudio")
        self.setWindowModified(document.modified)

    def _dress(self, *_: object, choice: str | None = None) -> None:
        theme.choose(choice or preferences.theme_choice())
        theme.dress()
        self.studio.announce()
