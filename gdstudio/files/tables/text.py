"""Delimited text, as chunks."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import BinaryIO, TextIO

import charset_normalizer
import numpy as np

from gdstudio.core.arrays import Floats
from gdstudio.files.tables.chunks import FEWEST_CHUNK_ROWS, Chunk, Row
from gdstudio.files.tables.delimiters import find_delimiter, split_lines
from gdstudio.files.tables.limits import MAX_LINE_LENGTH

try:
    import simdjson
except ImportError:  # it has no builds for the newest Python, and only adds speed
    simdjson = None  # type: ignore[assignment]

_CHUNK_CHARACTERS = 24_000
_LONGEST_CELL_LINES = 100
_GAP = -1.2345e300  # stands in for NaN, which JSON lacks; far beyond what a data set may hold
_ALL_BYTES = bytes(range(256))
_SAMPLE_BYTES = 100_000
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]
_COMMENT = re.compile(r'\n[ \t"]*(#|//)')
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0e-\x19]")


def decode(file: BinaryIO) -> TextIO:
    sample = file.read(_SAMPLE_BYTES)
    # Two bytes at a time, as UTF-16 needs, until the sample does not stop inside a character.
    while sample[-1:] >= b"\x80" and len(sample) < 2 * _SAMPLE_BYTES and (more := file.read(2)):
        sample += more
    file.seek(0)
    # No threshold: tables look like noise to a detector that expects prose.
    match = charset_normalizer.from_bytes(
        sample, cp_isolation=_ENCODINGS, threshold=np.inf, preemptive_behaviour=False
    ).best()
    if match is None:
        raise ValueError("this is neither text nor a workbook")
    return io.TextIOWrapper(file, match.encoding, errors="replace")


def text_chunks(stream: TextIO, on_chunk: Callable[[], None]) -> Iterator[Chunk]:
    text = _read_lines(stream, _CHUNK_CHARACTERS).removeprefix("\ufeff")
    if len(_CONTROL_CHARACTER.findall(text)) > 2 + len(text) / 20:
        raise ValueError("this is neither text nor a workbook")
    line_length = len(text) // (text.count("\n") + 1)
    size = min(max(_CHUNK_CHARACTERS, FEWEST_CHUNK_ROWS * line_length), MAX_LINE_LENGTH)
    if size > len(text):
        text += _read_lines(stream, size - len(text))
    delimiter = find_delimiter(text)
    line = 1
    while text:
        following = _read_lines(stream, size)
        if len(following) < size:  # keep any footer with the rows above it
            text, following = text + following, ""
        chunk = TextChunk(line, not following, delimiter, text.removesuffix("\n"))
        yield chunk
        line += chunk.height
        on_chunk()
        text = following


def _read_lines(stream: TextIO, size: int) -> str:
    """At least `size` characters of whole lines, not ending inside a quoted cell."""
    text = stream.read(size) + _read_line(stream)
    quotes = text.count('"') if '"' in text else 0
    for _ in range(_LONGEST_CELL_LINES):
        if quotes % 2 == 0:
            break
        line = _read_line(stream)
        text += line
        quotes += line.count('"')
    return text


def _read_line(stream: TextIO) -> str:
    line = stream.readline(MAX_LINE_LENGTH)
    if len(line) == MAX_LINE_LENGTH:
        raise ValueError(f"a line is longer than the limit of {MAX_LINE_LENGTH:,} characters")
    return line


@dataclass
class TextChunk(Chunk):
    text: str

    def __post_init__(self) -> None:
        # The text without its cells shows at a glance whether every line has the same shape.
        content = _ALL_BYTES.translate(None, f'{self.delimiter}"\n'.encode())
        self._skeleton = self.text.encode(errors="replace").translate(None, content) + b"\n"
        self.height = self._skeleton.count(b"\n")

    def rows(self) -> list[Row]:
        lines = io.StringIO(self.text).readlines()
        try:
            reader = split_lines(lines, self.delimiter, strict=True)
            rows, line = [], self.first_line
            for cells in reader:
                rows.append(Row(line, cells))
                line += 1 + ("".join(cells).count("\n") if '"' in self.text else 0)
        except csv.Error:  # a stray quote must not swallow the lines after it
            rows = [
                Row(line, next(split_lines([text], self.delimiter)))
                for line, text in enumerate(lines, self.first_line)
            ]
        return [row for row in rows if not row.is_blank]

    def has_comments(self) -> bool:
        return ("#" in self.text or "/" in self.text) and bool(_COMMENT.search("\n" + self.text))

    def columns(self, width: int) -> list[Sequence[str]] | None:
        if self._has_blank_row(width):
            return None
        if self.delimiter != " " and self._is_regular(width):
            cells = self.text.replace('"', "").replace("\n", self.delimiter).split(self.delimiter)
            return [cells[column::width] for column in range(width)]
        with suppress(csv.Error):
            rows = list(split_lines(self.text.split("\n"), self.delimiter, strict=True))
            if len(rows) == self.height and set(map(len, rows)) == {width}:
                return list(zip(*rows, strict=True))
        return None

    def numbers(self, width: int, mark: str) -> Floats | None:
        """Plain numbers are nearly JSON, which simdjson reads exactly and very fast."""
        foreign = set(".,[") - {mark, self.delimiter}
        if not simdjson or any(c in self.text for c in foreign) or not self._is_regular(width):
            return None
        as_json = bytes.maketrans(f",{self.delimiter}\n".encode(), b".,,")
        cells = self.text.encode().translate(as_json)
        if b'"' in cells:
            cells = cells.translate(None, b'"')
        values = _json_numbers(cells)
        if values is None and self.delimiter != " ":
            for gap in (b",,", b",NA,"):
                cells = (b",%b," % cells).replace(gap, b",%r," % _GAP)[1:-1]
            values = _json_numbers(cells)
            if values is None or self._has_blank_row(width):
                return None
            values = np.where(values == _GAP, np.nan, values)
        return None if values is None else values.reshape(self.height, width)

    def _is_regular(self, width: int) -> bool:
        line = f"{self.delimiter * (width - 1)}\n".encode()
        skeleton = self._skeleton.replace(b'""', b"") if '"' in self.text else self._skeleton
        return width > 1 and skeleton == line * self.height

    def _has_blank_row(self, width: int) -> bool:
        return f"\n{self.delimiter * (width - 1)}\n" in f"\n{self.text}\n"


def _json_numbers(cells: bytes) -> Floats | None:
    try:
        array = simdjson.Parser().parse(b"[%b]" % cells)
        return np.frombuffer(array.as_buffer(of_type="d"))  # type: ignore[union-attr]
    except (ValueError, TypeError, RuntimeError):
        return None
