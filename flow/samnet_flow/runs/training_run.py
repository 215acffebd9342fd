"""A whole run on any engine: train, save, evaluate and report."""

import json
import sys
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from tqdm import tqdm

from samnet.atomic import write_atomically
from samnet.data import Dataset
from samnet.engine import Engine
from samnet.training.defaults import plan
from samnet.training.evaluation import evaluate
from samnet.training.job import Job, Options
from samnet.training.progress import Progress, advance
from samnet_flow.runs import summary
from samnet_flow.runs.run_folder import FIT, METRICS, REPORT, RunFolder

_SECONDS_BETWEEN_SAVES = 5  # the most that a power cut loses, beyond the epoch under way


@dataclass(frozen=True)
class RunRequest:
    """What to train, and where to put it."""

    out: Path
    options: Options = field(default_factory=Options)
    keep: Literal["last", "best"] = "last"
    overwrite: bool = False
    resume: bool = False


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


def prepare(request: RunRequest, load: Callable[[], Dataset]) -> Job:
    """Load the data and settle every setting."""
    RunFolder(request.out, request.overwrite, request.resume).check()  # before the slow part
    dataset = load()
    print(*dataset.notes, sep="\n", flush=True)
    if request.options.epochs is None and not dataset.from_paper:
        print("choosing the number of epochs from the training rows; or give --epochs", flush=True)
    return plan(dataset, request.options)


def run_training(job: Job, request: RunRequest, opener: AbstractContextManager[Engine]) -> Outcome:
    """`opener` is entered once the folder is this run's, and left before any result is written."""
    folder, config = RunFolder(request.out, request.overwrite, request.resume), job.config
    with folder.claimed():
        start = folder.begin(job, keep_best=request.keep == "best")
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
