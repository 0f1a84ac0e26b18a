"""A scene's text: paragraphs, **bold** and $formulas$. Everything else is just text."""

import re
from typing import Literal, NamedTuple

# A formula hugs its dollar signs, so that "$5 and $6" stays a sentence about money.
_MARKED = re.compile(
    r"\\(?P<text>\$)|\$\$?(?P<formula>[^\s$](?:[^$]*[^\s$\\])?)\$\$?(?!\d)|\*\*(?P<bold>[^*$]+)\*\*"
)


class Piece(NamedTuple):
    kind: Literal["text", "bold", "formula"]
    text: str


def paragraphs(text: str) -> list[list[Piece]]:
    return [_pieces(part.strip()) for part in re.split(r"\n\s*\n", text) if part.strip()]


def plain(text: str) -> str:
    """Without the marks, for a screen reader."""
    return "\n".join("".join(piece.text for piece in pieces) for pieces in paragraphs(text))


def _pieces(paragraph: str) -> list[Piece]:
    pieces, done = [], 0
    for found in _MARKED.finditer(paragraph):
        pieces.append(Piece("text", paragraph[done : found.start()]))
        pieces += [Piece(kind, found[kind]) for kind in ("text", "bold", "formula") if found[kind]]
        done = found.end()
    return [piece for piece in [*pieces, Piece("text", paragraph[done:])] if piece.text]
