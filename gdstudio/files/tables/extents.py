"""How far a zipped workbook's cells reach, found without loading it.

Calamine allocates each sheet's whole rectangle, so one cell in a far corner of a tiny file would
exhaust memory.
"""

import re
from collections.abc import Iterator
from typing import IO
from xml.parsers import expat
from zipfile import ZipFile

_BLOCK_BYTES = 1 << 16
_FILLED_XLSX_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)(\d+)"[^>/]*>')


def extents(archive: ZipFile) -> Iterator[tuple[int, int]]:
    """The rows and columns that a sheet has reached so far, block by block."""
    for name in archive.namelist():
        if "worksheets/" in name or name == "content.xml":
            with archive.open(name) as xml:
                yield from _ods_extents(xml) if name == "content.xml" else _xlsx_extents(xml)


def _xlsx_extents(xml: IO[bytes]) -> Iterator[tuple[int, int]]:
    rows, columns, block = 0, 0, b""
    while more := xml.read(_BLOCK_BYTES):
        block = block[-200:] + more  # overlap, lest a tag be cut in two
        if found := _FILLED_XLSX_CELL.findall(block):
            letters, digits = zip(*found, strict=True)
            rows = max(rows, *map(int, digits))
            columns = max(columns, *map(_column_number, set(letters)))
        yield rows, columns


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number


def _ods_extents(xml: IO[bytes]) -> Iterator[tuple[int, int]]:
    row = column = 0
    sheets = [(0, 0)]

    def on_tag(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column
        if tag == "table:table":
            row = 0
            sheets.append((0, 0))
        elif tag == "table:table-row":
            row, column = row + int(attributes.get("table:number-rows-repeated", 1)), 0
        elif tag.endswith("table-cell"):
            column += int(attributes.get("table:number-columns-repeated", 1))
            if "office:value-type" in attributes:
                sheets[-1] = row, max(column, sheets[-1][1])

    parser = expat.ParserCreate()
    parser.StartElementHandler = on_tag
    while block := xml.read(_BLOCK_BYTES):
        parser.Parse(block)
        yield from sheets
