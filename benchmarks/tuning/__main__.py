"""The studies behind the defaults for tables: `python -m benchmarks.tuning STUDY [TASK] [FIELD=A,B,… …]`.

recipe  Each field's effect on loss and clocks, as in: recipe classification first_rate=9,10 reset=.5,1
sizes   What each size of network loses against the largest, on the tuning tables.
check   The defaults for a UP5K beside the largest size, on tables that nothing was tuned on.
pixels  Each width's accuracy on Fashion-MNIST's last training images, which are held out.

A loss is in points of accuracy, or in % of RMSE. Clocks are for a training sample, by the cost model.
"""

import argparse
from ast import literal_eval
from dataclasses import replace
from typing import Any

import numpy as np
from benchmarks.accuracy import fashion_without_test, measured
from benchmarks.tuning.tables import CHECKING, TUNING, folds

from samnet.data.targets import Task
from samnet.training.defaults import plan
from samnet.training.job import Job, Options
from samnet.training.profiles import profile_for

_RUNS_A_FOLD = 30
_SAMPLES = 15_000
_WIDTHS = (32, 64, 128)


def _outcome(job: Job) -> tuple[float, float]:
    """The loss and the logarithm of the clocks, both of which can be compared by subtraction."""
    score, clocks, _ = measured(job)
    return 100 * (1 - score if job.dataset.task == "classification" else np.log(score)), np.log(clocks)


def _with(job: Job, **fields: Any) -> Job:
    return replace(job, config=replace(job.config, **fields))


def recipe(task: Task, choices: dict[str, list[Any]]) -> None:
    """Every run draws all fields at random, so each run tells about each field."""
    rng, drawn, outcomes = np.random.default_rng(0), [], []
    for dataset in (fold for name in TUNING[task].split() for fold in folds(name, task)):
        profile = profile_for(dataset, Options(epochs=max(_SAMPLES // len(dataset.train), 1)))
        job = profile.job(dataset, profile.shapes[1])
        picks = [rng.permutation(np.resize(np.arange(len(v)), _RUNS_A_FOLD)) for v in choices.values()]
        runs = [
            {f: v[i] for (f, v), i in zip(choices.items(), row, strict=True)} for row in np.transpose(picks)
        ]
        found = np.array([_outcome(_with(job, seed=seed, **run)) for seed, run in enumerate(runs)])
        drawn += runs
        outcomes += list(found - found.mean(axis=0))
    for field, values in choices.items():
        for value in values:
            loss, clocks = np.array(outcomes)[[run[field] == value for run in drawn]].mean(axis=0)
            print(f"{field} = {value}: loss {loss:+.2f}, clocks × {np.exp(clocks):.2f}")


def sizes(task: Task, checking: bool) -> None:
    """Beside the largest size: the defaults' choice if `checking`, or else every size."""
    print(f"{'':16}the largest network's loss; then each network's loss beyond that, and its clocks")
    rows = []
    for name in (CHECKING if checking else TUNING)[task].split():
        outcomes = []
        for seed, dataset in enumerate(folds(name, task)):
            chosen = plan(dataset, Options(seed=seed, device="up5k" if checking else None))
            profile = profile_for(dataset, Options(seed=seed, epochs=chosen.config.epochs))
            jobs = [profile.job(dataset, shape) for shape in profile.shapes]
            outcomes.append([_outcome(job) for job in ([chosen, jobs[-1]] if checking else jobs)])
        rows.append(np.mean(outcomes, axis=0))
        _show(name, rows[-1])
    _show("mean", np.mean(rows, axis=0))


def pixels() -> None:
    dataset = fashion_without_test()
    for width in _WIDTHS:
        scores = [measured(plan(dataset, Options(hidden=(width,), seed=seed))).score for seed in range(3)]
        print(f"{width} hidden neurons: median held-out accuracy {np.median(scores):.1%}", flush=True)


def _show(name: str, row: np.ndarray) -> None:
    cells = (f"{loss - row[-1, 0]:+6.2f} {np.exp(clocks):7,.0f}" for loss, clocks in row)
    print(f"{name:16}{row[-1, 0]:7.2f}", *cells, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("study", choices=("recipe", "sizes", "check", "pixels"))
    parser.add_argument("task", choices=TUNING, nargs="?", default="classification")
    parser.add_argument("fields", metavar="FIELD=A,B", nargs="*", help="a field of Config, and values to try")
    args = parser.parse_args()
    if (args.study == "recipe") != bool(args.fields):
        parser.error("the recipe study needs fields, and the others take none")
    if args.study == "recipe":
        pairs = (field.split("=") for field in args.fields)
        recipe(args.task, {name: literal_eval(f"[{values}]") for name, values in pairs})
    elif args.study == "pixels":
        pixels()
    else:
        sizes(args.task, args.study == "check")


if __name__ == "__main__":
    main()
