"""Simulation speed and memory while training `poly`: `python -m benchmarks.simulation`."""

import resource
import time
from collections import deque
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from samnet.data import load_dataset
from samnet.hardware.variants import find_variant
from samnet.host.driver import CoreDriver, Transport
from samnet.training.defaults import plan
from samnet.training.job import Job, Options
from samnet.training.loop import train
from samnet_flow.simulation.checked_core import open_bench
from samnet_flow.simulation.compiled_core import open_library
from samnet_flow.simulation.sources import rtl_sources

_REPEATS = 3


class Speed(NamedTuple):
    clocks: float  # a second
    steps: float


def _poly(epochs: int) -> Job:
    return plan(load_dataset("poly"), Options(epochs=epochs))


def _steps(job: Job) -> int:
    return job.config.epochs * len(job.inputs) * job.config.shape.steps


def _training_seconds(transport: Transport, job: Job) -> float:
    """From after the weights are loaded until they have been read back."""
    driver = CoreDriver(transport, job.config.shape)
    run = train(driver, job.config, job.inputs, job.targets, every=job.config.epochs)
    next(run)
    began = time.perf_counter()
    deque(run, maxlen=0)
    return time.perf_counter() - began


def _checked(epochs: int, simulator: str = "verilator") -> Speed:
    job = _poly(epochs)
    with (
        TemporaryDirectory() as folder,
        open_bench(
            find_variant(None).build(job.config.shape), rtl_sources(), Path(folder), simulator
        ) as bench,
    ):
        seconds = _training_seconds(bench, job)
    return Speed(bench.totals["training_clocks"] / seconds, _steps(job) / seconds)


def _compiled(epochs: int) -> Speed:
    job = _poly(epochs)
    with open_library(job.config.shape, find_variant(None), rtl_sources()) as core:
        seconds = _training_seconds(core, job)
    return Speed(core.stream_clocks / seconds, _steps(job) / seconds)


def _peak_megabytes(epochs: int) -> tuple[float, float]:
    """Of the host and of the simulator. Peaks never fall, so each run needs a process of its own."""
    _checked(epochs)
    host, simulator = (resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return host.ru_maxrss / 1024, simulator.ru_maxrss / 1024


def main() -> None:
    print(f"Training poly (5:40:5) in the folded core; medians of {_REPEATS} runs, wall time")
    rounds = [(_checked(100), _compiled(300), _checked(1, "icarus")) for _ in range(_REPEATS)]
    speeds = [Speed(*map(median, zip(*runs, strict=True))) for runs in zip(*rounds, strict=True)]
    names = (
        "checked (samnet sim)",
        "compiled (--engine rtl)",
        "checked, Icarus",
    )
    for name, speed in zip(names, speeds, strict=True):
        print(f"  {name:38} {speed.clocks:>10,.0f} clocks/s {speed.steps:>8,.0f} steps/s")
    checked, compiled, _ = speeds
    print(f"  compiled over checked: {compiled.steps / checked.steps:.1f}x")
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for epochs in (30, 300):
            host, simulator = pool.submit(_peak_megabytes, epochs).result()
            print(f"  peak memory at {epochs} epochs: host {host:.0f} MB, simulator {simulator:.0f} MB")


if __name__ == "__main__":
    main()
