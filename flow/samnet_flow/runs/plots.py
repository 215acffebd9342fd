"""The figures of a training run."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from samnet.config import Shape
from samnet.data import ClassScaling
from samnet.data.inputs import Measure
from samnet.training.evaluation import Evaluation
from samnet.training.job import Job

Evaluations = dict[str, Evaluation]

STYLE = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titley": 1.0,  # spares measuring every tick label again, to keep the title clear of it
    "font.size": 9,
    "legend.frameon": False,
    "svg.fonttype": "none",  # the browser then draws users' text, in any script
    "text.parse_math": False,
}
_COLOURS = {"train": "#1f6fb2", "test": "#d9730d"}
_MOST_POINTS = 1000
_MOST_TARGETS = 4
_MOST_CHANNELS = 12
_MOST_NAMED_CLASSES = 20


def shortened(text: str, most: int = 24) -> str:
    text = "".join(character if character.isprintable() else " " for character in text)
    return text if len(text) <= most else text[: most - 1] + "…"


def _figure(rows: int, columns: int, height: float) -> tuple[Figure, np.ndarray]:
    figure = Figure(figsize=(9, height * rows), layout="tight")
    return figure, figure.subplots(rows, columns, squeeze=False)


def shown_rows(job: Job, evaluations: Evaluations) -> dict[str, slice]:
    """Those that `fit` draws."""
    if isinstance(job.coding.targets, ClassScaling):
        return {"test" if "test" in evaluations else "train": slice(None)}
    return {
        rows: slice(None, None, -(-len(found.expected) // _MOST_POINTS))
        for rows, found in evaluations.items()
    }


def fit(job: Job, before: dict[str, np.ndarray], after: Evaluations) -> Figure:
    """Before and after training: a curve, predicted against expected values, or a confusion matrix.

    `before` holds the first network's answers on the `shown_rows`.
    """
    shown = shown_rows(job, after)
    last = {rows: after[rows].predicted[some] for rows, some in shown.items()}
    targets = job.coding.targets
    figure, grid = _figure(min(len(targets.names), _MOST_TARGETS), 2, 3.8)
    for target, pair in enumerate(grid):
        for axes, predicted, title in zip(pair, (before, last), ("Before", "After"), strict=True):
            axes.set_title(f"{title} training")
            if isinstance(targets, ClassScaling):
                _confusion(axes, targets.labels, after, predicted)
            else:
                _regression(axes, job, after, predicted, target)
        if not isinstance(targets, ClassScaling):
            pair[1].sharey(pair[0])
            pair[0].autoscale()
            pair[1].legend()
    return figure


def _regression(
    axes: Axes, job: Job, evaluations: Evaluations, predicted: dict[str, np.ndarray], target: int
) -> None:
    scaling, name = job.coding.inputs, shortened(job.coding.targets.names[target])
    measures = [column for column in scaling.columns if isinstance(column, Measure)]
    along = measures[0] if scaling.width == len(measures) == 1 and measures[0].kind == "number" else None
    along = None if job.coding.form else along
    points = []
    for (rows, found), table in zip(evaluations.items(), (job.dataset.train, job.dataset.test), strict=False):
        shown = shown_rows(job, evaluations)[rows]
        x = expected = found.expected[shown, target]
        if along and table is not None:
            x = np.nan_to_num(scaling.cells(table)[1][0][shown].astype(float), nan=along.fill)
            x = np.clip(x, along.low, along.high)
        size = 5 if len(x) < 100 else 2.5
        axes.plot(x, predicted[rows][:, target], "o", ms=size, mew=0, alpha=0.8, c=_COLOURS[rows], label=rows)
        points.append((x, expected))
    x, expected = np.concatenate(points, axis=1)
    order = np.argsort(x)
    style = "." if along and not job.dataset.from_paper else "-"
    axes.plot(x[order], expected[order], style, ms=2, lw=1, c="0.45", zorder=1, label="target")
    axes.set_xlabel(shortened(along.name) if along else f"expected {name}")
    axes.set_ylabel(name if along else f"predicted {name}")


def _confusion(
    axes: Axes, labels: tuple[str, ...], evaluations: Evaluations, answers: dict[str, np.ndarray]
) -> None:
    (rows,) = answers
    found, classes = evaluations[rows], len(labels)
    known = found.expected >= 0
    counts = np.zeros((classes, classes), int)
    np.add.at(counts, (found.expected[known], answers[rows][known]), 1)
    axes.imshow(counts, cmap="Blues", vmin=0, aspect="auto", interpolation="none")
    axes.set(xlabel=f"predicted class ({rows} rows)", ylabel="true class")
    if classes > _MOST_NAMED_CLASSES:
        return
    names = [shortened(label, 14) for label in labels]
    crowded = classes * max(map(len, names)) > 40
    axes.set_xticks(range(classes), names, rotation=90 if crowded else 0)
    axes.set_yticks(range(classes), names)
    for true, predicted in np.argwhere(counts):
        count = counts[true, predicted]
        colour = "white" if 2 * count > counts.max() else "black"
        axes.text(
            predicted,
            true,
            str(count),
            ha="center",
            va="center",
            c=colour,
            size=min(9, 90 / classes),
            in_layout=False,
        )


def learning_curve(epochs: np.ndarray, errors: np.ndarray) -> Figure:
    figure, ((axes,),) = _figure(1, 1, 2.8)
    axes.plot(epochs, errors, "o-", ms=4, lw=1.2, c=_COLOURS["train"])
    axes.set(xlabel="epoch", ylabel="RMSE in code steps", ylim=(0, None))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    return figure


def layer_names(shape: Shape) -> list[str]:
    return ["input", *(f"hidden {n}" for n in range(1, shape.layers)), "output"]


def recording(names: list[str], moments: np.ndarray, answer: str) -> Figure:
    """`moments` is [moment, channel], scaled from 0 to 1."""
    names = names[:_MOST_CHANNELS]
    figure, ((axes,),) = _figure(1, 1, 1.4 + 0.3 * len(names))
    for place, channel in enumerate(moments.T[: len(names)]):
        axes.plot(np.arange(1, len(channel) + 1), 0.9 * (channel - 0.5) - place, lw=0.8, c=_COLOURS["train"])
    axes.set_yticks(-np.arange(len(names)), map(shortened, names))
    axes.set(title=shortened(answer, 100), xlabel="moment", ylim=(0.5 - len(names), 0.5))
    axes.margins(x=0)
    return figure


def raster(shape: Shape, spikes: np.ndarray) -> Figure:
    """`spikes` is [step, neuron], through all layers."""
    figure, (row,) = _figure(1, len(shape.sizes), 3)
    layers = np.split(spikes, np.cumsum(shape.sizes)[:-1], axis=1)
    for axes, layer, name in zip(row, layers, layer_names(shape), strict=True):
        extent = (0.5, len(spikes) + 0.5, -0.5, layer.shape[1] - 0.5)
        axes.imshow(
            layer.T,
            cmap="Greys",
            vmin=0,
            vmax=1.15,
            origin="lower",
            aspect="auto",
            extent=extent,
            interpolation="none",
        )
        axes.axvline(shape.settle + 0.5, c=_COLOURS["test"], lw=1)
        axes.set(title=name, xlabel="time step")
        axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    row[0].set_ylabel("neuron")
    return figure


def weight_ranges(shape: Shape, layers: list[np.ndarray]) -> Figure:
    figure, (row,) = _figure(1, shape.layers, 2.6)
    limit = 2 ** (shape.weight_bits - 1 - shape.frac_bits)
    for axes, layer, name in zip(row, layers, layer_names(shape)[1:], strict=True):
        for values, label, colour in zip(
            (layer[:, :-1], layer[:, -1]), ("weights", "thresholds"), _COLOURS.values(), strict=True
        ):
            counts, edges = np.histogram(values / 2**shape.frac_bits, 64, (-limit, limit))
            axes.stairs(counts / values.size, edges, fill=True, alpha=0.65, color=colour, label=label)
        axes.set(title=name, xlabel="value", xlim=(-limit, limit))
    row[0].set_ylabel("share")
    row[-1].legend()
    return figure
