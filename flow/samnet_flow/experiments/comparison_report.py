"""A whole comparison: its trials, medians, table and plots."""

from contextlib import closing
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, PercentFormatter, StrMethodFormatter

from samnet.data.table import counted
from samnet.provenance import Provenance
from samnet_flow.experiments.comparison import METHODS, Terms, Trial, run_trial
from samnet_flow.experiments.data_source import DataSource
from samnet_flow.experiments.executor import run_tasks
from samnet_flow.experiments.grid import Result, Workers, progress_bar
from samnet_flow.experiments.model_version import model_digest
from samnet_flow.experiments.tables import csv_table, markdown_table, medians, score_name, score_text, shapes
from samnet_flow.figures import COLOURS, png
from samnet_flow.outputs import METRICS, OutputFolder
from samnet_flow.runs.plots import shortened

RUNS, TABLE, PLOT = "runs.csv", "table.md", "compare.png"

Runs = dict[str, list[Result]]  # by method, seed by seed


def folder(path: Path, overwrite: bool) -> OutputFolder:
    return OutputFolder(path, "compare", verdicts=(METRICS, RUNS, TABLE, PLOT), overwrite=overwrite)


def compare(source: DataSource, terms: Terms, seeds: int, out: OutputFolder, workers: Workers) -> None:
    trials = [Trial(method, seed) for seed in range(seeds) for method in METHODS]
    work, results = partial(run_trial, source, terms, model_digest()), {}
    with out.claimed():
        finished = run_tasks(work, trials, scheduler=workers.scheduler, jobs=workers.jobs)
        with closing(finished), progress_bar("compare", len(trials)) as bar:
            for trial, result in finished:
                results[trial] = result
                bar.update()
        runs = {method: [results[Trial(method, seed)] for seed in range(seeds)] for method in METHODS}
        summaries = {method: _summary(runs[method], terms) for method in METHODS}
        summaries["sam"]["provenance"] = Provenance.now().to_dict()
        task = source.split(0).task
        text = "\n\n".join([_table(summaries, task), _notes(summaries, task, terms.goal, seeds)])
        title = f"{shortened(source.name, 60)}, {counted(seeds, 'seed')}"
        out.write(
            {
                RUNS: csv_table([{**trial._asdict(), **results[trial]} for trial in trials]),
                TABLE: f"{text}\n".encode(),
                PLOT: png(lambda figure: _plot(figure, runs, task, title), 5.2),
            }
        )
        out.write_json(METRICS, summaries)
    print(f"\n{text}\n\nwrote {out.path / TABLE}, with {PLOT}, {RUNS} and metrics.json beside it")


def _summary(runs: list[Result], terms: Terms) -> dict[str, Any]:
    numeric = [name for name, value in runs[0].items() if not isinstance(value, str)]
    return {
        **{name: medians([run[name] for run in runs]) for name in numeric},
        "converged": sum(run["converged"] for run in runs) / len(runs),
        "shape": shapes(runs),
        "seeds": len(runs),
        "options": asdict(terms),
    }


def _number(value: float | None) -> str:
    if value is None:
        return "-"
    for size, name in ((1e12, "trillion"), (1e9, "billion"), (1e6, "million")):
        if value >= size:
            return f"{value / size:,.1f} {name}"
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _table(summaries: dict[str, dict[str, Any]], task: str) -> str:
    _, label = score_name(task)
    lines: list[tuple[str, str, Any]] = [
        ("Shape", "shape", str),
        (f"Training {label}", "train", score_text),
        (f"Test {label}", "test", score_text),
        ("Seeds that converge", "converged", "{:.0%}".format),
        ("Epochs to converge", "epochs_to_converge", _number),
        ("Epochs in all", "epochs", _number),
        ("CPU seconds to converge", "seconds_to_converge", _number),
        ("CPU seconds in all", "seconds", _number),
        ("Parameters", "parameters", _number),
        ("Updates", "updates", _number),
        ("Multiplications an update", "multiplications_per_update", _number),
        ("Multiplications in all", "multiplications", _number),
    ]
    rows = [[title, *(show(summaries[method][key]) for method in METHODS)] for title, key, show in lines]
    return markdown_table([["", *METHODS.values()], *(row for row in rows if set(row[1:]) != {"-"})])


def _notes(summaries: dict[str, dict[str, Any]], task: str, goal: float, seeds: int) -> str:
    error, constant = ("error rate", "commonest class") if task == "classification" else ("RMSE", "mean")
    return "\n".join(
        [
            f"- Medians of {counted(seeds, 'seed')}; each seed gives all three the same split.",
            f"- Converged: the final training {error} is at most {goal:g} times that of always answering "
            f"the {constant}.",
            "- An update is a time step in SAM, a row in SpikeProp and a batch of rows in SpikeLM.",
            "- Seconds include each method's own search for the number of epochs, and no compiling.",
            f"- SAM is behind on: {'; '.join(losses(summaries, task)) or 'none of these medians'}.",
        ]
    )


def losses(summaries: dict[str, dict[str, Any]], task: str) -> list[str]:
    """The measures on which a baseline's median is better than SAM's."""
    key, label = score_name(task)
    sign = -1 if key == "accuracy" else 1
    costs = {
        method: {
            f"training {label}": sign * found["train"][key],
            f"test {label}": sign * found["test"][key] if found["test"] else 0,
            "seeds that converge": -found["converged"],
            "epochs to converge": found["epochs_to_converge"] or np.inf,
            "seconds in all": found["seconds"],
            "parameters": found["parameters"],
        }
        for method, found in summaries.items()
    }
    ahead = {
        measure: [name for method, name in METHODS.items() if costs[method][measure] < cost]
        for measure, cost in costs["sam"].items()
    }
    return [f"{measure} ({', '.join(names)})" for measure, names in ahead.items() if names]


def _plot(figure: Figure, runs: Runs, task: str, title: str) -> None:
    key, label = score_name(task)
    rows, rows_label = ("test", "Test") if runs["sam"][0]["test"] else ("train", "Training")
    figure.suptitle(f"{title}: a dot for each seed, a bar at the median")
    score, *panels = figure.subplots(2, 3).ravel()
    _strip(score, f"{rows_label} {label}", [[run[rows][key] for run in own] for own in runs.values()])
    if key == "accuracy":
        score.yaxis.set_major_formatter(PercentFormatter(1))
    else:
        score.set_ylim(0, 1.1 * score.get_ylim()[1])
    shares = [np.mean([run["converged"] for run in own]) for own in runs.values()]
    bars = panels[0].bar(list(METHODS.values()), shares, 0.6, color=COLOURS)
    panels[0].bar_label(bars, fmt="{:.0%}")
    panels[0].set(title="Seeds that converge", ylim=(0, 1.12), yticks=[])
    costs = {
        "epochs_to_converge": "Epochs to converge",
        "seconds": "CPU seconds in all",
        "parameters": "Parameters",
        "multiplications": "Multiplications in all",
    }
    for axes, (name, heading) in zip(panels[1:], costs.items(), strict=True):
        values = [[run[name] for run in own if run[name]] for own in runs.values()]
        _strip(axes, heading, values)
        _log_scale(axes, [value for own in values for value in own])


def _strip(axes: Axes, title: str, values: list[list[float]]) -> None:
    for place, (own, colour) in enumerate(zip(values, COLOURS, strict=True)):
        if not own:
            axes.text(place, 0.04, "none", ha="center", c=colour, transform=axes.get_xaxis_transform())
            continue
        offsets = np.linspace(-0.22, 0.22, len(own) + 2)[1:-1]
        axes.plot(place + offsets, own, "o", ms=4, mew=0, alpha=0.6, c=colour)
        axes.hlines(np.median(own), place - 0.3, place + 0.3, colors=colour)
    axes.set_xticks(range(len(METHODS)), list(METHODS.values()))
    axes.set(title=title, xlim=(-0.5, len(METHODS) - 0.5))


def _log_scale(axes: Axes, values: list[float]) -> None:
    if not values:
        axes.set_yticks([])
        return
    axes.set(yscale="log", ylim=(min(values) / 3.2, max(values) * 3.2))
    axes.yaxis.set_major_locator(LogLocator(numticks=8))
    axes.yaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axes.yaxis.set_minor_formatter(NullFormatter())
