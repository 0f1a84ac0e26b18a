"""Delimited text, as chunks."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import BinaryIO, TextIO

import charset_normalizer
import numpy as np

from gdstudio.core.arrays import Floats
from gdstudio.files.tables.chunks import Chunk, Row
from gdstudio.files.tables.delimiters import find_delimiter, split_lines
from gdstudio.files.tables.limits import MAX_LINE_LENGTH

try:
    import simdjson
except ImportError:  # it has no builds for the newest Python, and only adds speed
    simdjson = None  # type: ignore[assignment]

CHUNK_CHARACTERS = 48_000
_LONGEST_CELL_LINES = 100
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]
_COMMENT = re.compile(r'\n[ \t"]*(#|//)')
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0e-\x19]")


def decode(file: BinaryIO) -> TextIO:
    sample = file.read(1 << 18)
    while sample[-1:] >= b"\x80" and (more := file.read(2)):  # don't stop inside a character
        sample += more
        if len(sample) > 1 << 19:
            break
    file.seek(0)
    match = charset_normalizer.from_bytes(
        sample, cp_isolation=_ENCODINGS, threshold=1.0, preemptive_behaviour=False
    ).best()
    if match is None:
        raise ValueError("this is neither text nor a workbook")
    return io.TextIOWrapper(file, match.encoding, errors="replace")


def text_chunks(stream: TextIO, on_chunk: Callable[[], None]) -> Iterator[Chunk]:
    text = _read_lines(stream).removeprefix("\ufeff")
    if len(_CONTROL_CHARACTER.findall(text)) > 2 + len(text) / 20:
        raise ValueError("this is neither text nor a workbook")
    delimiter = find_delimiter(text)
    line = 1
    while text:
        following = _read_lines(stream)
        if len(following) < CHUNK_CHARACTERS:  # keep any footer with the rows above it
            text, following = text + following, ""
        chunk = TextChunk(line, not following, delimiter, text.removesuffix("\n"))
        yield chunk
        line += chunk.height
        on_chunk()
        text = following


def _read_lines(stream: TextIO) -> str:
    """About a chunk of whole lines, not ending inside a quoted cell."""
    text = stream.read(CHUNK_CHARACTERS) + _read_line(stream)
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
        content = bytes(range(256)).translate(None, f'{self.delimiter}"\n'.encode())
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

    def columns(self, width: int) -> list[list[str]] | None:
        if self.delimiter == " " or not self._is_regular(width):
            return None
        cells = self.text.replace('"', "").replace("\n", self.delimiter).split(self.delimiter)
        return [cells[column::width] for column in range(width)]

    def numbers(self, width: int, mark: str) -> Floats | None:
        """Plain numbers are nearly JSON, which simdjson reads exactly and without making objects."""
        foreign = set('.,["') - {mark, self.delimiter}
        if not simdjson or any(c in self.text for c in foreign) or not self._is_regular(width):
            return None
        as_json = bytes.maketrans(f",{self.delimiter}\n".encode(), b".,,")
        try:
            array = simdjson.Parser().parse(b"[%b]" % self.text.encode().translate(as_json))
            values = np.frombuffer(array.as_buffer(of_type="d"))  # type: ignore[union-attr]
            return values.reshape(self.height, width)
        except (ValueError, TypeError, RuntimeError):
            return None

    def _is_regular(self, width: int) -> bool:
        line = f"{self.delimiter * (width - 1)}\n".encode()
        return self._skeleton.replace(b'""', b"") == line * self.height
