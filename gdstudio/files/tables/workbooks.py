"""The sheets of .xlsx, .xls and .ods workbooks, as chunks."""

import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import BinaryIO

from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from gdstudio.core.arrays import Progress
from gdstudio.files.tables import limits
from gdstudio.files.tables.chunks import FEWEST_CHUNK_ROWS, Chunk, Row
from gdstudio.files.tables.extents import Extent, extents

_CHUNK_CELLS = 4_000


class Workbook:
    def __init__(self, file: BinaryIO, progress: Progress) -> None:
        self._progress = progress
        if zipfile.is_zipfile(file):
            _check_size(file, progress)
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
        limits.check_shape(sheet.height, sheet.width)
        height, size = sheet.end[0] + 1, max(_CHUNK_CELLS // sheet.width, FEWEST_CHUNK_ROWS)
        rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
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


def _check_size(file: BinaryIO, progress: Progress) -> None:
    with _damage_reported():
        archive = zipfile.ZipFile(file)
    limits.check_bytes(sum(part.file_size for part in archive.infolist()), limits.MAX_BYTES)
    for rows, columns, size in _extents(archive):
        limits.check_shape(rows, columns)
        limits.check_bytes(size, limits.MAX_BYTES)
        progress(0.0)  # a chance to cancel


def _extents(archive: zipfile.ZipFile) -> Iterator[Extent]:
    """A generator of its own, so that the caller's errors are not taken for damage."""
    with _damage_reported():
        yield from extents(archive)


@contextmanager
def _damage_reported() -> Iterator[None]:
    try:
        yield
    except PasswordError:
        raise ValueError("the workbook has a password; save a copy without one") from None
    except (KeyboardInterrupt, SystemExit, GeneratorExit):
        raise
    except BaseException as error:  # calamine's panics are not Exceptions
        cause = " ".join(str(error).split())[:100]
        raise ValueError(f"this is a damaged workbook, or not one at all ({cause})") from None
