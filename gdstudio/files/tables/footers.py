"""Totals, means and source notes, which must not become data points."""

import re
from collections.abc import Iterable
from statistics import median_low

from gdstudio.files.tables.cells import is_number
from gdstudio.files.tables.chunks import Row
from gdstudio.files.tables.wording import counted, quoted

_TOTAL = r"(grand |sub-? ?)?totals?|sums?|summe|gesamt|somme|suma|totale|totaal|итого|合计|合計"
_STATISTIC = (
    r"means?|averages?|avg|median|min(imum)?|max(imum)?|count|all|overall|variance|sd"
    r"|std?\.? ?(dev\w*)?|standard deviation|mittelwert|durchschnitt|moyenne|promedio"
    r"|slope|intercept|r[ ^-]?(2|²|squared?)|correlation|(std?\.?|standard) error"
)
_SUMMARY_LABEL = re.compile(
    rf"\W*(({_TOTAL}|mean|average)\b.*|(.* total|{_STATISTIC})\W*)", re.IGNORECASE
)
_TOTAL_LABEL = re.compile(rf"(.* )?({_TOTAL}|mean)\W*|({_TOTAL})\b.*", re.IGNORECASE)
_LONGEST_FOOTER = 200
_SUMMARY_ROWS = 8
_LABEL_COLUMNS = 3
_LONGEST_LABEL = 200


def split_footer(rows: list[Row]) -> tuple[list[Row], list[str]]:
    """The last rows of a file without their footer, and notes on what the footer held."""
    usual = median_low([_count_numbers(row) for row in rows[:50]] or [0])
    footer: dict[int, list[str]] = {}
    for place in reversed(range(len(rows))[-_LONGEST_FOOTER:]):
        row = rows[place]
        if _is_note(row, rows[0]) or _is_summary(
            row.cells, (other.cells for other in rows[:place])
        ):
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


def summaries(rows: list[list[str]]) -> list[int]:
    """The places of rows labelled like totals. With data below it, "Total" may be a real name."""
    labels = {cell for cells in rows for cell in cells[:_LABEL_COLUMNS] if not cell[-1:].isdigit()}
    totals = {label for label in labels if _is_label(label, _TOTAL_LABEL)}
    places = {p for p, cells in enumerate(rows) if totals and totals & {*cells[:_LABEL_COLUMNS]}}
    for place in range(len(rows))[-_SUMMARY_ROWS:]:
        if _is_summary(rows[place], rows[:place] + rows[place + 1 :]):
            places.add(place)
    return sorted(places)


def _is_label(cell: str, pattern: re.Pattern[str]) -> bool:
    """Matching takes time in proportion to the square of a cell's length."""
    return len(text := cell.strip()) <= _LONGEST_LABEL and bool(pattern.fullmatch(text))


def _count_numbers(row: Row) -> int:
    return sum(map(is_number, row.cells))


def _is_note(row: Row, model: Row) -> bool:
    """Words without numbers, and not shaped like a row of data that lacks its values."""
    filled = [cell for cell in row.cells if cell.strip()]
    is_misshapen = len(filled) == 1 or len(row.cells) != len(model.cells)
    return is_misshapen and not _count_numbers(row) and any(map(str.isalpha, "".join(filled)))


def _is_summary(cells: list[str], others: Iterable[list[str]]) -> bool:
    # A label that other rows share is a category, such as an "Average" rating.
    labels = {(p, cell) for p, cell in enumerate(cells) if _is_label(cell, _SUMMARY_LABEL)}
    return bool(labels and labels.difference(*map(enumerate, others)))
