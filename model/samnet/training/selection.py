"""Choosing how long to train, and how large a network, from trials on held-out training rows."""

from math import sqrt

import numpy as np

from samnet.config import Shape
from samnet.data.targets import Task
from samnet.training.job import Job
from samnet.training.trials import Trials, can_try

TOLERANCE: dict[Task, float] = {"classification": 0.5, "regression": 2.0}  # points of accuracy; % of RMSE

_FEWEST_SAMPLES = 1500
_USUAL_SAMPLES = 160_000
_FEWEST_TOP_EPOCHS, _MOST_EPOCHS = 60, 1000
_MOST_SYNAPSE_STEPS = 6 * 10**11  # of the order of twenty seconds
_FEW_EPOCHS = 16  # a table so large that it gets no more than these is not overfitted
_FIRST_STEPS = {False: 200_000, True: 600_000}  # for flat recordings, and for streams
_FIRST_EPOCHS = 8
_MOST_RECORDING_SYNAPSE_STEPS = 2 * 10**11

# What a smaller network loses across tables, before any trial: its mean and its spread, in tolerances.
_USUAL_LOSS = 0.5
_USUAL_SPREAD: dict[Task, float] = {"classification": 1.0, "regression": 2.0}
_MOST_RECALL_LOST = 0.2
_CLEAR = 2  # standard errors


def epoch_ladder(shape: Shape, rows: int) -> list[int]:
    """The numbers of epochs to consider, each about three times the one before."""
    affordable = _MOST_SYNAPSE_STEPS // (rows * shape.synapses * shape.steps)
    ladder = [max(min(max(_USUAL_SAMPLES // rows, _FEWEST_TOP_EPOCHS), _MOST_EPOCHS, affordable), 1)]
    while ladder[0] // 3 * rows >= _FEWEST_SAMPLES:
        ladder.insert(0, ladder[0] // 3)
    return ladder


def recording_ladder(job: Job) -> list[int]:
    """As `epoch_ladder`, but by the steps that an epoch takes. Forms are compared at the first rung."""
    steps, shape = len(job.inputs) * job.steps, job.config.shape
    first = max(_FIRST_STEPS[shape.frames] // steps, _FIRST_EPOCHS)
    most = max(_MOST_RECORDING_SYNAPSE_STEPS // (steps * shape.synapses), 1)
    return sorted({min(first * 3**rung, _MOST_EPOCHS, max(most // 3 ** (2 - rung), 1)) for rung in range(3)})


def choose_epochs(trials: Trials, shape: Shape) -> int:
    """At most what `shape` can afford. Noisy tables are best after few epochs, clean ones after many."""
    rows = len(trials.job.row_inputs)
    ladder = recording_ladder(trials.job) if trials.job.coding.form else epoch_ladder(shape, rows)
    if ladder[-1] <= _FEW_EPOCHS or not can_try(trials.job.dataset, trials.job.config.seed):
        return ladder[-1]
    return climb(trials, ladder)


def climb(trials: Trials, ladder: list[int]) -> int:
    """Go up a ladder of epochs while the error on held-out rows falls."""
    best = 0
    for rung in range(1, len(ladder)):
        found, lowest = trials.code_error(ladder[rung]), trials.code_error(ladder[best])
        if rung == len(ladder) - 2 and found < 0.8 * lowest:
            return ladder[-1]  # still falling fast, so spare the dearest trial
        if found < 0.99 * lowest:
            best = rung
        elif found >= 1.04 * lowest or rung > best + 1:
            break
    return ladder[best]


def measured_loss(losses: np.ndarray, reference: np.ndarray, task: Task) -> tuple[float, float]:
    """How much worse the first of two `Trials.row_losses` is, and the standard error of that."""
    differences = losses - reference
    if task == "classification":
        # As if one more row had gone each way, so that a few rows that all agree do not count as proof.
        return 100 * float(differences.mean()), 100 * sqrt(np.square(differences).sum() + 2) / len(losses)
    if not (error := float(reference.mean())):
        return (100.0 if losses.any() else 0.0), 0.0
    ratio = sqrt(losses.mean() / error)
    spread = float((losses / (losses.mean() or 1) - reference / error).std())
    return 100 * (ratio - 1), 50 * spread / sqrt(len(losses))


def loses_a_class(losses: np.ndarray, reference: np.ndarray, classes: np.ndarray) -> bool:
    """A rare class weighs little in the accuracy, but is often what the user wants to find."""
    differences = np.sign(losses - reference)
    rows, lost, differing = (np.bincount(classes, w) for w in (None, differences, np.abs(differences)))
    return bool(((lost > _MOST_RECALL_LOST * rows) & (lost >= _CLEAR * np.sqrt(differing))).any())


def is_clearly_worse(losses: np.ndarray, reference: np.ndarray, task: Task) -> bool:
    loss, error = measured_loss(losses, reference, task)
    return loss > TOLERANCE[task] + _CLEAR * error


def is_good_enough(losses: np.ndarray, reference: np.ndarray, task: Task) -> bool:
    """Whether the expected loss is tolerable. The noisier a trial, the more the usual loss counts."""
    loss, error = (value / TOLERANCE[task] for value in measured_loss(losses, reference, task))
    if is_clearly_worse(losses, reference, task):  # a few tables lose far more than the usual spread
        return False
    trust = _USUAL_SPREAD[task] ** 2 / (_USUAL_SPREAD[task] ** 2 + error**2)
    return trust * loss + (1 - trust) * _USUAL_LOSS < 1
