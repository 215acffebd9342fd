"""From data and the user's few choices to a whole job. The rest is chosen from the training rows."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from samnet import seeding
from samnet.config import Shape
from samnet.data import Dataset
from samnet.data.recordings.samples import Recordings
from samnet.errors import SamnetError
from samnet.hardware.devices import Device, find_device
from samnet.training import fitting, selection
from samnet.training.form_search import plan_recordings
from samnet.training.job import Job, Options
from samnet.training.profiles import Profile, given, profile_for
from samnet.training.trials import FEWEST_ROWS, Trials

# Limits on each trial of a size, which keep the search shorter than a large table's training.
_MOST_ROWS = 40_000
_USUAL_SAMPLES, _USUAL_EPOCHS = 60_000, 8  # whichever is more
_MOST_SYNAPSE_STEPS = 10**11


def plan(dataset: Dataset, options: Options, search: bool = True) -> Job:
    """Without `search` no trial runs: the network is the largest considered, and open epochs stay 0."""
    if isinstance(dataset.train, Recordings):
        return plan_recordings(dataset, options, search)
    if options.form:
        raise SamnetError("--form is for sequences; give --sequence or --window too")
    profile = profile_for(dataset, options)
    device = find_device(options.device) if options.device else None
    fitted, shapes = _fitted(dataset, profile, device) if device else (profile, profile.shapes)
    trials = _SizeTrials(dataset, profile) if search and len(dataset.train) >= FEWEST_ROWS else None

    shape = free = trials.cheapest(profile, profile.shapes) if trials else profile.shapes[-1]
    notes, cost = [], 0.0 if device else None
    if trials and len(profile.shapes) > 1:
        notes.append(_describe_choice(dataset, profile.shapes, free))
    if device and (fitted is not profile or free not in shapes):
        shape = trials.cheapest(fitted, shapes) if trials else shapes[-1]
        cost = trials.loss(fitted, shape, free) if trials else None
        notes.append(
            f"{_described(free)} does not fit the {device.part}, so the network is {_described(shape)}"
        )

    job = fitted.job(dataset, shape)
    if search and given(options.epochs, profile.epochs) is None:
        tried = trials.for_epochs(fitted, shape) if trials else Trials(job)
        epochs = selection.choose_epochs(tried, profile.shapes[-1])
        job = replace(job, config=replace(job.config, epochs=epochs))
    return replace(job, device=device, device_cost=cost, notes=tuple(notes))


def _fitted(dataset: Dataset, profile: Profile, device: Device) -> tuple[Profile, list[Shape]]:
    if shapes := fitting.fitting_shapes(profile, device):
        return profile, shapes
    lean = profile_for(dataset, profile.options, few_inputs=True)
    if shapes := fitting.fitting_shapes(lean, device):
        return lean, shapes
    raise fitting.refusal(lean, device)


class _SizeTrials:
    """Compares shapes with a profile's largest, on the same rows and for the same epochs.

    Epochs are chosen on a pilot, a cheap shape that stands in for most. The user's --epochs play no part,
    so that a short run tries the very network that a whole run would train.
    """

    def __init__(self, dataset: Dataset, profile: Profile) -> None:
        self._whole, self._profile, self._dataset = dataset, profile, dataset
        self._largest, self._pilot = profile.shapes[-1], profile.shapes[(len(profile.shapes) - 1) // 2]
        self._trials: dict[Shape, Trials] = {}
        self._affordable = _MOST_SYNAPSE_STEPS // (self._largest.synapses * self._largest.steps)
        if len(dataset.train) > (rows := max(min(_MOST_ROWS, self._affordable), FEWEST_ROWS)):
            keys = seeding.uniform(profile.options.seed, seeding.FOLDS, len(dataset.train))
            self._dataset = replace(dataset, train=dataset.train.take(np.sort(np.argsort(keys)[:rows])))

    def for_epochs(self, profile: Profile, shape: Shape) -> Trials:
        """On all training rows. A network wider than the pilot overfits sooner, so it stands alone."""
        if shape.hidden <= self._pilot.hidden:
            profile, shape = self._profile, self._pilot
        if self._dataset is self._whole:
            return self._of(profile, shape)
        return Trials(profile.job(self._whole, shape))

    def cheapest(self, profile: Profile, shapes: list[Shape]) -> Shape:
        """The first of `shapes` that is about as good as the largest, or failing that the best."""
        if len(shapes) == 1:
            return shapes[0]
        for shape in shapes:
            if shape == self._largest or self._is_good_enough(self._losses(profile, shape)):
                return shape
        return min(shapes, key=lambda shape: self._losses(profile, shape).mean())

    def loss(self, profile: Profile, shape: Shape, free: Shape) -> float:
        losses, reference = self._losses(profile, shape), self._losses(self._profile, free)
        return round(selection.measured_loss(losses, reference, self._dataset.task)[0], 2)

    def _is_good_enough(self, losses: np.ndarray) -> bool:
        largest, task = self._of(self._profile, self._largest), self._dataset.task
        reference = largest.row_losses(self._epochs)
        if task == "classification" and selection.loses_a_class(losses, reference, largest.held_out_targets):
            return False
        return selection.is_good_enough(losses, reference, task)

    @cached_property
    def _epochs(self) -> int:
        rows = len(self._dataset.train)
        most = max(min(max(_USUAL_SAMPLES, _USUAL_EPOCHS * rows), self._affordable) // rows, 1)
        ladder = [epochs for epochs in selection.epoch_ladder(self._pilot, rows) if epochs <= most]
        return selection.climb(self._of(self._profile, self._pilot), ladder or [most])

    def _losses(self, profile: Profile, shape: Shape) -> np.ndarray:
        return self._of(profile, shape).row_losses(self._epochs)

    def _of(self, profile: Profile, shape: Shape) -> Trials:
        if shape not in self._trials:
            self._trials[shape] = Trials(profile.job(self._dataset, shape))
        return self._trials[shape]


def _described(shape: Shape) -> str:
    return f"{shape} with {shape.settle} + {shape.tc} steps"


def _describe_choice(dataset: Dataset, shapes: list[Shape], chosen: Shape) -> str:
    tolerance = selection.TOLERANCE[dataset.task]
    loss = (
        f"{tolerance} points of accuracy" if dataset.task == "classification" else f"{tolerance:g}% of RMSE"
    )
    if chosen == shapes[-1]:
        return f"chose {_described(chosen)}, as a cheaper network is expected to lose more than {loss}"
    return f"chose {_described(chosen)}, which is expected to come within {loss} of {_described(shapes[-1])}"
