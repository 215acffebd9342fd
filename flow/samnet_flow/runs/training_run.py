"""A whole run on any engine: train, save, evaluate and report."""

import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from samnet.data import Dataset
from samnet.data.coding import Coding
from samnet.data.recordings.forms import form_record
from samnet.engine import Engine
from samnet.hardware.devices import find_device
from samnet.hardware.variants import find_variant
from samnet.provenance import Provenance
from samnet.saved import SavedNetwork
from samnet.sequences import total_steps
from samnet.training import continuing
from samnet.training.defaults import plan
from samnet.training.evaluation import evaluate
from samnet.training.fitting import require_fit
from samnet.training.job import Job, Options
from samnet.training.progress import Progress, advance, require_models_answers
from samnet_flow.outputs import METRICS, OutputFolder
from samnet_flow.runs import costs, summary
from samnet_flow.runs.metering import metered
from samnet_flow.runs.run_folder import (
    FIT,
    REPORT,
    Checkpoints,
    interrupted_run,
    refuse_unfinished,
    run_folder,
)
from samnet_flow.simulation.sources import rtl_files

_SECONDS_BETWEEN_SAVES = 5  # the most that a power cut loses, beyond the epoch under way


@dataclass(frozen=True)
class RunRequest:
    """What to train, and where to put it."""

    out: Path
    options: Options = field(default_factory=Options)
    keep: Literal["last", "best"] = "last"
    overwrite: bool = False
    resume: bool = False
    origin: SavedNetwork | None = None  # to start from, with its shape and scaling
    variant: str | None = None  # the build of the core whose costs are reported
    rtl: Sequence[Path] | None = None  # the user's modules, in a run that builds the core
    measures_clocks: bool = False  # so that no estimate is printed beside them

    @property
    def folder(self) -> OutputFolder:
        return run_folder(self.out, self.overwrite or self.resume)


@dataclass
class Outcome:
    folder: OutputFolder
    metrics: dict[str, Any]

    def add(self, metrics: Mapping[str, Any], lines: Iterable[str] = ()) -> None:
        """Put more keys in metrics.json, and print more of the summary."""
        self.metrics.update(metrics)
        self.folder.write_json(METRICS, self.metrics)
        for line in lines:
            print(line)


def prepare(request: RunRequest, load: Callable[[Coding | None], Dataset]) -> Job:
    """Settle every setting. `load` reads the data, as a saved network read it if it is given that coding."""
    options, keep_best = request.options, request.keep == "best"
    # Whatever can be refused without the data is refused before the slow part.
    if not (request.resume or request.overwrite):
        refuse_unfinished(request.out)
    request.folder.check()
    find_variant(request.variant, find_device(options.device) if options.device else None)
    saved = SavedNetwork.load(interrupted_run(request.out)) if request.resume else request.origin
    if saved and request.resume:
        continuing.check_resumable(saved, options, keep_best)
        if request.rtl is not None:
            saved.provenance.require_rtl(rtl_files(request.rtl))
    elif saved:
        continuing.check_origin(saved, options)

    dataset = load(saved.coding if saved else None)
    print(*dataset.notes, sep="\n", flush=True)
    if saved and request.resume:
        job = continuing.resumed(saved, dataset)
    elif saved:
        job = continuing.started_from(saved, dataset, options, keep_best)
    else:
        if not dataset.from_paper and (left := _left_open(options, dataset)):
            print(f"trying networks on the training rows, to choose {left}", flush=True)
        job = plan(dataset, options)
    if request.rtl:
        job = replace(job, provenance=Provenance.now(rtl_files(request.rtl)))
    if job.device:
        require_fit(job.config.shape, job.device, request.variant)
    for note in job.notes:
        print(note)
    return job


def _left_open(options: Options, dataset: Dataset) -> str:
    names: tuple[str, ...] = ("epochs",) if options.rule == "paper" else ("hidden", "tc", "epochs")
    names = ("form", "epochs") if dataset.plain_coding.form else names
    return ", ".join(f"--{name}" for name in names if getattr(options, name) is None)


def run_training(job: Job, request: RunRequest, opener: AbstractContextManager[Engine]) -> Outcome:
    """`opener` is entered once the folder is this run's, and left before any result is written."""
    config, variant = job.config, find_variant(request.variant, job.device)
    build = variant.build(config.shape)
    with request.folder.claimed() as folder:
        start = Progress.start(job, keep_best=request.keep == "best")
        checkpoints = Checkpoints.begin(folder.path, SavedNetwork.of(job, start), request.resume)
        print(summary.describe_job(job), costs.describe_fit(job, variant), sep="\n", flush=True)
        with opener as engine:
            began = time.perf_counter()
            progress = _train(engine, job, start, checkpoints)
            seconds = time.perf_counter() - began
            cost = costs.metrics(job, variant, build, engine, progress.kept)
            if progress.best:
                engine.load(progress.kept)
            if request.rtl is None:  # a core that this run built has been compared with the model already
                require_models_answers(engine, config, progress.kept, job.inputs)
            with metered(engine, "scoring", len(job.row_inputs) + len(job.dataset.test or ())) as shown:
                evaluations = evaluate(shown, job)
        checkpoints.finish()
        metrics = {
            "test": None,
            **{rows: evaluation.scores for rows, evaluation in evaluations.items()},
            "task": job.dataset.task,
            "shape": str(config.shape),
            **({"form": form_record(job.coding.form)} if job.coding.form else {}),
            "tc": config.shape.tc,
            "settle": config.shape.settle,
            "weight_bits": config.shape.weight_bits,
            "rule": config.rule,
            "seed": config.seed,
            "epochs": config.epochs,
            "first_epoch": start.epoch,
            "kept_epoch": progress.best.epoch if progress.best else progress.epoch,
            "steps": (config.epochs - start.epoch) * total_steps(job.inputs, config.shape),
            "seconds": seconds,
            "saturations": sum(progress.saturations),
            "weight_saturations": progress.saturations.weights,
            "potential_saturations": progress.saturations.potentials,
            "weights_sha256": progress.kept.sha256,
            "provenance": job.provenance.to_dict(),
            **cost,
        }
        outcome = Outcome(folder, {})
        outcome.add(metrics, summary.describe_results(job, metrics))
        if not request.measures_clocks:
            print(costs.describe_clocks(cost))

        from samnet_flow.runs.report import report_files  # Matplotlib is slow to import

        folder.write(report_files(job, progress, evaluations, metrics))
        print(f"wrote {checkpoints.network}, with {REPORT}, {FIT} and {METRICS} beside it")
    return outcome


def _train(engine: Engine, job: Job, start: Progress, checkpoints: Checkpoints) -> Progress:
    epochs, progress, saved_at = job.config.epochs, start, time.monotonic()
    try:
        with metered(engine, "training", (epochs - start.epoch) * len(job.inputs)) as shown:
            for progress in advance(shown, job, start):
                if progress.epoch > start.epoch and time.monotonic() - saved_at > _SECONDS_BETWEEN_SAVES:
                    checkpoints.save(SavedNetwork.of(job, progress))
                    saved_at = time.monotonic()
    finally:
        checkpoints.save(SavedNetwork.of(job, progress))
        if progress.epoch < epochs:
            print(f"kept epoch {progress.epoch:,} of {epochs:,}; --resume goes on from it", file=sys.stderr)
    return progress
