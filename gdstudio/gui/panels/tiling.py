"""Where each tile goes, given the room there is."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QRect, QSize

from gdstudio.files.project import Tile

GAP = 8
SHORT = 420  # a lower board cannot give two rows of plots a useful height
NARROWEST_LOSS = 290


class Split(NamedTuple):
    """Two parts, beside or above each other. The first takes `share` of the room."""

    first: "Part"
    second: "Part"
    share: float
    beside: bool


Part = Split | Tile


def places(tiles: Sequence[Tile], room: QSize, side_width: int) -> dict[Tile, QRect]:
    """`side_width` is what the side tile would like. A tile without a place has to give way."""
    return _cut(_arrangement(tiles, room, side_width), QRect(0, 0, room.width(), room.height()))


def _arrangement(tiles: Sequence[Tile], room: QSize, side_width: int) -> Part:
    width, short, with_side = max(room.width(), 1), room.height() < SHORT, "side" in tiles
    if len(tiles) == 1:
        return tiles[0]
    if len(tiles) == 2:  # whichever way leaves the two closer to square
        beside = width > 1.2 * room.height() and not with_side
        return Split(tiles[0], tiles[1], 0.5 if beside else 0.52, beside)
    if short and not with_side:  # the contour needs its height most
        return Split(Split("fit", "loss", 0.53, beside=False), "cost", 0.54, beside=True)
    if side_width > width and (short or len(tiles) == 4):  # arithmetic can use height instead
        right: Part = "side" if short else Split("loss", "side", 0.3, beside=False)
        return Split(Split(tiles[0], tiles[1], 0.5, beside=False), right, 0.41, beside=True)
    side = max(width // 2, min(side_width, width - NARROWEST_LOSS))
    upper = _row([tile for tile in tiles if tile in ("fit", "cost")], 0.5)
    lower = _row([tile for tile in tiles if tile in ("loss", "side")], 1 - side / width)
    return Split(upper, lower, 0.52 if short else 0.55 if with_side else 0.62, beside=False)


def _row(tiles: list[Tile], share: float) -> Part:
    return tiles[0] if len(tiles) == 1 else Split(tiles[0], tiles[1], share, beside=True)


def _cut(part: Part, room: QRect) -> dict[Tile, QRect]:
    if not isinstance(part, Split):
        return {part: room}
    first, second = QRect(room), QRect(room)
    if part.beside:
        first.setWidth(round((room.width() - GAP) * part.share))
        second.setLeft(room.left() + first.width() + GAP)
    else:
        first.setHeight(round((room.height() - GAP) * part.share))
        second.setTop(room.top() + first.height() + GAP)
    return _cut(part.first, first) | _cut(part.second, second)
