"""Totals, means and source notes, which must not become data points."""

import re
from statistics import median_low

import numpy as np

from gdstudio.core.arrays import Floats
from gdstudio.files.tables.cells import is_number
from gdstudio.files.tables.chunks import Row
from gdstudio.files.tables.wording import counted, quoted

_TOTAL = r"(grand |sub-? ?)?totals?|sums?|summe|gesamt|somme|suma|totale|totaal|итого|合计|合計"
_STATISTIC = (
    r"means?|averages?|avg|median|min(imum)?|max(imum)?|count|all|overall|variance|sd"
    r"|std?\.? ?(dev\w*)?|standard deviation|mittelwert|durchschnitt|moyenne|promedio"
)
_SUMMARY_LABEL = re.compile(
    rf"\W*(({_TOTAL}|mean|average)\b.*|(.* total|{_STATISTIC})\W*)", re.IGNORECASE
)
_TOTAL_LABEL = re.compile(rf"(.* )?({_TOTAL}|mean)\W*", re.IGNORECASE)
_LONGEST_FOOTER = 200
_SUMMARY_ROWS = 8


def split_footer(rows: list[Row]) -> tuple[list[Row], list[str]]:
    """The last rows of a file without their footer, and notes on what the footer held."""
    usual = median_low([_count_numbers(row) for row in rows[:50]] or [0])
    footer: dict[int, list[str]] = {}
    for place in reversed(range(len(rows))[-_LONGEST_FOOTER:]):
        row = rows[place]
        if _is_note(row, rows[0]) or _is_summary(row, rows[:place]):
            footer[row.line] = row.cells
        elif _count_numbers(row) >= usual:  # a row with gaps does not end the search
            break
    if not footer:
        return rows, []
    first = min(footer)
    label = quoted(next(cell for cell in footer[first] if cell.strip()))
    note = (
        f"Skipped {counted(len(footer), 'line')} of totals or notes below the table, "
        f"from {label} on line {first:,}."
    )
    return [row for row in rows if row.line not in footer], [note]


def subtotal_notes(rows: list[Row]) -> list[str]:
    """With data below it, "Total" may be a real name, so such a row is pointed out but kept."""
    for place, row in enumerate(rows):
        labels = [cell.strip() for cell in row.cells[:2] if not cell[-1:].isdigit()]
        is_near_the_end = len(rows) - place <= _SUMMARY_ROWS
        if any(map(_TOTAL_LABEL.fullmatch, labels)) or (
            is_near_the_end and _is_summary(row, rows[:place] + rows[place + 1 :])
        ):
            return [f"Line {row.line:,} looks like a summary row; remove it if it is not data."]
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


def _count_numbers(row: Row) -> int:
    return sum(map(is_number, row.cells))


def _is_note(row: Row, model: Row) -> bool:
    """Words without numbers, and not shaped like a row of data that lacks its values."""
    filled = [cell for cell in row.cells if cell.strip()]
    is_misshapen = len(filled) == 1 or len(row.cells) != len(model.cells)
    return is_misshapen and not _count_numbers(row) and any(map(str.isalpha, "".join(filled)))


def _is_summary(row: Row, others: list[Row]) -> bool:
    # A label that other rows share is a category, such as an "Average" rating.
    return any(
        _SUMMARY_LABEL.fullmatch(cell.strip())
        and not any(other.cells[place : place + 1] == [cell] for other in others)
        for place, cell in enumerate(row.cells)
    )
