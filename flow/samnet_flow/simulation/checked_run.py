"""A training run in the cocotb bench, and what it tells the user when the core and the model differ."""

import json
import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from samnet import seeding
from samnet.atomic import write_atomically
from samnet.errors import SamnetError
from samnet.hardware.variants import Variant
from samnet.host.driver import CoreDriver
from samnet.saved import FILE_NAME, SavedNetwork
from samnet.training.job import Job
from samnet_flow.debugging import layout, replay
from samnet_flow.launcher import SimulationError
from samnet_flow.runs.run_folder import METRICS
from samnet_flow.runs.training_run import RunRequest, run_training
from samnet_flow.simulation.checked_core import BenchTransport, open_bench
from samnet_flow.simulation.corners import check_corners
from samnet_flow.simulation.sources import rtl_sources
from samnet_tb.env import evidence

# Synapse operations that take two or three minutes. A fixed figure keeps --quick repeatable.
_QUICK_WORK = {"verilator": 600_000_000, "icarus": 8_000_000}
_WAVES_SLOWDOWN = {"verilator": 100, "icarus": 4}  # and keeps the file small


@dataclass(frozen=True)
class SimRequest:
    """How to simulate a run."""

    run: RunRequest
    variant: Variant
    simulator: str = "verilator"
    user_rtl: Sequence[Path] = ()
    waves: bool = False
    quick: bool = False  # without a number of epochs, run only as many as fit in a few minutes
    command_line: Sequence[str] = ()  # for the message of a failure


def run_checked(job: Job, request: SimRequest) -> None:
    variant, sources = request.variant, rtl_sources(request.user_rtl, request.variant)
    if request.quick and request.run.options.epochs is None and not request.run.resume:
        job = _shortened(job, request, variant)
    shape = job.config.shape
    bench: BenchTransport | None = None

    @contextmanager
    def open_engine() -> Iterator[CoreDriver]:
        nonlocal bench
        first_epoch = (
            SavedNetwork.load(request.run.out / FILE_NAME).progress.epoch if request.run.resume else 0
        )
        print(
            f"starting the {variant.name} core in {request.simulator}; a new shape is compiled first",
            flush=True,
        )
        replay.forget(request.run.out)
        try:
            with open_bench(
                variant.build(shape), sources, request.run.out, request.simulator, waves=request.waves
            ) as bench:
                yield CoreDriver(bench, shape)
        except SimulationError as error:
            raise _failure(error, *_place(job, request, first_epoch), request) from None
        finally:
            if request.waves:
                layout.write(request.run.out)
        if request.user_rtl:
            _check_corners(job, request, variant, sources, bench)

    outcome = run_training(job, request.run, open_engine())
    assert bench
    totals = bench.totals
    training_steps = totals["training_samples"] * shape.steps
    clocks_per_step = totals["training_clocks"] / training_steps if training_steps else None
    lines = [f"{totals['steps']:,} steps checked, 0 mismatches"]
    lines += [f"{clocks_per_step:.1f} clocks a training step"] if clocks_per_step else []
    lines += (
        [f"waveforms in {request.run.out / 'waves.fst'}; `samnet waves {request.run.out}` opens them"]
        if request.waves
        else []
    )
    outcome.add(
        {
            "steps_checked": totals["steps"],
            "mismatches": 0,
            "clocks": totals["training_clocks"],
            "clocks_per_step": clocks_per_step,
            "variant": variant.name,
            "simulator": request.simulator,
        },
        lines,
    )


def _shortened(job: Job, request: SimRequest, variant: Variant) -> Job:
    shape = job.config.shape
    work = _QUICK_WORK[request.simulator] // (_WAVES_SLOWDOWN[request.simulator] if request.waves else 1)
    step_work = max(variant.clocks_per_step(shape) * max(variant.lanes, 10), shape.synapses)
    epochs = max(work // (step_work * shape.steps * len(job.inputs)), 1)
    if epochs >= job.config.epochs:
        return job
    print(f"running {epochs:,} epochs to be quick; EPOCHS={job.config.epochs} (--epochs) gives the whole run")
    return replace(job, config=replace(job.config, epochs=epochs))


def _check_corners(
    job: Job, request: SimRequest, variant: Variant, sources: Sequence[Path], bench: BenchTransport
) -> None:
    print("training matched the model; checking your modules at saturation and at thresholds", flush=True)
    folder = request.run.out / "corners"
    (folder / evidence.FILE_NAME).unlink(missing_ok=True)
    try:
        check_corners(job.config.shape, variant, sources, request.user_rtl, request.simulator, folder)
    except SimulationError as error:
        # So that the replay is of this failure, and not of the last training sample.
        (request.run.out / evidence.FILE_NAME).unlink(missing_ok=True)
        with suppress(FileNotFoundError):
            (folder / evidence.FILE_NAME).replace(request.run.out / evidence.FILE_NAME)
        raise _failure(error, "a small core at its corners, ", bench.totals["steps"], request) from None


def _place(job: Job, request: SimRequest, first_epoch: int) -> tuple[str, int]:
    """Where in the run the bench failed, which it cannot know itself, and the steps checked by then."""
    left = evidence.Evidence.load(request.run.out)
    if not (left and left.sample and left.trained_before is not None):
        return "", left.steps_checked if left else 0
    if len(left.sample.packet) == job.config.shape.inputs:
        return f"inference on codes {left.sample.packet}, ", left.steps_checked
    epoch, sample = divmod(left.trained_before, len(job.inputs))
    epoch += first_epoch
    row = seeding.shuffled_rows(job.config.seed, len(job.inputs), range(epoch, epoch + 1))[0, sample]
    return f"epoch {epoch + 1}, sample {sample + 1} (training row {row + 1}), ", left.steps_checked


def _failure(error: SimulationError, place: str, steps: int, request: SimRequest) -> SamnetError:
    """Leaves the failure in metrics.json, and replays it."""
    reason = replay.plain_reason(error)
    metrics = {"steps_checked": steps, "mismatches": 1, "first_mismatch": place + reason}
    write_atomically(request.run.out / METRICS, f"{json.dumps(metrics, indent=2)}\n".encode())
    options = [word for word in request.command_line[2:] if word not in ("--overwrite", "--resume")]
    command = shlex.join([*request.command_line[:2], "--overwrite", *options])
    lines = ["the RTL failed its check", place + reason, f"log: {error.results.log}", f"reproduce: {command}"]
    return SamnetError("\n  ".join([*lines, *replay.explain(request.run.out, reason)]))
