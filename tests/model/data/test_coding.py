"""From columns to the core's codes."""

import numpy as np
import pytest

from samnet.data import Dataset, InputScaling, Table, TargetScaling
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
