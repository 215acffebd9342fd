"""Training with a user's equations in plain Python, beside the built-in ones."""

import time
from dataclasses import replace
from pathlib import Path

from samnet import use_model
from samnet.data import load_dataset
from samnet.reference.user_model import UserModel
from samnet.training.defaults import plan
from samnet.training.job import Job, Options
from samnet.training.progress import run_to_end

# The built-in neuron and weight update with branches, which do the very same work.
RESTATED = """
def saturate(value, bits):
    top = 2 ** (bits - 1) - 1
    if value > top:
        return top, True
    if value < -top - 1:
        return -top - 1, True
    return value, False

def leak(value):
    return value * 29 // 32

def fire(potential, drive, threshold, reset, bits):
    charged, saturated = saturate(drive + leak(potential), bits)
    if charged >= threshold:
        return 1, charged - threshold, charged - reset, saturated
    return 0, charged - threshold, charged, saturated

def next_weight(weight, error, step, bits):
    if error == 0:
        return weight, False
    return saturate(weight - error * step, bits)
"""
MODELS = {
    "restated": UserModel("restated.py", RESTATED),
    "refractory": UserModel.read(Path(__file__).parents[1] / "examples/refractory/neuron.py"),
}
RUNS = {
    "poly": Options(epochs=2000),
    "wine": Options(hidden=(16,), tc=8, epochs=300),
    "digits": Options(hidden=(128,), tc=16, epochs=5),
}


def cpu_seconds(job: Job, model: UserModel | None) -> float:
    """The least of three runs, once compiled."""
    with use_model(model):
        run_to_end(replace(job, config=replace(job.config, epochs=1)))
        times = []
        for _ in range(3):
            began = time.process_time()
            run_to_end(job)
            times.append(time.process_time() - began)
    return min(times)


def main() -> None:
    for name, options in RUNS.items():
        job = plan(load_dataset(name), options)
        built_in = cpu_seconds(job, None)
        ratios = (f"{label} {cpu_seconds(job, model) / built_in:.2f}" for label, model in MODELS.items())
        print(f"{name}, {job.config.shape}: built in {built_in:.2f} s; times as long: {', '.join(ratios)}")


if __name__ == "__main__":
    main()
