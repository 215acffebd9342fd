"""Clocks a step, counted while the compiled core trains, stream handshakes included."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from samnet import seeding
from samnet.config import (
    FEEDBACK_FRAC_BITS,
    RATES,
    THRESHOLD_RATES,
    Config,
    LayerSettings,
    Rule,
    Settings,
    Shape,
)
from samnet.engine import Engine
from samnet.errors import SamnetError
from samnet.hardware.variants import Variant
from samnet.host.driver import CoreDriver
from samnet.network import Network
from samnet.reference import nfr
from samnet.reference.nfr import Codes
from samnet.reference.trainer import ReferenceTrainer
from samnet.sequences import Inputs, Sequences
from samnet.training.loop import train
from samnet_flow.simulation.compiled_core import open_library

_ROWS, _EPOCHS = 32, 30
_MOST_WORK = 25_000_000  # synapse updates; a few seconds on one lane


class Clocks(NamedTuple):
    average: float  # over a whole training run
    worst: float  # when every neuron fires and errs at every step
    samples: int  # in that run


def smooth_task(shape: Shape, rows: int) -> tuple[Inputs, Codes]:
    """Random inputs, and targets that are each a sine of a random mixture of them."""
    numbers = 2 * seeding.uniform(0, seeding.ORDER, (rows + shape.outputs) * shape.inputs) - 1
    inputs, mixtures = np.split(numbers.reshape(-1, shape.inputs), [rows])
    targets = 0.5 + 0.4 * np.sin(3 * inputs @ mixtures.T / np.sqrt(shape.inputs))
    codes = nfr.to_codes((inputs + 1) / 2, shape.input_levels)
    return _as_samples(shape, codes), nfr.to_codes(targets, shape.output_levels)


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
        model = ReferenceTrainer(shape)
        answers = np.array_equal(_fire_and_err_at_every_step(core), _fire_and_err_at_every_step(model))
        worst = transport.stream_clocks - training
        if not (answers and np.array_equal(core.network().parameters, model.network().parameters)):
            what = "learn" if answers else "answer"
            raise SamnetError(
                f"the RTL does not {what} as the model does; `samnet sim` shows where they differ"
            )
    samples = rows * config.epochs
    return Clocks(training / (samples * shape.steps), worst / shape.steps, samples)


def _fire_and_err_at_every_step(engine: Engine) -> Codes:
    """Every neuron fires, for an output that should not. Updates round to nothing, so that this lasts."""
    shape = engine.shape
    network = Network(shape, np.zeros(shape.parameters, np.int32))
    for layer in network.layers[1:]:
        layer[:, :-1] = 2 ** (shape.frac_bits - FEEDBACK_FRAC_BITS)  # the least that passes feedback
    slowest = LayerSettings(True, RATES[-1], THRESHOLD_RATES[-1])
    engine.load(network)
    engine.configure(
        Settings(
            Rule(timed_errors=True), reset=0, window=255, dither_mask=0, layers=(slowest,) * shape.layers
        )
    )
    inputs = _as_samples(shape, np.full((1, shape.inputs), shape.input_levels, np.uint16))
    return engine.run(inputs, np.zeros((1, shape.outputs), np.uint16))


def _as_samples(shape: Shape, rows: Codes) -> Inputs:
    """For a core with frames, each row is held for a sample of the nominal length."""
    return Sequences.of([np.tile(row, (shape.steps, 1)) for row in rows]) if shape.frames else rows
