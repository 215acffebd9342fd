"""The experiments of Motoki et al. (2022), section 4, and what is measured of each."""

from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path
from typing import Self

import numpy as np

from samnet.reference import nfr
from samnet.reference.trainer import ReferenceTrainer
from samnet.training.evaluation import evaluate
from samnet.training.job import Job
from samnet.training.loop import train
from samnet_flow.experiments import measures
from samnet_flow.experiments.data_source import DataSource
from samnet_flow.experiments.grid import Grid, Point, Result, Workers

RULES = ("paper", "dither")
CODES = ((4, 25), (5, 20), (10, 10))
HIDDEN = (10, 20, 30, 40, 50)
RATES = {10: "0.001", 13: "0.0001", 17: "0.00001"}  # the nearest powers of two
EXAMPLE_CODE, EXAMPLE_HIDDEN, EXAMPLE_RATE = (5, 20), 40, 13
RUNS_A_SEED = len(RULES) * (len(CODES) * len(HIDDEN) * len(RATES) + 2)
XOR_EPOCHS = 1400
FIT_SHARE = 0.4  # fig. 10 shows epoch 4,000 of 10,000
JOURNALS = ("xor.jsonl", "example.jsonl", "grid.jsonl")  # in the order in which they are written

_CURVE_POINTS = 250


def grid_point(rule: str, code: tuple[int, int], hidden: int, rate: int, epochs: int, seed: int) -> Point:
    # The slowest rate moves a threshold by 2^-19, which the usual 16 fractional bits cannot hold.
    return Point(rule, (hidden,), *code, epochs, seed, rate=rate, frac_bits=20 if rate > 14 else None)


@dataclass(frozen=True)
class Experiments:
    """Lists have one result a seed."""

    epochs: int
    seeds: int
    surfaces: dict[str, list[Result]]  # by rule
    examples: dict[str, list[Result]]
    grid: dict[Point, Result]

    @classmethod
    def run(cls, folder: Path, discard: bool, epochs: int, seeds: int, workers: Workers) -> Self:
        poly, xor = DataSource("poly"), DataSource("xor")
        pairs = list(product(RULES, range(seeds)))
        xor_points = [Point(rule, (130,), 10, 10, min(epochs, XOR_EPOCHS), seed) for rule, seed in pairs]
        example_points = [Point(rule, (EXAMPLE_HIDDEN,), *EXAMPLE_CODE, epochs, seed) for rule, seed in pairs]
        grid_points = [grid_point(*p) for p in product(RULES, CODES, HIDDEN, RATES, [epochs], range(seeds))]
        first, second, third = (folder / name for name in JOURNALS)
        grids = {
            "fig. 5": Grid(xor, xor_points, surface, first, discard),
            "figs. 6, 7, 10": Grid(poly, example_points, example, second, discard),
            "figs. 8, 9": Grid(poly, grid_points, measures.final_and_lowest, third, discard),
        }
        surfaces, examples, grid = (runs.run(workers, title) for title, runs in grids.items())
        return cls(epochs, seeds, _by_rule(surfaces), _by_rule(examples), grid)

    def seconds(self) -> dict[str, float]:
        """CPU time: the grid's for each rule, and that of every run."""
        grid = _by_rule(self.grid)
        parts = {f"grid_{rule}": runs for rule, runs in grid.items()}
        parts["all"] = [
            run for part in (self.surfaces, self.examples, grid) for runs in part.values() for run in runs
        ]
        return {name: round(sum(run["seconds"] for run in runs), 2) for name, runs in parts.items()}

    def errors(self, rule: str, rows: str, lowest: bool) -> np.ndarray:
        """RMSE over the grid, as [code, hidden, rate, seed]."""
        axes = (CODES, HIDDEN, RATES, range(self.seeds))
        runs = (self.grid[grid_point(rule, c, h, r, self.epochs, seed)] for c, h, r, seed in product(*axes))
        errors = [(run["lowest"] if lowest else run)[rows]["rmse"] for run in runs]
        return np.reshape(errors, [len(axis) for axis in axes])


def _by_rule(results: dict[Point, Result]) -> dict[str, list[Result]]:
    return {rule: [result for point, result in results.items() if point.rule == rule] for rule in RULES}


def surface(job: Job) -> Result:
    trainer = measures.trained(job, ReferenceTrainer(job.config.shape))
    found = evaluate(trainer, job)["train"]
    return {
        **measures.outcome(job, trainer),
        "code_steps": found.scores["code_steps"]["rmse"],
        "y": found.predicted.ravel().round(6).tolist(),
    }


def example(job: Job) -> Result:
    """E and RMSE along the run, and the outputs before training and at the epoch of fig. 10."""
    trainer, epochs = ReferenceTrainer(job.config.shape), job.config.epochs
    fit_epoch = max(round(FIT_SHARE * epochs), 1)
    sampled = {0, fit_epoch, *np.geomspace(1, epochs, _CURVE_POINTS).round().astype(int).tolist()}
    result: Result = {"epoch": sorted(sampled), "E": [], "train_rmse": [], "test_rmse": []}
    for checkpoint in train(trainer, job.config, job.inputs, job.targets, every=1):
        if checkpoint.epoch not in sampled:
            continue
        found = evaluate(trainer, job)
        result["E"].append(objective(trainer, job))
        for rows, evaluation in found.items():
            result[f"{rows}_rmse"].append(evaluation.scores["rmse"])
        if checkpoint.epoch in (0, fit_epoch):
            result["after" if checkpoint.epoch else "before"] = {
                "epoch": checkpoint.epoch,
                **measures.scores(job, checkpoint.network),
                "y": {rows: evaluation.predicted.ravel().tolist() for rows, evaluation in found.items()},
            }
    return {**result, **measures.outcome(job, trainer)}


def objective(trainer: ReferenceTrainer, job: Job) -> float:
    """E of eq. 14: half the number of output spikes that differ from the teacher's, as a mean over rows."""
    shape, wrong = job.config.shape, 0
    for inputs, targets in zip(np.asarray(job.inputs), job.targets, strict=True):
        spikes = trainer.run_recorded(inputs).spikes[:, -shape.sizes[-1] :]
        teacher = np.hstack([_teacher(int(code), shape.output_nc, shape.tc) for code in targets])
        wrong += int((spikes != teacher).sum())
    return wrong / 2 / len(job.inputs)


_teacher = cache(nfr.encode)
