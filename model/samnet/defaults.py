"""From data and the user's few choices to a whole job."""

from dataclasses import replace
from typing import Any, TypeVar

from samnet.coding import Coding
from samnet.config import Config, Shape
from samnet.data import Dataset
from samnet.job import Job, Options

T = TypeVar("T")

PAPER_RECIPE: dict[str, Any] = {
    "window": 0.125,
    "first_rate": 13,
    "last_rate": 13,
    "hidden_rate_offset": 0,
    "threshold_rate_offset": 2,
    "hidden_weight_range": 1.0,
    "output_weight_range": 1.0,
    "hidden_threshold_range": 1.0,
    "output_threshold_range": 1.0,
    "scale_by_fan_in": False,
}


def given(choice: T | None, default: T) -> T:
    return default if choice is None else choice


def plan(dataset: Dataset, options: Options) -> Job:
    coding = Coding(dataset.inputs, dataset.targets)
    curve = coding.width == 1
    nc, tc, hidden = (5, 20, 40) if curve else (10, 10, 130) if dataset.from_paper else (1, 32, 64)
    nc = given(options.nc, nc)
    output_nc = nc if dataset.task == "regression" else 1
    shape = Shape(
        coding.width,
        given(options.hidden, (hidden,)),
        coding.targets.width,
        nc,
        output_nc,
        given(options.tc, tc),
    )
    epochs = 1400 if not curve else 10_000 if options.rule == "paper" else 1000
    config = Config(shape, options.rule, given(options.epochs, epochs), options.seed, options.freeze_hidden)
    return Job.of(dataset, coding, replace(config, **PAPER_RECIPE) if options.rule == "paper" else config)
