"""The network as scikit-learn estimators. They train exactly as `samnet train` does."""

import operator
import warnings
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, MultiOutputMixin, RegressorMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets, unique_labels
from sklearn.utils.validation import check_is_fitted, check_X_y, validate_data

from samnet.config import DEFAULT_RULE, RULES
from samnet.data import ClassScaling, Dataset, InputScaling, Table, TargetScaling, read_rows
from samnet.data.inputs import Category, Unused
from samnet.data.recordings.arrays import from_arrays, holds_recordings
from samnet.data.targets import Task
from samnet.engine import answers
from samnet.errors import SamnetError
from samnet.saved import FILE_NAME, SavedNetwork
from samnet.training.defaults import plan
from samnet.training.job import Job, Options
from samnet.training.progress import loaded_trainer, run_to_end
from samnet.training.stream import Stream

_CHECKS: dict[str, Any] = {"ensure_all_finite": "allow-nan"}  # missing values take the training median


class _SAMEstimator(BaseEstimator):
    _task: ClassVar[Task]
    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "hidden": [Integral, "array-like", None],
        "nc": [Integral, None],
        "tc": [Integral, None],
        "settle": [Integral, None],
        "form": [StrOptions({"stream", "flat"}), None],
        "device": [str, None],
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
        settle: int | None = None,
        form: str | None = None,
        device: str | None = None,
        epochs: int | None = None,
        rule: str = DEFAULT_RULE,
        freeze_hidden: bool = False,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.hidden = hidden
        self.nc = nc
        self.tc = tc
        self.settle = settle
        self.form = form
        self.device = device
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

    def _options(self, classes: np.ndarray | None) -> Options:
        self._validate_params()
        seed = self.random_state
        if not isinstance(seed, int | np.integer):
            seed = check_random_state(seed).randint(2**31)
        hidden = None if self.hidden is None else tuple(map(operator.index, np.ravel(self.hidden)))
        nc, tc, settle, epochs = (
            None if size is None else int(size) for size in (self.nc, self.tc, self.settle, self.epochs)
        )
        frozen = bool(self.freeze_hidden)
        return Options(
            self.rule, hidden, nc, tc, epochs, int(seed), frozen, settle, self.device, form=self.form
        )

    def save(self, path: str | Path, overwrite: bool = False) -> None:
        """Write the network for the commands to open: into a folder, or to a file named *.samnet."""
        check_is_fitted(self)
        file = Path(path) if Path(path).suffix == ".samnet" else Path(path, FILE_NAME)
        if file.name == FILE_NAME and file.with_name("metrics.json").exists():
            raise SamnetError(f"{file.parent} holds the results of a run; save the network somewhere else")
        if file.exists() and not overwrite:
            raise SamnetError(f"{file} exists; pass overwrite=True to replace it")
        file.parent.mkdir(parents=True, exist_ok=True)
        self._labelled(self._stream.saved).save(file)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """A fitted estimator, from a run's folder or a network file."""
        saved = SavedNetwork.load(path)
        if (task := saved.coding.targets.task) != cls._task:
            raise SamnetError(
                f"the network at {path} was trained for {task}, so {cls.__name__} cannot use it"
            )
        for note in saved.notes():
            warnings.warn(note, stacklevel=2)
        config, shape = saved.config, saved.config.shape
        estimator = cls(
            shape.hidden,
            tc=shape.tc,
            settle=shape.settle,
            form=saved.coding.form.kind if saved.coding.form else None,
            device=saved.device.name if saved.device else None,
            epochs=config.epochs,
            rule=config.rule,
            freeze_hidden=config.freeze_hidden,
            random_state=config.seed,
        )
        inputs = saved.coding.inputs
        names = [c.name for c in inputs.columns if not (isinstance(c, Unused) and c.kind == "target")]
        estimator.n_features_in_ = len(inputs.used if saved.coding.cutting else names)
        if inputs.by_name and not saved.coding.form:
            estimator.feature_names_in_ = np.array(names, object)
        return estimator._hold(Stream.after(estimator._unlabelled(saved)))

    def _labelled(self, saved: SavedNetwork) -> SavedNetwork:
        return saved

    def _unlabelled(self, saved: SavedNetwork) -> SavedNetwork:
        return saved

    def _hold(self, stream: Stream) -> Self:
        saved, self._stream = stream.saved, stream
        self.coding_, self.config_, self.network_ = saved.coding, saved.config, saved.network
        self.device_cost_, self.saturations_ = saved.device_cost, saved.progress.saturations
        self.n_iter_, self.samples_seen_ = saved.progress.epoch, stream.samples
        self.learning_curve_, self.provenance_ = list(saved.progress.curve), saved.provenance
        return self

    def _plan(
        self, x: np.ndarray, y: np.ndarray, search: bool = False, classes: np.ndarray | None = None
    ) -> Job:
        if x.dtype == object:
            recordings = from_arrays(x, y)
            table: Table = recordings
            names, inputs = table.names, InputScaling.fit(recordings.moments)
        else:
            table = self._named(Table.from_arrays(x, y), x.shape[1])
            names = table.names[x.shape[1] :]
            inputs = InputScaling.fit(table, targets=table.find(names))
        targets = (
            TargetScaling.fit(table, "regression", names)
            if classes is None
            else _numbered(names, len(classes))
        )
        return plan(Dataset(table, None, inputs, targets, ()), self._options(classes), search)

    def _named(self, table: Table, width: int) -> Table:
        features, names = tuple(getattr(self, "feature_names_in_", table.names[:width])), table.names[width:]
        while set(names) & set(features):
            names = tuple(f"{name}_" for name in names)
        return replace(table, names=(*features, *names), has_header=hasattr(self, "feature_names_in_"))

    def _fit(self, x: np.ndarray, y: np.ndarray, classes: np.ndarray | None = None) -> Self:
        job = self._plan(x, y, True, classes)
        return self._hold(Stream.after(SavedNetwork.of(job, run_to_end(job)), job.config.epochs * len(x)))

    def _learn_once(self, x: np.ndarray, y: np.ndarray, classes: np.ndarray | None = None) -> Self:
        stream = self._stream if self.__sklearn_is_fitted__() else None
        frozen = bool(self.freeze_hidden)
        return self._hold(Stream.fed(stream, x, y, frozen, lambda x, y: self._plan(x, y, classes=classes)))

    def _numbers(self, x: ArrayLike, *y: ArrayLike, reset: bool = False, **checks: bool) -> Any:
        if not reset and (texts := [c.name for c in self.coding_.inputs.columns if isinstance(c, Category)]):
            raise SamnetError(
                f"this network reads text in the column {texts[0]!r}, and X holds only numbers. "
                "To predict, pass a file as a Path; to train, use samnet train --from"
            )
        if not (holds_recordings(x) if reset else self.coding_.form):
            return validate_data(self, x, *y, reset=reset, **checks, **_CHECKS)
        # An array of objects holds recordings of any lengths, and can be joined and counted as rows are.
        recordings = from_arrays(x if isinstance(x, list | tuple) else np.asarray(x))
        samples = np.fromiter(recordings.arrays(), object, len(recordings))
        if reset:
            self.__dict__.pop("feature_names_in_", None)
            self.n_features_in_ = len(recordings.moments.names)
        return (samples, check_X_y(recordings.lengths[:, None], *y, **checks)[1]) if y else samples

    def _results(self, x: ArrayLike | Path) -> np.ndarray:
        check_is_fitted(self)
        rows = read_rows(x, self.coding_) if isinstance(x, Path) else self._numbers(x)
        self.provenance_.require_model()
        blocks, _ = self.coding_.input_blocks(rows, self.config_.shape)
        trainer = loaded_trainer(self.config_, self.network_)
        return np.concatenate([answers(trainer, codes) for codes in blocks])


class SAMRegressor(MultiOutputMixin, RegressorMixin, _SAMEstimator):
    """A spiking network that learns one or several numbers.

    The parameters are the options of `samnet train`, with `random_state` for `--seed`. None leaves one to be
    chosen from the data. X and y need no scaling. X may also be recordings: samples × channels × time, or a
    list of channels × time.
    """

    _task = "regression"

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        return self._fit(*self._checked(X, y, reset=True))

    def partial_fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """One pass over these rows. The first thousand rows of a stream set its scaling."""
        return self._learn_once(*self._checked(X, y, reset=not self.__sklearn_is_fitted__()))

    def predict(self, X: ArrayLike | Path) -> np.ndarray:
        results = self._results(X)
        values = self.coding_.decode(results, self.config_.shape)
        return values[:, 0] if values.shape[1] == 1 else values

    def _checked(self, x: ArrayLike, y: ArrayLike, reset: bool) -> tuple[np.ndarray, np.ndarray]:
        rows, targets = self._numbers(x, y, reset=reset, multi_output=True, y_numeric=True)
        return rows, targets.astype(np.float64).reshape(len(rows), -1)


class SAMClassifier(ClassifierMixin, _SAMEstimator):
    """A spiking network that learns classes, with one output neuron for each.

    The parameters are the options of `samnet train`, with `random_state` for `--seed` and
    `class_weight="balanced"` for `--balance`. None leaves one to be chosen from the data. X needs no scaling.
    It may also be recordings: samples × channels × time, or a list of channels × time.
    """

    _task = "classification"
    _parameter_constraints: ClassVar[dict[str, list[Any]]] = _SAMEstimator._parameter_constraints | {
        "class_weight": [StrOptions({"balanced"}), dict, None]
    }

    def __init__(
        self,
        hidden: int | Sequence[int] | None = None,
        *,
        nc: int | None = None,
        tc: int | None = None,
        settle: int | None = None,
        form: str | None = None,
        device: str | None = None,
        epochs: int | None = None,
        rule: str = DEFAULT_RULE,
        freeze_hidden: bool = False,
        class_weight: str | dict[Any, float] | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        super().__init__(
            hidden,
            nc=nc,
            tc=tc,
            settle=settle,
            form=form,
            device=device,
            epochs=epochs,
            rule=rule,
            freeze_hidden=freeze_hidden,
            random_state=random_state,
        )
        self.class_weight = class_weight

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        x, labels = self._checked(X, y, reset=True)
        classes = unique_labels(labels)
        self._fit(x, _indices(labels, classes), classes)
        self.classes_ = classes
        return self

    def partial_fit(self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None = None) -> Self:
        """One pass over these rows. The first call names all classes. The first 1,000 rows set scales."""
        if self.class_weight:
            raise SamnetError("partial_fit takes no class_weight, as it learns from each row once; use fit")
        first = not self.__sklearn_is_fitted__()
        x, labels = self._checked(X, y, reset=first)
        if first:
            if classes is None:
                raise SamnetError("the first call to partial_fit needs `classes`")
            self.classes_ = unique_labels(classes)
        elif classes is not None and not np.array_equal(unique_labels(classes), np.sort(self.classes_)):
            raise SamnetError(f"`classes` must stay the same as in the first call: {self.classes_}")
        return self._learn_once(x, _indices(labels, self.classes_), self.classes_)

    def predict(self, X: ArrayLike | Path) -> np.ndarray:
        results = self._results(X)
        return self.classes_[self.coding_.decode(results, self.config_.shape)]

    def decision_function(self, X: ArrayLike | Path) -> np.ndarray:
        """Each class's firing rate, from 0 to 1. For two classes, the second's less the first's."""
        rates = self._results(X) / self.config_.shape.output_levels
        return rates[:, 1] - rates[:, 0] if len(self.classes_) == 2 else rates

    def _options(self, classes: np.ndarray | None) -> Options:
        options, weights = super()._options(classes), self.class_weight
        if not isinstance(weights, dict):
            return replace(options, balance=weights == "balanced")
        balance = compute_class_weight(weights, classes=classes, y=classes)
        return replace(options, balance=tuple(balance.tolist()))

    def _checked(self, x: ArrayLike, y: ArrayLike, reset: bool) -> tuple[np.ndarray, np.ndarray]:
        rows, labels = self._numbers(x, y, reset=reset)
        check_classification_targets(labels)
        return rows, labels

    def _labelled(self, saved: SavedNetwork) -> SavedNetwork:
        """The estimator's network knows its classes by number, as labels may be of any type."""
        targets = ClassScaling(saved.coding.targets.names, tuple(map(str, self.classes_)))
        return replace(saved, coding=replace(saved.coding, targets=targets))

    def _unlabelled(self, saved: SavedNetwork) -> SavedNetwork:
        targets = saved.coding.targets
        assert isinstance(targets, ClassScaling)
        self.classes_ = _typed(targets.labels)
        return replace(saved, coding=replace(saved.coding, targets=_numbered(targets.names, targets.width)))


def _indices(labels: np.ndarray, classes: np.ndarray) -> np.ndarray:
    if len(unknown := np.setdiff1d(labels, classes)):
        raise SamnetError(f"y has labels that are not among the classes: {unknown[:10]}")
    order = np.argsort(classes)
    return order[np.searchsorted(classes, labels, sorter=order)]


def _numbered(names: tuple[str, ...], classes: int) -> ClassScaling:
    return ClassScaling(names, tuple(map(str, range(classes))))


def _typed(labels: tuple[str, ...]) -> np.ndarray:
    """Labels are saved as text. They become numbers or truth values again if that keeps their spelling."""
    for parse in (int, float, {"False": False, "True": True}.__getitem__):
        with suppress(ValueError, KeyError):
            values = np.array([parse(label) for label in labels])
            if tuple(map(str, values)) == labels:
                return values
    return np.array(labels)
