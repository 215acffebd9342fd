"""How far a run has come: all that it needs to go on, whichever engine takes over."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from samnet.config import Config
from samnet.engine import Engine, Saturations
from samnet.job import Job
from samnet.network import Network, initial_network
from samnet.trainer import ReferenceTrainer
from samnet.training import Checkpoint, code_rmse, train

CURVE_POINTS = 500  # longer runs share each point between epochs, so that memory stays flat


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
    error_sums: NDArray[np.float64]  # for each point of the learning curve
    saturations: Saturations

    @classmethod
    def start(cls, job: Job, keep_best: bool = False) -> "Progress":
        network = initial_network(job.config)
        best = None
        if keep_best:
            best = Best(0, network, _training_error(loaded_trainer(job.config, network), job, network))
        return cls(0, network, best, np.zeros(min(job.config.epochs, CURVE_POINTS)), Saturations())

    @property
    def kept(self) -> Network:
        return self.best.network if self.best else self.last

    def curve(self, epochs: int) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
        """Epochs, and the RMSE in code steps while learning, of a finished run."""
        points = len(self.error_sums)
        ends = -(-np.arange(points + 1) * epochs // max(points, 1))
        return ends[1:], self.error_sums / np.diff(ends)


def loaded_trainer(config: Config, network: Network) -> ReferenceTrainer:
    trainer = ReferenceTrainer(config.shape)
    trainer.load(network)
    trainer.configure(config.settings())
    return trainer


def total(earlier: Saturations, later: Saturations) -> Saturations:
    return Saturations(earlier.weights + later.weights, earlier.potentials + later.potentials)


def advance(engine: Engine, job: Job, progress: Progress) -> Iterator[Progress]:
    """Train to the end of the job, yielding the progress now and again."""
    best, sums, earlier = progress.best, progress.error_sums, progress.saturations
    judge = loaded_trainer(job.config, progress.last) if best else None
    start = Checkpoint(progress.epoch, progress.last, np.empty(0))
    for point in train(engine, job.config, job.inputs, job.targets, start, every=1 if best else None):
        if best and judge and (error := _training_error(judge, job, point.network)) < best.error:
            best = Best(point.epoch, point.network, error)
        epochs = np.arange(point.epoch - len(point.errors), point.epoch)
        sums = sums.copy()
        np.add.at(sums, epochs * len(sums) // max(job.config.epochs, 1), point.errors)
        yield Progress(point.epoch, point.network, best, sums, total(earlier, engine.saturations()))


def run_to_end(job: Job, keep_best: bool = False) -> Progress:
    """A whole run on the reference trainer."""
    return deque(advance(ReferenceTrainer(job.config.shape), job, Progress.start(job, keep_best)), maxlen=1)[
        0
    ]


def _training_error(judge: ReferenceTrainer, job: Job, network: Network) -> float:
    judge.load(network)
    return float(code_rmse(judge.run(job.inputs), job.targets))
