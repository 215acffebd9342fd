"""Accuracy with the default settings: `python -m benchmarks.accuracy [PART ...] [--seeds N]`."""

import argparse
import gzip
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from sklearn import datasets
from sklearn.compose import TransformedTargetRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import KFold, StratifiedKFold, cross_val_score
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from samnet import SAMClassifier, SAMRegressor
from samnet.data import load_dataset
from samnet.data.builtin import CLASSIC_LOADERS
from samnet.training.defaults import plan
from samnet.training.evaluation import evaluate
from samnet.training.job import Options
from samnet.training.progress import loaded_trainer, run_to_end

FASHION = Path("/usr/share/datasets/fashion-mnist")  # Debian's dataset-fashion-mnist
LONG_RUN_SEEDS = 3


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


def classes(seeds: int) -> None:
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    for name, loader in CLASSIC_LOADERS.items():
        x, y = getattr(datasets, loader)(return_X_y=True)
        ours, peers = [], []
        for seed in range(min(seeds, LONG_RUN_SEEDS) if len(x) > 1000 else seeds):
            peer = make_pipeline(StandardScaler(), MLPClassifier(hidden_layer_sizes=(64,), random_state=seed))
            ours.append(cross_val_score(SAMClassifier(random_state=seed), x, y, cv=folds).mean())
            peers.append(cross_val_score(peer, x, y, cv=folds).mean())
        _show(f"{name}, 5-fold accuracy", ours, f"MLPClassifier {median(peers):.4f}")


def values(seeds: int) -> None:
    tables = {
        "diabetes": datasets.load_diabetes(return_X_y=True),
        "friedman1": datasets.make_friedman1(1000, noise=1, random_state=7),
    }
    how = {"cv": KFold(5, shuffle=True, random_state=0), "scoring": "neg_root_mean_squared_error"}
    for name, (x, y) in tables.items():
        ours, peers = [], []
        for seed in range(min(seeds, LONG_RUN_SEEDS)):
            mlp = make_pipeline(StandardScaler(), MLPRegressor(hidden_layer_sizes=(64,), random_state=seed))
            peer = TransformedTargetRegressor(mlp, transformer=StandardScaler())
            ours.append(-cross_val_score(SAMRegressor(random_state=seed), x, y, **how).mean())
            peers.append(-cross_val_score(peer, x, y, **how).mean())
        _show(f"{name}, 5-fold RMSE", ours, f"MLPRegressor {median(peers):.4f}")


def fashion(seeds: int) -> None:
    if not FASHION.is_dir():
        print("Fashion-MNIST: skipped; install Debian's dataset-fashion-mnist")
        return
    train, test = fashion_mnist("train"), fashion_mnist("t10k")
    scores = [
        SAMClassifier(random_state=seed).fit(*train).score(*test)
        for seed in range(min(seeds, LONG_RUN_SEEDS))
    ]
    _show("Fashion-MNIST, test accuracy", scores, "target 0.86")


PARTS = {part.__name__: part for part in (poly, xor, classes, values, fashion)}


def main(argv: Sequence[str] = ()) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", metavar="PART", nargs="*", help=f"{', '.join(PARTS)} (default: all)")
    parser.add_argument("--seeds", metavar="N", type=int, default=10, help="default: %(default)s")
    args = parser.parse_args(argv)
    if unknown := set(args.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    print("Median over seeds (lowest to highest)")
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        for name in args.parts or PARTS:
            PARTS[name](args.seeds)


if __name__ == "__main__":
    main(sys.argv[1:])
