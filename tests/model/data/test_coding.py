"""From columns to the core's codes."""

from dataclasses import replace

import numpy as np
import pytest

from samnet.data import Dataset, InputCounts, InputScaling, Table, TargetScaling, load_dataset
from samnet.errors import SamnetError
from samnet.training.defaults import plan
from samnet.training.job import Options


def job_for(x, y, task="regression", **options):
    dataset = Dataset(Table.from_arrays(x, y), None, InputScaling.fit(x), TargetScaling.fit(y, task), ())
    return plan(dataset, Options(**{"epochs": 1, "hidden": (8,), "tc": 8} | options))


def test_a_number_becomes_two_sides_a_flag_one_input_and_a_bias_follows():
    x = np.array([[0, 0], [1, 1], [2, 0], [3, 1], [4, 1]])
    job = job_for(x, np.arange(5), nc=1, tc=8)
    assert job.inputs.tolist() == [[0, 8, 0, 8], [0, 4, 4, 8], [0, 0, 0, 8], [4, 0, 4, 8], [8, 0, 4, 8]]


def test_a_class_is_taught_to_fire_at_every_step():
    job = job_for(np.arange(3.0), np.array([5, 9, 7]), "classification", tc=8)
    assert job.targets.tolist() == [[8, 0, 0], [0, 0, 8], [0, 8, 0]]


@pytest.mark.parametrize(("dark", "sides"), [(True, 1), (False, 2)])
def test_pixels_stay_one_input_each(dark, sides):
    x = np.random.default_rng(0).normal(size=(50, 28, 28))
    job = job_for(np.maximum(x, 0) if dark else x, np.arange(50) % 10, "classification")
    assert job.config.shape.inputs // 784 == sides


def test_a_table_is_scaled_alike_whole_and_in_parts(write):
    sizes = [*range(40), 900, 5000, 70000, "", ""]
    days = [f"2024-03-{n % 28 + 1:02}" for n in range(45)]
    dataset = load_dataset(write(size=sizes, day=days, kind=["a", "b", ""] * 15, y=[0, 1, 1] * 15))
    whole, counts = dataset.inputs.transform(dataset.train)
    parts, part_counts = zip(*dataset.inputs.transform_in_parts(dataset.train, 7), strict=True)
    assert len(parts) > 1 and np.array_equal(np.concatenate(parts), whole)
    assert sum(part_counts, InputCounts()) == counts and counts.missing > 10


def test_an_array_is_scaled_as_its_columns_are():
    x = np.random.default_rng(0).standard_cauchy((200, 4))
    scaling = InputScaling.fit(x[:150])
    x[::9, 1] = np.nan
    assert any(column.bends for column in scaling.used)
    ours, counts = scaling.transform(x)
    expected, expected_counts = scaling.transform(replace(Table.from_arrays(x), matrix=None))
    assert np.array_equal(ours, expected) and counts == expected_counts
    x[5, 2] = np.inf
    with pytest.raises(SamnetError, match="row 6, column 'x3'"):
        scaling.transform(x)
