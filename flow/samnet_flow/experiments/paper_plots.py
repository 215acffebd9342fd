"""Figures 5 to 10 of the paper, each with both rules."""

from functools import partial
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, StrMethodFormatter

from samnet.data import load_dataset, read_rows
from samnet_flow.experiments.grid import Result
from samnet_flow.experiments.paper_runs import CODES, HIDDEN, RATES, RULES, Experiments
from samnet_flow.figures import COLOURS, png

_ROWS = {"train": "training points", "test": "test points"}


def _median_run(runs: list[Result], errors: list[float]) -> tuple[int, Result]:
    """Of two in the middle, the worse."""
    seed = int(np.argsort(errors, kind="stable")[len(runs) // 2])
    return seed, runs[seed]


def xor_surfaces(figure: Figure, runs: Experiments) -> None:
    table = read_rows("xor")
    x1, x2, y = (table.numbers(column).reshape(31, 31) for column in range(3))
    panels = {"Target y (eq. 31)\n": y}
    for rule, own in runs.surfaces.items():
        seed, run = _median_run(own, [run["code_steps"] for run in own])
        title = f"Rule {rule}, seed {seed} (the median)\nRMSE {run['code_steps']:.2f} code steps"
        panels[title] = np.reshape(run["y"], y.shape)
    figure.suptitle(f"Fig. 5. Interpolated XOR, {run['shape']}, after {run['epochs']:,} epochs")
    row = figure.subplots(1, len(panels), subplot_kw={"projection": "3d"})
    for axes, (title, heights) in zip(row, panels.items(), strict=True):
        axes.plot_surface(x1, x2, heights, cmap="viridis", vmin=10, vmax=16)
        axes.set(xlabel="x1", ylabel="x2", zlim=(9.5, 16.5))
        axes.set_title(title, y=0.92, size=9)
        axes.view_init(28, -115)
        axes.set_box_aspect(None, zoom=0.88)


def _curves(figure: Figure, runs: Experiments, title: str, label: str, lines: dict[str, str]) -> Any:
    shape = runs.examples[RULES[0]][0]["shape"]
    figure.suptitle(f"{title}, {shape}: median and range of {runs.seeds} seeds")
    row = figure.subplots(1, len(RULES), sharey=True)
    for axes, (rule, own) in zip(row, runs.examples.items(), strict=True):
        epochs = own[0]["epoch"][1:]
        for (key, name), colour in zip(lines.items(), COLOURS, strict=False):
            values = np.array([run[key][1:] for run in own])
            axes.fill_between(epochs, values.min(axis=0), values.max(axis=0), color=colour, alpha=0.2, lw=0)
            axes.plot(epochs, np.median(values, axis=0), c=colour, lw=1.2, label=name)
        axes.set(title=f"Rule {rule}", xlabel="epoch", xscale="log")
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        axes.xaxis.set_minor_formatter(NullFormatter())
    row[0].set_ylabel(label)
    row[-1].legend()
    return row[0]


def objective_curves(figure: Figure, runs: Experiments) -> None:
    _curves(figure, runs, "Fig. 6. The objective", "E (eq. 14)", {"E": _ROWS["train"]}).set_ylim(0, None)


def rmse_curves(figure: Figure, runs: Experiments) -> None:
    lines = {f"{rows}_rmse": name for rows, name in _ROWS.items()}
    axes = _curves(figure, runs, "Fig. 7. The polynomial", "RMSE in y (linear below 0.1)", lines)
    axes.set_yscale("symlog", linthresh=0.1, linscale=0.6)
    axes.set_ylim(0, None)
    axes.set_yticks([0, 0.05, 0.1, 0.3, 1, 3])
    axes.yaxis.set_major_formatter(StrMethodFormatter("{x:g}"))


def _grid(figure: Figure, runs: Experiments, title: str, rows: str) -> None:
    figure.suptitle(
        f"{title}, mean of {runs.seeds} seeds\nsolid: minimum over {runs.epochs:,} epochs on the "
        f"{_ROWS[rows]}, as in the paper; dashed: final weights"
    )
    panels = figure.subplots(len(RULES), len(RATES), sharex=True, sharey=True)
    for row, rule in zip(panels, RULES, strict=True):
        lowest, final = (runs.errors(rule, rows, at_best).mean(axis=-1) for at_best in (True, False))
        for column, (axes, (rate, decimal)) in enumerate(zip(row, RATES.items(), strict=True)):
            for line, (code, colour) in enumerate(zip(CODES, COLOURS, strict=True)):
                axes.plot(HIDDEN, lowest[line, :, column], "o-", ms=3, lw=1.3, c=colour, label=str(code))
                axes.plot(HIDDEN, final[line, :, column], "--", lw=1, c=colour)
            start = "η" if rule == "paper" else "first η"
            axes.set(title=f"Rule {rule}, {start} = 2^-{rate} ≈ {decimal}", xticks=HIDDEN)
            axes.title.set_size(9)
            axes.grid(axis="y", c="0.92")
        row[0].set_ylabel("RMSE in y")
    panels[0, 0].set_ylim(0, None)
    panels[-1, 1].set_xlabel("hidden neurons")
    panels[-1, -1].legend(title="(nc, tc)")


def training_grid(figure: Figure, runs: Experiments) -> None:
    _grid(figure, runs, "Fig. 8. Training error", "train")


def generalisation_grid(figure: Figure, runs: Experiments) -> None:
    _grid(figure, runs, "Fig. 9. Generalisation error", "test")


def fits(figure: Figure, runs: Experiments) -> None:
    dataset, curve = load_dataset("poly"), read_rows("poly")
    figure.suptitle("Fig. 10. The polynomial, for the seed with the median training error")
    panels = figure.subplots(len(RULES), 2, sharex=True, sharey="col")
    for row, (rule, own) in zip(panels, runs.examples.items(), strict=True):
        seed, run = _median_run(own, [run["after"]["train"]["rmse"] for run in own])
        moments = {"before": "before training", "after": f"epoch {run['after']['epoch']:,}"}
        for axes, (key, moment) in zip(row, moments.items(), strict=True):
            axes.plot(curve.numbers(0), curve.numbers(1), c="0.45", lw=1, label="target (eq. 32)")
            for (rows, name), table, colour in zip(
                _ROWS.items(), (dataset.train, dataset.test), COLOURS, strict=False
            ):
                assert table is not None
                axes.plot(table.numbers(0), run[key]["y"][rows], "o", ms=4, mew=0, c=colour, label=name)
            axes.set_title(f"Rule {rule}, seed {seed}, {moment}")
        row[0].set_ylabel("y")
    for axes in panels[-1]:
        axes.set_xlabel("x")
    panels[0, 1].legend()


FIGURES = {
    "fig5.png": (xor_surfaces, 3.5),
    "fig6.png": (objective_curves, 3.0),
    "fig7.png": (rmse_curves, 3.0),
    "fig8.png": (training_grid, 5.2),
    "fig9.png": (generalisation_grid, 5.2),
    "fig10.png": (fits, 5.0),
}


def draw(runs: Experiments) -> dict[str, bytes]:
    return {name: png(partial(plot, runs=runs), height) for name, (plot, height) in FIGURES.items()}
