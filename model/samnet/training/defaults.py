"""From data and the user's few choices to a whole job. The defaults follow from the data's shape."""

from dataclasses import replace
from math import log2
from typing import NamedTuple, TypeVar

import numpy as np

from samnet.config import MAX_LAYER_NEURONS, Config, Shape
from samnet.data import Dataset
from samnet.data.coding import Coding
from samnet.data.inputs import Measure
from samnet.data.ramps import two_sided
from samnet.training import recipes
from samnet.training.job import Job, Options
from samnet.training.selection import choose_epochs, epoch_ladder

T = TypeVar("T")

_WIDE = 400  # columns
_CLASS_REACH = 3.0  # how far beyond this a value lies seldom changes its class
_SLOWEST_RATE = 19  # beyond it, most weight steps round to nothing


class Profile(NamedTuple):
    """The defaults for one kind of data."""

    recipe: recipes.Recipe
    hidden: int
    input_nc: int
    output_nc: int
    tc: int
    epochs: int | None = None  # None leaves it to cross-validation


def plan(dataset: Dataset, options: Options, search: bool = True) -> Job:
    """Without `search`, epochs that would be chosen by cross-validation are left at 0."""
    coding = _coding(dataset, options)
    profile = _paper_profile(dataset, options) if dataset.from_paper else _table_profile(dataset, coding)
    epochs = _given(options.epochs, profile.epochs)
    job = Job.of(dataset, coding, _config(coding, profile, options, epochs or 0))
    if epochs is not None or not search:
        return job
    ladder = epoch_ladder(job.config.shape, len(job.inputs))
    epochs = choose_epochs(job.config, ladder, job.inputs, job.targets)
    return replace(job, config=replace(job.config, epochs=epochs))


def _given[T](choice: T | None, default: T) -> T:
    return default if choice is None else choice


def _coding(dataset: Dataset, options: Options) -> Coding:
    plain = Coding(dataset.inputs, dataset.targets)
    if dataset.from_paper or _is_pixels(dataset):
        return plain
    scaled, _ = dataset.inputs.transform(dataset.train)
    ramps = two_sided(scaled, _CLASS_REACH if dataset.task == "classification" else np.inf)
    fits = len(ramps) * _given(options.nc, 1) <= MAX_LAYER_NEURONS
    return replace(plain, ramps=ramps) if fits else plain


def _is_pixels(dataset: Dataset) -> bool:
    """Many numbers, a good part of them at their minimum. Two sides would double the network for no gain."""
    if sum(isinstance(column, Measure) for column in dataset.inputs.columns) <= _WIDE:
        return False
    rows = len(dataset.train)
    some, _ = dataset.inputs.transform(dataset.train.take(np.arange(0, rows, 1 + rows // 1000)))
    return bool((some == 0).mean() > 1 / 3)


def _paper_profile(dataset: Dataset, options: Options) -> Profile:
    if dataset.inputs.width == 1:
        return Profile(recipes.CURVE, 40, 5, 5, 20, 10_000 if options.rule == "paper" else 1000)
    return Profile(recipes.SURFACE, 130, 10, 10, 10, 1400)


def _table_profile(dataset: Dataset, coding: Coding) -> Profile:
    if not coding.ramps:
        return Profile(recipes.PIXELS, 128, 1, 16, 8)
    columns = coding.inputs.width
    input_nc = 4 if columns <= 2 else 2 if columns <= 8 else 1  # few columns need finer detail in each
    if dataset.task == "classification":
        return Profile(recipes.CLASSES, 64 if coding.targets.width <= 10 else 128, input_nc, 1, 32)
    return Profile(recipes.VALUES, 64, input_nc, 4, 64)


def _config(coding: Coding, profile: Profile, options: Options, epochs: int) -> Config:
    shape = Shape(
        inputs=coding.width,
        hidden=_given(options.hidden, (profile.hidden,)),
        outputs=coding.targets.width,
        input_nc=_given(options.nc, profile.input_nc),
        output_nc=_given(options.nc, profile.output_nc) if coding.targets.task == "regression" else 1,
        tc=_given(options.tc, profile.tc),
    )
    recipe = recipes.PAPER if options.rule == "paper" else profile.recipe
    config = Config(shape, options.rule, epochs, options.seed, options.freeze_hidden, **recipe)
    if options.rule == "paper":
        return config
    # A longer window makes more updates from each sample, so each must be smaller.
    slower = max(round(log2(shape.tc / profile.tc)), 0)
    # An update moves a neuron's input in proportion to the number of its senders.
    wider = max(round(log2(shape.sizes[0] / _WIDE)), 0) if coding.ramps else 0
    return replace(
        config,
        first_rate=min(config.first_rate + slower, _SLOWEST_RATE),
        last_rate=min(config.last_rate + slower, _SLOWEST_RATE),
        hidden_rate_offset=config.hidden_rate_offset + wider,
    )
