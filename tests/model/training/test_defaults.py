"""The choice of a network's size, its fit to a device, and the order of its rows."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import load_digits

from samnet import SAMClassifier, SAMRegressor
from samnet.config import Config, Shape
from samnet.data import load_dataset
from samnet.errors import SamnetError
from samnet.hardware.devices import find_device
from samnet.hardware.variants import find_variant
from samnet.training import fitting
from samnet.training.defaults import plan
from samnet.training.job import Options
from samnet.training.loop import row_order
from samnet.training.progress import run_to_end
from samnet.training.selection import is_good_enough, loses_a_class


def fits_up5k(shape):
    return find_variant(None).fitted(shape, find_device("up5k")) is not None


@pytest.mark.parametrize(
    ("name", "options", "sha256"),
    [
        ("poly", {}, "93c12adc"),
        ("poly", {"rule": "paper"}, "116ab3a0"),
        ("poly", {"tc": 50, "nc": 3, "epochs": 50}, "a2d2d0ae"),
        ("xor", {"epochs": 60}, "ac23ef6b"),
    ],
)
def test_the_papers_tasks_end_on_the_weights_of_the_first_release(name, options, sha256):
    assert run_to_end(plan(load_dataset(name), Options(**options))).last.sha256.startswith(sha256)


def test_an_easy_table_gets_short_samples_and_a_hard_one_long():
    x = np.random.default_rng(0).uniform(size=(600, 2))
    easy = SAMClassifier(epochs=0).fit(x + (x > 0.5), x[:, 0] > 0.5).config_.shape
    exact = SAMRegressor(epochs=0).fit(x, x[:, 0] * x[:, 1]).config_.shape
    assert (easy.hidden, easy.settle, easy.tc, easy.weight_bits) == ((16,), 2, 8, 16)
    assert exact.tc >= 32


def test_fine_class_boundaries_get_a_larger_network():
    x = np.random.default_rng(0).uniform(size=(1500, 9))
    shape = SAMClassifier(epochs=0).fit(x, (x[:, 0] * 12).astype(int) % 4).config_.shape
    assert shape.tc > 8


def test_few_rows_need_a_larger_difference_to_count():
    def is_enough(rows, more_wrong):
        return is_good_enough(1.0 * (np.arange(rows) < more_wrong), np.zeros(rows), "classification")

    assert is_enough(100, 1) and is_enough(10_000, 30)
    assert not is_enough(100, 20) and not is_enough(10_000, 100)


def test_losing_a_rare_class_counts_however_little_accuracy_it_costs():
    classes, none = 1 * (np.arange(5000) < 8), np.zeros(5000)
    assert is_good_enough(1.0 * classes, none, "classification") and loses_a_class(
        1.0 * classes, none, classes
    )
    assert not loses_a_class(np.roll(1.0 * classes, 7), none, classes)


@pytest.mark.parametrize(
    ("options", "steps"),
    [({"tc": 5}, (5, 5)), ({"tc": 5, "settle": 0}, (0, 5)), ({"settle": 3}, (3, 32))],
)
def test_tc_alone_settles_for_as_long_again(options, steps):
    shape = plan(load_dataset("iris"), Options(**options), search=False).config.shape
    assert (shape.settle, shape.tc) == steps


def test_a_device_that_the_network_fits_changes_nothing():
    free, fitted = (plan(load_dataset("wine"), Options(device=device)) for device in (None, "UP5K"))
    assert free.config == fitted.config and (free.device_cost, fitted.device_cost) == (None, 0)


def test_a_network_is_narrowed_to_fit_and_the_cost_is_measured(monkeypatch):
    monkeypatch.setattr(fitting, "_fits", lambda shape, *_: shape.hidden[0] <= 8)
    x, y = load_digits(return_X_y=True)
    x, y = x[:600], y[:600]
    fitted = SAMClassifier(tc=4, device="up5k", epochs=0).fit(x, y)
    assert fitted.config_.shape.hidden == (8,) and fitted.device_cost_ > 2


def test_wide_tables_fit_by_fewer_neurons_then_fewer_inputs_or_are_refused():
    def start(x, **parameters):
        y = np.arange(len(x)) % 10
        return SAMClassifier(device="up5k", **parameters).partial_fit(x, y, classes=y).config_.shape

    x = np.random.default_rng(0).normal(size=(30, 5000))
    pixels, dense = start(np.maximum(x[:, :784], 0)), start(x[:, :1100])
    assert str(pixels) == "784:80:10" and dense.inputs == 1101 and fits_up5k(pixels) and fits_up5k(dense)
    with pytest.raises(SamnetError, match=r"does not fit the iCE40UP5K.*--ignore.*--device ecp5"):
        start(x)
    with pytest.raises(SamnetError, match="a smaller --hidden"):
        start(x[:, :100], hidden=2000)


def test_a_table_too_wide_for_two_sides_learns():
    rng = np.random.default_rng(0)
    y = np.arange(400) % 2
    x = rng.normal(size=(len(y), 4200)) + np.outer(2 * y - 1, 0.1 * rng.normal(size=4200))
    wide = SAMClassifier(16, tc=8, settle=2, epochs=5).fit(x[:300], y[:300])
    assert wide.score(x[300:], y[300:]) > 0.95


def test_a_sparse_column_is_one_input():
    x = np.random.default_rng(0).normal(size=(100, 20))
    x[:, :15] = np.maximum(x[:, :15], 0)
    coding = SAMClassifier(8, tc=4, epochs=0).fit(x, x[:, 0] > 0).coding_
    assert coding.width == 15 + 2 * 5 + 1 and coding.ramps[0].zero == 0


def test_weighted_epochs_give_each_class_its_share():
    classes = np.repeat([0, 1, 3], [90, 6, 24])
    targets = (classes[:, None] == np.arange(4)).astype(np.uint16)
    config = Config(Shape(1, (1,), 4, 1, 1, 1), class_weights=(1 / 90, 1 / 6, 5, 1 / 24))
    order = row_order(config, targets, range(20))
    assert all(np.bincount(classes[epoch]).tolist() == [40, 40, 0, 40] for epoch in order)
    assert len(np.unique(order)) == len(classes) and (np.diff(classes[order]) != 0).mean() > 0.5
    assert np.array_equal(row_order(config, targets, range(7, 9)), order[7:9])
    with pytest.raises(SamnetError, match="finite weight"):
        replace(config, class_weights=(1, 1, -1, 1))
