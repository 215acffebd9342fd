"""Targets, tasks, splits and the built-in data."""

import numpy as np
import pytest

from samnet.data import load_dataset
from samnet.errors import SamnetError

ROWS = range(100)
SIZE = [i * 37 % 100 / 4 for i in ROWS]
KIND = ["rare" if i < 20 else "common" for i in ROWS]


def test_poly_is_the_papers():
    data = load_dataset("poly")
    assert data.inputs.transform(data.train, levels=100)[0].ravel().tolist() == list(range(20, 81, 4))
    assert len(data.test) == 45
    np.testing.assert_allclose(data.targets.values(data.train)[[0, 1, -1], 0], [-0.096, 1.056, 3.744])
    np.testing.assert_allclose(data.targets.inverse([[0.2], [0.21], [0.8]]).ravel(), [-0.096, -0.032, 3.744])


def test_xor_is_the_papers():
    data = load_dataset("xor")
    x, y = data.inputs.transform(data.train)[0], data.targets.transform(data.train)
    assert (x.shape, data.test) == ((961, 2), None)
    np.testing.assert_allclose(np.c_[x, y][[0, 15, 30]], [[0.1] * 3, [0.1, 0.5, 0.5], [0.1, 0.9, 0.9]], 1e-6)
    binary = load_dataset("xor2")
    assert binary.targets.transform(binary.train).tolist() == [0, 1, 1, 0]


@pytest.mark.parametrize(
    ("name", "shape"),
    [("iris", (150, 4, 3)), ("wdbc", (569, 30, 2)), ("wine", (178, 13, 3)), ("digits", (1797, 64, 10))],
)
def test_classic_tables(name, shape):
    data = load_dataset(name)
    assert (len(data.train) + len(data.test), data.inputs.width, data.targets.width) == shape


def test_split_is_seeded_stratified_and_loses_no_row(write):
    path = write(size=SIZE, kind=KIND)
    first, again, other = (load_dataset(path, seed=seed) for seed in (1, 1, 2))
    assert first.test.row_numbers.tolist() == again.test.row_numbers.tolist()
    assert first.test.row_numbers.tolist() != other.test.row_numbers.tolist()
    assert sorted([*first.train.row_numbers, *first.test.row_numbers]) == list(range(2, 102))
    for data in (first, other):
        assert np.bincount(data.targets.transform(data.test)).tolist() == [16, 4]
    assert "held out 20 of 100 rows" in "\n".join(first.notes)


def test_held_out_rows_do_not_shape_the_scaling(write):
    before = load_dataset(write(size=SIZE, y=SIZE))
    changed = np.array(SIZE)
    changed[before.test.row_numbers - 2] += 30
    after = load_dataset(write(size=changed, y=changed))
    assert (after.inputs, after.targets) == (before.inputs, before.targets)
    assert "test rows: 20 values outside the trained range, clipped to it" in after.notes


def test_useless_columns_change_nothing(write):
    clean = load_dataset(write(size=SIZE, kind=KIND))
    extras = {"Id": ROWS, "remark": [f"tree {i}" for i in ROWS], "site": [3] * 100, "blank": [""] * 100}
    data = load_dataset(write(**extras, size=SIZE, kind=KIND, skip=SIZE), ignore=["SKIP"])
    np.testing.assert_array_equal(
        data.inputs.transform(data.train)[0], clean.inputs.transform(clean.train)[0]
    )
    assert all(any(f"'{name}'" in note and "dropped" in note for note in data.notes) for name in extras)


def test_gaps_are_counted(write):
    path = write(size=["NA", "?", "", *SIZE[3:]], kind=[*KIND[:-2], "", "NA"])
    data = load_dataset(path, test=write("test.csv", KIND=["Rare", "new"], size=[1, 2]))
    assert (len(data.train), data.targets.transform(data.test).tolist()) == (98, [1, -1])
    for words in ("skipped 2 rows without a target", "3 missing cells", "1 row of a class unseen", "'kind'"):
        assert words in "\n".join(data.notes)


def test_headerless_test_file_matches_by_position(write):
    test = write("test.csv", header=False, kind=["rare", "common"], size=[1.5, 2.5])
    data = load_dataset(write(kind=KIND, size=SIZE), target=["kind"], test=test)
    assert data.targets.transform(data.test).tolist() == [1, 0]


@pytest.mark.parametrize(
    ("y", "task"),
    [
        (KIND, "classification"),
        ([i % 3 for i in ROWS], "classification"),
        ([(1, 2, 3, 5, 6, 7)[i % 6] for i in ROWS], "classification"),
        ([(-1, 1)[i % 2] for i in ROWS], "classification"),
        ([(0, 2, 4, 7, 10, 20, 50, 300)[i % 8] for i in ROWS], "regression"),
        ([i % 40 for i in ROWS], "regression"),
        ([i % 3 / 2 for i in ROWS], "regression"),
    ],
)
def test_task_follows_the_target(write, y, task):
    assert load_dataset(write(size=SIZE, y=y)).task == task


def test_several_targets(write, tmp_path):
    data = load_dataset(write(a=SIZE, size=SIZE, b=ROWS), target=["B", "a"])
    assert (data.targets.names, data.inputs.names) == (("b", "a"), ["size"])
    np.savez(tmp_path / "a.npz", x=SIZE, y=np.c_[SIZE, ROWS])
    assert load_dataset(tmp_path / "a.npz").targets.names == ("y1", "y2")


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"y": KIND}, {"target": ["z"]}, "no column 'z'; it has 'size', 'y'"),
        ({"y": KIND}, {"task": "regression"}, "row .*, column 'y': .* is not a number"),
        ({"y": KIND}, {"target": ["y"], "ignore": ["Y"]}, "both a target and ignored"),
        ({"y": KIND}, {"ignore": ["size"]}, "no column to learn from"),
        ({"y": KIND}, {"target": ["y", "size"], "task": "classification"}, "one target column"),
        ({"y": [(5, 20, 100)[i % 3] for i in ROWS]}, {}, "5, 20, 100, which may be codes or amounts"),
        ({"y": KIND}, {"use": ["y"]}, "--use names 'y'"),
        ({"y": ["same"] * 100}, {}, "the same value in every row"),
        ({"y": [f"n{i}" for i in ROWS]}, {}, "a new value in most rows"),
        ({"y": [*SIZE[:-1], "high"]}, {}, "row 101, column 'y': 'high'"),
        ({"mass": [f"{v} kg" for v in SIZE], "y": KIND}, {}, "column 'mass'.*with a unit"),
    ],
)
def test_bad_choices_name_the_cause(write, columns, options, message):
    with pytest.raises(SamnetError, match=message):
        load_dataset(write(size=SIZE, **columns), **options)
