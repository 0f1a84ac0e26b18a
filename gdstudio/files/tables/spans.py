"""The shortcut through a long file: cells as spans of its bytes, with no string made for each."""

import sys
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from gdstudio.core.arrays import Floats

HAS_SIMDJSON = sys.version_info < (3, 14)  # as in pyproject.toml: it has no later builds

_NEWLINE, _TAB, _SPACE, _QUOTE, _ZERO = b'\n\t "0'
_WIDEST = 64  # the longest cell that others are padded to match
_PADDING = b"0" * _WIDEST  # after the text, so that any cell can be copied at that width
_IS_CELL = np.tri(_WIDEST, k=-1, dtype=np.uint8)  # row n is n ones, then zeros


@dataclass(frozen=True)
class Spans:
    """Cells of one column."""

    data: NDArray[np.uint8]
    starts: NDArray[np.intp]
    ends: NDArray[np.intp]

    def __getitem__(self, rows: NDArray[np.intp]) -> "Spans":
        return Spans(self.data, self.starts[rows], self.ends[rows])

    def odd_rows(self) -> NDArray[np.intp]:
        """Where a cell does not end in a digit: gaps, mostly."""
        return np.flatnonzero(self.data.take(self.ends - 1) - _ZERO > 9)  # low bytes wrap round

    def texts(self) -> list[str]:
        return self._lines().decode().replace('""', '"').split("\n")[:-1]

    def numbers(self, mark: str | None, skipped: NDArray[np.intp]) -> Floats | None:
        """None unless all are plain numbers, apart from the skipped rows, which give NaN."""
        starts, ends = self.starts.copy(), self.ends.copy()
        zero = len(self.data) - len(_PADDING)
        starts[skipped], ends[skipped] = zero, zero + 1  # JSON has no NaN
        values = plain_numbers(Spans(self.data, starts, ends)._lines()[:-1], "\n", mark)
        if values is not None:
            values[skipped] = np.nan
        return values

    def _lines(self) -> bytes:
        """A line for each cell. Padded to one width, they can all be copied at once."""
        lengths = self.ends - self.starts
        width = int(lengths.max(initial=0)) + 1
        if width > _WIDEST:
            spans = zip(self.starts, self.ends, strict=True)
            return b"".join(self.data[start:end].tobytes() + b"\n" for start, end in spans)
        windows = np.ndarray(len(self.data) - width + 1, f"V{width}", self.data, strides=1)
        block = windows[self.starts].view(np.uint8).reshape(-1, width)
        # Spaces replace what follows each cell. Arithmetic is much faster than a mask.
        block = (block - _SPACE) * _IS_CELL[:, :width].take(lengths, axis=0) + _SPACE
        block[:, -1] = _NEWLINE
        return block.tobytes()


def plain_numbers(text: bytes, delimiter: str, mark: str | None) -> Floats | None:
    """Plain numbers are nearly JSON, which simdjson reads exactly and very fast."""
    foreign = set(".,[") - {mark, delimiter}  # JSON would give these another meaning
    if not HAS_SIMDJSON or any(ord(character) in text for character in foreign):
        return None
    import simdjson

    if delimiter == ",":  # the commonest case, for which replace is several times quicker
        cells = text.replace(b"\n", b",")
    else:
        cells = text.translate(bytes.maketrans(f",{delimiter}\n".encode(), b".,,"))
    try:
        array = simdjson.Parser().parse(b"[%b]" % cells)
        return np.frombuffer(array.as_buffer(of_type="d")).copy()  # type: ignore[union-attr]
    except (ValueError, TypeError, RuntimeError):
        return None


def number_grid(
    text: bytes, delimiter: str, shape: tuple[int, int], mark: str | None, *, gappy: bool
) -> Floats | None:
    """The cells, if they make that shape and are plain numbers; or, if `gappy`, some are empty."""
    data, (height, width) = np.frombuffer(text, np.uint8), shape
    breaks = np.flatnonzero((data == ord(delimiter)) | (data == _NEWLINE))
    if len(breaks) + 1 != height * width or np.any(data[breaks[width - 1 :: width]] != _NEWLINE):
        return None
    gaps = np.empty(0, int)
    if gappy:
        edges = np.concatenate([[-1], breaks, [len(data)]])
        gaps = np.flatnonzero(np.diff(edges) == 1)
        # Between spaces a gap is no cell, and a line of nothing but gaps is no row.
        if delimiter == " " or not len(gaps) or np.bincount(gaps // width).max() == width:
            return None
        cuts = [0, *edges[gaps + 1].tolist(), len(text)]
        text = b"0".join([text[start:end] for start, end in pairwise(cuts)])  # JSON has no NaN
    values = plain_numbers(text, delimiter, mark)
    if values is None or len(values) != height * width:
        return None
    values[gaps] = np.nan
    return values.reshape(shape)


def split_columns(text: bytes, delimiter: str, width: int) -> list[Spans] | None:
    """The columns, if each line is a row of exactly `width` cells and none is blank."""
    data = np.frombuffer(b"\n%b\n%b" % (text, _PADDING), np.uint8)
    lines = data[: -len(_PADDING)]
    is_newline = lines == _NEWLINE
    is_break = is_newline | (lines == ord(delimiter))
    if delimiter == " ":
        is_break |= lines == _TAB
    if has_quotes := _QUOTE in text:
        is_quote = lines == _QUOTE
        is_quoted = np.logical_xor.accumulate(is_quote)
        # A quote within a bare cell, as in 5" disk, opens nothing. That needs the csv module.
        is_bare = ~(is_quoted | is_quote | is_break)
        is_stray = (is_quote[1:] & is_bare[:-1]) | (is_quote[:-1] & is_bare[1:])
        if is_stray.any() or (is_quoted & is_newline).any():
            return None
        is_break &= ~is_quoted
    if delimiter == " ":  # a run of spaces is one break
        edges = np.flatnonzero(is_break[1:] != is_break[:-1]) + 1
        starts, ends = edges[::2], edges[1::2]
        newlines = np.flatnonzero(is_newline)
        is_regular = len(ends) == width * (len(newlines) - 1) and np.all(
            (starts[::width] > newlines[:-1]) & (starts[width - 1 :: width] < newlines[1:])
        )
    else:
        breaks = np.flatnonzero(is_break)
        starts, ends = breaks[:-1] + 1, breaks[1:]
        is_regular = len(ends) == width * (np.count_nonzero(is_newline) - 1) and np.all(
            is_newline[breaks[::width]]
        )
    if not is_regular or np.any(ends[width - 1 :: width] - starts[::width] < width):
        return None
    if has_quotes:
        starts, ends = starts + is_quote[starts], ends - is_quote[starts]
    return [Spans(data, starts[place::width], ends[place::width]) for place in range(width)]
