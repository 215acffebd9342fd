"""Clocks a step, counted while the compiled core trains, stream handshakes included."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from samnet import seeding
from samnet.config import RATES, Config, Shape
from samnet.errors import SamnetError
from samnet.hardware.variants import Variant
from samnet.host.driver import CoreDriver
from samnet.network import Network
from samnet.reference import nfr
from samnet.reference.nfr import Codes
from samnet.training.loop import train
from samnet_flow.simulation.compiled_core import open_library

_ROWS, _EPOCHS = 32, 30
_MOST_WORK = 25_000_000  # synapse updates; a few seconds on one lane


class Clocks(NamedTuple):
    average: float  # over a whole training run
    worst: float  # when every step learns
    samples: int  # in that run


def smooth_task(shape: Shape, rows: int) -> tuple[Codes, Codes]:
    """Random inputs, and targets that are each a sine of a random mixture of them."""
    numbers = 2 * seeding.uniform(0, seeding.ORDER, (rows + shape.outputs) * shape.inputs) - 1
    inputs, mixtures = np.split(numbers.reshape(-1, shape.inputs), [rows])
    targets = 0.5 + 0.4 * np.sin(3 * inputs @ mixtures.T / np.sqrt(shape.inputs))
    return nfr.to_codes((inputs + 1) / 2, shape.input_levels), nfr.to_codes(targets, shape.output_levels)


def count_clocks(config: Config, variant: Variant, sources: Sequence[Path]) -> Clocks:
    """The run has `config`'s rule and rates, on `smooth_task`. A large network gets a shorter one."""
    shape = config.shape
    affordable = max(_MOST_WORK // (shape.synapses * shape.steps), 1)
    rows = min(_ROWS, affordable)
    config = replace(config, epochs=min(_EPOCHS, affordable // rows))
    inputs, targets = smooth_task(shape, rows)
    with open_library(shape, variant, sources) as transport:
        core = CoreDriver(transport, shape)
        deque(train(core, config, inputs, targets, every=config.epochs), maxlen=0)
        training = transport.stream_clocks
        _err_at_every_step(core, inputs[:1])
        worst = transport.stream_clocks - training
    samples = rows * config.epochs
    return Clocks(training / (samples * shape.steps), worst / shape.steps, samples)


def _err_at_every_step(core: CoreDriver, inputs: Codes) -> None:
    """Outputs that always fire meet a teacher that never does, at a rate too low to cure them."""
    shape = core.shape
    network = Network(shape, np.zeros(shape.parameters, np.int32))
    network.layers[-1][:, -1] = -(2 ** (shape.weight_bits - 1))
    core.load(network)
    core.configure(Config(shape, "paper", reset=0, first_rate=RATES[-1], last_rate=RATES[-1]).settings())
    results = core.run(inputs, np.zeros((len(inputs), shape.outputs), np.uint16))
    # Each error raises a threshold by one unit, so these count the steps that learned.
    errors = core.network().layers[-1][:, -1] - network.layers[-1][:, -1]
    if (results != shape.output_levels).any() or (errors != shape.steps).any():
        raise SamnetError("the RTL does not learn as the model does; `samnet sim` shows where they differ")
