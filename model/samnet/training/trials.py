"""Cross-validation within the training rows.

Trials always run on the reference trainer, so what they choose is the same for every engine.
"""

from collections import deque
from dataclasses import replace
from functools import cached_property

import numpy as np

from samnet import seeding
from samnet.data import ClassScaling, Dataset
from samnet.data.recordings.samples import Recordings
from samnet.data.recordings.splits import window_splits
from samnet.engine import answers
from samnet.reference.trainer import ReferenceTrainer
from samnet.training.job import Job
from samnet.training.loop import Checkpoint, train

FEWEST_ROWS = 20

_FOLDS = 5
_ENOUGH_ROWS = 600  # larger tables need fewer folds to judge by this many rows

type Fold = tuple[np.ndarray, np.ndarray]  # the rows to train on, and those held out


def folds(dataset: Dataset, seed: int) -> list[Fold]:
    """Dealing out rows that are sorted by target gives each fold its share of every class or range."""
    expected, train = dataset.targets.transform(dataset.train), dataset.train
    rows = len(expected)
    count = min(_FOLDS, -(-_ENOUGH_ROWS * _FOLDS // rows))
    if isinstance(train, Recordings) and train.cutting:
        classes = expected if dataset.task == "classification" else None
        return [(kept, held) for kept, held, _ in window_splits(train, classes, seed)[:count]]
    order = np.argsort(seeding.uniform(seed, seeding.FOLDS, rows))
    order = order[np.lexsort(expected[order].reshape(rows, -1).T)]
    return [(np.delete(np.arange(rows), order[n::_FOLDS]), order[n::_FOLDS]) for n in range(count)]


def can_try(dataset: Dataset, seed: int) -> bool:
    """Whether there are rows enough to learn anything from holding some out."""
    return len(dataset.train) >= FEWEST_ROWS and bool(folds(dataset, seed))


class Trials:
    """One job's answers on held-out rows. Jobs with the same rows and seed hold out the same ones."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self._results: dict[int, np.ndarray] = {}

    def code_error(self, epochs: int) -> float:
        """The squared error of the codes. For classes too, it is much steadier than a count of wrong rows."""
        errors = self._held_out_results(epochs).astype(np.float64) - self._held_codes
        return float((np.square(errors).sum(axis=1) * self._weights).sum())

    def row_losses(self, epochs: int) -> np.ndarray:
        """For each held-out row: 1 for a wrong class, or the squared error of the scaled targets."""
        results, expected = self._held_out_results(epochs), self.held_out_targets
        if isinstance(self.job.coding.targets, ClassScaling):
            return (self.job.coding.decode(results, self.job.config.shape) != expected) * self._weights
        return np.square(results / self.job.config.shape.output_levels - expected).mean(axis=1)

    @property
    def held_out_targets(self) -> np.ndarray:
        """Classes or scaled values, in the order of `row_losses`."""
        return self._expected[self._held]

    @cached_property
    def _expected(self) -> np.ndarray:
        return self.job.coding.targets.transform(self.job.dataset.train)

    @cached_property
    def _folds(self) -> list[Fold]:
        return folds(self.job.dataset, self.job.config.seed)

    @cached_property
    def _held(self) -> np.ndarray:
        return np.concatenate([held for _, held in self._folds])

    @property
    def _held_codes(self) -> np.ndarray:
        return self.job.targets[self.job.owners.searchsorted(self._held)]

    @cached_property
    def _weights(self) -> np.ndarray:
        """Of the held-out rows. A class counts here as much as it does in training."""
        if not self.job.config.class_weights:
            return np.ones(len(self._held))
        weights = np.array(self.job.config.class_weights)[self.held_out_targets]
        return weights / (weights.mean() or 1)

    def _held_out_results(self, epochs: int) -> np.ndarray:
        if epochs not in self._results:
            self._results[epochs] = np.concatenate([self._trial(epochs, *fold) for fold in self._folds])
        return self._results[epochs]

    def _trial(self, epochs: int, kept: np.ndarray, held: np.ndarray) -> np.ndarray:
        job, trainer = self.job, ReferenceTrainer(self.job.config.shape)
        learned = np.flatnonzero(np.isin(job.owners, kept))
        inputs, targets = job.inputs[learned], job.targets[learned]
        start = Checkpoint(0, job.start.last) if job.start else None
        deque(train(trainer, replace(job.config, epochs=epochs), inputs, targets, start), maxlen=0)
        return answers(trainer, job.row_inputs[held])
