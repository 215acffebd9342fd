"""What a run says about the hardware that its network needs. Clocks are estimates; `sim` measures them."""

from typing import Any

import numpy as np

from samnet.engine import Engine
from samnet.hardware.build import Build
from samnet.hardware.variants import Variant, smallest_device
from samnet.network import Network
from samnet.reference.trainer import ReferenceTrainer
from samnet.training.job import Job
from samnet.training.progress import loaded_trainer

_SOME_ROWS = 500


def describe_fit(job: Job, variant: Variant) -> str:
    smallest = smallest_device(job.config.shape, variant)
    weights = f"{job.config.shape.weight_bits}-bit weights"
    if not smallest:
        return (
            f"{weights}; too large for any device that samnet knows, but --device chooses a network that fits"
        )
    line = f"{weights}; the smallest device that it fits is the {smallest.part} ({smallest.name})"
    if not job.device:
        return line
    return f"{line}\nfitting the {job.device.part} {_describe_device_cost(job)}"


def _describe_device_cost(job: Job) -> str:
    if job.device_cost is None:
        return "may cost accuracy; there are too few rows to measure how much"
    if job.device_cost <= 0:
        return "cost no accuracy"
    unit = " points of accuracy" if job.dataset.task == "classification" else "% of RMSE"
    return f"cost {job.device_cost:.2f}{unit}, in trials on held-out training rows"


def metrics(job: Job, variant: Variant, build: Build, engine: Engine, network: Network) -> dict[str, Any]:
    """Call it before `engine` does anything but train. Other engines than the model count no spikes."""
    rows, whole = (np.arange(0, len(x), 1 + len(x) // _SOME_ROWS) for x in (job.inputs, job.row_inputs))
    inferring, learning = loaded_trainer(job.config, network), loaded_trainer(job.config, network)
    inferring.run(job.row_inputs, order=whole)
    if isinstance(engine, ReferenceTrainer) and any(engine.activity().spikes):
        learning = engine
    else:
        learning.configure(job.config.settings(job.config.stages))
        learning.run(job.inputs, job.targets, rows)
    smallest = smallest_device(job.config.shape, variant)
    activity = learning.activity()
    a_frame = {"estimated_clocks_per_frame": round(build.clocks(activity) / activity.steps, 1)}
    return (a_frame if job.config.shape.frames else {}) | {
        "device": job.device and job.device.name,
        "device_cost": job.device_cost,
        "smallest_device": smallest and smallest.name,
        "estimated_clocks_per_sample": round(build.clocks(activity)),
        "estimated_clocks_per_inference": round(build.clocks(inferring.activity(), training=False)),
    }


def describe_clocks(cost: dict[str, Any]) -> str:
    if "estimated_clocks_per_frame" in cost:
        return (
            f"estimated clocks: {cost['estimated_clocks_per_frame']:,.0f} a frame in training, "
            f"{cost['estimated_clocks_per_inference']:,} a sequence in inference"
        )
    return (
        f"estimated clocks a sample: {cost['estimated_clocks_per_sample']:,} in training, "
        f"{cost['estimated_clocks_per_inference']:,} in inference"
    )
