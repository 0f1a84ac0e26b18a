"""Files of many chunks, whose middles go through the shortcuts."""

import numpy as np
import pytest

from gdstudio.files.tables import parse_table, text

ROWS = 8_000
VALUES = np.random.RandomState(0).randn(ROWS, 2) * np.logspace(-8, 8, ROWS)[:, None]


@pytest.mark.parametrize("with_simdjson", [True, False])
@pytest.mark.parametrize(
    ("form", "mark"),
    [
        ("{},{}", "."),
        ("{:.25e} {:.17g}", "."),
        ("{:30}{:30}", "."),
        ("{};{}", ","),
        ('"{}","{}"', "."),
        ('"{}","{}"', ","),
        ("{}\t{}\tsome words", "."),
        ('{},{},"Smith, J"', "."),
        ('{},{},"two\nlines"', "."),
    ],
)
def test_every_bit_survives(monkeypatch, form, mark, with_simdjson):
    if not with_simdjson:
        monkeypatch.setattr(text, "simdjson", None)
    lines = "\n".join(form.format(*row) for row in VALUES.tolist())
    data = parse_table(lines.replace(".", mark)).dataset([0], 1)
    assert np.array_equal(np.column_stack(data.columns), VALUES)
    assert data.notes == ()


@pytest.mark.parametrize(
    ("line", "note"),
    [
        ("1,NA", "no value in 1"),
        (",1", "no value in 1"),
        ("1,oops", "'oops' on line 4,001"),
        ("1,true", "'true' on line 4,001"),
        ("1,[2]", "'[2]' on line 4,001"),
        ("1,1e999", "'1e999' on line 4,001"),
        ("1,2,3", "first on line 4,001"),
        ("#1,2", "comment (first on line 4,001)"),
        (",", ""),
        ("", ""),
    ],
)
def test_a_fault_in_the_middle(line, note):
    lines = [f"{x},{y}" for x, y in VALUES.tolist()]
    lines.insert(4_000, line)
    data = parse_table("\n".join(lines)).dataset([0], 1)
    assert np.array_equal(data.y, VALUES[:, 1])
    assert len(data.notes) == bool(note)
    assert note in "".join(data.notes)


def test_thousands_marks_that_start_late():
    lines = [f"{row},5;7" for row in range(20_000)]
    lines[10_000] = "0,5;1.250"
    assert parse_table("\n".join(lines)).dataset([0], 1).y[10_000] == 1250


def test_progress_rises_to_one_and_can_cancel():
    lines, seen = "1.5,2\n" * 50_000, []
    table = parse_table(lines, progress=seen.append)
    assert (table.rows, len(table.preview)) == (50_000, 100)
    assert len(seen) > 5 and seen == sorted(seen) and seen[-1] == 1

    def cancel(fraction):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        parse_table(lines, progress=cancel)
