"""Train SAM, SpikeProp or SpikeLM on one split, and measure each in the same way."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from samnet import baselines
from samnet.data import Dataset, RegressionScaling, Table, load_dataset
from samnet.reference.trainer import ReferenceTrainer
from samnet.training.defaults import plan
from samnet.training.evaluation import error_scores
from samnet.training.job import Options
from samnet.training.loop import train
from samnet_flow.experiments.data_source import DataSource
from samnet_flow.experiments.model_version import require_same_version

METHODS = {"sam": "SAM", "spikeprop": "SpikeProp", "spikelm": "SpikeLM"}

_BASELINES = {
    ("spikeprop", "classification"): baselines.SpikePropClassifier,
    ("spikeprop", "regression"): baselines.SpikePropRegressor,
    ("spikelm", "classification"): baselines.SpikeLMClassifier,
    ("spikelm", "regression"): baselines.SpikeLMRegressor,
}

Predictor = Callable[[Table], np.ndarray]  # class indices, or rows × targets in the data's units


class Trial(NamedTuple):
    method: str
    seed: int


@dataclass(frozen=True)
class Terms:
    goal: float = 0.1  # converged: a training error of at most this share of the best constant answer's
    rule: str = "dither"
    setup: str = "silva"
    tol: float | None = None
    epochs: int | None = None


class Referee:
    """Scores predictions, notes the first epoch that meets the goal, and keeps its own time off the clock."""

    def __init__(self, dataset: Dataset, goal: float) -> None:
        self.dataset = dataset
        self._expected = expected(dataset, dataset.train)
        constant: Any
        if dataset.task == "classification":
            constant = np.bincount(self._expected).argmax()
        else:
            constant = self._expected.mean(axis=0)
        self._allowed = goal * self._training_errors(constant) * (1 + 1e-9)  # a tie counts
        self.first_epoch: int | None = None
        self.first_seconds: float | None = None
        self._began = time.thread_time()

    @property
    def seconds(self) -> float:
        return time.thread_time() - self._began

    def converged(self, predict: Predictor) -> bool:
        return bool((self._training_errors(predict(self.dataset.train)) <= self._allowed).all())

    def after_epoch(self, epoch: int, predict: Predictor) -> None:
        if self.first_epoch is None:
            seconds = self.seconds
            if self.converged(predict):
                self.first_epoch, self.first_seconds = epoch, seconds
            self._began = time.thread_time() - seconds

    def verdict(self, predict: Predictor) -> dict[str, Any]:
        seconds, converged = self.seconds, self.converged(predict)
        return {
            "train": self._scores(predict, self.dataset.train),
            "test": None if self.dataset.test is None else self._scores(predict, self.dataset.test),
            "converged": converged,
            "epochs_to_converge": self.first_epoch if converged else None,
            "seconds_to_converge": self.first_seconds if converged else None,
            "seconds": seconds,
        }

    def _training_errors(self, predicted: Any) -> np.ndarray:
        """The share of wrong rows, or each target's RMSE."""
        if self.dataset.task == "classification":
            return np.array([np.mean(predicted != self._expected)])
        return np.array([error_scores(column)["rmse"] for column in (predicted - self._expected).T])

    def _scores(self, predict: Predictor, rows: Table) -> dict[str, float]:
        predicted, truth = predict(rows), expected(self.dataset, rows)
        if self.dataset.task == "classification":
            return {"accuracy": float(np.mean(predicted == truth))}
        return error_scores(predicted - truth)


def expected(dataset: Dataset, rows: Table) -> np.ndarray:
    """Exact, even on the paper's tasks: rounding targets to SAM's code would favour SAM."""
    targets = dataset.targets
    return targets.values(rows) if isinstance(targets, RegressionScaling) else targets.transform(rows)


def run_trial(source: DataSource, terms: Terms, clients_digest: str, trial: Trial) -> dict[str, Any]:
    require_same_version(clients_digest)
    with threadpool_limits(1):  # so that this thread's CPU time is all of it
        _warm_up(trial.method)
        return _fit(source.split(trial.seed), terms, trial)


@cache
def _warm_up(method: str) -> None:
    """So that compiling is not counted in a trial's time."""
    for name in ("poly", "xor2"):
        _fit(load_dataset(name), Terms(epochs=2), Trial(method, 0))


def _fit(dataset: Dataset, terms: Terms, trial: Trial) -> dict[str, Any]:
    return (
        _fit_sam(dataset, terms, trial.seed)
        if trial.method == "sam"
        else _fit_baseline(dataset, terms, trial)
    )


def _fit_sam(dataset: Dataset, terms: Terms, seed: int) -> dict[str, Any]:
    referee = Referee(dataset, terms.goal)
    job = plan(dataset, Options(terms.rule, epochs=terms.epochs, seed=seed))
    config, shape = job.config, job.config.shape
    trainer = ReferenceTrainer(shape)

    def predict(rows: Table) -> np.ndarray:
        codes = job.inputs if rows is dataset.train else job.coding.input_codes(rows, shape)[0]
        return job.coding.decode(trainer.run(codes), shape)

    for checkpoint in train(trainer, config, job.inputs, job.targets, every=1):
        if checkpoint.epoch:
            referee.after_epoch(checkpoint.epoch, predict)
        if referee.first_epoch:
            break
    for _ in train(trainer, config, job.inputs, job.targets, checkpoint):
        pass
    return {
        **referee.verdict(predict),
        "epochs": config.epochs,
        "parameters": shape.parameters,
        "updates": config.epochs * len(job.inputs) * shape.steps,
        "multiplications_per_update": 0,  # the rules shift and add
        "multiplications": 0,
        "shape": str(shape),
        "weights_sha256": trainer.network().sha256,
    }


def _fit_baseline(dataset: Dataset, terms: Terms, trial: Trial) -> dict[str, Any]:
    referee = Referee(dataset, terms.goal)
    model = _BASELINES[trial.method, dataset.task](
        epochs=terms.epochs, setup=terms.setup, tol=terms.tol, random_state=trial.seed
    )
    # The columns as SAM's coding gets them: gaps filled, one for each category, and only shifted and scaled.
    columns, _ = dataset.inputs.transform(dataset.train)

    def predict(rows: Table) -> np.ndarray:
        return model.predict(columns if rows is dataset.train else dataset.inputs.transform(rows)[0])

    model.fit(columns, expected(dataset, dataset.train), lambda epoch: referee.after_epoch(epoch, predict))
    return {
        **referee.verdict(predict),
        "epochs": model.n_iter_,
        "parameters": model.n_parameters_,
        "updates": model.n_updates_,
        "multiplications_per_update": model.multiplications_per_update_,
        "multiplications": model.n_multiplications_,
        "shape": ":".join(map(str, model.shape_)),
        "silent": sum(model.n_silent_.values()),
        "grazing": sum(model.n_grazing_.values()),
    }
