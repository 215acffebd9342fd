"""The spike-response network against its equations, and its Jacobian against finite differences."""

import numpy as np
import pytest
from scipy.optimize import brentq

from samnet.baselines import kernels
from samnet.baselines.coding import InputCode, receptive_fields
from samnet.baselines.jacobian import Jacobian
from samnet.baselines.network import SETUPS, initial_network, row_losses
from samnet.baselines.trainers import DampedSystem, SpikeLM, SpikeProp


def potential(t, weights, sources):
    age = np.maximum(np.asarray(t)[..., None, None] - sources[:, None] - np.arange(1, 17), 0) / 7
    return (weights * age * np.exp(1 - age)).sum(axis=(-2, -1))


def problem(setup="silva", rows=6, hidden=3, outputs=2, features=2, fields=4):
    rng = np.random.default_rng(1)
    x = rng.uniform(size=(rows, features))
    inputs = InputCode.from_rows(x, fields, SETUPS[setup].reference_time).encode(x)
    network = initial_network(inputs, hidden, outputs, SETUPS[setup], rng)
    return network, inputs, rng.uniform(10, 16, (rows, outputs)), rng


def flat(network):
    return np.concatenate([network.hidden.ravel(), network.output.ravel()])


def lone_terminal(weight):
    weights = np.zeros((1, 1, 16))
    weights[0, 0, 15] = weight  # the last to arrive, so that its peak falls on no other arrival
    times, slopes, _ = kernels.fire_rows(weights, np.array([[0.5]]))
    return times[0], slopes[0]


def test_firing_time_is_the_first_root_of_the_potential():
    rng = np.random.default_rng(0)
    grid = np.linspace(0, 30, 3001)
    silent = 0
    for _ in range(60):
        weights = rng.normal(0.015, 0.2, (1, 4, 16))
        sources = np.array([rng.uniform(0, 12), rng.uniform(0, 12), rng.integers(7), np.inf])
        times, slopes, _ = kernels.fire_rows(weights, sources[None])
        above = np.flatnonzero(potential(grid, weights[0], sources) >= 1)
        if len(above) == 0:
            assert times[0, 0] == np.inf
            silent += 1
            continue
        bracket = grid[above[0] - 1 : above[0] + 1]
        root = brentq(lambda t, *args: potential(t, *args) - 1, *bracket, args=(weights[0], sources))
        assert times[0, 0] == pytest.approx(root, abs=1e-9)
        before, after = potential([root - 1e-6, root + 1e-6], weights[0], sources)
        assert slopes[0, 0] == pytest.approx((after - before) / 2e-6, abs=1e-6)
    assert 5 < silent < 55


def test_a_peak_that_just_touches_the_threshold_fires_with_a_capped_derivative():
    assert lone_terminal(1 - 1e-9)[0] == np.inf
    times, slopes = lone_terminal(1 + 1e-9)
    assert times[0] == pytest.approx(0.5 + 16 + 7, abs=1e-3)
    derivative = kernels.weight_derivative_rows(np.array([[0.5]]), times, slopes)
    assert derivative[0, 0, 15] == pytest.approx(-1 / kernels.MIN_SLOPE)


@pytest.mark.parametrize("setup", SETUPS)
def test_jacobian_matches_finite_differences(setup):
    network, inputs, _, _ = problem(setup)
    network.signed = True  # let the differences pass through zero
    jacobian = Jacobian(network, inputs)
    assert not jacobian.hidden.grazing.any() and not jacobian.output.grazing.any()
    numeric = [
        (network.moved(step).run(inputs)[1].times - network.moved(-step).run(inputs)[1].times).ravel() / 2e-7
        for step in 1e-7 * np.eye(network.size)
    ]
    np.testing.assert_allclose(jacobian.dense(), np.transpose(numeric), atol=1e-5)


def test_spikeprop_steps_down_the_same_jacobian():
    network, inputs, targets, rng = problem(rows=6)
    inputs, targets = inputs[:1], targets[:1]
    jacobian = Jacobian(network, inputs)
    gradient = jacobian.dense().T @ (jacobian.output.times - targets)[0]
    trainer = SpikeProp(network.copy(), inputs, targets, rng, 0.01)
    trainer.epoch()
    scale = np.repeat(
        [trainer.hidden_scale, trainer.output_scale], [network.hidden.size, network.output.size]
    )
    np.testing.assert_allclose(flat(trainer.network) - flat(network), -0.01 * scale * gradient, atol=1e-12)


@pytest.mark.parametrize(("rows", "smaller"), [(6, 12), (100, 128)])
def test_damped_step_solves_the_normal_equations_in_the_smaller_dimension(rows, smaller):
    network, inputs, _, rng = problem(rows=rows, hidden=2, features=1, fields=1)
    jacobian = Jacobian(network, inputs)
    residuals, scale = rng.normal(size=2 * rows), rng.uniform(0.5, 2, network.size)
    system = DampedSystem(jacobian, residuals, scale)
    assert system.matrix.shape == (smaller, smaller)
    [(_, step)] = system.steps(np.array([0.1]))
    dense = jacobian.dense()
    mu = 0.1 * np.mean(dense**2 @ scale)
    expected = np.linalg.solve(dense.T @ dense + np.diag(mu / scale), -dense.T @ residuals)
    np.testing.assert_allclose(step, expected, atol=1e-10)


@pytest.mark.parametrize("setup", SETUPS)
def test_every_neuron_fires_before_the_first_update(setup):
    network, inputs, _, _ = problem(setup, rows=300, hidden=40, features=1, fields=12)
    assert not any(layer.silent.any() for layer in network.run(inputs))
    assert (network.hidden < 0).any() == (setup == "silva")


@pytest.mark.parametrize(("method", "setting"), [(SpikeProp, 0.003), (SpikeLM, 1.0)])
def test_bohte_weights_keep_their_signs(method, setting):
    trainer = method(*problem("bohte"), setting)
    for _ in range(30):
        trainer.epoch()
    network = trainer.network
    assert network.hidden.min() == 0
    assert network.output[:, :-1].min() >= 0 >= network.output[:, -1].max()


@pytest.mark.parametrize(
    ("method", "setting", "layer"),
    [(SpikeProp, 0.01, "hidden"), (SpikeProp, 0.01, "output"), (SpikeLM, 1.0, "output")],
)
def test_training_recovers_from_a_silent_layer(method, setting, layer):
    network, inputs, targets, rng = problem()
    getattr(network, layer)[:] = 0
    assert network.run(inputs)[1].silent.all()
    trainer = method(network, inputs, targets, rng, setting)
    for _ in range(50):
        trainer.epoch()
    assert row_losses(trainer.network.run(inputs)[1], targets).mean() < 2


def test_multiplications_of_one_spikeprop_update():
    network, inputs, targets, rng = problem()
    hidden, output = (layer.times[0] for layer in network.run(inputs[:1]))
    delays = np.arange(1, 17)
    into_hidden = (inputs[0][:, None, None] + delays[:, None] < hidden).sum()
    into_output = (hidden[:, None, None] + delays[:, None] < output).sum()
    trainer = SpikeProp(network, inputs[:1], targets[:1], rng, 0.01)
    trainer.epoch()
    assert trainer.multiplications == 6 * into_hidden + 9 * into_output


def test_receptive_fields():
    # Six fields: centres at -1/8, 1/8, 3/8, … and σ = 1/6.
    side = 6 * (1 - np.exp(-(1.5**2) / 2))
    np.testing.assert_allclose(receptive_fields(np.array(3 / 8), 6), [np.inf, side, 0, side, np.inf, np.inf])


def test_two_valued_columns_fire_once_and_constant_ones_not_at_all():
    x = np.array([[3.0, 7.0], [5.0, 7.0]])
    assert InputCode.from_rows(x, 8, 6.0).encode(x).tolist() == [[0, 6], [6, 6]]


def test_a_wild_value_does_not_squeeze_its_column():
    x = np.append(np.linspace(0, 1, 99), 1e9)[:, None]
    assert 1 <= InputCode.from_rows(x, 8, 6.0).high[0] < 2
