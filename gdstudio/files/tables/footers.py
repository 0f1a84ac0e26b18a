"""Totals, means and source notes, which must not become data points."""

import re

import numpy as np

from gdstudio.core.arrays import Floats
from gdstudio.files.tables.cells import is_number, is_words, quoted
from gdstudio.files.tables.chunks import Row

_TOTAL = r"(grand |sub-? ?)?totals?|sums?|summe|gesamt|somme|suma|totale|totaal|итого|合计|合計"
_STATISTIC = (
    r"means?|averages?|avg|median|min(imum)?|max(imum)?|count|all|overall|variance|sd"
    r"|std?\.? ?(dev\w*)?|standard deviation|mittelwert|durchschnitt|moyenne|promedio"
)
_SUMMARY_LABEL = re.compile(rf"\W*(({_TOTAL}|mean|average)\b.*|({_STATISTIC})\W*)", re.IGNORECASE)
_TOTAL_LABEL = re.compile(rf"(.* )?({_TOTAL})\W*", re.IGNORECASE)


def split_footer(rows: list[Row]) -> tuple[list[Row], list[str]]:
    """The last rows of a file without their footer, and notes on what the footer held."""
    end = len(rows)
    while end and _is_footer(rows[end - 1], rows[: end - 1]):
        end -= 1
    if end == len(rows):
        return rows, []
    line, cells = rows[end]
    start = quoted(next(cell for cell in cells if cell.strip()))
    count = len(rows) - end
    return rows[:end], [
        f"Skipped {count} line{'s' * (count > 1)} of totals or notes below the table, "
        f"from {start} on line {line:,}."
    ]


def subtotal_notes(rows: list[Row]) -> list[str]:
    """Among the data, "Total" may be a real name, so such a row is pointed out but kept."""
    for line, cells in rows:
        for cell in cells[:2]:
            if _TOTAL_LABEL.fullmatch(cell.strip()):
                return [f"Line {line:,} is labelled {quoted(cell)}; remove it if it is not data."]
    return []


def ends_in_sum(columns: list[Floats]) -> bool:
    """Whether the last value of every column is the sum of the others, whatever its label."""
    return len(columns[0]) > 4 and all(
        column[-1] != 0 and np.isclose(column[-1], np.nansum(column[:-1]), rtol=1e-6, atol=0)
        for column in columns
    )


def ends_in_mean(columns: list[Floats]) -> bool:
    return len(columns[0]) > 4 and all(
        abs(column[-1] - column.mean()) < 1e-3 * column[-100:].std() for column in columns
    )


def _is_footer(row: Row, earlier: list[Row]) -> bool:
    filled = [cell for cell in row.cells if cell.strip()]
    if not any(map(is_number, filled)):  # a note, unless it is as full as a row with gaps
        return len(filled) == 1 or not earlier or len(row.cells) != len(earlier[0].cells)
    place, label = next(((i, c) for i, c in enumerate(row.cells) if is_words(c)), (0, ""))
    # A label that other rows share is a category, such as an "Average" rating.
    return bool(_SUMMARY_LABEL.fullmatch(label.strip())) and not any(
        other.cells[place : place + 1] == [label] for other in earlier
    )
