"""The paper's tasks, and four classic tables that scikit-learn ships."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from samnet.data.inputs import InputScaling, Measure, Unused
from samnet.data.ranges import widen
from samnet.data.table import Table
from samnet.data.targets import ClassScaling, RegressionScaling, TargetScaling

PAPER_TASKS = ("poly", "xor", "xor2")
CLASSIC_LOADERS = {
    "iris": "load_iris",
    "wdbc": "load_breast_cancer",
    "wine": "load_wine",
    "digits": "load_digits",
}
BUILTIN_NAMES = (*PAPER_TASKS, *CLASSIC_LOADERS)


class PaperTask(NamedTuple):
    train: Table
    test: Table | None
    inputs: InputScaling
    targets: TargetScaling


def classic_table(name: str) -> Table:
    from sklearn import datasets  # slow to import

    bunch = getattr(datasets, CLASSIC_LOADERS[name])()
    table = Table.from_arrays(bunch.data, bunch.target_names[bunch.target], name)
    return replace(table, names=(*map(str, bunch.feature_names), "class"), has_header=True)


def paper_task(name: str, split: bool = True) -> PaperTask:
    if name == "poly":  # eq. 32
        x = np.linspace(0.0, 1.5, 61)
        task = _scaled(name, {"x": x}, (2 * x - 1.6) ** 3 - 2 * x + 4, margin=0.2)
        trains = np.arange(len(x)) % 4 == 0
        return task._replace(train=task.train.take(trains), test=task.train.take(~trains)) if split else task
    if name == "xor":  # eq. 31
        x1, x2 = _grid(np.linspace(0.0, 6.0, 31))
        return _scaled(name, {"x1": x1, "x2": x2}, 10 + 6 / (1 + np.exp(-2 * (abs(x1 - x2) - 3))), margin=0.1)
    x1, x2 = _grid(np.arange(2))
    task = _scaled(name, {"x1": x1, "x2": x2}, x1 ^ x2, margin=0.1)
    return task._replace(targets=ClassScaling(("y",), ("0", "1")))


def _grid(axis: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return np.repeat(axis, len(axis)), np.tile(axis, len(axis))


def _scaled(name: str, inputs: dict[str, np.ndarray], y: np.ndarray, margin: float) -> PaperTask:
    """Every column spans [margin, 1 - margin], as in the paper."""
    table = Table.from_arrays(np.column_stack(list(inputs.values())), y, name)
    measures = (
        Measure(column, "number", *widen(x.min(), x.max(), margin), float(np.median(x)))
        for column, x in inputs.items()
    )
    return PaperTask(
        replace(table, names=(*inputs, "y"), has_header=True),
        None,
        InputScaling((*measures, Unused("y", "target")), by_name=True),
        RegressionScaling(("y",), (widen(y.min(), y.max(), margin),)),
    )
