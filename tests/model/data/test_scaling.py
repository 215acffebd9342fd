"""Values reach [0, 1] with their information intact, and the scaling survives being stored."""

import json
import tracemalloc

import numpy as np
import pytest

from samnet.data import InputCounts, InputScaling, TargetScaling, read_table
from samnet.errors import SamnetError

STORED = {
    "by_name": True,
    "columns": [
        {"name": "size", "kind": "number", "low": 0.0, "high": 8.0, "fill": 2.0},
        {"name": "site", "kind": "constant"},
        {"name": "tree", "kind": "category", "categories": ["oak", "Elm"]},
        {"name": "y", "kind": "target"},
    ],
}


@pytest.fixture
def read(tmp_path):
    def write_and_read(text):
        (tmp_path / "data.csv").write_text(text)
        return read_table(tmp_path / "data.csv")

    return write_and_read


def scaled(column):
    column = np.asarray(column)
    return InputScaling.fit(column).transform(column)[0][:, 0]


def test_stored_form_is_stable(read):
    train = read("size,site,tree,y\n0,7,oak,1\n2,7,Elm,2\n8,7,oak,3\n?,7, oak,4\n")
    scaling = InputScaling.fit(train, targets=[3])
    first, *rest = STORED["columns"]
    file_format = {"separator": ",", "decimal_mark": "", "missing": [], "skip_rows": 0, "unit_rows": 0}
    record = STORED | {"columns": [first | {"whole": True}, *rest], "format": file_format}
    assert json.loads(json.dumps(scaling.to_dict())) == record
    assert InputScaling.from_dict(record) == scaling
    assert scaling.names == ["size", "tree=oak", "tree=Elm"]


@pytest.mark.parametrize(
    "text",
    [
        "extra,TREE,Size\nq,elm,4\nq,fir,NA\nq,,9\n",
        "4,7,elm\n,7,fir\n9,7,\n",
        "4,7,elm,1\n,7,fir,1\n9,7,,1\n",
    ],
)
def test_new_rows_match_by_name_or_position(read, text):
    values, counts = InputScaling.from_dict(STORED).transform(read(text))
    assert values.dtype == np.float32
    assert values.tolist() == [[0.5, 0, 1], [0.25, 0, 0], [1, 1, 0]]
    assert counts == InputCounts(missing=2, outside=1, unseen=1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("tree,y\noak,1\n", "no column 'size'"),
        ("1,2\n", "needs the 3 of the training data"),
        ("size,tree\nbig,oak\n", "row 2, column 'size': 'big' is not a number"),
    ],
)
def test_unfit_rows_are_refused(read, text, message):
    with pytest.raises(SamnetError, match=message):
        InputScaling.from_dict(STORED).transform(read(text))


def test_codes_are_the_nearest_levels(read):
    codes, _ = InputScaling.from_dict(STORED).transform(read("size,tree\n1.1,oak\n8,elm\n"), levels=300)
    assert codes.tolist() == [[41, 300, 0], [300, 0, 300]]


def test_categories_that_look_like_numbers(read):
    scaling = InputScaling.fit(read("doors,y\n" + "02,1\n4,1\nmore,1\n" * 4), targets=[1])
    assert scaling.transform(read("doors,y\n2,0\n4.0,0\n"))[0].tolist() == [[1, 0, 0], [0, 1, 0]]


@pytest.mark.parametrize("outliers", [[1e9], [-9999] * 3, [-1e6, 1e6]])
@pytest.mark.parametrize("bulk", [np.linspace(1, 2, 100), np.arange(100) % 2])
def test_far_outliers_squash_nothing(bulk, outliers):
    column = np.append(bulk, outliers)
    assert np.ptp(scaled(column)[:100]) > 0.8
    assert np.ptp(TargetScaling.fit(column, "regression").transform(bulk)) > 0.7


@pytest.mark.parametrize("sign", [1, -1])
def test_rare_large_values_keep_their_order_and_can_be_predicted(sign):
    bulk, faults = np.linspace(1, 2, 500), np.r_[np.linspace(30, 35, 10), np.linspace(200, 240, 10)]
    column = sign * np.r_[bulk, faults, 1e9]
    assert (sign * np.diff(scaled(column)) > 0).all() and np.ptp(scaled(column)[:500]) > 0.8
    targets = TargetScaling.fit(column, "regression")
    answers = targets.inverse(np.round(targets.transform(column) * 256) / 256)[:, 0]
    np.testing.assert_allclose(answers[:-1], column[:-1], rtol=0.07)
    assert abs(answers[-1]) < 300  # the stray one
    assert TargetScaling.from_dict(json.loads(json.dumps(targets.to_dict()))) == targets


def test_more_inputs_than_a_layer_holds_are_refused():
    assert InputScaling.fit(np.eye(2, 8192)).width == 8192
    with pytest.raises(SamnetError, match="the limit is 8,192 inputs"):
        InputScaling.fit(np.eye(2, 8193))


@pytest.mark.parametrize("rare", [[1], [1] * 5, [3, 40, 90, 160, 255]])
def test_sparse_columns_keep_their_values(rare):
    column = np.array([0] * 1000 + rare, dtype=np.uint8)
    np.testing.assert_allclose(scaled(column), column / max(rare), atol=1e-6)


def test_arrays_keep_constant_and_empty_columns_silent():
    x = np.array([[5, np.nan, 0], [5, np.nan, 2]])
    assert InputScaling.fit(x).transform(x)[0].tolist() == [[0, 0, 0], [0, 0, 1]]


def test_images_become_codes_without_a_float_copy():
    images = np.random.default_rng(0).integers(0, 256, (20_000, 16, 16), dtype=np.uint8)
    tracemalloc.start()
    codes, _ = InputScaling.fit(images).transform(images, levels=255)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    np.testing.assert_array_equal(codes, images.reshape(len(images), -1))
    assert peak < 2 * images.nbytes


def test_regression_targets_go_there_and_back():
    y = np.array([[10.0, -1, 3], [20, 1, 3], [15, 0, 3]])
    scaling = TargetScaling.fit(y, "regression")
    np.testing.assert_allclose(scaling.transform(y)[:, 0], [0.05, 0.95, 0.5])
    np.testing.assert_allclose(scaling.inverse(scaling.transform(y)), y, atol=1e-12)
    assert TargetScaling.from_dict(json.loads(json.dumps(scaling.to_dict()))) == scaling


def test_labels_keep_their_spelling(read):
    table = read("x,grade\n1,10\n2,07\n3,2.0\n4,07\n")
    scaling = TargetScaling.fit(table, "classification", ["Grade"])
    assert scaling.to_dict() == {"task": "classification", "name": "grade", "labels": ["2.0", "07", "10"]}
    assert TargetScaling.from_dict(scaling.to_dict()) == scaling
    assert scaling.inverse(scaling.transform(table)).tolist() == ["10", "07", "2.0", "07"]
    assert scaling.transform(np.array([7, 8])).tolist() == [1, -1]


@pytest.mark.parametrize(
    "change",
    [
        *({"low": 9}, {"high": float("nan")}, {"fill": "2"}, {"kind": "x"}, {"name": "y"}),
        *({"kind": "category"}, {"bends": [{"value": 9, "unit": 0.5}]}, {"bends": [1]}, {"whole": 1}),
        *({"cycles": ["day"]}, {"kind": "date", "cycles": ["moon"]}, {"day_first": "yes"}),
    ],
)
def test_damaged_input_scaling_is_refused(change):
    first, *rest = STORED["columns"]
    with pytest.raises(SamnetError, match="damaged"):
        InputScaling.from_dict(STORED | {"columns": [first | change, *rest]})


@pytest.mark.parametrize(
    "record",
    [None, {"task": "regression", "columns": []}, {"task": "classification", "name": "y", "labels": [1]}],
)
def test_damaged_target_scaling_is_refused(record):
    with pytest.raises(SamnetError, match="damaged"):
        TargetScaling.from_dict(record)
