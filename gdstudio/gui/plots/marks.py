"""The simple shapes that plots are made of, placed in pixels. Each knows the area it covers."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Protocol

import numpy as np
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QLineF, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QImage, QPainter, QPainterPath, QPen, QPixmap

from gdstudio.core.arrays import Floats
from gdstudio.gui import theme
from gdstudio.gui.plots.vector import VectorPainter

_REACH = 20_000  # pixels; Qt draws lines wrongly, or very slowly, far beyond this
_CORNERS = {
    "square": [(-0.88, -0.88), (0.88, -0.88), (0.88, 0.88), (-0.88, 0.88)],
    "triangle": [(0, -1.3), (1.2, 0.85), (-1.2, 0.85)],
    "wedge": [(0, 1.3), (1.2, -0.85), (-1.2, -0.85)],
    "diamond": [(0, -1.25), (1.25, 0), (0, 1.25), (-1.25, 0)],
    "star": [
        (radius * np.sin(angle), -radius * np.cos(angle))
        for radius, angle in zip([1.3, 0.58] * 5, np.arange(10) * np.pi / 5, strict=True)
    ],
}


class Mark(Protocol):
    @property
    def rect(self) -> QRect: ...

    def draw(self, painter: QPainter) -> None: ...


def tint(colour: str, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


def joined(points: Floats) -> Floats:
    """The segments from each point to the next."""
    return np.concatenate([points[:-1], points[1:]], axis=1)


@dataclass(eq=False)
class Lines:
    segments: Floats  # (count, 4): x and y of one end, then of the other
    colour: str
    width: float = 2.5
    opacity: float = 1.0
    dashed: bool = False

    def __post_init__(self) -> None:
        self._stroke = self.width * theme.current().ink
        rect = _around(self.segments.reshape(-1, 2), self._stroke)
        if rect is None:
            self.segments = _within_reach(self.segments)
            rect = _around(self.segments.reshape(-1, 2), self._stroke)
        self.rect = rect or QRect()

    def draw(self, painter: QPainter) -> None:
        if not len(self.segments):
            return
        pen = QPen(tint(self.colour, self.opacity), self._stroke)
        if self.dashed:
            pen.setDashPattern([3, 3.5])
        if isinstance(painter, VectorPainter):
            painter.stroke(self.segments, pen)
            return
        # Separate segments with square ends take Qt's fast path; a wide joined line does not.
        if self.dashed and len(self.segments) > 20:  # too short to hold a dash each
            lengths = np.hypot(*(self.segments[:, 2:] - self.segments[:, :2]).T)
            Lines(self.segments[np.cumsum(lengths) % 14 < 7], self.colour, self.width).draw(painter)
            return
        painter.setPen(pen)
        if len(self.segments) == 1:
            painter.drawLine(QLineF(*self.segments[0].tolist()))
        else:
            lines = _primitives(QLineF, self.segments)
            painter.drawLines(*lines.drawargs())


@dataclass(eq=False)
class Dots:
    points: Floats  # (count, 2)
    colour: str
    size: float = 8
    shape: str = "circle"
    outline: str | None = None
    opacity: float = 1.0

    def __post_init__(self) -> None:
        rect = _around(self.points, self.size)
        if rect is None:
            self.points = self.points[np.abs(self.points).max(axis=1) <= _REACH]
            rect = _around(self.points, self.size)
        self.rect = rect or QRect()

    def draw(self, painter: QPainter) -> None:
        if isinstance(painter, VectorPainter):
            self._draw_shapes(painter)
            return
        ratio = painter.deviceTransform().m11()
        look = self.shape, self.size, self.colour, self.outline, ratio
        if len(self.points) == 1 and self.opacity == 1:
            # A lone dot is watched as it moves, so it is placed to a quarter of a pixel.
            (x, across), (y, down) = (
                divmod(round(4 * ratio * v), 4) for v in self.points[0].tolist()
            )
            stamp = _stamp(*look, across / 4, down / 4)
            half = stamp.width() // 2
            painter.drawPixmap(QPointF((x - half) / ratio, (y - half) / ratio), stamp)
        elif len(self.points):
            stamp = _stamp(*look)
            table = np.empty((len(self.points), 10))
            table[:, :2] = self.points
            table[:, 2:] = (
                0,
                0,
                stamp.width(),
                stamp.height(),
                1 / ratio,
                1 / ratio,
                0,
                self.opacity,
            )
            fragments = _primitives(QPainter.PixmapFragment, table)
            painter.drawPixmapFragments(*fragments.drawargs(), stamp)  # type: ignore[call-arg]

    def _draw_shapes(self, painter: QPainter) -> None:
        _load_brush(painter, self.size, self.colour, self.outline, self.opacity)
        for x, y in self.points.tolist():
            _draw_shape(painter, self.shape, self.size, QPointF(x, y))


@dataclass(eq=False)
class Boxes:
    corners: Floats  # (count, 4): one corner, then the opposite one
    colour: str
    opacity: float

    def __post_init__(self) -> None:
        self.corners = np.clip(self.corners[~np.isnan(self.corners).any(axis=1)], -_REACH, _REACH)
        self.rect = _around(self.corners.reshape(-1, 2), 1) or QRect()

    def draw(self, painter: QPainter) -> None:
        colour = tint(self.colour, self.opacity)
        for x, y, other_x, other_y in self.corners.tolist():
            painter.fillRect(QRectF(x, y, other_x - x, other_y - y).normalized().toRect(), colour)


@dataclass(eq=False)
class Area:
    outline: QPainterPath
    colour: QColor

    @property
    def rect(self) -> QRect:
        return self.outline.controlPointRect().toAlignedRect()

    def draw(self, painter: QPainter) -> None:
        # Smoothed edges would leave seams between neighbouring areas.
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.fillPath(self.outline, self.colour)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)


@dataclass(eq=False)
class Picture:
    image: QImage
    place: QRectF

    @property
    def rect(self) -> QRect:
        return self.place.toAlignedRect()

    def draw(self, painter: QPainter) -> None:
        image = self.image
        if isinstance(painter, VectorPainter):  # a PDF's reader would show its pixels as blocks
            image = image.scaledToWidth(
                4 * image.width(), Qt.TransformationMode.SmoothTransformation
            )
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(self.place, image)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)


class Tag:
    """A few words centred on a point, nudged to stay inside `bounds`."""

    def __init__(self, text: str, x: float, y: float, bounds: QRect, colour: str) -> None:
        self.text, self._colour = text, colour
        width, height = QFontMetrics(theme.font(13)).horizontalAdvance(text) + 12, 20
        left = max(bounds.left() + 3, min(x - width / 2, bounds.right() - width - 3))
        top = max(bounds.top() + 3, min(y - height / 2, bounds.bottom() - height - 3))
        self.rect = QRect(int(left), int(top), width, height)

    def draw(self, painter: QPainter) -> None:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(tint(theme.current().card, 0.82))
        painter.drawRoundedRect(self.rect, 5, 5)
        painter.setFont(theme.font(13))
        painter.setPen(QColor(self._colour))
        painter.drawText(self.rect, Qt.AlignmentFlag.AlignCenter, self.text)


def arrows(tail: Floats, offsets: Floats, head: float = 9) -> Floats:
    """Segments for an arrow from `tail` along each of (count, 2) offsets."""
    tips, lengths = tail + offsets, np.hypot(*offsets.T)[:, None]
    back = -offsets * np.minimum(head / np.maximum(lengths, 1e-9), 0.5)
    side = back[:, ::-1] * (0.45, -0.45)
    ends = np.vstack([np.broadcast_to(tail, tips.shape), tips + back + side, tips + back - side])
    return np.hstack([ends, np.tile(tips, (3, 1))])


def _load_brush(
    painter: QPainter, size: float, fill: str, outline: str | None, opacity: float = 1
) -> None:
    pen = QPen(tint(outline, opacity), 1.2 + size / 20) if outline else QPen(Qt.PenStyle.NoPen)
    pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
    painter.setPen(pen)
    painter.setBrush(tint(fill, opacity))


def _draw_shape(painter: QPainter, shape: str, size: float, centre: QPointF) -> None:
    if shape == "circle":
        painter.drawEllipse(centre, size / 2, size / 2)
    else:
        painter.drawPolygon([centre + QPointF(x, y) * (size / 2) for x, y in _CORNERS[shape]])


@lru_cache(maxsize=1024)
def _stamp(
    shape: str,
    size: float,
    fill: str,
    outline: str | None,
    ratio: float,
    x: float = 0,
    y: float = 0,
) -> QPixmap:
    """A dot drawn once, `x` and `y` device pixels off its stamp's centre."""
    side = 2 * int((0.7 * size + 2) * ratio)
    stamp = QPixmap(side, side)
    stamp.setDevicePixelRatio(ratio)
    stamp.fill(Qt.GlobalColor.transparent)
    with QPainter(stamp) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        _load_brush(painter, size, fill, outline)
        _draw_shape(painter, shape, size, QPointF(side / 2 + x, side / 2 + y) / ratio)
    return stamp


def _primitives(kind: type, table: Floats) -> PrimitiveArray:
    """Hand a whole table to Qt without making a Python object for each row."""
    array = PrimitiveArray(kind, table.shape[1])
    array.resize(len(table))
    array.ndarray()[:] = table
    return array


def _bounds(points: Floats) -> tuple[float, float, float, float]:
    """Left, right, top and bottom. For the few points of most marks, Python beats numpy."""
    if len(points) > 60:
        points = np.array([points.min(axis=0), points.max(axis=0)])
    xs, ys = points.T.tolist()
    undefined = 0 * (sum(xs) + sum(ys))  # NaN if any is, which min and max would overlook
    return min(xs) + undefined, max(xs), min(ys), max(ys)


def _around(points: Floats, margin: float) -> QRect | None:
    """The area that the points cover, or None if some are out of Qt's reach."""
    if not len(points):
        return QRect()
    left, right, top, bottom = _bounds(points)
    if math.isnan(left) or not max(-left, right, -top, bottom) <= _REACH + 1:
        return None
    pad = int(margin) + 3
    return QRect(
        int(left) - pad, int(top) - pad, int(right - left) + 2 * pad, int(bottom - top) + 2 * pad
    )


def _within_reach(segments: Floats) -> Floats:
    """Cut segments down to the part that Qt can draw (Liang and Barsky's clipping)."""
    segments = segments[np.isfinite(segments).all(axis=1)]
    first, second = segments[:, :2], segments[:, 2:]
    # Measure from the nearer end, whose digits still place the line to within a pixel.
    swap = (np.abs(first).max(axis=1) > np.abs(second).max(axis=1))[:, None]
    start = np.where(swap, second, first)
    run = np.where(swap, first, second) - start
    with np.errstate(all="ignore"):
        crossings = (np.array([-_REACH, _REACH])[:, None, None] - start) / run
    enters = np.maximum(crossings.min(axis=0).max(axis=1), 0)
    leaves = np.minimum(crossings.max(axis=0).min(axis=1), 1)
    kept = (enters <= leaves) & (np.abs(start).max(axis=1) < 1e14)
    start, run = start[kept], run[kept]
    return np.hstack([start + enters[kept, None] * run, start + leaves[kept, None] * run])
