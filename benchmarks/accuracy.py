"""Accuracy with the default settings: `python -m benchmarks.accuracy [PART ...] [--seeds N]`."""

import argparse
import gzip
import sys
import warnings
from collections import Counter, deque
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean, geometric_mean, median
from typing import Any, NamedTuple

import numpy as np
from sklearn import datasets
from sklearn.compose import TransformedTargetRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import KFold, StratifiedKFold, cross_val_score
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from samnet.data import Dataset, InputScaling, Table, TargetScaling, load_dataset
from samnet.data.builtin import CLASSIC_LOADERS
from samnet.data.targets import Task
from samnet.hardware.variants import find_variant
from samnet.reference.trainer import ReferenceTrainer
from samnet.training.defaults import plan
from samnet.training.evaluation import evaluate
from samnet.training.job import Job, Options
from samnet.training.loop import train
from samnet.training.progress import loaded_trainer, run_to_end

FASHION = Path("/usr/share/datasets/fashion-mnist")  # Debian's dataset-fashion-mnist
LONG_RUN_SEEDS = 3

_HELD_OUT = 10_000
_MLP: dict[str, Any] = {"hidden_layer_sizes": (64,), "max_iter": 10_000}
_FOLDS = {
    "classification": StratifiedKFold(5, shuffle=True, random_state=0),
    "regression": KFold(5, shuffle=True, random_state=0),
}


def fashion_mnist(part: str) -> tuple[np.ndarray, np.ndarray]:
    """`part` is "train" or "t10k"."""
    images, labels = (
        np.frombuffer(
            gzip.decompress((FASHION / f"{part}-{name}-ubyte.gz").read_bytes()), np.uint8, offset=header
        )
        for name, header in (("images-idx3", 16), ("labels-idx1", 8))
    )
    return images.reshape(len(labels), -1), labels


def _runs(name: str, seeds: int, keep_best: bool = False, **options: Any) -> list[dict[str, Any]]:
    runs = []
    for seed in range(seeds):
        job = plan(load_dataset(name), Options(seed=seed, **options))
        found = evaluate(loaded_trainer(job.config, run_to_end(job, keep_best).kept), job)
        runs.append({rows: evaluation.scores for rows, evaluation in found.items()})
    return runs


def _show(label: str, values: list[float], beside: str = "") -> None:
    print(f"{label:<52}{median(values):8.4f}  ({min(values):.4f} to {max(values):.4f})  {beside}", flush=True)


def poly(seeds: int) -> None:
    runs = _runs("poly", seeds)
    _show("poly, mean training error", [run["train"]["mae"] for run in runs], "target 0.01")
    _show("poly, largest training error", [run["train"]["max_error"] for run in runs], "target 0.064")
    _show("poly, test RMSE", [run["test"]["rmse"] for run in runs], "target 0.055")
    errors = [
        run["train"]["unrounded"]["max_error"] for run in _runs("poly", seeds, nc=20, tc=40, epochs=3000)
    ]
    _show("poly, finer code, largest unrounded training error", errors, "target 0.01")
    runs = _runs("poly", seeds, keep_best=True, rule="paper")
    _show("poly, paper's rule, mean training error", [run["train"]["mae"] for run in runs], "paper 0.04")
    _show(
        "poly, paper's rule, largest training error",
        [run["train"]["max_error"] for run in runs],
        "paper 0.128",
    )


def xor(seeds: int) -> None:
    for rule, count, target in (("dither", seeds, 0.55), ("paper", min(seeds, LONG_RUN_SEEDS), 2)):
        errors = [run["train"]["code_steps"]["rmse"] for run in _runs("xor", count, rule=rule)]
        _show(f"xor, rule {rule}, RMSE in code steps", errors, f"target {target}")


class Run(NamedTuple):
    score: float  # accuracy or RMSE
    clocks: float  # a training sample, over the whole run, by the cost model
    size: str


def dataset_of(x: np.ndarray, y: np.ndarray, test: tuple[np.ndarray, np.ndarray], task: Task) -> Dataset:
    scaling = InputScaling.fit(x), TargetScaling.fit(y, task)
    return Dataset(Table.from_arrays(x, y), Table.from_arrays(*test), *scaling, ())


def fashion_without_test() -> Dataset:
    """For making choices: the last training images stand in for the test images."""
    (x, held_x), (y, held_y) = (np.split(part, [-_HELD_OUT]) for part in fashion_mnist("train"))
    return dataset_of(x, y, (held_x, held_y), "classification")


def measured(job: Job) -> Run:
    shape, trainer = job.config.shape, ReferenceTrainer(job.config.shape)
    deque(train(trainer, job.config, job.inputs, job.targets), maxlen=0)
    clocks = find_variant(None, job.device).build(shape).clocks(trainer.activity())
    scores = evaluate(trainer, job)["test"].scores
    score = scores["accuracy" if job.dataset.task == "classification" else "rmse"]
    return Run(score, clocks, f"{shape}, {shape.settle} + {shape.tc} steps")


def _cross_validated(x: np.ndarray, y: np.ndarray, task: Task, seed: int) -> list[Run]:
    parts = (
        dataset_of(x[rows], y[rows], (x[held], y[held]), task) for rows, held in _FOLDS[task].split(x, y)
    )
    return [measured(plan(dataset, Options(seed=seed, device="up5k"))) for dataset in parts]


def _show_runs(label: str, seeds: list[list[Run]], beside: str) -> float:
    """Returns the median clocks."""
    _show(label, [fmean(run.score for run in runs) for runs in seeds], beside)
    clocks = median(fmean(run.clocks for run in runs) for runs in seeds)
    sizes = Counter(run.size for runs in seeds for run in runs).most_common()
    print(f"  {clocks:,.0f} clocks a training sample; {'; '.join(f'{n} × {size}' for size, n in sizes)}")
    return clocks


def classes(seeds: int) -> None:
    clocks = []
    for name, loader in CLASSIC_LOADERS.items():
        x, y = getattr(datasets, loader)(return_X_y=True)
        ours, peers = [], []
        for seed in range(min(seeds, LONG_RUN_SEEDS) if len(x) > 1000 else seeds):
            peer = make_pipeline(StandardScaler(), MLPClassifier(**_MLP, random_state=seed))
            ours.append(_cross_validated(x, y, "classification", seed))
            peers.append(cross_val_score(peer, x, y, cv=_FOLDS["classification"]).mean())
        clocks.append(_show_runs(f"{name}, 5-fold accuracy", ours, f"MLPClassifier {median(peers):.4f}"))
    print(f"geometric mean: {geometric_mean(clocks):,.0f} clocks a training sample; target 1,200")


def values(seeds: int) -> None:
    tables = {
        "diabetes": datasets.load_diabetes(return_X_y=True),
        "friedman1": datasets.make_friedman1(1000, noise=1, random_state=7),
    }
    few = range(min(seeds, LONG_RUN_SEEDS))

    def peer(x: np.ndarray, y: np.ndarray, seed: int, early: bool) -> float:
        mlp = make_pipeline(StandardScaler(), MLPRegressor(**_MLP, early_stopping=early, random_state=seed))
        scaled = TransformedTargetRegressor(mlp, transformer=StandardScaler())
        return -cross_val_score(
            scaled, x, y, cv=_FOLDS["regression"], scoring="neg_root_mean_squared_error"
        ).mean()

    for name, (x, y) in tables.items():
        # Converging overfits a noisy table, which would flatter us as much as stopping too soon.
        converged, stopped = (median(peer(x, y, seed, early) for seed in few) for early in (False, True))
        ours = [_cross_validated(x, y, "regression", seed) for seed in few]
        _show_runs(f"{name}, 5-fold RMSE", ours, f"MLPRegressor {converged:.4f}; stopped early {stopped:.4f}")


def fashion(seeds: int) -> None:
    if not FASHION.is_dir():
        print("Fashion-MNIST: skipped; install Debian's dataset-fashion-mnist")
        return
    dataset = dataset_of(*fashion_mnist("train"), fashion_mnist("t10k"), "classification")
    few = range(min(seeds, LONG_RUN_SEEDS))
    for label, hidden in (("default width", None), ("80 hidden", (80,))):
        runs = [[measured(plan(dataset, Options(hidden=hidden, seed=seed, device="up5k")))] for seed in few]
        _show_runs(f"Fashion-MNIST, {label}, test accuracy", runs, "target 0.86, and 55,000 clocks")


PARTS = {part.__name__: part for part in (poly, xor, classes, values, fashion)}


def main(argv: Sequence[str] = ()) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", metavar="PART", nargs="*", help=f"{', '.join(PARTS)} (default: all)")
    parser.add_argument("--seeds", metavar="N", type=int, default=10, help="default: %(default)s")
    args = parser.parse_args(argv)
    if unknown := set(args.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    print("Median over seeds (lowest to highest)")
    with warnings.catch_warnings(action="error", category=ConvergenceWarning):  # an MLP must finish
        for name in args.parts or PARTS:
            PARTS[name](args.seeds)


if __name__ == "__main__":
    main(sys.argv[1:])
