"""A deployed network meets sensors that drift. A frozen core degrades, and a learning core recovers.

Six made-up gas sensors tell four gases apart. After a quiet start they age: each loses sensitivity and picks
up some of its neighbour's signal. Each day brings a few calibration samples, whose gas is known.
Both copies run in the RTL, and are scored on other readings, before that day's calibration.
"""

import argparse
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from samnet import SAMClassifier
from samnet_flow.engines import open_compiled_core

GASES, SENSORS = 4, 6
DAYS, AGEING_DAYS = 60, (10, 25)
CALIBRATIONS_A_DAY = 20
NOISE = 0.05


class Sensors:
    def __init__(self, seed: int) -> None:
        self._random = np.random.default_rng(seed)
        self._new = self._random.uniform(0.2, 1, (GASES, SENSORS))
        kept = self._random.uniform(0.7, 1, SENSORS)
        self._aged = kept * (0.3 * self._new + 0.7 * np.roll(self._new, 1, axis=1))

    def read(self, day: int, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Readings, and the gas behind each."""
        age = np.interp(day, AGEING_DAYS, (0, 1))
        gases = self._random.integers(GASES, size=count)
        response = (1 - age) * self._new + age * self._aged
        return self._random.normal(response[gases], NOISE), gases


class Accuracies(NamedTuple):
    """For each day."""

    frozen: list[float]
    learning: list[float]


def deploy(seed: int, readings_a_day: int = 100) -> Accuracies:
    sensors = Sensors(seed)
    trained = SAMClassifier(hidden=30, nc=1, tc=16, epochs=10, random_state=seed).fit(*sensors.read(0, 400))
    coding, config, shape = trained.coding_, trained.config_, trained.config_.shape
    accuracies = Accuracies([], [])
    with open_compiled_core(shape) as frozen, open_compiled_core(shape) as learning:
        for core in (frozen, learning):
            core.load(trained.network_)
            core.configure(config.settings(stage=0))  # the fastest rate, to keep up with change
        for day in range(DAYS):
            readings, gases = sensors.read(day, readings_a_day)
            codes, _ = coding.input_codes(readings, shape)
            for core, history in zip((frozen, learning), accuracies, strict=True):
                history.append(float(np.mean(coding.decode(core.run(codes), shape) == gases)))

            # A packet with targets is all that it takes to learn.
            readings, gases = sensors.read(day, CALIBRATIONS_A_DAY)
            learning.run(coding.input_codes(readings, shape)[0], coding.target_codes(gases, shape))
    return accuracies


def plot(accuracies: Accuracies, path: Path) -> None:
    figure = Figure(figsize=(7, 3), layout="tight")
    axes = figure.subplots()
    axes.axvspan(*AGEING_DAYS, color="0.93")
    axes.text(sum(AGEING_DAYS) / 2, 4, "the sensors age", ha="center", color="0.35")
    for name, colour in (("frozen", "#d9730d"), ("learning", "#1f6fb2")):
        percent = 100 * np.array(getattr(accuracies, name))
        axes.plot(percent, color=colour)
        axes.text(DAYS, percent[-5:].mean(), f"{name} core", color=colour, va="center")
    axes.set(xlabel="day", ylabel="gases named correctly (%)", xlim=(0, DAYS - 1), ylim=(0, 103))
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=1, help="sets of sensors; the plot shows their median")
    parser.add_argument("--out", type=Path, default=Path("build/drift"), help="folder for drift.png")
    args = parser.parse_args()
    if args.seeds < 1:
        parser.error("--seeds must be at least 1")
    runs = np.array([deploy(seed) for seed in range(args.seeds)])
    for name, days in zip(Accuracies._fields, runs.swapaxes(0, 1), strict=True):
        first, last = (np.median(part.mean(axis=1)) for part in (days[:, :10], days[:, -10:]))
        print(f"{name}: {first:.1%} in the first ten days, {last:.1%} in the last ten")
    args.out.mkdir(parents=True, exist_ok=True)
    plot(Accuracies(*np.median(runs, axis=0).tolist()), args.out / "drift.png")
    print(f"wrote {args.out / 'drift.png'}")


if __name__ == "__main__":
    main()
