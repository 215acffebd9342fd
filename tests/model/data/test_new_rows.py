"""New rows are read as training showed, and each row gets its place among the answers."""

import json

import numpy as np
import pytest

from samnet.data import load_dataset, read_rows
from samnet.data.coding import Coding
from samnet.errors import SamnetError

GERMAN = "km\tfuel\ty\n93.620\t4,5\t1\n49.841\t7,1\t2\n"
DAY_FIRST = "born,y\n25/06/1945,1\n11/08/1999,2\n"
PLAIN = "a,b,y\n1.5,2,1\n4,7,2\n"
NAN = np.nan


def days(*dates):
    return [[np.datetime64(date).astype(int)] for date in dates]


@pytest.fixture
def cells(tmp_path):
    def train_and_read(train, new, **options):
        (tmp_path / "train.txt").write_text(train)
        (tmp_path / "new.txt").write_text(new)
        data = load_dataset(tmp_path / "train.txt", task="regression", **options)
        coding = Coding.from_dict(json.loads(json.dumps(Coding(data.inputs, data.targets).to_dict())))
        return np.column_stack(coding.inputs.cells(read_rows(tmp_path / "new.txt", coding))[1])

    return train_and_read


@pytest.mark.parametrize(
    ("train", "new", "values"),
    [
        (GERMAN, "km\tfuel\n150.000\t6\n", [[150_000, 6]]),
        (GERMAN, "km;fuel\n150.000;1,250\n", [[150_000, 1.25]]),
        (GERMAN, "km,fuel\n150.000,6.5\n", [[150, 6.5]]),
        ("x;y\n1,5;1\n2;2\n", "1,250\n", [[1.25]]),
        ('x,y\n"1,234.5",1\n2,2\n', 'x\n"1,250"\n', [[1250]]),
        (DAY_FIRST, "born\n03/04/1950\n", days("1950-04-03")),
        (DAY_FIRST, "born\n15/03/50\n15/03/95\n01/02/03\n", days("1950-03-15", "1995-03-15", "2003-02-01")),
        (DAY_FIRST, "born\n03/04/1950\n03/24/1950\n", days("1950-03-04", "1950-03-24")),
        ("born,y\n06/25/45,1\n08/11/72,2\n01/01/99,2\n", "born\n03/04/50\n", days("1950-03-04")),
        ("date,y\n20240131,1\n20240301,2\n", "date\n20250102\n", days("2025-01-02")),
        ("time,y\n1700000000,1\n1700000600,2\n", "time\n1735776000\n", days("2025-01-02")),
        ("day,y\n45000,1\n45007,2\n", "day\n45659\n", days("2025-01-02")),
        ("day,y\n45000,1\n45007,2\n", "day\n2025-01-02\n", days("2025-01-02")),
        ("salary,y\n45000,1\n45007,2\n", "salary\n45659\n", [[45659]]),
        (PLAIN, "a,b\n,\n1,2\n\n,\n3,4\n,\n,\n", [[NAN, NAN], [1, 2], [NAN, NAN], [3, 4]]),
        ("a,y\n1,1\n4,2\n", 'a\n1\n\n""\n3\n\n', [[1], [NAN], [NAN], [3]]),
        ("450,520,y\n9,2,1\n4,7,2\n", "520,450\n1,2\n", [[2, 1]]),
        ("9.5,2.5,1.5,1\n4.5,7.5,3.5,2\n", "0,1,2\n0.5,1.5,2.5\n", [[0, 1, 2], [0.5, 1.5, 2.5]]),
        ("sun,hot,1\nrain,icy,2\nsun,hot,3\nrain,icy,2\n", "sun,hot\nrain,icy\n", [[1, 0], [0, 1]]),
        ("k,a,y\nk,1,1\nk,4,2\nv,2,2\n", "new,\nk,3\n", [[-1, NAN], [0, 3]]),
        ("wind speed,y\n1,1\n4,2\n", "wind speed\n3\n", [[3]]),
        ("a,k,y\nm,,\n1,u,1\n4,v,2\n2,u,2\n", "a,k\nm,\n3,v\n", [[3, 1]]),
    ],
)
def test_training_settles_what_new_rows_leave_open(cells, train, new, values):
    np.testing.assert_equal(cells(train, new), values)


@pytest.mark.parametrize(
    ("train", "new", "message"),
    [
        (GERMAN, "km,fuel\n150.000,6\n", "'150.000' is ambiguous"),
        ("born,y\n1950-01-02,1\n1960-01-02,2\n", "born\n03/04/1950\n", "day or the month"),
        ("born,y\n25/06/1880,1\n11/08/2010,2\n", "born\n15/03/05\n", "only two digits"),
        ("a,y\n1,1\n4,2\n", "a\nhigh\n2\n3\n", "'high' is not a number"),
    ],
)
def test_what_training_cannot_settle_is_refused(cells, train, new, message):
    with pytest.raises(SamnetError, match=message):
        cells(train, new)


def test_marks_and_skipped_rows_are_remembered(cells):
    train, options = "7,8,9\n" + PLAIN, {"missing": ["-200"], "skip_rows": 1}
    for new in ("7,8\na,b\n-200.0,3\n1,2\n", "a,b\n-200,3\n1,2\n", "-200,3\n1,2\n"):
        np.testing.assert_equal(cells(train, new, **options), [[NAN, 3], [1, 2]])


def test_a_trained_coding_is_kept(write):
    path = write(a=np.arange(30) % 7, b=np.arange(30) % 4, y=["oak", "elm"] * 15)
    first = load_dataset(path, seed=3)
    coding = Coding(first.inputs, first.targets)
    assert load_dataset(path, seed=3, coding=coding).test.row_numbers.tolist() == [*first.test.row_numbers]
    later = load_dataset(write(Y=["OAK", "oak"], b=[1, 2], a=[50, 60]), coding=coding)
    assert (later.inputs, later.targets.transform(later.train).tolist()) == (first.inputs, [1, 1])
    with pytest.raises(SamnetError, match="--ignore differs"):
        load_dataset(path, ignore=["a"], coding=coding)
    with pytest.raises(SamnetError, match="'fir' is not one of the network's classes"):
        load_dataset(write(a=[1], b=[1], y=["fir"]), coding=coding)
