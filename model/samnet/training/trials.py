"""Cross-validation within the training rows.

Trials always run on the reference trainer, so what they choose is the same for every engine.
"""

from collections import deque
from dataclasses import replace
from functools import cached_property

import numpy as np

from samnet import seeding
from samnet.data import ClassScaling
from samnet.reference.nfr import Codes
from samnet.reference.trainer import ReferenceTrainer
from samnet.training.job import Job
from samnet.training.loop import Checkpoint, train

FEWEST_ROWS = 20  # to learn anything from holding some out

_FOLDS = 5
_ENOUGH_ROWS = 600  # larger tables need fewer folds to judge by this many rows


class Trials:
    """One job's answers on held-out rows. Jobs with the same rows and seed hold out the same ones."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self._results: dict[int, Codes] = {}

    def code_error(self, epochs: int) -> float:
        """The squared error of the codes. For classes too, it is much steadier than a count of wrong rows."""
        errors = self._held_out_results(epochs).astype(np.int64) - self.job.targets[self._held]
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
    def _folds(self) -> list[np.ndarray]:
        """Dealing out rows that are sorted by target gives each fold its share of every class or range."""
        rows = len(self._expected)
        order = np.argsort(seeding.uniform(self.job.config.seed, seeding.FOLDS, rows))
        order = order[np.lexsort(self._expected[order].reshape(rows, -1).T)]
        return [order[first::_FOLDS] for first in range(min(_FOLDS, -(-_ENOUGH_ROWS * _FOLDS // rows)))]

    @cached_property
    def _held(self) -> np.ndarray:
        return np.concatenate(self._folds)

    @cached_property
    def _weights(self) -> np.ndarray:
        """Of the held-out rows. A class counts here as much as it does in training."""
        if not self.job.config.class_weights:
            return np.ones(len(self._held))
        weights = np.array(self.job.config.class_weights)[self.held_out_targets]
        return weights / (weights.mean() or 1)

    def _held_out_results(self, epochs: int) -> Codes:
        if epochs not in self._results:
            self._results[epochs] = np.concatenate([self._trial(epochs, held) for held in self._folds])
        return self._results[epochs]

    def _trial(self, epochs: int, held: np.ndarray) -> Codes:
        job, trainer = self.job, ReferenceTrainer(self.job.config.shape)
        inputs, targets = (np.delete(codes, held, axis=0) for codes in (job.inputs, job.targets))
        start = Checkpoint(0, job.start.last) if job.start else None
        deque(train(trainer, replace(job.config, epochs=epochs), inputs, targets, start), maxlen=0)
        return trainer.run(job.inputs, order=held)
