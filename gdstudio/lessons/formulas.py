"""TeX formulas as outlines, which need no font and refer to nothing outside themselves."""

import re
from functools import lru_cache
from typing import NamedTuple
from xml.etree.ElementTree import Element, fromstring

MAX_LENGTH = 400
_LARGEST = 100  # times the size of the type
_MOST_EFFORT = 4000
_MOST_EFFORT_A_CHARACTER = 20
# A few nested definitions can expand without end.
_DEFINITION = re.compile(r"\\(re)?new|\\def|\\let|\\provide|\\Declare")
# The typesetter would space the sign of "= -5" as if it were a subtraction.
_SIGN = re.compile(r"(=|\\approx|\\leftarrow)\s*-\s*(\d+(?:\.\d+)?)")
# Words, colours and small lengths. TeX passes on anything, even a file's address or a mile.
_MODEST = re.compile(r"#\w+|([a-z_-]+|[-+]?\d{0,2}(\.\d+)?[a-z%]*)", re.IGNORECASE)


class Typeset(NamedTuple):
    svg: bytes
    width: float
    height: float
    depth: float  # of its foot below the baseline


@lru_cache(maxsize=256)
def typeset(tex: str, size: float, colour: str) -> Typeset | None:
    """None for what cannot be typeset, which is then best shown as it was typed."""
    if len(tex) > MAX_LENGTH or _DEFINITION.search(tex):
        return None
    from ziamath.config import config
    from ziamath.tex import tex2mml
    from ziamath.zmath import Math

    config.svg2 = False  # Qt reads only the older, plainer SVG
    try:
        formula = fromstring(tex2mml(_SIGN.sub(r"\1{-\2}", tex)))
        words = [w for part in formula.iter() for w in " ".join(part.attrib.values()).split()]
        if not all(map(_MODEST.fullmatch, words)):
            return None
        if _effort(formula) > min(_MOST_EFFORT, _MOST_EFFORT_A_CHARACTER * len(tex)):
            return None
        formula.set("mathcolor", colour)
        drawing = Math(formula, size=size)
        _, top, width, height = map(float, drawing.svgxml().attrib["viewBox"].split())
    except Exception:  # the parser has an error of its own for each kind of slip
        return None
    if not (0 < width < _LARGEST * size and 0 < height < _LARGEST * size):
        return None
    return Typeset(drawing.svg().encode(), width, height, top + height)


def _effort(part: Element) -> int:
    """The typesetter lays out each group twice, so nesting doubles its work at every level."""
    passes = 2 if part.tag.endswith(("mrow", "mtd", "mstyle")) else 1
    return 1 + passes * sum(map(_effort, part))
