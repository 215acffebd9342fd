"""A whole run on any engine: train, save, evaluate and report."""

import argparse
import json
import sys
import time
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

from tqdm import tqdm

from samnet.atomic import write_atomically
from samnet.engine import Engine
from samnet.training.evaluation import evaluate
from samnet.training.job import Job
from samnet.training.progress import Progress, advance
from samnet_flow.runs import summary
from samnet_flow.runs.run_folder import FIT, METRICS, REPORT, RunFolder

_SECONDS_BETWEEN_SAVES = 5  # the most that a power cut loses, beyond the epoch under way


@dataclass
class Outcome:
    folder: RunFolder
    metrics: dict[str, Any]

    def add(self, metrics: Mapping[str, Any], lines: Iterable[str] = ()) -> None:
        """Put more keys in metrics.json, and print more of the summary."""
        self.metrics.update(metrics)
        write_atomically(self.folder.path / METRICS, f"{json.dumps(self.metrics, indent=2)}\n".encode())
        for line in lines:
            print(line)


def run_training(job: Job, args: argparse.Namespace, opener: AbstractContextManager[Engine]) -> Outcome:
    """`opener` is entered once the folder is this run's, and left before any result is written."""
    folder, config = RunFolder(args.out, args.overwrite, args.resume), job.config
    with folder.claimed():
        start = folder.begin(job, keep_best=args.keep == "best")
        print(summary.describe_job(job), flush=True)
        with opener as engine:
            began = time.perf_counter()
            progress = _train(engine, job, start, folder)
            seconds = time.perf_counter() - began
            if progress.best:
                engine.load(progress.kept)
            evaluations = evaluate(engine, job)
        metrics = {
            "test": None,
            **{rows: evaluation.scores for rows, evaluation in evaluations.items()},
            "task": job.dataset.task,
            "shape": str(config.shape),
            "rule": config.rule,
            "seed": config.seed,
            "epochs": config.epochs,
            "first_epoch": start.epoch,
            "kept_epoch": progress.best.epoch if progress.best else progress.epoch,
            "steps": (config.epochs - start.epoch) * len(job.inputs) * config.shape.steps,
            "seconds": seconds,
            "saturations": sum(progress.saturations),
            "weight_saturations": progress.saturations.weights,
            "potential_saturations": progress.saturations.potentials,
            "weights_sha256": progress.kept.sha256,
        }
        outcome = Outcome(folder, {})
        outcome.add(metrics, summary.describe_results(job, metrics))

        from samnet_flow.runs.report import write_report  # Matplotlib is slow to import

        write_report(folder.path, job, progress, evaluations, metrics)
        print(f"wrote {folder.network}, with {REPORT}, {FIT} and {METRICS} beside it")
    return outcome


def _train(engine: Engine, job: Job, start: Progress, folder: RunFolder) -> Progress:
    epochs, progress, saved_at = job.config.epochs, start, time.monotonic()
    # In a log, a bar that is redrawn ten times a second is only noise.
    pause = 0.1 if sys.stderr.isatty() else 10
    try:
        with tqdm(desc="training", total=epochs, initial=start.epoch, unit="epoch", mininterval=pause) as bar:
            for progress in advance(engine, job, start):
                bar.update(progress.epoch - bar.n)
                if progress.epoch > start.epoch and time.monotonic() - saved_at > _SECONDS_BETWEEN_SAVES:
                    folder.save(job, progress)
                    saved_at = time.monotonic()
    finally:
        if progress.epoch > start.epoch or progress.epoch == epochs:
            folder.save(job, progress)
        if start.epoch < progress.epoch < epochs:
            print(
                f"kept epoch {progress.epoch:,} of {epochs:,} in {folder.path}; --resume goes on from it",
                file=sys.stderr,
            )
    return progress
