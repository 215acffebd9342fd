"""What suits each kind of data: its inputs, the sizes of network to consider, and how they learn."""

from dataclasses import dataclass, replace
from math import log2
from typing import NamedTuple

import numpy as np

from samnet.config import MAX_LAYER_NEURONS, NARROW, Config, Shape
from samnet.data import Dataset
from samnet.data.coding import ALWAYS_ON, Coding, Ramp
from samnet.data.inputs import Measure
from samnet.data.ramps import input_ramps
from samnet.data.recordings.forms import Stream
from samnet.sequences import Sequences
from samnet.training import recipes
from samnet.training.job import Job, Options

_MANY, _WIDE = 16, 400  # columns
_SPARSE = 1 / 3  # of the values at their column's minimum
_CLASS_REACH = 2.0  # standard deviations; how far beyond this a value lies seldom changes its class
_SLOWEST_RATE = 19  # beyond it, most weight steps round to nothing
_USUAL_DRIVE = 16  # the sum of the inputs' squared firing rates, up to which the recipes' rates hold
_SOME_ROWS = 1000


class Size(NamedTuple):
    hidden: int
    settle: int
    tc: int


@dataclass(frozen=True)
class Profile:
    options: Options
    coding: Coding
    recipe: recipes.Recipe
    recipe_tc: int  # the longest window that the recipe's rates suit
    sizes: tuple[Size, ...]  # the cheapest first
    input_nc: int
    output_nc: int
    epochs: int | None = None  # None leaves it to cross-validation
    as_in_paper: bool = False  # with wide weights, and rates that take no account of the inputs

    @property
    def shapes(self) -> list[Shape]:
        """The sizes, with the user's choices put in."""
        options, targets = self.options, self.coding.targets
        frames = isinstance(self.coding.form, Stream)
        shapes = (
            Shape(
                inputs=self.coding.width,
                hidden=given(options.hidden, (size.hidden,)),
                outputs=targets.width,
                input_nc=given(options.nc, self.input_nc),
                output_nc=given(options.nc, self.output_nc) if targets.task == "regression" else 1,
                tc=given(options.tc, size.tc),
                settle=given(options.settle, size.settle if frames else given(options.tc, size.settle)),
                frames=frames,
                **({} if self.as_in_paper else NARROW),
            )
            for size in self.sizes
        )
        return list(dict.fromkeys(shapes))

    def job(self, dataset: Dataset, shape: Shape) -> Job:
        """With 0 epochs where they are still to be chosen."""
        options = self.options
        config = Config(
            shape,
            options.rule,
            given(options.epochs, self.epochs or 0),
            options.seed,
            options.freeze_hidden,
            class_weights=options.class_weights(dataset),
            random_rounding=not self.as_in_paper,
            **self.recipe,
        )
        job = Job.of(dataset, self.coding, config)
        if options.rule == "paper":
            return job
        # A longer window makes more updates from each sample, so each must be smaller.
        slower = _doublings((job.steps - shape.settle) / self.recipe_tc)
        # An update moves a neuron's input in proportion to the drive of its senders.
        busier = 0 if self.as_in_paper else _doublings(_drive(job) / _USUAL_DRIVE)
        config = replace(
            config,
            first_rate=min(config.first_rate + slower, _SLOWEST_RATE),
            last_rate=min(config.last_rate + slower, _SLOWEST_RATE),
            hidden_rate_offset=config.hidden_rate_offset + busier,
        )
        return replace(job, config=config)


def given[T](choice: T | None, default: T) -> T:
    return default if choice is None else choice


def profile_for(dataset: Dataset, options: Options, few_inputs: bool = False) -> Profile:
    """`few_inputs` asks for one input neuron a column, for a device that holds no more."""
    profile = (
        _paper_profile(dataset, options)
        if dataset.from_paper
        else _table_profile(dataset, options, few_inputs)
    )
    return for_rule(profile)


def for_rule(profile: Profile) -> Profile:
    if profile.options.rule != "paper":
        return profile
    hidden, settle, tc = profile.sizes[-1]
    size = Size(hidden, settle if isinstance(profile.coding.form, Stream) else tc, tc)
    return replace(profile, recipe=recipes.PAPER, sizes=(size,), as_in_paper=True)


def _paper_profile(dataset: Dataset, options: Options) -> Profile:
    if dataset.inputs.width == 1:
        recipe, hidden, nc, tc, epochs = recipes.CURVE, 40, 5, 20, 10_000 if options.rule == "paper" else 1000
    else:
        recipe, hidden, nc, tc, epochs = recipes.SURFACE, 130, 10, 10, 1400
    coding = Coding(dataset.inputs, dataset.targets)
    return Profile(options, coding, recipe, tc, (Size(hidden, tc, tc),), nc, nc, epochs, as_in_paper=True)


def _table_profile(dataset: Dataset, options: Options, few_inputs: bool) -> Profile:
    coding, sizes = Coding(dataset.inputs, dataset.targets), tuple[Size, ...]()
    if _is_pixels(dataset):
        sizes = (Size(64, 1, 8), Size(128, 1, 8))  # trials are too short to show what a narrower one loses
        return Profile(options, coding, recipes.PIXELS, 8, sizes, 1, 16)
    has_classes, columns = dataset.task == "classification", dataset.inputs.width
    ramps = input_ramps(dataset, _CLASS_REACH if has_classes else np.inf)
    if columns > _MANY:
        scaled, _ = dataset.inputs.transform(dataset.train)
        ramps = _without_idle_sides(ramps, (scaled == 0).mean(axis=0) > _SPARSE)
    room = MAX_LAYER_NEURONS // max(given(options.nc, 1), 1)
    if few_inputs or len(ramps) > room:
        ramps = _one_sided(ramps)[: max(room, columns)]
    coding = replace(coding, ramps=ramps)
    # Few columns need finer detail in each, and the more so in the short windows that classes get.
    nc = 1 if few_inputs or columns > 8 else 2 if columns > (4 if has_classes else 2) else 4
    if not has_classes:
        sizes = (Size(16, 2, 8), Size(16, 4, 16), Size(16, 4, 32), Size(32, 8, 32), Size(64, 8, 64))
        return Profile(options, coding, recipes.VALUES, 16, sizes, nc, 4)
    narrow = 16 if dataset.targets.width <= 4 else 32 if dataset.targets.width <= 10 else 64
    sizes = (
        Size(narrow, 2, 8),
        Size(2 * narrow, 2, 8),
        Size(2 * narrow, 2, 16),
        Size(max(2 * narrow, 64), 4, 32),
    )
    return Profile(options, coding, recipes.CLASSES, 8, sizes, nc, 1)


def _without_idle_sides(ramps: tuple[Ramp, ...], sparse: np.ndarray) -> tuple[Ramp, ...]:
    """A sparse column's lower side would fire often and say little. One ramp from the minimum will do."""
    means = {ramp.source: ramp.zero for ramp in ramps if ramp.full < ramp.zero and sparse[ramp.source]}
    return tuple(
        ramp._replace(zero=0.0) if means.get(ramp.source) == ramp.zero else ramp
        for ramp in ramps
        if ramp.zero < ramp.full or ramp.source not in means
    )


def _one_sided(ramps: tuple[Ramp, ...]) -> tuple[Ramp, ...]:
    """Each column's upper side alone, begun below the mean so that little is lost; then the rest."""
    rising: dict[int, Ramp] = {}
    for ramp in ramps:
        if ramp.zero < ramp.full and ramp != ALWAYS_ON:
            rising.setdefault(
                ramp.source, ramp._replace(zero=max(ramp.zero - (ramp.full - ramp.zero) / 2, 0))
            )
    means = {ramp.source: ramp.zero for ramp in reversed(ramps[:-1])}
    tails = (ramp for ramp in ramps[:-1] if ramp.zero != means[ramp.source])
    return (*rising.values(), ALWAYS_ON, *tails)


def _is_pixels(dataset: Dataset) -> bool:
    """Many numbers, a good part of them at their minimum. Two sides would double the network for no gain."""
    if sum(isinstance(column, Measure) for column in dataset.inputs.columns) <= _WIDE:
        return False
    rows = len(dataset.train)
    some, _ = dataset.inputs.transform(dataset.train.take(np.arange(0, rows, 1 + rows // _SOME_ROWS)))
    return bool((some == 0).mean() > _SPARSE)


def _drive(job: Job) -> float:
    codes = job.inputs.frames if isinstance(job.inputs, Sequences) else job.inputs
    codes, tc = codes[:: 1 + len(codes) // _SOME_ROWS], job.config.shape.tc
    full_neurons, spikes = np.divmod(codes.astype(np.int32), tc)
    return float((full_neurons.sum() + np.square(spikes).sum() / tc**2) / len(codes))


def _doublings(ratio: float) -> int:
    return round(log2(max(ratio, 1)))
