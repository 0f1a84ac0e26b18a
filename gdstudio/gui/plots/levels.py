"""A bowl's contour levels as marks, worked out for just the range in view."""

import math
from typing import Any

import numpy as np
import pyqtgraph as pg
from contourpy import ContourGenerator, contour_generator
from PySide6.QtGui import QColor

from gdstudio.core.arrays import Floats
from gdstudio.core.slices import Bowl
from gdstudio.gui import theme
from gdstudio.gui.plots.canvas import Canvas
from gdstudio.gui.plots.marks import Area, Lines, Mark, joined


def filled_levels(bowl: Bowl, canvas: Canvas) -> list[Mark]:
    generator, levels, top = _survey(bowl, canvas, grid=110, count=12)
    colours, marks = theme.current(), list[Mark]()
    bounds = [-1.0, *levels, 2 * top + 1]
    for index in range(len(bounds) - 1):
        band: Any = generator.filled(bounds[index], bounds[index + 1])
        (points,), (offsets,) = band
        if points is not None:
            linked = np.ones(len(points), bool)
            linked[offsets[1:] - 1] = False
            outline = pg.arrayToQPath(*points.T, connect=linked, finiteCheck=False)
            share = index / max(len(levels), 1)
            marks.append(Area(outline, _between(colours.valley, colours.ridge, share)))
    for index, level in enumerate(levels):  # a solid line hides the bands' stepped edge
        band_colour = _between(colours.valley, colours.ridge, (index + 0.5) / len(levels))
        colour = _between(band_colour.name(), colours.muted, 0.22).name()
        marks.append(Lines(_segments(generator, [level]), colour, 1.5))
    return marks


def level_lines(bowl: Bowl, canvas: Canvas) -> Floats:
    """A few coarse levels, cheap enough to find afresh at every step."""
    generator, levels, _ = _survey(bowl, canvas, grid=72, count=9)
    return _segments(generator, levels[:2])


def _survey(
    bowl: Bowl, canvas: Canvas, grid: int, count: int
) -> tuple[ContourGenerator, list[float], float]:
    across, down, values = canvas.grid(grid)
    # The root of the height rises evenly with distance, so its levels are evenly spaced rings
    # and a coarse grid places them well, even in a narrow ravine.
    roots = np.sqrt(bowl.heights(values))
    generator = contour_generator(
        across, down, roots, line_type="Separate", fill_type="ChunkCombinedOffset"
    )
    low, high = float(roots.min()), float(roots.max())
    if not high > low * (1 + 1e-9):
        return generator, [], high
    gap = 2 ** (round(2 * math.log2((high - low) / count)) / 2)  # levels hold still under a pan
    first, last = math.floor(low / gap + 0.4) + 1, math.floor(high / gap + 0.4)
    return generator, [gap * (ring - 0.4) for ring in range(first, last + 1)], high


def _segments(generator: ContourGenerator, levels: list[float]) -> Floats:
    lines = [joined(np.asarray(line)) for level in levels for line in generator.lines(level)]
    return np.vstack([np.empty((0, 4)), *lines])


def _between(first: str, second: str, share: float) -> QColor:
    start, end = (np.array(QColor(each).getRgbF()) for each in (first, second))
    return QColor.fromRgbF(*(start + share * (end - start)).tolist())
