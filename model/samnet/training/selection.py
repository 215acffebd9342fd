"""Choosing how long to train, by cross-validation within the training rows.

Noisy tables are best after a few epochs and clean ones after many. The choice always runs on the reference
trainer and compares whole numbers, so it is the same for every engine.
"""

from collections import deque
from dataclasses import replace

import numpy as np

from samnet import seeding
from samnet.config import Config, Shape
from samnet.reference.nfr import Codes
from samnet.reference.trainer import ReferenceTrainer
from samnet.training.loop import train

_FEWEST_SAMPLES = 1500
_USUAL_SAMPLES = 160_000
_FEWEST_TOP_EPOCHS, _MOST_EPOCHS = 60, 1000
_MOST_SYNAPSE_STEPS = 10**12  # of the order of half a minute

_FOLDS = 5
_ENOUGH_ROWS = 600  # larger tables need fewer folds to judge by this many rows
_FEWEST_ROWS = 20  # to learn anything from holding some out
_FEW_EPOCHS = 12  # a table so large that it gets no more than these is not overfitted


def epoch_ladder(shape: Shape, rows: int) -> list[int]:
    """The numbers of epochs to consider, each about three times the one before."""
    affordable = _MOST_SYNAPSE_STEPS // (rows * shape.synapses * shape.steps)
    ladder = [max(min(max(_USUAL_SAMPLES // rows, _FEWEST_TOP_EPOCHS), _MOST_EPOCHS, affordable), 1)]
    while ladder[0] // 3 * rows >= _FEWEST_SAMPLES:
        ladder.insert(0, ladder[0] // 3)
    return ladder


def choose_epochs(config: Config, ladder: list[int], inputs: Codes, targets: Codes) -> int:
    """Climb the ladder while the error on held-out rows falls."""
    if len(ladder) == 1 or ladder[-1] <= _FEW_EPOCHS or len(inputs) < _FEWEST_ROWS:
        return ladder[-1]
    folds = _folds(config.seed, targets)

    def loss(epochs: int) -> int:
        return sum(_held_out_loss(replace(config, epochs=epochs), inputs, targets, fold) for fold in folds)

    best, lowest = 0, loss(ladder[0])
    for rung in range(1, len(ladder)):
        found = loss(ladder[rung])
        if rung == len(ladder) - 2 and 100 * found < 80 * lowest:
            return ladder[-1]  # still falling fast, so spare the dearest trial
        if 100 * found < 99 * lowest:
            best, lowest = rung, found
        elif 100 * found >= 104 * lowest or rung > best + 1:
            break
    return ladder[best]


def _folds(seed: int, targets: Codes) -> list[np.ndarray]:
    """Dealing out rows that are sorted by target gives each fold its share of every class or range."""
    order = np.argsort(seeding.uniform(seed, seeding.FOLDS, len(targets)))
    order = order[np.lexsort(targets[order].T)]
    return [order[first::_FOLDS] for first in range(min(_FOLDS, -(-_ENOUGH_ROWS * _FOLDS // len(order))))]


def _held_out_loss(config: Config, inputs: Codes, targets: Codes, held: np.ndarray) -> int:
    """The squared error of the codes. For classes too, it is much steadier than a count of wrong rows."""
    trainer = ReferenceTrainer(config.shape)
    deque(train(trainer, config, np.delete(inputs, held, axis=0), np.delete(targets, held, axis=0)), maxlen=0)
    return int(np.square(trainer.run(inputs, order=held).astype(np.int64) - targets[held]).sum())
