"""The rows below the header, gathered into columns."""

from collections.abc import Sequence

from gdstudio.files.tables.chunks import Chunk, Row
from gdstudio.files.tables.columns import Column, MarkHints
from gdstudio.files.tables.footers import split_footer, subtotal_notes
from gdstudio.files.tables.layout import Layout, unique_names
from gdstudio.files.tables.limits import check_shape

PREVIEW_ROWS = 100


class Body:
    def __init__(self, layout: Layout, hints: MarkHints) -> None:
        self.layout = layout
        self.columns = [Column(name, hints) for name in unique_names(layout.headings)]
        self.rows = 0
        self.last_line = 0
        self.preview: list[list[str]] = []
        self.misfits: list[int] = []  # lines whose cells cannot be matched to the columns
        self.comments: list[int] = []
        self.notes = list(layout.notes)

    def add(self, chunk: Chunk) -> None:
        is_near_an_end = self.rows < PREVIEW_ROWS or chunk.is_last
        if is_near_an_end or not self._add_by_shortcut(chunk):
            rows = self._data_rows(chunk)
            if chunk.is_last:
                rows, notes = split_footer(rows)
                self.notes += notes
            if is_near_an_end:
                self.notes += subtotal_notes(rows)
            self._add_rows(rows, spaced=chunk.delimiter == " ")
        check_shape(self.rows, len(self.columns))

    def _add_by_shortcut(self, chunk: Chunk) -> bool:
        width = len(self.columns)
        marks = {column.mark for column in self.columns if column.mark}
        is_plain = len(marks) < 2 and all(column.is_numeric for column in self.columns)
        if is_plain and (numbers := chunk.numbers(width, "".join(marks))) is not None:
            for column, values in zip(self.columns, numbers.T, strict=True):
                column.add_numbers(values)
            self._count(range(chunk.first_line, chunk.first_line + len(numbers)))
            return True
        cells = chunk.columns(width)
        if cells is None or (self.layout.has_comments and chunk.has_comments()):
            return False
        self._add_cells(cells, range(chunk.first_line, chunk.first_line + len(cells[0])))
        return True

    def _data_rows(self, chunk: Chunk) -> list[Row]:
        rows = [row for row in chunk.rows() if row.line >= self.layout.first_line]
        if not (self.layout.has_comments and chunk.has_comments()):
            return rows
        self.comments += [row.line for row in rows if row.is_comment]
        return [row for row in rows if not row.is_comment]

    def _add_rows(self, rows: list[Row], spaced: bool) -> None:
        width = len(self.columns)
        lines, fitted = [], []
        for line, cells in rows:
            if len(cells) != width:
                extra = "".join(cells[width:]).strip()
                # Between spaces, nothing shows which cell a short row lacks.
                if (extra and not extra.startswith("#")) or (spaced and len(cells) < width):
                    self.misfits.append(line)
                    continue
                cells = (cells + [""] * width)[:width]
            lines.append(line)
            fitted.append(cells)
        if fitted:
            self.preview += fitted[: PREVIEW_ROWS - len(self.preview)]
            self._add_cells(list(zip(*fitted, strict=True)), lines)

    def _add_cells(self, cells: Sequence[Sequence[str]], lines: Sequence[int]) -> None:
        for column, its_cells in zip(self.columns, cells, strict=True):
            column.add_cells(its_cells, lines)
        self._count(lines)

    def _count(self, lines: Sequence[int]) -> None:
        self.last_line = lines[-1]
        self.rows += len(lines)
