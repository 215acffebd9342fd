"""SpikeProp and SpikeLM with scikit-learn's conventions. docs/baselines.md describes every setting."""

import math
from abc import ABCMeta, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, is_classifier
from sklearn.utils import Tags, check_array, check_random_state, gen_batches
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from samnet.baselines import defaults
from samnet.baselines.coding import InputCode, unit_scale
from samnet.baselines.kernels import EARLY, LATE, TERMINALS
from samnet.baselines.network import SETUPS, Network, initial_network
from samnet.baselines.trainers import SpikeLM, SpikeProp, Trainer
from samnet.baselines.training import train, useful_epochs
from samnet.errors import SamnetError

Seed = int | np.random.RandomState | None
Monitor = Callable[[int], None] | None  # gets the number of each finished epoch, and may call `predict`

MIN_TRIAL_ROWS = 50
PREDICT_ROWS = 4096


@contextmanager
def _user_errors() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise SamnetError(str(error)) from error


def _check_count(name: str, value: Any, least: int) -> None:
    if value is not None and not (isinstance(value, Integral) and int(value) >= least):
        raise SamnetError(f"{name} must be None or a whole number of at least {least}, not {value!r}")


def _check_number(name: str, value: Any, low: float, high: float) -> None:
    if not (isinstance(value, Real) and low <= float(value) <= high):
        raise SamnetError(f"{name} must be a number from {low:g} to {high:g}, not {value!r}")


class _SpikeEstimator(BaseEstimator, metaclass=ABCMeta):
    """Learns output spike times. Subclasses add a training method and a task."""

    hidden: int | None
    epochs: int | None
    fields: int | None
    setup: str
    tol: float | None
    early_stopping: bool
    random_state: Seed

    _TOL: ClassVar[float]
    _BUDGET: ClassVar[float]
    _MAX_EPOCHS: ClassVar[int]
    _PATIENCE: ClassVar[int]

    @abstractmethod
    def _trainer(
        self, network: Network, inputs: np.ndarray, targets: np.ndarray, rng: np.random.Generator
    ) -> Trainer: ...

    def _check_settings(self) -> None:
        if self.setup not in SETUPS:
            raise SamnetError(f"setup must be one of {', '.join(SETUPS)}, not {self.setup!r}")
        _check_count("hidden", self.hidden, 1 if SETUPS[self.setup].signed else 2)
        _check_count("epochs", self.epochs, 1)
        _check_count("fields", self.fields, 1)
        if self.fields == 2:
            raise SamnetError("fields must be 1 (a single spike) or at least 3, not 2")
        if self.tol is not None:
            _check_number("tol", self.tol, 0, 1)

    def _fit(self, x: np.ndarray, unit_targets: np.ndarray, monitor: Monitor) -> None:
        """Learn targets in 0..1, indexed [row, output]."""
        setup = SETUPS[self.setup]
        rows, outputs = unit_targets.shape
        fields = self.fields or defaults.fields(is_classifier(self))
        code = InputCode.from_rows(x, fields, setup.reference_time)
        hidden = self.hidden or defaults.hidden(code.size, outputs)
        weights = (code.size + outputs) * hidden * TERMINALS
        defaults.check_size(rows, code.size, weights)
        inputs = code.encode(x)
        targets = np.ascontiguousarray(LATE + (EARLY - LATE) * unit_targets)
        # Relative to the loss of always answering the mean, so that ignoring a rare class does not converge.
        goal = (self._TOL if self.tol is None else self.tol) * (targets.var(axis=0).mean() or 1.0) / 2
        epochs = self.epochs or defaults.epochs(rows, weights, self._BUDGET, self._MAX_EPOCHS)
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31))
        network = initial_network(inputs, hidden, outputs, setup, rng)

        trial_rng = rng.spawn(1)[0]  # so that the trial changes nothing but the number of epochs
        self.n_trial_epochs_ = 0
        if self.early_stopping and rows >= MIN_TRIAL_ROWS and epochs > self._PATIENCE:
            held_out, kept = np.split(trial_rng.permutation(rows), [rows // 5])
            trial = self._trainer(network.copy(), inputs[kept], targets[kept], trial_rng)
            epochs, self.n_trial_epochs_ = useful_epochs(
                trial, epochs, goal, inputs[held_out], targets[held_out], self._PATIENCE
            )
            del trial

        def after_epoch(epoch: int, best: Network) -> None:
            self.code_, self.network_ = code, best
            if monitor:
                monitor(epoch)

        trainer = self._trainer(network, inputs, targets, rng)
        self.loss_curve_ = train(trainer, epochs, goal, after_epoch)
        self.shape_ = (code.size, hidden, outputs)
        self.n_parameters_ = weights
        self.n_iter_ = len(self.loss_curve_)
        self.loss_ = min(self.loss_curve_)
        self.converged_ = bool(self.loss_ < goal)
        self.n_updates_ = trainer.updates
        self.n_multiplications_ = trainer.multiplications
        self.multiplications_per_update_ = math.ceil(trainer.multiplications / trainer.updates)
        self.n_silent_, self.n_grazing_ = self._count_spikes(x)

    def _inputs(self, x: np.ndarray) -> Iterator[np.ndarray]:
        return (self.code_.encode(x[rows]) for rows in gen_batches(len(x), PREDICT_ROWS))

    def _validated(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self, "network_")
        with _user_errors():
            return validate_data(self, X, dtype=np.float64, reset=False)

    def _count_spikes(self, x: np.ndarray) -> tuple[dict[str, int], dict[str, int]]:
        silent, grazing = {"hidden": 0, "output": 0}, {"hidden": 0, "output": 0}
        for inputs in self._inputs(x):
            for name, layer in zip(silent, self.network_.run(inputs), strict=True):
                silent[name] += int(layer.silent.sum())
                grazing[name] += int(layer.grazing.sum())
        return silent, grazing

    def spike_times(self, X: ArrayLike) -> np.ndarray:
        """Output firing times in ms, indexed [row, output]. A silent output reads 30."""
        x = self._validated(X)
        network = self.network_.copy()  # weights loaded read-only would compile every kernel again
        return np.concatenate([network.run(inputs)[1].readout for inputs in self._inputs(x)])


class _Classifier(ClassifierMixin, _SpikeEstimator):
    _TOL = 1 / 18  # on binary XOR, the customary summed half squared error of 1 ms²

    def fit(self, X: ArrayLike, y: ArrayLike, monitor: Monitor = None) -> Self:
        self._check_settings()
        with _user_errors():
            x, labels = validate_data(self, X, y, dtype=np.float64)
            check_classification_targets(labels)
        classes, index = np.unique(labels, return_inverse=True)
        if len(classes) < 2:
            raise SamnetError("the target has only one class, so there is nothing to learn")
        defaults.check_outputs(len(classes))
        one_hot = np.eye(len(classes))[index]
        self.classes_ = classes
        self._fit(x, one_hot[:, 1:] if len(classes) == 2 else one_hot, monitor)
        return self

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """How many ms before the midpoint of the two target times each output fires."""
        lead = (EARLY + LATE) / 2 - self.spike_times(X)
        return lead[:, 0] if len(self.classes_) == 2 else lead

    def predict(self, X: ArrayLike) -> np.ndarray:
        lead = self.decision_function(X)
        return self.classes_[(lead > 0).astype(int) if lead.ndim == 1 else lead.argmax(axis=1)]


class _Regressor(RegressorMixin, _SpikeEstimator):
    _TOL = 1e-4  # an RMSE of 1% of the target's standard deviation

    def fit(self, X: ArrayLike, y: ArrayLike, monitor: Monitor = None) -> Self:
        self._check_settings()
        with _user_errors():
            x, values = validate_data(self, X, y, dtype=np.float64, multi_output=True, y_numeric=True)
            values = check_array(values, dtype=np.float64, ensure_2d=False, input_name="y")
        defaults.check_outputs(values[0].size)
        low, high = values.min(axis=0), values.max(axis=0)
        self.target_range_ = low, high
        self._fit(x, unit_scale(values, low, high).reshape(len(x), -1), monitor)
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        unit = np.clip((self.spike_times(X) - LATE) / (EARLY - LATE), 0, 1)
        low, high = self.target_range_
        unit = unit.reshape(len(unit), *np.shape(low))
        return np.clip(low * (1 - unit) + high * unit, low, high)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags


class _SpikePropEstimator(_SpikeEstimator):
    _BUDGET, _MAX_EPOCHS, _PATIENCE = 2e9, 1000, 10

    def __init__(
        self,
        hidden: int | None = None,
        *,
        epochs: int | None = None,
        learning_rate: float | None = None,
        fields: int | None = None,
        setup: str = "silva",
        tol: float | None = None,
        early_stopping: bool = True,
        random_state: Seed = None,
    ) -> None:
        self.hidden = hidden
        self.epochs = epochs
        self.learning_rate = learning_rate
        self.fields = fields
        self.setup = setup
        self.tol = tol
        self.early_stopping = early_stopping
        self.random_state = random_state

    def _check_settings(self) -> None:
        super()._check_settings()
        if self.learning_rate is not None:
            _check_number("learning_rate", self.learning_rate, 1e-9, 10)

    def _trainer(
        self, network: Network, inputs: np.ndarray, targets: np.ndarray, rng: np.random.Generator
    ) -> Trainer:
        rate = self.learning_rate or defaults.learning_rate(is_classifier(self), network.signed)
        return SpikeProp(network, inputs, targets, rng, rate)


class _SpikeLMEstimator(_SpikeEstimator):
    _BUDGET, _MAX_EPOCHS, _PATIENCE = 2e8, 200, 3

    def __init__(
        self,
        hidden: int | None = None,
        *,
        epochs: int | None = None,
        damping: float = 1.0,
        fields: int | None = None,
        setup: str = "silva",
        tol: float | None = None,
        early_stopping: bool = True,
        random_state: Seed = None,
    ) -> None:
        self.hidden = hidden
        self.epochs = epochs
        self.damping = damping
        self.fields = fields
        self.setup = setup
        self.tol = tol
        self.early_stopping = early_stopping
        self.random_state = random_state

    def _check_settings(self) -> None:
        super()._check_settings()
        _check_number("damping", self.damping, SpikeLM.MIN_DAMPING, SpikeLM.MAX_BATCH_DAMPING)

    def _trainer(
        self, network: Network, inputs: np.ndarray, targets: np.ndarray, rng: np.random.Generator
    ) -> Trainer:
        return SpikeLM(network, inputs, targets, rng, self.damping)


class SpikePropClassifier(_SpikePropEstimator, _Classifier):
    """A spike-response classifier trained by gradient descent on its firing times."""


class SpikePropRegressor(_SpikePropEstimator, _Regressor):
    """A spike-response regressor trained by gradient descent on its firing times."""


class SpikeLMClassifier(_SpikeLMEstimator, _Classifier):
    """A spike-response classifier trained by Levenberg-Marquardt on its firing times."""


class SpikeLMRegressor(_SpikeLMEstimator, _Regressor):
    """A spike-response regressor trained by Levenberg-Marquardt on its firing times."""
