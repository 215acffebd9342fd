"""Writes two logs of a made-up accelerometer on a pump: one to train on, and one from after a repair.

The repair changes the pump's speed and turns the sensor, so a network that no longer learns goes wrong.
"""

import argparse
import csv
from pathlib import Path

import numpy as np

STATES = ("healthy", "unbalanced", "misaligned", "bearing")
RATE = 1000  # rows a second
ROWS_A_RUN = 1024


def vibration(random: np.random.Generator, state: str, repaired: bool) -> np.ndarray:
    """One run, as [row, axis] in g."""
    turns = random.uniform(27, 33) * (1.6 if repaired else 1) * np.arange(ROWS_A_RUN) / RATE
    angle = 2 * np.pi * (turns + random.random())
    size = random.uniform(0.9, 1.1) * (0.5 if state == "unbalanced" else 0.25)
    axes = size * np.column_stack([np.cos(angle), np.sin(angle), 0.2 * np.cos(angle)])
    if state == "misaligned":
        axes[:, 2] += 0.2 * np.sin(2 * angle)
    if state == "bearing":  # each ball that passes the flaw makes the housing ring
        knocks, after = np.diff(np.floor(3.6 * turns), prepend=0), np.arange(8)
        axes[:, 0] += np.convolve(knocks, 0.3 * np.exp(-after / 2) * np.cos(2.4 * after))[:ROWS_A_RUN]
    return random.normal(axes[:, [2, 0, 1]] if repaired else axes, 0.04)


def write_log(path: Path, runs: int, repaired: bool, seed: int) -> None:
    random = np.random.default_rng(seed)
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["run", "time", "x", "y", "z", "state"])
        for run in range(runs):
            state = STATES[run % len(STATES)]
            for row, values in enumerate(vibration(random, state, repaired).round(3).tolist()):
                writer.writerow([run + 1, f"{60 * run + row / RATE:.3f}", *values, state])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    seed = parser.parse_args().seed
    write_log(Path("pump.csv"), 20, False, 2 * seed)
    write_log(Path("repaired.csv"), 40, True, 2 * seed + 1)
    print("wrote pump.csv and repaired.csv")


if __name__ == "__main__":
    main()
