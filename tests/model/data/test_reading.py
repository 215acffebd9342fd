"""Files as people save them give the clean file's values, or a message that names the cause."""

import re

import numpy as np
import pytest

from samnet.data import limits, read_table
from samnet.errors import SamnetError

CLEAN = "length,weight,tree\n1.5,1234.5,oak\n-2.25,980,elm\n3,12000.75,oak\n0.125,45,elm\n"
BODY = CLEAN.split("\n", 1)[1]
GERMAN = str.maketrans(",.", ";,")

FORMS = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 1).replace("elm\n", "elm\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "decimal commas": CLEAN.translate(GERMAN),
    "thousands points": CLEAN.translate(GERMAN).replace("1234", "1.234").replace("12000", "12.000"),
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"'),
    "quoted": re.sub(r"[^,\n]+", r'"\g<0>"', CLEAN),
    "spaces": CLEAN.replace(",", ", "),
    "empty rows": "\n" + CLEAN.replace("oak\n", "oak\n\n  \n,,\n"),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "title": "Trees, 2024\n\n" + CLEAN,
    "padded title": "Trees,,\nRows,4,\n,,\n" + CLEAN,
    "title with commas over semicolons": "Trees, north\nBy us, today\n" + CLEAN.translate(GERMAN),
    "typographic minus": CLEAN.replace("-", "−"),
    "category case": CLEAN.replace("75,oak", "75, OAK "),
    "aligned": "".join("".join(f"{c:>10}" for c in line.split(",")) + "\n" for line in CLEAN.splitlines()),
    "aligned, decimal commas": CLEAN.translate(GERMAN).replace(";", "   "),
    "aligned with tabs": CLEAN.replace(",", "\t").replace("\t980", "\t\t980"),
    "aligned under a comment": "# " + CLEAN.replace(",", " "),
    "aligned with spaces and tabs": CLEAN.replace(",o", "\to").replace(",e", "\te").replace(",", "   "),
    "padded quotes": re.sub(r"[^,\n]+", r' "\g<0>" ', CLEAN),
    "units": CLEAN.replace("tree\n", "tree\nm,kg,\n"),
    "logger's title": '"TOA5","north","CR1000","4711","Std.32","trees.CR1"\n'
    + CLEAN.replace("tree\n", "tree\nm,kg,\nAvg,Tot,Smp\n"),
    "title of the table's width": "LOGGER,4711,815\n" + CLEAN,
    "no header": BODY,
    "no header, title": "Trees\n" + BODY,
    "no header, decimal commas": BODY.translate(GERMAN),
}


@pytest.fixture
def read(tmp_path):
    def write_and_read(text, name="data.csv"):
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return read_table(tmp_path / name)

    return write_and_read


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_values(read, form):
    table = read(FORMS[form])
    headed = not form.startswith("no header")
    assert table.names == (("length", "weight", "tree") if headed else ("column1", "column2", "column3"))
    assert table.numbers(0).tolist() == [1.5, -2.25, 3, 0.125]
    assert table.numbers(1).tolist() == [1234.5, 980, 12000.75, 45]
    assert table.lookup(2, ["elm", "oak"], missing=-1).tolist() == [1, 0, 1, 0]
    assert ("title" in form) == any("title" in note for note in table.notes)


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        (",a,b\n0,1.5,2\n1,2.5,3\n", ("column1", "a", "b"), 2),
        ("0,1,2\n0.5,1.5,1\n0.25,2.5,0\n0.75,3.5,1\n", ("0", "1", "2"), 3),
        ("2020,2021,2022,total\n5,7,1,13\n6,2,1,9\n", ("2020", "2021", "2022", "total"), 2),
        ("1,2,3\n4,5,9\n2,2,4\n", ("column1", "column2", "column3"), 3),
        ("sky,play\nsun,yes\nrain,no\nsun,no\n", ("sky", "play"), 3),
        ("sun,yes\nrain,no\nsun,no\nrain,yes\n", ("column1", "column2"), 4),
        ("oak,,3\nelm,2,4\noak,1,5\n", ("column1", "column2", "column3"), 3),
        ("more,1.5\nmore,2.5\n2,3\n4,1\n", ("column1", "column2"), 4),
        ("more,low\nmore,low\n2,low\n4,high\n", ("column1", "column2"), 4),
        ("x\n1,5\n2,25\n", ("x",), 2),
        ('"a" "b"\n"7" 1.5 "x y"\n"2" 2.5 "x y"\n', ("column1", "a", "b"), 2),
        ("mpg,cyl\nFiat 128,32.4,4\nValiant,18.1,6\n", ("column1", "mpg", "cyl"), 2),
        ("a\tb\n1\t0.5\t3\n2\t0.7\t4\n", ("column1", "a", "b"), 2),
        ("wind speed   y\n1.5   2\n2.5   4\n", ("wind speed", "y"), 2),
        ("when              y\n2024-01-31 10:00  2\n2024-01-31 11:00  4\n", ("when", "y"), 2),
        ("a   b  y\n1  -2 -3\n4 -15 -6\n", ("a", "b", "y"), 2),
        ("a,b\n1,2,\n2,4,\n", ("a", "b"), 2),
        ("when\n2024-01-31 10:00\n2024-02-01 11:00\n", ("when",), 2),
        ("city\nNew York\nSan Jose\n", ("city",), 2),
        ("00:00,12:00,kind\n1,2,a\n3,4,b\n", ("00:00", "12:00", "kind"), 2),
        ("4,5,7,9,kind\n" + "3,1,2,5,a\n" * 8, ("4", "5", "7", "9", "kind"), 8),
        ("0.5\n", ("column1",), 1),
        ('a,b\n#1,"two\n\nlines, and ""quotes"""\n#2,x\n#1,x\n', ("a", "b"), 3),
    ],
)
def test_header_is_told_from_values(read, text, names, rows):
    table = read(text)
    assert (table.names, len(table)) == (names, rows)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Title\n\na,b\n1,2\n\n3,4\nfive,6\n7,8\n", "row 7, column 'a': 'five' is not a number"),
        ("1.5,oops,3\n1,2,3\n4,5,6\n7,8,9\n", "row 1, column 'column2': 'oops'"),
        ("a,b\n1,2\n1_0,3\n4,5\n", "row 3, column 'a': '1_0'"),
        ("a,b\n1,2\ninf,3\n", "row 3, column 'a': 'inf' is infinite"),
        ("a;b\n1.234;1\n980;2\n", "row 2, column 'a': '1.234' is ambiguous"),
        ('a,b\n"1,234",1\n980,2\n', "'1,234' is ambiguous"),
        ("a,b\n01/02/2024,1\n03/04/2024,2\n", "day or the month"),
        ("a,b,c\n1,2,3\n4,5\n6,7,8\n", "row 3: fewer cells"),
        ("a,b\n1,2\n3,4,5\n6,7,8\n9,10,11\n", "row 3: more cells"),
        ("a,b\n" + "1,2\n" * 300 + "3,4,5\n", "row 302: more cells"),
        ('a,b\n1,"2\n3,4\n5,6\n', "row 2: a quote"),
        ('a,b\n1,2\n"3,4\n5,6\n', "row 3: a quote"),
        ("a,b\n1,5,2\n7,2,3\n4,1,9\n", "row 2: more cells"),
        ("a,b\n$5,1\n€6,2\n", "row 3, column 'a': '€6' is in another currency"),
        ("a,b\n59:30,1\n1:02:10,2\n", "'59:30' is ambiguous"),
        ("a,b\n24-01-13,1\n24-01-30,2\n", "only two digits"),
        ('a,b\n"x\x1fy",1\n"z,",2\n', "row 2: .* control character"),
        ("a,a\n1,2\n", "2 columns called 'a'"),
        ("n,v\nx,1\ny,2\nTotal,3\n", "row 4.*totals"),
        ("a,b\n", "no rows"),
        ("", "empty"),
        ("größe,b\n1,2\n".encode("latin-1"), "not UTF-8"),
    ],
)
def test_bad_file_names_the_cause(read, text, message):
    with pytest.raises(SamnetError, match=message):
        table = read(text)
        for position in range(len(table.names)):
            table.numbers(position, table.kind(position))


@pytest.mark.parametrize(
    "dates",
    [
        ("1970-01-02", "1970-01-31 12:00"),
        ("1970-01-02T01:00+01:00", "1970-01-31T12:00:00Z"),
        ("02.01.1970", "31.01.1970 12:00"),
        ("1/2/1970", "1/31/1970 12:00 PM"),
        ("Fri, 02 Jan 1970 00:00:00 GMT", "Sat Jan 31 12:00:00 1970"),
        ("02/Jan/1970:01:00:00 +0100", "1970/01/31 12:00:00 UTC"),
        ("19700102T000000", "January 31st, 1970 at 12:00"),
        ("2 Jan 1970", "31-Jan-70 12:00:00"),
    ],
)
def test_dates_are_days(read, dates):
    table = read("when,y\n" + "".join(f'"{date}",1\n' for date in dates))
    assert table.numbers(0, table.kind(0)).tolist() == [1, 30.5]


def test_path_is_no_pattern(read):
    read("a,b\n9,9\n", "it's1.csv")
    assert read("a,b\n1,2\n", "it's[1].csv").numbers(0).tolist() == [1]


@pytest.mark.parametrize("block", [1, 50, 10_000])
def test_late_rows_change_how_early_ones_are_read(read, monkeypatch, block):
    monkeypatch.setattr("samnet.data.reading.delimited._BLOCK_CHARACTERS", block)
    late = '2.000\t-300\t"two\nlines"\t4,5\t1\n\n3\tNA\t\t\t1\n'
    table = read("a\tb\tc\td\te\n" + "1.000\t2\t07\t4\t1\n" * 250 + late)
    found = [table.numbers(i)[[0, -2, -1]] for i in (0, 1, 3)]
    np.testing.assert_equal(found, [[1000, 2000, 3], [2, -300, np.nan], [4, 4.5, np.nan]])
    assert table.spellings(2)[[0, -2]].tolist() == ["07", "two\nlines"]
    assert (table.row_numbers[-2:].tolist(), table.format.decimal_mark) == ([252, 254], ",")


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["₹1,23,456.50", "₹7"], [123456.5, 7]),
        (["$1,234.50", "($12.00)", "$(3)", "-$4", "$-5"], [1234.5, -12, -3, -4, -5]),
        (["1.234,50 €", "-7,25 €"], [1234.5, -7.25]),
        (["CHF 1'234.50", "CHF 2"], [1234.5, 2]),
        (["$2,550", "$7"], [2550, 7]),
        (["R$ 12,5", "R$ 3"], [12.5, 3]),
        (["(1,200.5)", "300", "4.5-"], [-1200.5, 300, -4.5]),
        (["06:00", "6:00 PM", "12:00 am", "12:00:00"], [0.25, 0.75, 0, 0.5]),
        (["36:00:00", "0:00:43.2"], [1.5, 0.0005]),
    ],
)
def test_amounts_and_times_are_read(read, cells, values):
    table = read("v,y\n" + "".join(f'"{cell}",1\n' for cell in cells))
    assert table.numbers(0, table.kind(0)) == pytest.approx(values)


def test_marks_of_missing_cells_match_by_text_and_by_value(tmp_path):
    (tmp_path / "a.csv").write_text("a,b,c,d\n-200,--,oak,1\n-200.0,2,--,-200.00\n3,4,elm,5\n")
    table = read_table(tmp_path / "a.csv", missing=["-200", "--"])
    assert [np.flatnonzero(table.missing(i)).tolist() for i in range(4)] == [[0, 1], [0], [1], [1]]
    np.savez(tmp_path / "a.npz", x=[[1, -200]])
    assert np.isnan(read_table(tmp_path / "a.npz", missing=["-200"]).matrix).tolist() == [[False, True]]


def test_skipped_rows_may_hold_anything(tmp_path):
    (tmp_path / "a.csv").write_text('7,8,9\n"open\n' + CLEAN)
    table = read_table(tmp_path / "a.csv", skip_rows=2)
    assert (table.names, table.row_numbers.tolist()) == (("length", "weight", "tree"), [4, 5, 6, 7])


def test_arff(read):
    head = "% trees\n@RELATION t\n@attribute 'full size' REAL\n@attribute day date 'yyyy-MM-dd'\n"
    head += "@ATTRIBUTE\tgrade\t{1,5,'é 9'}\n@data\n"
    table = read(head + "1.5,1970-01-03,5\n?,?,1\n{0 2, 1 1970-01-02}\n", "a.ARFF")
    assert table.names == ("full size", "day", "grade")
    assert [table.kind(i) for i in range(3)] == ["number", "date", "category"]
    np.testing.assert_equal([table.numbers(0), table.numbers(1, "date")], [[1.5, np.nan, 2], [2, np.nan, 1]])
    with pytest.raises(SamnetError, match=r"cannot be read as ARFF.*data row 1"):
        read(head + "1.5,1970-01-03,7%\n", "a.arff")


def test_npz_images_flatten_and_stay_bytes(tmp_path):
    images = np.arange(24, dtype=np.uint8).reshape(4, 2, 3)
    np.savez(tmp_path / "a.npz", X=images, y=[0, 1, 0, 1])
    table = read_table(tmp_path / "a.npz")
    assert table.matrix.dtype == np.uint8
    assert table.matrix[1].tolist() == [6, 7, 8, 9, 10, 11]
    assert table.names[-2:] == ("x6", "y")


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"x": np.array([{}, {}]), "y": [0, 1]}, "plain arrays"),
        ({"x": [[1], [2]], "y": [0]}, "x has 2 rows but y has 1"),
        ({"data": [1]}, "needs arrays x and y; it has 'data'"),
        ({"x": [1j]}, "real numbers"),
        ({"x": np.zeros((0, 3))}, "no rows"),
    ],
)
def test_bad_npz_is_refused(tmp_path, arrays, message):
    np.savez(tmp_path / "a.npz", **arrays)
    with pytest.raises(SamnetError, match=message):
        read_table(tmp_path / "a.npz")


def test_unreadable_files_are_refused(read, tmp_path):
    with pytest.raises(SamnetError, match="damaged"):
        read(CLEAN, "a.npz")
    with pytest.raises(SamnetError, match="No such file"):
        read_table(tmp_path / "absent.csv")


@pytest.mark.parametrize("unit", ["bytes", "rows", "columns", "cells"])
def test_limits_hold_for_both_formats(read, tmp_path, monkeypatch, unit):
    monkeypatch.setitem(limits.LIMITS, unit, 2)
    np.savez(tmp_path / "a.npz", x=np.ones((3, 3)))
    for attempt in (lambda: read(CLEAN), lambda: read_table(tmp_path / "a.npz")):
        with pytest.raises(SamnetError, match=f"the limit is 2 {unit}"):
            attempt()


def test_a_file_at_the_limits_is_read(read, monkeypatch):
    for unit, size in {"rows": 4, "columns": 3, "cells": 12}.items():
        monkeypatch.setitem(limits.LIMITS, unit, size)
    assert len(read("Trees\n\n" + CLEAN + "\n")) == 4
