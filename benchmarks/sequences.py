"""Accuracy on recordings, beside an MLP and MiniRocket: `python -m benchmarks.sequences [SET ...]`."""

import argparse
import json
import subprocess
import sys
import time
import venv
import warnings
from collections import Counter, deque
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from samnet.data import Dataset, load_dataset
from samnet.data.recordings.samples import Recordings
from samnet.hardware.devices import find_device
from samnet.hardware.variants import find_variant
from samnet.reference.trainer import ReferenceTrainer
from samnet.training.defaults import plan
from samnet.training.evaluation import evaluate
from samnet.training.job import Options
from samnet.training.loop import train

SETS = (
    "JapaneseVowels",
    "BasicMotions",
    "GunPoint",
    "ItalyPowerDemand",
    "ArrowHead",
    "PickupGestureWiimoteZ",
)
AEON, ENVIRONMENT = "aeon==1.7.0", Path("build/aeon")
CLOCK = 36e6  # Hz, of the iCE40UP5K


class Run(NamedTuple):
    accuracy: float
    weights: int
    moments_a_second: float  # while learning, by the cost model; 0 if it does not fit the device
    form: str
    seconds: float


def aeon_python() -> Path:
    """aeon pins its own Numba, so it gets an environment of its own."""
    python, ready = ENVIRONMENT / "bin" / "python", ENVIRONMENT / AEON
    if not ready.exists():
        venv.create(ENVIRONMENT, with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", AEON], check=True)
        ready.touch()
    return python


def minirocket(python: Path, name: str, seeds: int) -> dict[str, Any]:
    command = [str(python), str(Path(__file__).with_name("sequences_peer.py")), name, str(seeds)]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def ours(dataset: Dataset, seed: int) -> Run:
    began = time.process_time()
    job = plan(dataset, Options(seed=seed))
    shape, trainer = job.config.shape, ReferenceTrainer(job.config.shape)
    deque(train(trainer, job.config, job.inputs, job.targets), maxlen=0)
    seconds, build = time.process_time() - began, find_variant(None).fitted(shape, find_device("up5k"))
    assert isinstance(dataset.train, Recordings)
    clocks = build.clocks(trainer.activity()) * len(job.inputs) if build else np.inf
    accuracy = evaluate(trainer, job)["test"].scores["accuracy"]
    speed = CLOCK * dataset.train.lengths.sum() / clocks
    return Run(accuracy, shape.synapses, speed, f"{shape} on {job.coding.form}", seconds)


def mlp(dataset: Dataset, seed: int) -> tuple[float, int]:
    """On flattened recordings, each stretched to the longest of the training set. Accuracy and weights."""
    assert isinstance(dataset.train, Recordings) and isinstance(dataset.test, Recordings)
    places = np.linspace(0, 1, dataset.train.lengths.max())
    (x, y), test = (
        (
            np.array(
                [
                    [np.interp(places, np.linspace(0, 1, len(c)), c) for c in sample]
                    for sample in part.arrays()
                ]
            ).reshape(len(part), -1),
            dataset.targets.transform(part),
        )
        for part in (dataset.train, dataset.test)
    )
    peer = make_pipeline(StandardScaler(), MLPClassifier((64,), max_iter=10_000, random_state=seed)).fit(x, y)
    return peer.score(*test), sum(layer.size for layer in peer[-1].coefs_)


def main(argv: Sequence[str] = ()) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "sets", metavar="SET", nargs="*", help="one that aeon ships, or a folder of the archives"
    )
    parser.add_argument("--seeds", metavar="N", type=int, default=5, help="default: %(default)s")
    parser.add_argument(
        "--aeon", metavar="PYTHON", type=Path, help=f"that has aeon (default: in {ENVIRONMENT})"
    )
    args = parser.parse_args(argv)
    python, seeds = args.aeon or aeon_python(), range(args.seeds)
    print("Median over seeds of the test accuracy, with the number of weights")
    for name in args.sets or SETS:
        rocket = minirocket(python, name, args.seeds)
        dataset = load_dataset(rocket["files"][0], test=rocket["files"][1])
        runs = [ours(dataset, seed) for seed in seeds]
        with warnings.catch_warnings(action="error", category=ConvergenceWarning):
            scores, sizes = zip(*(mlp(dataset, seed) for seed in seeds), strict=True)
        accuracies, speed = [run.accuracy for run in runs], min(run.moments_a_second for run in runs)
        spread = f"{min(accuracies):.1%} to {max(accuracies):.1%}"
        print(
            f"{Path(name).name}: samnet {median(accuracies):.1%} ({spread}), "
            f"at most {max(run.weights for run in runs):,}; MLP {median(scores):.1%}, {sizes[0]:,}; "
            f"MiniRocket {median(rocket['scores']):.1%}, {rocket['weights']:,}\n"
            f"  at least {speed:,.0f} moments a second, learning on a UP5K; "
            f"{median(run.seconds for run in runs):.1f} CPU seconds to choose and train",
            *(f"  {count} × {form}" for form, count in Counter(run.form for run in runs).most_common()),
            sep="\n",
            flush=True,
        )


if __name__ == "__main__":
    main(sys.argv[1:])
