"""Contour levels as marks, for just the range in view."""

import math
from typing import Any

import numpy as np
import pyqtgraph as pg
from contourpy import ContourGenerator, contour_generator
from PySide6.QtGui import QColor

from gdstudio.core.arrays import Floats
from gdstudio.gui import theme
from gdstudio.gui.plots.canvas import Canvas
from gdstudio.gui.plots.marks import Area, Lines, Mark, joined


def bowl_tones(heights: Floats) -> Floats:
    """The root of a bowl's height rises evenly with distance, so its levels are evenly spaced
    rings, and a coarse grid places them well even in a narrow ravine."""
    return np.sqrt(heights)


def tones(costs: Floats) -> Floats:
    """For any other cost: on a log scale where steep walls would hide the valleys."""
    known = costs[np.isfinite(costs)]
    if not known.size:
        return costs
    heights = costs - known.min()
    low, middle, top = np.percentile(known - known.min(), [2, 50, 100])
    return np.asarray(np.log1p(heights / low) if top > 5 * middle and low > 0 else heights**0.7)


def filled_levels(tones: Floats, canvas: Canvas) -> list[Mark]:
    generator, levels, top = _levels(tones, canvas, count=12)
    colours, marks = theme.current(), list[Mark]()
    bounds = [-1.0, *levels, 2 * top + 1]
    for index in range(len(bounds) - 1):
        if band := band_between(generator, bounds[index], bounds[index + 1]):
            points, linked = band
            outline = pg.arrayToQPath(*points.T, connect=linked, finiteCheck=False)
            share = index / max(len(levels), 1)
            marks.append(Area(outline, _between(colours.valley, colours.ridge, share)))
    for index, level in enumerate(levels):  # a solid line hides the bands' stepped edge
        band_colour = _between(colours.valley, colours.ridge, (index + 0.5) / len(levels))
        colour = _between(band_colour.name(), colours.muted, 0.22).name()
        marks.append(Lines(_segments(generator, [level]), colour, 1.5))
    return marks


def band_between(
    generator: ContourGenerator, low: float, high: float
) -> tuple[Floats, np.ndarray] | None:
    """The points of its outlines, and whether each leads to the next."""
    band: Any = generator.filled(low, high)
    (points,), (offsets,) = band
    if points is None:
        return None
    linked = np.ones(len(points), bool)
    linked[offsets[1:] - 1] = False
    return points, linked


def lowest_levels(tones: Floats, canvas: Canvas) -> Floats:
    """The segments of just two levels, cheap enough to find afresh at every step."""
    generator, levels, _ = _levels(tones, canvas, count=9)
    return _segments(generator, levels[:2])


def _levels(
    tones: Floats, canvas: Canvas, count: int
) -> tuple[ContourGenerator, list[float], float]:
    (x, y, width, height), size = canvas.box, len(tones)
    across, down = np.linspace(x, x + width, size), np.linspace(y, y + height, size)
    generator = contour_generator(
        across, down, tones, line_type="Separate", fill_type="ChunkCombinedOffset"
    )
    known = tones[np.isfinite(tones)]
    low, high = (float(known.min()), float(known.max())) if known.size else (0.0, 0.0)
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
