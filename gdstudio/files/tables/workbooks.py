"""The sheets of .xlsx, .xls and .ods workbooks, as chunks."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import IO, BinaryIO

from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from gdstudio.files.tables.chunks import Chunk, Progress, Row
from gdstudio.files.tables.limits import check_bytes, check_shape

_CHUNK_CELLS = 4_000
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)(\d+)"[^>/]*>')


class Workbook:
    def __init__(self, file: BinaryIO, progress: Progress) -> None:
        self._progress = progress
        if zipfile.is_zipfile(file):
            for rows, columns in _extents(file):
                check_shape(rows, columns)
                progress(0.0)
        file.seek(0)
        with _damage_reported():
            self._book = CalamineWorkbook.from_filelike(file)
        sheets = [s for s in self._book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        self.sheets = tuple(sheet.name for sheet in sheets)
        self.hidden = {sheet.name for sheet in sheets if sheet.visible != SheetVisibleEnum.Visible}

    def chunks(self, name: str) -> Iterator[Chunk]:
        with _damage_reported():
            sheet = self._book.get_sheet_by_name(name, load_merged_cells=False)
        if sheet.end is None:
            return
        check_shape(sheet.height, sheet.width)
        height, size = sheet.end[0] + 1, max(_CHUNK_CELLS // sheet.width, 50)
        rows = sheet.iter_rows(preserve_errors=True)
        done = 0
        while done < height:
            is_last = height - done < 2 * size  # keep any footer with the rows above it
            with _damage_reported():
                cells = [
                    list(map(_as_text, row)) for row in islice(rows, None if is_last else size)
                ]
            yield SheetChunk(done + 1, is_last, "", cells)
            done = height if is_last else done + size
            self._progress(done / height)


@dataclass
class SheetChunk(Chunk):
    cells: list[list[str]]

    def rows(self) -> list[Row]:
        rows = (Row(line, cells) for line, cells in enumerate(self.cells, self.first_line))
        return [row for row in rows if not row.is_blank]


def _as_text(value: object) -> str:
    if not isinstance(value, float):
        return str(getattr(value, "value", value))  # an error such as #DIV/0! has a value
    text = repr(value).removesuffix(".0")
    # A stored number is never in doubt, and the zero keeps 1.234 from looking like thousands.
    return text + "0" if text[-4:-3] == "." and "e" not in text else text


def _extents(file: BinaryIO) -> Iterator[tuple[int, int]]:
    """How far the cells of each sheet reach, found without loading the workbook.

    Calamine allocates the whole rectangle, so one cell in a far corner would exhaust memory.
    """
    with _damage_reported():
        archive = zipfile.ZipFile(file)
    check_bytes(sum(part.file_size for part in archive.infolist()))
    for name in archive.namelist():
        if "worksheets/" in name:
            with _damage_reported():
                part = archive.open(name)
            yield from _growing_extent(part)


def _growing_extent(sheet: IO[bytes]) -> Iterator[tuple[int, int]]:
    rows, columns, xml = 0, 0, b""
    while True:
        with _damage_reported():
            more = sheet.read(1 << 16)
        if not more:
            return
        xml = xml[-200:] + more  # overlap, lest a tag be cut in two
        if found := _FILLED_CELL.findall(xml):
            letters, digits = zip(*found, strict=True)
            rows = max(rows, *map(int, digits))
            columns = max(columns, *map(_column_number, set(letters)))
        yield rows, columns


def _column_number(letters: bytes) -> int:
    return sum(int(26**place) * (code - 64) for place, code in enumerate(reversed(letters)))


@contextmanager
def _damage_reported() -> Iterator[None]:
    try:
        yield
    except PasswordError:
        raise ValueError("the workbook has a password; save a copy without one") from None
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # calamine's panics are not Exceptions
        cause = " ".join(str(error).split())[:100]
        raise ValueError(f"this is a damaged workbook, or not one at all ({cause})") from None
