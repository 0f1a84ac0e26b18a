"""The real window at 1920×1080, against matplotlib."""

import statistics
import time
from contextlib import contextmanager

import numpy as np
import textbook_loop
from matplotlib_window import MatplotlibWindow
from PySide6.QtCore import QEvent, QEventLoop, QObject, QTimer
from PySide6.QtWidgets import QApplication
from timing import duration, line, median_seconds, report, seconds

from gdstudio.core.settings import Settings
from gdstudio.files.project import Entry, Project, View
from gdstudio.gui.app import application
from gdstudio.gui.window import Window

# rows, batch size, epochs
TUNED = {
    "frames": [(100, 50, 500), (100_000, 1, 1), (1_000_000, 1, 1)],
    "slider": [(100, 1, 50), (10_000, 1, 10)],
}
UNTUNED = {
    "frames": [(260, 16, 90), (37_000, 4, 17), (5_000_000, 1, 1)],
    "slider": [(347, 1, 23), (23_456, 1, 3)],
}


def measure(untuned):
    application()
    sizes = UNTUNED if untuned else TUNED
    small, large, huge = sizes["frames"]
    small_frame = frames(*small, {False: 20, True: 2})
    frames(*large, {True: 30})
    report(frame_name(*huge), frames(*huge, {}), "the small frame", small_frame, at_most=1.5)
    for size, target in zip(sizes["slider"], (5, 30), strict=True):
        slider(*size, target)

    slow = settings_for(20_000 if untuned else 100, 1, 450 if untuned else 90_000)
    # Noise-free steps that overshoot take the plain path, which is the hardest on the GUI thread.
    with opened(slow.changed(noise=0, alpha=0.45), wait=False) as window:
        play("Play while the worker computes", window, still_computing=True)
    sizes = [1, 2, 3, 4, 5, 8, 10, 16, 20, 25, 50, 100]
    rows, epochs = (430, 40) if untuned else (100, 100)
    with opened(*(settings_for(rows, size, epochs) for size in sizes)) as window:
        window.studio.set_view(inside=True, unit="epochs", layers=View().layers | {"squares"})
        window.studio.select(5)
        settle(window)
        play("Play 12 runs, with every overlay", window, still_computing=False)


def settings_for(rows, size, epochs):
    return Settings(variant="mini-batch", points=rows, batch_size=size, epochs=epochs)


def frame_name(rows, size, epochs):
    return f"Frame: {rows:,} rows, {epochs * -(-rows // size):,} steps"


@contextmanager
def opened(*runs, wait=True):
    window = Window(Project(None, tuple(Entry(each, look=look) for look, each in enumerate(runs))))
    window.setGeometry(0, 0, 1920, 1080)
    window.show()
    while not window.studio.scene:
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    if wait:
        settle(window)
    yield window
    window.studio.document.mark_saved(window.studio.project, None)
    window.close()
    window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def settle(window):
    QApplication.processEvents()
    while not window.settled:
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    QApplication.processEvents()


def frames(rows, size, epochs, targets):
    """The mean over the steps that play shows, at 60 frames a second."""
    with opened(settings_for(rows, size, epochs)) as window:
        player, run = window.studio.player, window.studio.scene.run
        moments = np.arange(0, player.timeline.duration, 1 / 60)
        steps = sorted({int(player.timeline.position_at(moment)) for moment in moments})

        def show_step(step):
            player.go_to(step)
            QApplication.processEvents()

        ours = statistics.mean(seconds(show_step, step) for step in steps)
    data = run.plan.problem.data
    for blit, target in targets.items():
        peer = MatplotlibWindow(data.x[:, 0], data.y, run.thetas, run.costs, size, blit)
        theirs = statistics.mean(
            seconds(peer.show_step, step) for step in steps[:: 1 if blit else 8]
        )
        peer.close()
        name = "matplotlib, blitting" if blit else "matplotlib, redrawing"
        report(frame_name(rows, size, epochs), ours, name, theirs, target)
    return ours


def slider(rows, size, epochs, target):
    """From moving the α slider until the whole new run is on screen."""
    with opened(settings_for(rows, size, epochs)) as window:
        window.studio.player.scrub(1)
        handle, rates = window.controls.alpha.slider, []

        def move(value):
            handle.setValue(value)
            settle(window)
            rates.append(window.studio.scene.run.alpha)

        ours = statistics.median(seconds(move, value) for value in range(4000, 7000, 100))
        assert len(set(rates)) == len(rates)
    x, y = textbook_loop.make_data(rows)
    peer = MatplotlibWindow(x, y, *textbook_loop.descend(x, y, 0.1, size, epochs), size, blit=False)

    def recompute_and_redraw():
        peer.thetas, peer.costs = textbook_loop.descend(
            x, y, statistics.median(rates), size, epochs
        )
        peer.show_step(len(peer.costs) - 1)

    theirs = median_seconds(recompute_and_redraw)
    peer.close()
    work = f"Slider to picture: stochastic, {rows:,} rows × {epochs} epochs"
    report(work, ours, "loop, then redraw", theirs, target)


def play(work, window, still_computing):
    """Counts real repaints of the loss plot, in the part of play where every frame differs."""
    player, painted, loop = window.studio.player, [], QEventLoop()

    class Watcher(QObject):
        def eventFilter(self, _, event):
            if event.type() == QEvent.Type.Paint:
                painted.append(time.perf_counter())
            return False

    player.scrub(0.45)
    player.toggle()
    QApplication.processEvents()
    watcher = Watcher()
    window.board.loss.viewport().installEventFilter(watcher)
    QTimer.singleShot(5000, loop.quit)
    loop.exec()
    assert player.playing and window.studio.computing == still_computing
    window.board.loss.viewport().removeEventFilter(watcher)
    gaps = np.diff(painted)
    rate, worst = 1 / gaps.mean(), np.percentile(gaps, 99)
    result = f"99% of gaps within {duration(worst)}"
    met = rate >= 60 and worst <= 2 / 60
    line(work, f"{rate:.0f} frames/s", "", "", result, "60; 33 ms", met=met)
