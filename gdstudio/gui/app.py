"""Starting the application."""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn

from PySide6.QtCore import QEvent, QEventLoop, Qt, QTimer, QtMsgType, Signal, qInstallMessageHandler
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from gdstudio import __version__
from gdstudio.files.project import Project
from gdstudio.gui.heap import share_one_heap

_NO_DISPLAY = "there is no display to open a window on; `gdstudio run` works without one"
# A desktop's own theme would go looking for its display too.
_UNSEEN = ("-platform", "offscreen", "-platformtheme", "")


class Application(QApplication):
    file_opened = Signal(object)

    def event(self, event: QEvent) -> bool:
        # macOS passes a double-clicked file as an event, not as an argument.
        if isinstance(event, QFileOpenEvent) and event.file():
            self.file_opened.emit(Path(event.file()))
            return True
        return super().event(event)


def application(*, unseen: bool = False) -> QApplication:
    """The running application, or a new one. Raises ValueError if it needs a display in vain."""
    if isinstance(running := QApplication.instance(), QApplication):
        return running
    displays = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not unseen and not any(map(os.environ.get, displays)):
        raise ValueError(_NO_DISPLAY)
    share_one_heap()
    complaints: list[str] = []

    def listen(kind: QtMsgType, _: object, message: str) -> None:
        complaints.append(message)
        if kind == QtMsgType.QtFatalMsg:
            _give_up(complaints[0])

    earlier = qInstallMessageHandler(listen)
    app = Application(["gdstudio", *(_UNSEEN if unseen else ())])
    qInstallMessageHandler(earlier)
    app.setApplicationVersion(__version__)
    app.setDesktopFileName("gdstudio")
    # Python threads take turns; shorter turns keep a busy worker from holding up a frame.
    sys.setswitchinterval(0.0002)
    return app


def launch(file: Path | None = None, project: Project | None = None) -> None:
    """Open a window, and return once it is closed."""
    # An export from the command line needs only the application.
    from gdstudio.gui.crashes import CrashReporter
    from gdstudio.gui.window import Window

    app, window = application(), Window(project)
    window.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    reporter = CrashReporter(window)
    if isinstance(app, Application):
        app.file_opened.connect(window.files.open_path)
    window.show()

    def begin() -> None:
        recovered = not project and window.recovery.offer()
        if file and not recovered:
            window.files.open_path(file)

    QTimer.singleShot(0, window, begin)
    loop = QEventLoop()
    window.destroyed.connect(loop.quit)
    # Python's own Ctrl+C would only surface as an error inside some later slot.
    interrupt = signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        loop.exec()
    finally:
        signal.signal(signal.SIGINT, interrupt)
        reporter.close()


def _give_up(cause: str) -> NoReturn:
    """Qt would abort with a page of advice about plugins."""
    print(f"gdstudio: {_NO_DISPLAY} ({cause.splitlines()[0].strip()})", file=sys.stderr, flush=True)
    os._exit(2)
