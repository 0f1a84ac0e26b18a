"""The exports that are drawn, for the window and the command line alike."""

from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from gdstudio.document.exporting import Progress, Shot, plots_offered
from gdstudio.document.timeline import Timeline
from gdstudio.files.atomic import replacing
from gdstudio.gui.exports import pictures
from gdstudio.gui.exports.easel import Easel

_STILLS = {".png": pictures.png, ".svg": pictures.svg, ".pdf": pictures.pdf}


def write_drawn(path: Path, shot: Shot, progress: Progress) -> None:
    """By extension. If `progress` raises, any old file stays as it was."""
    suffix = path.suffix.lower()
    with replacing(path) as file:
        if suffix == ".html":
            file.write(_report(shot, progress).encode())
        elif suffix == ".gif":
            from gdstudio.gui.exports.animation import write_gif

            with closing(Easel(shot, animated=True)) as easel:
                write_gif(file, easel, progress)
        else:
            with closing(Easel(shot)) as easel:
                easel.settle(partial(progress, 0))
                file.write(_STILLS[suffix](easel))
        progress(1)  # the last chance to cancel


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
