"""A training run in the cocotb bench, and what it tells the user when the core and the model differ."""

import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from samnet.errors import SamnetError
from samnet.hardware.activity import Activity
from samnet.hardware.build import Build
from samnet.hardware.variants import Variant, find_variant
from samnet.host.driver import CoreDriver
from samnet.reference.user_model import model_in_use
from samnet.sequences import total_steps
from samnet.training.job import Job
from samnet.training.loop import row_order
from samnet_flow.debugging import layout, replay
from samnet_flow.launcher import SimulationError
from samnet_flow.outputs import METRICS
from samnet_flow.runs.training_run import RunRequest, run_training
from samnet_flow.simulation.checked_core import BenchTransport, open_bench
from samnet_flow.simulation.corners import check_corners
from samnet_flow.simulation.simulators import WAVES_FILE
from samnet_flow.simulation.sources import rtl_sources
from samnet_tb.env import evidence
from samnet_tb.env.contents import read_packet

# Clocks of a core with few lanes that take about two minutes. A fixed figure keeps --quick repeatable.
_QUICK_CLOCKS = {"verilator": 200_000_000, "icarus": 800_000}
_WAVES_SLOWDOWN = {"verilator": 300, "icarus": 4}  # and keeps the file small
_LANES_OF_A_CLOCK = 20  # so many lanes, or synapses that are all built, cost as much as the rest of the core


@dataclass(frozen=True)
class SimRequest:
    """How to simulate a run."""

    run: RunRequest
    simulator: str = "verilator"
    waves: bool = False
    quick: bool = False  # without a number of epochs, run only as many as fit in a few minutes
    command_line: Sequence[str] = ()  # for the message of a failure


def run_checked(job: Job, request: SimRequest) -> None:
    run, variant = request.run, find_variant(request.run.variant, job.device)
    build, sources = variant.build(job.config.shape), rtl_sources(run.rtl or (), variant)
    if request.quick and run.options.epochs is None and not run.resume:
        job = _shortened(job, request, build)
    bench: BenchTransport | None = None

    @contextmanager
    def open_engine() -> Iterator[CoreDriver]:
        nonlocal bench
        core = f"the {variant.name} core in {request.simulator}"
        print(f"starting {core}; a new shape is compiled first", flush=True)
        try:
            with open_bench(build, sources, run.out, request.simulator, waves=request.waves) as bench:
                yield CoreDriver(bench, build.shape)
        except SimulationError as error:
            left = evidence.Evidence.load(run.out)
            raise _failure(error, _place(job, left), left.steps_checked if left else 0, request) from None
        finally:
            if request.waves:
                layout.write(run.out)
        if run.rtl or model_in_use():
            _check_corners(job, request, variant, sources, bench.totals["steps"])

    outcome = run_training(job, run, open_engine())
    assert bench
    measured = _measured(bench, build) | {"variant": variant.name, "simulator": request.simulator}
    lines = _described(measured)
    if request.waves:
        lines += [f"waveforms in {run.out / WAVES_FILE}; `{replay.waves_command(run.out)}` opens them"]
    outcome.add(measured, lines)


def _measured(bench: BenchTransport, build: Build) -> dict[str, Any]:
    """Means are None where there was no such sample."""
    totals, shape = bench.totals, build.shape
    trained, inferred = totals["training_samples"], totals["inferences"]
    activity = bench.activity if trained else None
    return {
        "steps_checked": totals["steps"],
        "mismatches": 0,
        "lanes": build.lanes,
        "clocks": totals["training_clocks"],
        "clocks_per_step": totals["training_clocks"] / totals["training_steps"] if trained else None,
        "clocks_per_sample": totals["training_clocks"] / trained if trained else None,
        "clocks_per_inference": totals["inference_clocks"] / inferred if inferred else None,
        "spikes_per_sample": activity and sum(activity.spikes),
        "weights_read_per_sample": activity and activity.weights_read(shape),
    }


def _described(measured: dict[str, Any]) -> list[str]:
    training = (
        "a training sample took {clocks_per_sample:,.0f} clocks ({clocks_per_step:.1f} a step), "
        "with {spikes_per_sample:,.0f} spikes and {weights_read_per_sample:,.0f} weights read"
    )
    lines = [training] if measured["clocks_per_sample"] else []
    lines += (
        ["an inference took {clocks_per_inference:,.0f} clocks"] if measured["clocks_per_inference"] else []
    )
    return [line.format_map(measured) for line in (*lines, "{steps_checked:,} steps checked, 0 mismatches")]


def _shortened(job: Job, request: SimRequest, build: Build) -> Job:
    budget = _QUICK_CLOCKS[request.simulator] / (_WAVES_SLOWDOWN[request.simulator] if request.waves else 1)
    clock_cost = 1 + (build.lanes or build.shape.synapses) // _LANES_OF_A_CLOCK
    step_cost = clock_cost * build.clocks(Activity.typical(build.shape)) / build.shape.steps
    epoch_cost = step_cost * total_steps(job.inputs, build.shape)
    epochs = max(int(budget / epoch_cost), 1)
    if epochs >= job.config.epochs:
        return job
    print(f"running {epochs:,} epochs to be quick; EPOCHS={job.config.epochs} (--epochs) gives the whole run")
    return replace(job, config=replace(job.config, epochs=epochs))


def _check_corners(
    job: Job, request: SimRequest, variant: Variant, sources: Sequence[Path], steps: int
) -> None:
    print("training matched the model; checking your files at saturation and at thresholds", flush=True)
    out = request.run.out
    try:
        check_corners(
            job.config.shape, variant, sources, request.run.rtl or (), request.simulator, out / "corners"
        )
    except SimulationError as error:
        # So that the replay is of this failure, and not of the last training sample.
        (out / evidence.FILE_NAME).unlink(missing_ok=True)
        with suppress(FileNotFoundError):
            (out / "corners" / evidence.FILE_NAME).replace(out / evidence.FILE_NAME)
        raise _failure(error, "a small core at its corners, ", steps, request) from None


def _place(job: Job, left: evidence.Evidence | None) -> str:
    """Where in the run the bench failed, which it cannot know itself."""
    if not (left and left.sample and left.trained_before is not None):
        return ""
    contents = read_packet(left.shape, left.sample.packet)
    if contents.targets is None:
        sample = f"{contents.steps:,} frames" if left.shape.frames else f"codes {left.sample.packet}"
        return f"inference on {sample}, "
    epoch, number = divmod(left.trained_before, len(job.inputs))
    epoch += job.start.epoch if job.start else 0
    row = row_order(job.config, job.targets, range(epoch, epoch + 1))[0, number]
    return f"epoch {epoch + 1}, sample {number + 1} (training row {job.owners[row] + 1}), "


def _failure(error: SimulationError, place: str, steps: int, request: SimRequest) -> SamnetError:
    """Leaves the failure in metrics.json, and replays it."""
    reason = replay.plain_reason(error)
    request.run.folder.write_json(
        METRICS, {"steps_checked": steps, "mismatches": 1, "first_mismatch": place + reason}
    )
    options = [word for word in request.command_line[2:] if word not in ("--overwrite", "--resume")]
    command = shlex.join([*request.command_line[:2], "--overwrite", *options])
    lines = ["the RTL failed its check", place + reason, f"log: {error.results.log}", f"reproduce: {command}"]
    return SamnetError("\n  ".join([*lines, *replay.explain(request.run.out, reason)]))
