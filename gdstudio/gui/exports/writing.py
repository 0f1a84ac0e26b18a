"""The exports that are drawn, for the window and the command line alike."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import partial
from io import BytesIO
from pathlib import Path

from gdstudio.core.arrays import Progress
from gdstudio.document.exporting import Shot, plots_offered
from gdstudio.document.timeline import Timeline
from gdstudio.files.atomic import replacing
from gdstudio.gui.exports import pictures
from gdstudio.gui.exports.easel import Easel

Contents = Callable[[], bytes]


def draw(suffix: str, shot: Shot, progress: Progress) -> Contents:
    """The part that needs the GUI's thread. What is left to do, any thread can."""
    if suffix == ".html":
        return _report(shot, progress).encode
    with closing(Easel(shot, animated=suffix == ".gif")) as easel:
        if suffix == ".gif":
            from gdstudio.gui.exports.animation import write_gif

            write_gif(film := BytesIO(), easel, progress)
            return film.getvalue
        easel.settle(partial(progress, 0))
        if suffix == ".png":
            return partial(pictures.png, easel.image())
        drawing = pictures.svg(easel) if suffix == ".svg" else pictures.pdf(easel)
        return lambda: drawing


def write(path: Path, contents: Contents) -> None:
    with replacing(path) as file:
        file.write(contents())


def _report(shot: Shot, progress: Progress) -> str:
    """Of the whole run, and always light, as it may be printed."""
    from gdstudio.lessons.report import Illustration, report_html

    snapshot, figures = shot.snapshot, []
    view = replace(shot.view, cursor=Timeline(snapshot, shot.view.unit).ready, enlarged=None)
    names = Shot(snapshot, view).plots
    if not snapshot.problem.rows:  # a surface's first tile is its 3-D view
        names = ["3d" if name == "fit" else name for name in names]
    elif view.relief and "cost" in names:
        names.insert(names.index("cost") + 1, "3d")
    for index, name in enumerate(filter(plots_offered(snapshot, view).__contains__, names)):
        with closing(Easel(Shot(snapshot, view, name, finding=shot.finding))) as easel:
            easel.settle(partial(progress, index / len(names)))
            figures.append(Illustration(pictures.svg(easel), easel.summary))
    return report_html(snapshot, figures)
