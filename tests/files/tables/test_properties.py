import csv
import io
from contextlib import suppress

from hypothesis import assume, given
from hypothesis import strategies as st

from gdstudio.files.tables import parse_table, read_table

numbers = st.integers(-(10**9), 10**9).map(lambda cents: cents / 100)
labels = st.text('bcz é,;"', max_size=6).map("w{}".format)


@given(
    rows=st.lists(st.tuples(labels, numbers, numbers), min_size=2, max_size=4),
    delimiter=st.sampled_from(",;\t| "),
    marks=st.sampled_from([("", "."), ("", ","), (",", "."), (".", ","), ("\u00a0", ",")]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    top=st.sampled_from([[], [["name", "a", "b"]], [["Results"], [], ["name", "a", "b"]]]),
)
def test_any_dialect_reads_back(
    tmp_path_factory, rows, delimiter, marks, quoting, line_end, encoding, top
):
    assume(top or delimiter != " " or "," not in marks)  # "w 1 2,500" is fairly comma-separated too
    spelling = str.maketrans(dict(zip(",.", marks, strict=True)))
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, quoting=quoting, lineterminator=line_end)
    writer.writerows(top)
    for label, *values in rows:
        writer.writerow([label, *(f"{value:,.2f}".translate(spelling) for value in values)])
    path = tmp_path_factory.getbasetemp() / "dialect.csv"
    path.write_bytes(text.getvalue().encode(encoding))
    data = read_table(path).dataset([1], 2)
    assert list(zip(*data.columns, strict=True)) == [row[1:] for row in rows]


def use(table):
    table.obvious_columns()
    table.dataset([0], len(table.names) - 1)


@given(st.sampled_from([b"", b"\xff\xfe", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"]), st.binary())
def test_junk_bytes_raise_only_value_errors(tmp_path_factory, start, rest):
    path = tmp_path_factory.getbasetemp() / "junk.csv"
    path.write_bytes(start + rest)
    with suppress(ValueError):
        use(read_table(path))


@given(st.lists(st.sampled_from([*'012,,;.\n\n\r\t "#-e$x\0', "NA", "Total", "1,234"])))
def test_junk_text_raises_only_value_errors(pieces):
    with suppress(ValueError):
        use(parse_table("".join(pieces)))
