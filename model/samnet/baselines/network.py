"""A spike-response network with one hidden layer, in either published set-up."""

from dataclasses import dataclass

import numpy as np

from samnet.baselines import kernels
from samnet.baselines.kernels import EARLY, HORIZON, LATE, MIN_SLOPE, TAU, TERMINALS


@dataclass(frozen=True)
class Setup:
    reference_time: float  # of the extra input spike that every row carries
    signed: bool  # otherwise weights are positive and the last hidden neuron inhibits


SETUPS = {"bohte": Setup(reference_time=0.0, signed=False), "silva": Setup(reference_time=6.0, signed=True)}

HIDDEN_START = 8.5  # ms; where hidden neurons fire before training
SIGNED_SPREAD = 2.0  # connections start between -1 and 3 times the mean
INHIBITION = 0.25  # starting strength of the inhibitory neuron, beside an excitatory one
CALIBRATION_ROWS = 256


@dataclass(frozen=True)
class Spikes:
    """One layer's response; arrays are indexed [row, neuron]."""

    times: np.ndarray
    slopes: np.ndarray
    visited: int  # terminals that delivered a spike before their neuron fired

    @property
    def silent(self) -> np.ndarray:
        return self.times >= HORIZON

    @property
    def grazing(self) -> np.ndarray:
        return ~self.silent & (self.slopes < MIN_SLOPE)

    @property
    def readout(self) -> np.ndarray:
        """Firing times, with silence read as the horizon."""
        return np.minimum(self.times, HORIZON)


@dataclass
class Network:
    """Weights are indexed [neuron, source, terminal]."""

    hidden: np.ndarray
    output: np.ndarray
    signed: bool

    @property
    def size(self) -> int:
        return self.hidden.size + self.output.size

    def run(self, inputs: np.ndarray) -> tuple[Spikes, Spikes]:
        hidden = Spikes(*kernels.fire_rows(self.hidden, inputs))
        return hidden, Spikes(*kernels.fire_rows(self.output, hidden.times))

    def copy(self) -> Network:
        return Network(self.hidden.copy(), self.output.copy(), self.signed)

    def moved(self, step: np.ndarray) -> Network:
        """A copy with `step` added: hidden weights first, then output weights."""
        hidden = self.hidden + step[: self.hidden.size].reshape(self.hidden.shape)
        output = self.output + step[self.hidden.size :].reshape(self.output.shape)
        if not self.signed:
            kernels.keep_signs(hidden, output)
        return Network(hidden, output, self.signed)

    def signs(self) -> np.ndarray:
        """The sign that each weight keeps in Bohte's set-up, in the order of `moved`."""
        output = np.ones_like(self.output)
        output[:, -1] = -1
        return np.concatenate([np.ones(self.hidden.size), output.ravel()])


def row_losses(output: Spikes, targets: np.ndarray) -> np.ndarray:
    """Each row's half squared error in ms², as a mean over the outputs."""
    return np.mean((output.readout - targets) ** 2, axis=1) / 2


def initial_network(
    inputs: np.ndarray, n_hidden: int, n_outputs: int, setup: Setup, rng: np.random.Generator
) -> Network:
    """Random weights with which every neuron fires on every row, outputs about midway between the targets."""
    hidden = _draw((n_hidden, inputs.shape[1], TERMINALS), setup, rng)
    _calibrate(hidden, inputs, HIDDEN_START, np.ones(inputs.shape[1], bool), rng)
    output = _draw((n_outputs, n_hidden, TERMINALS), setup, rng)
    excitatory = np.ones(n_hidden, bool)
    if not setup.signed:
        excitatory[-1] = False
        output[:, -1] *= -INHIBITION
    _calibrate(output, kernels.fire_rows(hidden, inputs)[0], (EARLY + LATE) / 2, excitatory, rng)
    return Network(hidden, output, setup.signed)


def _draw(shape: tuple[int, int, int], setup: Setup, rng: np.random.Generator) -> np.ndarray:
    # The terminals of a connection share a factor; drawn apart they would average out to identical neurons.
    spread = SIGNED_SPREAD if setup.signed else 1.0
    return rng.uniform(1 - spread, 1 + spread, (*shape[:2], 1)) * rng.uniform(0, 2, shape)


def _calibrate(
    weights: np.ndarray, sources: np.ndarray, time: float, excitatory: np.ndarray, rng: np.random.Generator
) -> None:
    """Scale the weights to fire near `time`, then raise those of any neuron that is silent on some row."""
    sample = sources[rng.permutation(len(sources))[:CALIBRATION_ROWS]]
    time = max(time, float(np.median(sample.min(axis=1))) + 3)
    ages = (np.maximum(time - sample - delay, 0) / TAU for delay in range(1, TERMINALS + 1))
    response = np.column_stack([(age * np.exp(1 - age)).mean(axis=0) for age in ages])
    lift = 0.1 / response.sum()
    potential = np.maximum(np.tensordot(weights, response), 0.5 * response.sum())
    weights /= potential[:, None, None]
    for _ in range(64):
        silent = (kernels.fire_rows(weights, sources)[0] >= HORIZON).any(axis=0)
        if not silent.any():
            break
        weights[np.ix_(silent, excitatory)] += lift
        lift *= 1.5
