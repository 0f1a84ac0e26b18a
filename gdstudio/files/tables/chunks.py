"""A file is read a chunk at a time, so that the window stays alive and can cancel."""

from dataclasses import dataclass
from typing import NamedTuple

from gdstudio.core.arrays import Floats
from gdstudio.files.tables.spans import Spans

FEWEST_CHUNK_ROWS = 200  # enough to judge a column by, however wide the table


class Row(NamedTuple):
    line: int  # from 1, as an editor or a spreadsheet numbers it
    cells: list[str]

    @property
    def last_line(self) -> int:
        """A quoted cell may run over several."""
        return self.line + "".join(self.cells).count("\n")

    @property
    def is_blank(self) -> bool:
        return not "".join(self.cells).strip()

    @property
    def is_comment(self) -> bool:
        first = self.cells[0].lstrip()
        is_spreadsheet_error = first == "#N/A" or (first.isupper() and first[-1] in "!?")
        return first.startswith(("#", "//")) and not is_spreadsheet_error


@dataclass
class Chunk:
    """Consecutive lines of a file. A format offers whichever shortcuts it can."""

    first_line: int
    is_last: bool
    delimiter: str  # "" in a workbook, " " for any run of white space

    def rows(self) -> list[Row]:
        """Every row that is not blank."""
        raise NotImplementedError

    def has_comments(self) -> bool:
        """False if it is plain that no row is a comment."""
        return True

    def mentions(self, text: str) -> bool:
        """False if it is plain that no line holds this text."""
        return True

    def columns(self, width: int) -> list[Spans] | None:
        """A shortcut for when each line is a row of exactly `width` cells."""
        return None

    def numbers(self, width: int, mark: str | None, *, gappy: bool) -> Floats | None:
        """A shorter cut for when those cells are all plain numbers, with this decimal mark.

        If `gappy`, it is instead for when some are empty, which give NaN.
        """
        return None
