"""Waiting for slow work, such as a large file, with the window alive and a way to cancel."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QProgressDialog, QWidget

from gdstudio.gui.widgets.basics import label
from gdstudio.gui.worker import Cancelled, Report, Worker

T = TypeVar("T")
_MOMENT_MS = 250


def wait_for(
    parent: QWidget, text: str, job: Callable[[Report], T], *, stoppable: bool = True
) -> T:
    """Run `job` in a worker. Raises what it raises, or Cancelled. It may report shares of 1."""
    dialog = QProgressDialog(parent, minimum=0, maximum=0, autoClose=False, autoReset=False)
    dialog.reset()  # or it would show itself later, wanted or not
    dialog.setWindowTitle("gdstudio")
    dialog.setLabel(label(text))
    dialog.setMinimumWidth(360)
    loop, worker = QEventLoop(dialog), Worker(dialog)
    results: list[T] = []
    errors: list[Exception] = []

    def show_share(share: float) -> None:
        dialog.setMaximum(100)
        dialog.setValue(int(share * 99))

    worker.progressed.connect(show_share)
    for signal, kept in ((worker.finished, results), (worker.failed, errors)):
        signal.connect(kept.append)
        signal.connect(loop.quit)
    if stoppable:
        dialog.canceled.connect(loop.quit)
    else:
        dialog.setCancelButton(None)
    worker.start(job)

    # Quick work never shows the dialog; until it would, the user's input just waits.
    moment = QTimer(dialog, singleShot=True)
    moment.timeout.connect(loop.quit)
    moment.start(_MOMENT_MS)
    loop.exec(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
    moment.stop()
    if worker.busy:
        dialog.setWindowModality(Qt.WindowModality.WindowModal)
        dialog.show()
        loop.exec()
    worker.close()
    dialog.hide()
    dialog.deleteLater()
    if not results:
        raise errors[0] if errors else Cancelled()
    return results[0]
