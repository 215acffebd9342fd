"""The paper's tasks, and four classic tables that scikit-learn ships."""

from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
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

_OF_A_NUCLEUS = (
    *("radius", "texture", "perimeter", "area", "smoothness", "compactness", "concavity", "concave points"),
    *("symmetry", "fractal dimension"),
)
_OF_A_WINE = (
    *("alcohol", "malic_acid", "ash", "alcalinity_of_ash", "magnesium", "total_phenols", "flavanoids"),
    *("nonflavanoid_phenols", "proanthocyanins", "color_intensity", "hue", "od280/od315_of_diluted_wines"),
    "proline",
)
# The file that each loader reads, and the names that it gives to the columns.
_CLASSIC_FILES = {
    "iris": (
        "iris.csv",
        [f"{part} {size} (cm)" for part in ("sepal", "petal") for size in ("length", "width")],
    ),
    "wdbc": (
        "breast_cancer.csv",
        [form.format(name) for form in ("mean {}", "{} error", "worst {}") for name in _OF_A_NUCLEUS],
    ),
    "wine": ("wine_data.csv", _OF_A_WINE),
    "digits": ("digits.csv.gz", [f"pixel_{row}_{column}" for row in range(8) for column in range(8)]),
}


class PaperTask(NamedTuple):
    train: Table
    test: Table | None
    inputs: InputScaling
    targets: TargetScaling


def classic_table(name: str) -> Table:
    """Read from scikit-learn's folder, as importing its loaders would take longer than all of `predict`."""
    file, names = _CLASSIC_FILES[name]
    package = find_spec("sklearn")
    assert package and package.origin
    path = Path(package.origin).parent / "datasets" / "data" / file
    rows = np.loadtxt(path, delimiter=",", skiprows=int(name != "digits"))
    classes = rows[:, -1].astype(int)
    if name != "digits":  # the first line holds two sizes, then the names of the classes
        classes = np.loadtxt(path, str, delimiter=",", max_rows=1)[2:][classes]
    table = Table.from_arrays(rows[:, :-1], classes, name)
    return replace(table, names=(*names, "class"), has_header=True)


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
