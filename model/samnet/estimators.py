"""The network as scikit-learn estimators. They train exactly as `samnet train` does."""

import operator
from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, MultiOutputMixin, RegressorMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.multiclass import check_classification_targets, unique_labels
from sklearn.utils.validation import check_is_fitted, validate_data

from samnet import seeding
from samnet.config import RULES
from samnet.data import ClassScaling, Dataset, InputScaling, Table, TargetScaling
from samnet.engine import Saturations
from samnet.errors import SamnetError
from samnet.network import initial_network
from samnet.reference.nfr import Codes
from samnet.training.defaults import plan
from samnet.training.job import Job, Options
from samnet.training.progress import loaded_trainer, run_to_end, total

_SAMPLES_AT_FIRST_RATE = 2000
_CHECKS: dict[str, Any] = {"ensure_all_finite": "allow-nan"}  # missing values take the training median


class _SAMEstimator(BaseEstimator):
    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "hidden": [Integral, "array-like", None],
        "nc": [Integral, None],
        "tc": [Integral, None],
        "epochs": [Interval(Integral, 0, None, closed="left"), None],
        "rule": [StrOptions(set(RULES))],
        "freeze_hidden": ["boolean"],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        hidden: int | Sequence[int] | None = None,
        *,
        nc: int | None = None,
        tc: int | None = None,
        epochs: int | None = None,
        rule: str = "dither",
        freeze_hidden: bool = False,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.hidden = hidden
        self.nc = nc
        self.tc = tc
        self.epochs = epochs
        self.rule = rule
        self.freeze_hidden = freeze_hidden
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "network_")

    def _options(self) -> Options:
        self._validate_params()
        seed = self.random_state
        if not isinstance(seed, int | np.integer):
            seed = check_random_state(seed).randint(2**31)
        hidden = None if self.hidden is None else tuple(map(operator.index, np.ravel(self.hidden)))
        nc, tc, epochs = (None if size is None else int(size) for size in (self.nc, self.tc, self.epochs))
        return Options(self.rule, hidden, nc, tc, epochs, int(seed), bool(self.freeze_hidden))

    def _plan(self, x: np.ndarray, y: np.ndarray, targets: TargetScaling, search: bool) -> Job:
        table = Table.from_arrays(x, y)
        inputs = InputScaling.fit(table, targets=table.find(targets.names))
        return plan(Dataset(table, None, inputs, targets, ()), self._options(), search)

    def _fit(self, x: np.ndarray, y: np.ndarray, targets: TargetScaling) -> Self:
        job = self._plan(x, y, targets, search=True)
        progress = run_to_end(job)
        self.coding_, self.config_ = job.coding, job.config
        self.network_, self.saturations_ = progress.last, progress.saturations
        self.n_iter_, self.samples_seen_ = progress.epoch, progress.epoch * len(x)
        self.learning_curve_ = list(progress.curve)
        return self

    def _start(self, x: np.ndarray, y: np.ndarray, targets: TargetScaling) -> None:
        job = self._plan(x, y, targets, search=False)
        self.coding_, self.config_, self.network_ = job.coding, job.config, initial_network(job.config)
        self.saturations_, self.n_iter_, self.samples_seen_ = Saturations(), 0, 0

    def _learn_once(self, x: np.ndarray, y: np.ndarray) -> Self:
        config = replace(self.config_, freeze_hidden=bool(self.freeze_hidden))
        inputs, targets = (
            self.coding_.input_codes(x, config.shape)[0],
            self.coding_.target_codes(y, config.shape),
        )
        keys = seeding.uniform(config.seed, seeding.ORDER, len(x), skip=self.samples_seen_)
        order = np.argsort(keys)
        trainer = loaded_trainer(config, self.network_)
        # A stream has no known end, so the rate halves each time the samples seen have doubled.
        trainer.configure(config.settings((self.samples_seen_ // _SAMPLES_AT_FIRST_RATE).bit_length()))
        trainer.run(inputs, targets, order)
        self.network_, self.saturations_ = trainer.network(), total(self.saturations_, trainer.saturations())
        self.n_iter_ += 1
        self.samples_seen_ += len(x)
        return self

    def _results(self, x: ArrayLike) -> Codes:
        check_is_fitted(self)
        codes, _ = self.coding_.input_codes(
            validate_data(self, x, reset=False, **_CHECKS), self.config_.shape
        )
        return loaded_trainer(self.config_, self.network_).run(codes)


class SAMRegressor(MultiOutputMixin, RegressorMixin, _SAMEstimator):
    """A spiking network that learns one or several numbers.

    The parameters are the options of `samnet train`, with `random_state` for `--seed`. None leaves one to be
    chosen from the data. X and y need no scaling.
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        x, y = self._checked(X, y, reset=True)
        return self._fit(x, y, TargetScaling.fit(y, "regression"))

    def partial_fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """One pass over these rows. The first call's rows fix the scaling, so they should span the data."""
        first = not self.__sklearn_is_fitted__()
        x, y = self._checked(X, y, reset=first)
        if first:
            self._start(x, y, TargetScaling.fit(y, "regression"))
        return self._learn_once(x, y)

    def predict(self, X: ArrayLike) -> np.ndarray:
        results = self._results(X)
        values = self.coding_.decode(results, self.config_.shape)
        return values[:, 0] if values.shape[1] == 1 else values

    def _checked(self, x: ArrayLike, y: ArrayLike, reset: bool) -> tuple[np.ndarray, np.ndarray]:
        rows, targets = validate_data(self, x, y, reset=reset, multi_output=True, y_numeric=True, **_CHECKS)
        return rows, targets.astype(np.float64)


class SAMClassifier(ClassifierMixin, _SAMEstimator):
    """A spiking network that learns classes, with one output neuron for each.

    The parameters are the options of `samnet train`, with `random_state` for `--seed`. None leaves one to be
    chosen from the data. X needs no scaling.
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        x, labels = self._checked(X, y, reset=True)
        classes = unique_labels(labels)
        self._fit(x, _indices(labels, classes), _class_scaling(classes))
        self.classes_ = classes
        return self

    def partial_fit(self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None = None) -> Self:
        """One pass over these rows. The first call names all classes, and its rows fix the scaling."""
        first = not self.__sklearn_is_fitted__()
        x, labels = self._checked(X, y, reset=first)
        if first:
            if classes is None:
                raise SamnetError("the first call to partial_fit needs `classes`")
            self.classes_ = unique_labels(classes)
            self._start(x, _indices(labels, self.classes_), _class_scaling(self.classes_))
        elif classes is not None and not np.array_equal(unique_labels(classes), self.classes_):
            raise SamnetError(f"`classes` must stay the same as in the first call: {self.classes_}")
        return self._learn_once(x, _indices(labels, self.classes_))

    def predict(self, X: ArrayLike) -> np.ndarray:
        results = self._results(X)
        return self.classes_[self.coding_.decode(results, self.config_.shape)]

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Each class's firing rate, from 0 to 1. For two classes, the second's less the first's."""
        rates = self._results(X) / self.config_.shape.output_levels
        return rates[:, 1] - rates[:, 0] if len(self.classes_) == 2 else rates

    def _checked(self, x: ArrayLike, y: ArrayLike, reset: bool) -> tuple[np.ndarray, np.ndarray]:
        rows, labels = validate_data(self, x, y, reset=reset, **_CHECKS)
        check_classification_targets(labels)
        return rows, labels


def _indices(labels: np.ndarray, classes: np.ndarray) -> np.ndarray:
    if len(unknown := np.setdiff1d(labels, classes)):
        raise SamnetError(f"y has labels that are not among the classes: {unknown[:10]}")
    return np.searchsorted(classes, labels)


def _class_scaling(classes: np.ndarray) -> ClassScaling:
    return ClassScaling(("y",), tuple(map(str, range(len(classes)))))
