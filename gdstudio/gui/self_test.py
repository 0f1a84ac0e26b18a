"""`gdstudio --self-test`: proves that an installation holds everything it needs."""

import sys
import tempfile
import time
import traceback
import zipfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEventLoop, QStandardPaths, QTimer
from PySide6.QtGui import QColor, QFontInfo, QImage, QPixmap
from PySide6.QtWidgets import QDialog

from gdstudio.core.settings import Settings
from gdstudio.document.document import Document
from gdstudio.files.examples import EXAMPLES
from gdstudio.files.project import Entry, Project, View
from gdstudio.gui import theme
from gdstudio.gui.app import application
from gdstudio.gui.widgets.icons import icon
from gdstudio.gui.window import Window

# Géron, Hands-On Machine Learning, chapter 4, which fits the same generated points.
_PUBLISHED_FIT = (4.21509616, 2.77011339)
_PATIENCE_SECONDS = 60


def self_test() -> int:
    errors: list[BaseException] = []
    sys.excepthook = lambda _kind, error, _trace: errors.append(error)
    window, name = None, "start"
    try:
        application()
        QStandardPaths.setTestModeEnabled(True)  # leaves the user's preferences alone
        window = Window()
        window.show()
        with tempfile.TemporaryDirectory() as folder:
            checks = _play, _look, _read_tables, _keep_project, _compare, _other_problems
            for check in (*checks, _teach, _export):
                name = check.__name__.strip("_").replace("_", " ")
                check(window, Path(folder))
                if errors:
                    raise errors[0]
                print(f"ok: {name}", flush=True)
    except Exception:
        print(f"self-test failed at: {name}\n{traceback.format_exc()}", file=sys.stderr)
        return 1
    finally:
        if window:
            window.recovery.close()
    print("self-test passed")
    return 0


def _play(window: Window, _: Path) -> None:
    player = window.studio.player
    _wait(lambda: window.settled)
    player.set_speed(8)
    window.stage.transport.play.click()
    _wait(lambda: player.at_end and window.settled)
    snapshot = window.studio.snapshot
    _expect(
        snapshot is not None and np.allclose(snapshot.run.theta, _PUBLISHED_FIT, rtol=1e-3),
        "the fit",
    )
    _expect(window.stage.verdict.outcome.text() == "Converged", "the verdict")


def _look(window: Window, _: Path) -> None:
    _expect(QFontInfo(theme.font()).family() == "Inter", "the typeface")
    _expect(not icon("gdstudio").pixmap(32).isNull(), "the icon")
    _expect(not QPixmap(str(theme.RESOURCES / "icons" / "down.svg")).isNull(), "SVG images")
    for plot in (window.board.data, window.board.contour, window.board.loss):
        image = plot.grab().toImage().convertToFormat(QImage.Format.Format_RGB32)
        ink = QColor(theme.current().run_colour(0)).rgb()
        _expect(ink in np.frombuffer(image.constBits(), np.uint32), f"the {plot.key} plot")


def _read_tables(window: Window, folder: Path) -> None:
    from gdstudio.files.tables import load_dataset, read_table
    from gdstudio.gui.dialogs.import_dialog import ImportDialog

    rows = [(x, 2 * x + 0.5) for x in range(3000)]
    texts = {
        "plain.csv": "".join(f"{x},{y}\n" for x, y in rows).encode(),
        "german.csv": "Größe;Preis\n".encode("cp1252")
        + "".join(f"{x};{y} €\n".replace(".", ",") for x, y in rows).encode("cp1252"),
    }
    for name, content in texts.items():
        (folder / name).write_bytes(content)
    _write_workbook(folder / "book.ods", rows)
    for name in (*texts, "book.ods"):
        _expect(load_dataset(folder / name).y.tolist() == [y for _, y in rows], name)
    table = read_table(folder / "book.ods")
    _expect(ImportDialog(window, table, lambda *_: table).chosen == ([0], 1), "the preview")
    _expect(all(example.load().rows > 10 for example in EXAMPLES), "the examples")


def _keep_project(window: Window, folder: Path) -> None:
    from gdstudio.files.project_file import load_project, save_project
    from gdstudio.files.trace_csv import write_trace

    data = max((example.load() for example in EXAMPLES), key=lambda each: each.features)
    save_project(folder / "project.gds", Project(data), View(inside=True))
    project, view = load_project(folder / "project.gds")
    window.studio.open(Document(project), view)
    _wait(lambda: window.settled)
    window.files.edit_table()
    snapshot = window.studio.snapshot
    assert snapshot
    _expect(
        snapshot.run.status == "converged" and snapshot.run.rows == data.rows, "the reopened run"
    )
    write_trace(folder / "steps.csv", snapshot.run)
    _expect((folder / "steps.csv").read_text().count("\n") == snapshot.run.steps + 2, "the steps")


def _compare(window: Window, _: Path) -> None:
    for section in window.stage.controls.sections.values():
        section.unfold()
    window.runs.three_variants()
    window.runs.sweep("alpha")
    _wait(lambda: window.settled)
    side = window.board.side
    _expect(side is not None and side.sweep.result is not None, "the sweep")


def _other_problems(window: Window, _: Path) -> None:
    problems: list[dict[str, object]] = [
        {"model": "logistic", "features": 2},
        {"model": "slope"},
        {"surface": "himmelblau", "optimizer": "adam"},
    ]
    for changes in problems:
        project = Project(None, (Entry(Settings().changed(**changes)),))
        window.studio.open(Document(project), View(layers=frozenset({"field", "basins"})))
        _wait(lambda: window.settled)
        _expect(window.stage.verdict.outcome.text() == "Converged", f"the verdict on {changes}")


def _teach(window: Window, _: Path) -> None:
    from gdstudio.lessons.catalogue import lesson_titles
    from gdstudio.lessons.formulas import typeset

    _expect(typeset(r"\frac{\partial J}{\partial \theta}", 16, "#000000") is not None, "formulas")
    _expect(len(lesson_titles()) >= 10, "the lessons")
    window.toggle_presenting()
    for name in lesson_titles():
        window.lessons.open_built_in(name)
        _wait(lambda: window.settled)
        panel, card = window.stage.lesson, window.studio.card
        _expect(bool(panel and card and panel.title.text() == card.title), f"lesson {name}")
    window.toggle_presenting()
    window.lessons.toggle_editor()
    window.menus.actions["Keyboard shortcuts"].trigger()
    for dialog in window.findChildren(QDialog):
        dialog.close()


def _export(window: Window, folder: Path) -> None:
    from gdstudio.gui.exports.actions import on_screen, save

    window.studio.open(Document(Project(None, (Entry(Settings().changed(epochs=5)),))), View())
    _wait(lambda: window.settled)
    signs = {"png": b"PNG", "svg": b"<circle", "pdf": b"/FontFile", "gif": b"GIF89a"}
    signs |= {"html": b"data:image/svg+xml", "csv": b"theta1", "py": b"import numpy"}
    for suffix, sign in signs.items():
        save(window, path := folder / f"export.{suffix}", on_screen(window))
        _expect(sign in path.read_bytes(), f"the {suffix} export")


def _write_workbook(path: Path, rows: list[tuple[int, float]]) -> None:
    cell = '<table:table-cell office:value-type="float" office:value="{}"/>'
    body = "".join(
        f"<table:table-row>{cell.format(x)}{cell.format(y)}</table:table-row>" for x, y in rows
    )
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table")
    )
    with zipfile.ZipFile(path, "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="Sheet">{body}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )


def _wait(done: Callable[[], bool]) -> None:
    deadline, loop = time.monotonic() + _PATIENCE_SECONDS, QEventLoop()
    while not done():
        _expect(time.monotonic() < deadline, "a timely result")
        QTimer.singleShot(10, loop.quit)
        loop.exec()


def _expect(holds: bool, what: str) -> None:
    if not holds:
        raise AssertionError(f"wrong or missing: {what}")
