"""Choosing the form of recordings, and the epochs, from trials on held-out training samples."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from samnet.config import Shape
from samnet.data import Dataset
from samnet.hardware.devices import Device, find_device
from samnet.training import fitting, selection
from samnet.training.forms import Candidate, candidates
from samnet.training.job import Job, Options
from samnet.training.trials import Trials, can_try

_STREAM_LEAD = 0.02  # a stream wins a near tie, as it needs no buffer and can give running answers


class _Entry(NamedTuple):
    candidate: Candidate
    shape: Shape


class _Outcome(NamedTuple):
    losses: np.ndarray  # for each held-out sample
    rank: float  # the lower, the better


def plan_recordings(dataset: Dataset, options: Options, search: bool) -> Job:
    device = find_device(options.device) if options.device else None
    entries = [_Entry(found, found.profile.shapes[0]) for found in candidates(dataset, options)]
    fitted = _fitted(entries, device) if device else entries
    judge = _Judge(dataset) if search and can_try(dataset, options.seed) else None
    chosen = free = judge.best(entries) if judge else entries[0]
    notes, cost = [], 0.0 if device else None
    if judge and len(entries) > 1:
        notes.append(f"chose {_form(free)}: the best of {len(entries)} forms on held-out training samples")
    else:
        notes.append(f"the form is {_form(free)}")
    if device and not any(
        entry.candidate is free.candidate and entry.shape == free.shape for entry in fitted
    ):
        chosen = judge.best(fitted) if judge else fitted[0]
        cost = judge.loss(chosen, free) if judge else None
        notes.append(
            f"{free.shape} does not fit the {device.part}, so it is {chosen.shape}, on {_form(chosen)}"
        )
    job = chosen.candidate.profile.job(dataset, chosen.shape)
    if search and options.epochs is None:
        job = replace(
            job, config=replace(job.config, epochs=selection.choose_epochs(Trials(job), chosen.shape))
        )
    return replace(job, device=device, device_cost=cost, notes=tuple(notes))


def _form(entry: _Entry) -> str:
    return str(entry.candidate.profile.coding.form)


def _fitted(entries: list[_Entry], device: Device) -> list[_Entry]:
    fitted = [
        _Entry(found, shape)
        for found, _ in entries
        for shape in fitting.fitting_shapes(found.profile, device)
    ]
    if not fitted:
        raise fitting.refusal(min(entries, key=lambda entry: entry.shape.synapses).candidate.profile, device)
    return fitted


class _Judge:
    """Keeps only each trial's outcome, since the frames of a long log are large."""

    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset
        self._outcomes: dict[tuple[str, Shape], _Outcome] = {}

    def best(self, entries: list[_Entry]) -> _Entry:
        if len(entries) == 1:
            return entries[0]
        usual = [entry for entry in entries if not entry.candidate.is_reserve] or entries
        best, overall = (min(some, key=lambda e: self._outcome(e).rank) for some in (usual, entries))
        losses = self._outcome(best).losses, self._outcome(overall).losses
        return overall if selection.is_clearly_worse(*losses, self._dataset.task) else best

    def loss(self, entry: _Entry, free: _Entry) -> float:
        losses = self._outcome(entry).losses, self._outcome(free).losses
        return round(selection.measured_loss(*losses, self._dataset.task)[0], 2)

    def _outcome(self, entry: _Entry) -> _Outcome:
        if (key := (_form(entry), entry.shape)) not in self._outcomes:
            trials = Trials(entry.candidate.profile.job(self._dataset, entry.shape))
            epochs = selection.recording_ladder(trials.job)[0]
            losses = trials.row_losses(epochs)
            # Few samples give many ties in the count of wrong answers, which the codes' error breaks.
            soft = trials.code_error(epochs) / len(losses) / entry.shape.output_levels**2
            lead = _STREAM_LEAD if entry.shape.frames and self._dataset.task == "classification" else 0
            self._outcomes[key] = _Outcome(losses, losses.mean() + soft / 4 - lead)
        return self._outcomes[key]
