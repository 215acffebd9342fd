"""Real data on an iCE40UP5K, written into docs/silicon.md: `python -m benchmarks.real_data`.

The compiled core does the training, and must end on the model's weights.
"""

import argparse
import sys
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from benchmarks.accuracy import FASHION, dataset_of, fashion_mnist
from benchmarks.silicon import RUNS, rewrite_table

from samnet.data import load_dataset
from samnet.engine import Engine
from samnet.errors import SamnetError
from samnet.hardware.devices import DEVICES
from samnet.hardware.variants import find_variant
from samnet.host.driver import CoreDriver
from samnet.reference.trainer import ReferenceTrainer
from samnet.training.defaults import plan
from samnet.training.job import Job, Options
from samnet.training.loop import train
from samnet_flow.simulation.checked_core import open_bench
from samnet_flow.simulation.compiled_core import open_library
from samnet_flow.simulation.sources import rtl_sources
from samnet_flow.synthesis.run import Request, run_synthesis

NAMES = ("iris", "wine", "wdbc", "digits", "Fashion-MNIST")
UP5K = DEVICES["up5k"]
COLUMNS = {
    "Data": "{name}",
    "Shape": "{shape}",
    "Steps": "{settle} + {tc}",
    "Lanes": "{lanes}",
    "LUT4": "{lut4:,}",
    "Block RAMs": "{bram}",
    "SPRAMs": "{spram}",
    "Fmax, MHz": "{fmax_mhz:.1f}",
    "Clocks to train": "{training:,.0f}",
    "Clocks to infer": "{inference:,.0f}",
    "Training samples a second": "{rate:,.0f}",
}

_FASHION_SAMPLES = 2000  # from untrained weights, when errors are commonest; a whole run would take days
_INFERRED, _CHECKED = 100, 8


def _job(name: str) -> Job:
    if name != "Fashion-MNIST":
        return plan(load_dataset(name), Options(device=UP5K.name))
    if not FASHION.is_dir():
        raise SamnetError("install Debian's dataset-fashion-mnist")
    dataset = dataset_of(*fashion_mnist("train"), fashion_mnist("t10k"), "classification")
    job = plan(dataset, Options(hidden=(80,), tc=8, settle=1, epochs=1, device=UP5K.name))
    return replace(job, inputs=job.inputs[:_FASHION_SAMPLES], targets=job.targets[:_FASHION_SAMPLES])


def _trained_sha256(engine: Engine, job: Job) -> str:
    (last,) = deque(train(engine, job.config, job.inputs, job.targets, every=job.config.epochs), maxlen=1)
    return last.network.sha256


def measure(name: str, seeds: int) -> dict[str, Any]:
    job, variant, sources = _job(name), find_variant(None, UP5K), rtl_sources()
    shape = job.config.shape
    with open_library(shape, variant, sources) as transport:
        core = CoreDriver(transport, shape)
        if _trained_sha256(core, job) != _trained_sha256(ReferenceTrainer(shape), job):
            raise SamnetError(f"on {name}, the core did not end on the model's weights")
        training = transport.stream_clocks / (job.config.epochs * len(job.inputs))
        transport.stream_clocks = 0
        core.run(job.inputs[:_INFERRED])
        inference = transport.stream_clocks / _INFERRED
    if name == "Fashion-MNIST":
        few = replace(job, inputs=job.inputs[:_CHECKED], targets=job.targets[:_CHECKED])
        with open_bench(variant.build(shape), sources, RUNS / f"{name}-checked") as bench:
            _trained_sha256(CoreDriver(bench, shape), few)
        print(f"{bench.totals['steps']} steps of {name} checked, 0 mismatches")
    area = run_synthesis(
        Request(job.config, variant, sources, UP5K, simulator=None, seeds=seeds), RUNS / name
    )
    rate = area["fmax_mhz"] * 1e6 / training
    return area | {"name": name, "training": training, "inference": inference, "rate": rate}


def main(argv: Sequence[str] = ()) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", metavar="N", type=int, default=3, help="placements (default: %(default)s)")
    seeds = parser.parse_args(argv).seeds
    rewrite_table("real_data", [measure(name, seeds) for name in NAMES], COLUMNS)


if __name__ == "__main__":
    main(sys.argv[1:])
