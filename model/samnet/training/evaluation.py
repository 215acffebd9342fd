"""A network's answers on the training and test rows, and how good they are."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from samnet.data import RegressionScaling, Table
from samnet.engine import Engine, answers
from samnet.training.job import Job


@dataclass(frozen=True, eq=False)
class Evaluation:
    """Class indices, or rows × targets in the data's units."""

    expected: np.ndarray
    predicted: np.ndarray
    scores: dict[str, Any]


def evaluate(engine: Engine, job: Job) -> dict[str, Evaluation]:
    """For "train", and for "test" if there are such rows, with the network that the engine holds."""
    found = {"train": _evaluate(job, job.dataset.train, answers(engine, job.row_inputs))}
    if (test := job.dataset.test) is not None:
        found["test"] = _evaluate(job, test, answers(engine, job.coding.input_codes(test, engine.shape)[0]))
    return found


def _evaluate(job: Job, rows: Table, results: np.ndarray) -> Evaluation:
    coding, shape, targets = job.coding, job.config.shape, job.coding.targets
    predicted = coding.decode(results, shape)
    if not isinstance(targets, RegressionScaling):
        classes = targets.transform(rows)
        return Evaluation(classes, predicted, _class_scores(job, classes, predicted))
    expected = targets.values(rows)
    extras: dict[str, Any] = {"rows": len(rows)}
    if job.dataset.from_paper:
        codes = coding.target_codes(rows, shape)
        extras["unrounded"] = error_scores(predicted - expected)
        extras["code_steps"] = error_scores(results.astype(float) - codes)
        expected = coding.decode(codes, shape)
    taught = targets.values(job.dataset.train)
    errors, baseline_errors = predicted - expected, (taught / len(taught)).sum(axis=0) - expected

    def scores(columns: int | slice) -> dict[str, float]:
        return error_scores(errors[:, columns]) | {
            "baseline": error_scores(baseline_errors[:, columns])["rmse"]
        }

    if targets.width > 1:
        extras["targets"] = {name: scores(n) for n, name in enumerate(targets.names)}
    return Evaluation(expected, predicted, scores(slice(None)) | extras)


def _class_scores(job: Job, classes: np.ndarray, predicted: np.ndarray) -> dict[str, Any]:
    """Only the classes that these rows hold have a recall."""
    targets = job.coding.targets
    labels = targets.inverse(np.arange(targets.width))
    commonest = np.bincount(targets.transform(job.dataset.train)).argmax()
    held, found, answered = (
        np.bincount(some, minlength=targets.width)
        for some in (classes[classes >= 0], classes[classes == predicted], predicted)
    )
    return {
        "accuracy": float((classes == predicted).mean()),
        "baseline": float((classes == commonest).mean()),
        "recall": {labels[n]: float(found[n] / held[n]) for n in np.flatnonzero(held)},
        "never_predicted": labels[(held > 0) & (answered == 0)].tolist(),
        "rows": len(classes),
    }


def error_scores(differences: np.ndarray) -> dict[str, float]:
    sizes = np.abs(differences)
    largest = sizes.max()
    relative = sizes / (largest or 1)  # squares of very large or small units would leave the float range
    errors = {
        "rmse": largest * np.sqrt(np.square(relative).mean()),
        "mae": largest * relative.mean(),
        "max_error": largest,
    }
    # Two code steps of 0.064 must not read as a hair more than 0.128.
    return {name: float(f"{error:.12g}") for name, error in errors.items()}
