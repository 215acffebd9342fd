"""How far a run has come: all that it needs to go on, whichever engine takes over."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from samnet.config import Config
from samnet.engine import Engine, Saturations, answers
from samnet.errors import SamnetError
from samnet.network import Network, initial_network
from samnet.reference.trainer import ReferenceTrainer
from samnet.sequences import Inputs
from samnet.training.job import Job
from samnet.training.loop import Checkpoint, code_rmse, train

# The learning curve is measured with learning off. Errors seen while learning flatter a high rate, since the
# weights then adapt to each sample before its spikes are counted.
_CURVE_POINTS = 25
_CURVE_ROWS = 500
_COMPARED_ROWS = 16


@dataclass(frozen=True)
class Best:
    """The epoch with the lowest training error so far; of equals, the first."""

    epoch: int
    network: Network
    error: float


@dataclass(frozen=True, eq=False)
class Progress:
    epoch: int
    last: Network
    best: Best | None  # None when the last epoch is the one to keep
    curve: tuple[tuple[int, float], ...]  # epochs, each with its training RMSE in code steps
    saturations: Saturations

    @classmethod
    def start(cls, job: Job, keep_best: bool = False) -> Progress:
        return job.start or cls.at(job, initial_network(job.config), keep_best)

    @classmethod
    def at(cls, job: Job, network: Network, keep_best: bool = False) -> Self:
        """A run that begins with these weights."""
        judge = _Judge(job)
        best = Best(0, network, judge.error(network)) if keep_best else None
        return cls(0, network, best, ((0, judge.curve_error(network)),), Saturations())

    @property
    def kept(self) -> Network:
        return self.best.network if self.best else self.last


class _Judge:
    """Measures training errors in software, so that they cost a simulator nothing."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._trainer = ReferenceTrainer(job.config.shape)
        self._trainer.configure(job.config.settings())

    def error(self, network: Network, rows: slice | np.ndarray = slice(None)) -> float:
        self._trainer.load(network)
        return float(code_rmse(answers(self._trainer, self._job.inputs[rows]), self._job.targets[rows]))

    def curve_error(self, network: Network) -> float:
        rows = len(self._job.inputs)
        return self.error(network, np.linspace(0, rows - 1, min(rows, _CURVE_ROWS)).round().astype(int))


def loaded_trainer(config: Config, network: Network) -> ReferenceTrainer:
    trainer = ReferenceTrainer(config.shape)
    trainer.load(network)
    trainer.configure(config.settings())
    return trainer


def require_models_answers(engine: Engine, config: Config, network: Network, inputs: Inputs) -> None:
    """For an engine that holds `network`. A board may hold other RTL than the model in use describes."""
    if isinstance(engine, ReferenceTrainer):
        return
    some = inputs[:_COMPARED_ROWS]
    if not np.array_equal(engine.run(some), loaded_trainer(config, network).run(some)):
        raise SamnetError(
            "the core answers differently from the model; build it and run it with the same --rtl and --model"
        )


def total(earlier: Saturations, later: Saturations) -> Saturations:
    return Saturations(earlier.weights + later.weights, earlier.potentials + later.potentials)


def advance(engine: Engine, job: Job, progress: Progress) -> Iterator[Progress]:
    """Train to the end of the job, yielding the progress now and again."""
    best, curve, judge = progress.best, progress.curve, _Judge(job)
    spacing = max(-(-job.config.epochs // _CURVE_POINTS), 1)
    start = Checkpoint(progress.epoch, progress.last)
    for point in train(engine, job.config, job.inputs, job.targets, start, 1 if best else None, spacing):
        if best and (error := judge.error(point.network)) < best.error:
            best = Best(point.epoch, point.network, error)
        if point.epoch > start.epoch and (point.epoch % spacing == 0 or point.epoch == job.config.epochs):
            curve = (*curve, (point.epoch, judge.curve_error(point.network)))
        yield Progress(
            point.epoch, point.network, best, curve, total(progress.saturations, engine.saturations())
        )


def run_to_end(job: Job, keep_best: bool = False) -> Progress:
    """A whole run on the reference trainer."""
    trainer = ReferenceTrainer(job.config.shape)
    return deque(advance(trainer, job, Progress.start(job, keep_best)), maxlen=1).pop()
