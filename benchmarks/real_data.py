"""Real data on an iCE40UP5K, written into docs/silicon.md: `python -m benchmarks.real_data`.

The compiled core does the training, and must end on the model's weights.
"""

import argparse
import sys
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from benchmarks.accuracy import FASHION, dataset_of, fashion_mnist
from benchmarks.silicon import RUNS, rewrite_table

from samnet.data import load_dataset
from samnet.engine import Engine
from samnet.errors import SamnetError
from samnet.hardware.devices import DEVICES
from samnet.hardware.variants import find_variant
from samnet.host.driver import CoreDriver
from samnet.network import initial_network
from samnet.reference.trainer import ReferenceTrainer
from samnet.training.defaults import plan
from samnet.training.job import Job, Options
from samnet.training.loop import row_order, train
from samnet_flow.simulation.checked_core import open_bench
from samnet_flow.simulation.compiled_core import CompiledTransport, open_library
from samnet_flow.simulation.sources import rtl_sources
from samnet_flow.synthesis.run import Request, run_synthesis

NAMES = ("iris", "wine", "wdbc", "digits", "Fashion-MNIST")
UP5K = DEVICES["up5k"]
COLUMNS = {
    "Data": "{name}",
    "Shape": "{shape}",
    "Steps": "{settle} + {tc}",
    "Variant": "`{build}`",
    "LUT4": "{lut4:,}",
    "Block RAMs": "{bram}",
    "Single-port RAMs": "{spram}",
    "Fmax, MHz": "{fmax_mhz:.1f}",
    "Clocks to train": "{training:,.0f}",
    "Clocks to infer": "{inference:,.0f}",
    "Training samples a second": "{rate:,.0f}",
}

# The whole run on Fashion-MNIST would take hours, so the core does its start and then short stretches of it.
_FIRST_SAMPLES, _STRETCH_SAMPLES, _STRETCHES = 2000, 50, 40
_INFERRED, _CHECKED = 100, 8


def _job(name: str) -> Job:
    if name != "Fashion-MNIST":
        return plan(load_dataset(name), Options(device=UP5K.name))
    if not FASHION.is_dir():
        raise SamnetError("install Debian's dataset-fashion-mnist")
    dataset = dataset_of(*fashion_mnist("train"), fashion_mnist("t10k"), "classification")
    return plan(dataset, Options(hidden=(80,), device=UP5K.name))


def _first(job: Job, samples: int) -> Job:
    config = replace(job.config, epochs=1)
    return replace(job, config=config, inputs=job.inputs[:samples], targets=job.targets[:samples])


def _trained_sha256(engine: Engine, job: Job) -> str:
    (last,) = deque(train(engine, job.config, job.inputs, job.targets, every=job.config.epochs), maxlen=1)
    return last.network.sha256


def _clocks_a_sample(core: CoreDriver, transport: CompiledTransport, job: Job) -> float:
    before = transport.stream_clocks
    if _trained_sha256(core, job) != _trained_sha256(ReferenceTrainer(core.shape), job):
        raise SamnetError("the core did not end on the model's weights")
    return (transport.stream_clocks - before) / (job.config.epochs * len(job.inputs))


def _clocks_in_stretches(core: CoreDriver, transport: CompiledTransport, job: Job) -> float:
    """The model does the whole run, and the core repeats the middle of each of its equal parts."""
    config, model, before = job.config, ReferenceTrainer(core.shape), transport.stream_clocks
    model.load(initial_network(config))
    order = row_order(config, job.targets, range(config.epochs)).ravel()
    for stage, rows in enumerate(np.array_split(order, config.stages)):
        model.configure(config.settings(stage))
        core.configure(config.settings(stage))
        for part in np.array_split(rows, parts := _STRETCHES // config.stages):
            earlier, stretch, later = np.split(part, [len(part) // 2, len(part) // 2 + _STRETCH_SAMPLES])
            model.run(job.inputs, job.targets, earlier)
            core.load(model.network())
            for engine in (model, core):
                engine.run(job.inputs, job.targets, stretch)
            if core.network().sha256 != model.network().sha256:
                raise SamnetError("the core did not end a stretch on the model's weights")
            model.run(job.inputs, job.targets, later)
    return (transport.stream_clocks - before) / (config.stages * parts * _STRETCH_SAMPLES)


def measure(name: str, seeds: int) -> dict[str, Any]:
    job, variant, sources = _job(name), find_variant(None, UP5K), rtl_sources()
    shape = job.config.shape
    with open_library(shape, variant, sources) as transport:
        core = CoreDriver(transport, shape)
        if name == "Fashion-MNIST":
            at_first = _clocks_a_sample(core, transport, _first(job, _FIRST_SAMPLES))
            print(f"the first {_FIRST_SAMPLES:,} images take {at_first:,.0f} clocks each")
            training = _clocks_in_stretches(core, transport, job)
        else:
            training = _clocks_a_sample(core, transport, job)
        transport.stream_clocks = 0
        core.run(job.inputs[:_INFERRED])
        inference = transport.stream_clocks / _INFERRED
    if name == "Fashion-MNIST":
        with open_bench(variant.build(shape), sources, RUNS / f"{name}-checked") as bench:
            _trained_sha256(CoreDriver(bench, shape), _first(job, _CHECKED))
        print(f"{bench.totals['steps']} steps of {name} checked, 0 mismatches")
    area = run_synthesis(
        Request(job.config, variant, sources, UP5K, simulator=None, seeds=seeds), RUNS / name
    )
    rate = area["fmax_mhz"] * 1e6 / training
    return area | {
        "name": name,
        "build": variant.build(shape).variant_name,
        "training": training,
        "inference": inference,
        "rate": rate,
    }


def main(argv: Sequence[str] = ()) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", metavar="N", type=int, default=3, help="placements (default: %(default)s)")
    seeds = parser.parse_args(argv).seeds
    rewrite_table("real_data", [measure(name, seeds) for name in NAMES], COLUMNS)


if __name__ == "__main__":
    main(sys.argv[1:])
