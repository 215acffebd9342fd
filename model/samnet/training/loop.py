"""The loop over epochs, the same for every engine."""

import time
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from samnet import seeding
from samnet.config import Config
from samnet.engine import Engine, Order
from samnet.network import Network, initial_network
from samnet.reference.nfr import Codes
from samnet.sequences import Inputs

_CHECKPOINT_SECONDS = 0.05
_MAX_CHECKPOINT_SAMPLES = 1 << 18


@dataclass(frozen=True)
class Checkpoint:
    """The state after a whole number of epochs."""

    epoch: int
    network: Network


def code_rmse(results: np.ndarray, targets: Codes) -> NDArray[np.float64]:
    """Over the last two axes: rows and outputs."""
    return np.sqrt(np.square(np.subtract(results, targets, dtype=np.float64)).mean(axis=(-2, -1)))


def train(
    engine: Engine,
    config: Config,
    inputs: Inputs,
    targets: Codes,
    start: Checkpoint | None = None,
    every: int | None = None,
    spacing: int | None = None,
) -> Iterator[Checkpoint]:
    """Train up to `config.epochs`, yielding where the run begins and then a checkpoint now and again.

    Checkpoints are `every` epochs apart, or as close as they can be at little cost, and there is one at
    each multiple of `spacing`. They never change the result, and the caller may run inference between them.
    """
    checkpoint = start or Checkpoint(0, initial_network(config))
    engine.load(checkpoint.network)
    engine.configure(config.settings())
    yield checkpoint
    stride = every or 1
    while checkpoint.epoch < config.epochs:
        due = (checkpoint.epoch // spacing + 1) * spacing if spacing else config.epochs
        epochs = range(checkpoint.epoch, min(checkpoint.epoch + stride, due, config.epochs))
        began = time.perf_counter()
        _run_epochs(engine, config, inputs, targets, epochs)
        trained = time.perf_counter()
        checkpoint = Checkpoint(epochs.stop, engine.network())
        affordable = max(_CHECKPOINT_SECONDS, 20 * (time.perf_counter() - trained))
        if not every and trained - began < affordable and stride * len(inputs) < _MAX_CHECKPOINT_SAMPLES:
            stride *= 2
        yield checkpoint


def row_order(config: Config, targets: Codes, epochs: range) -> Order:
    """The rows that each epoch trains on, as [epoch, position]."""
    order = seeding.shuffled_rows(config.seed, len(targets), epochs)
    return _weighted(order, targets.argmax(axis=1), config.class_weights) if config.class_weights else order


def _weighted(order: Order, classes: np.ndarray, weights: tuple[float, ...]) -> Order:
    """Epochs of the same length, in which a heavy class repeats its rows and a light one skips some."""
    counts = np.bincount(classes, minlength=len(weights))
    if not (shares := (counts * weights).cumsum())[-1]:
        return order
    ends = np.round(shares / shares[-1] * len(classes))
    owners = np.searchsorted(ends, order, side="right")
    by_class = np.take_along_axis(order, np.argsort(classes[order], axis=1, kind="stable"), axis=1)
    return np.take_along_axis(by_class, (counts.cumsum() - counts)[owners] + order % counts[owners], axis=1)


def _run_epochs(engine: Engine, config: Config, inputs: Inputs, targets: Codes, epochs: range) -> None:
    """The rate falls with the samples seen, so that even a single epoch passes through every stage."""
    order = row_order(config, targets, epochs).ravel()
    first, total = epochs.start * len(inputs), config.epochs * len(inputs)
    for stage in range(config.stages):
        begin, end = (max(total * n // config.stages - first, 0) for n in (stage, stage + 1))
        if len(rows := order[begin:end]):
            engine.configure(config.settings(stage))
            engine.run(inputs, targets, rows)
