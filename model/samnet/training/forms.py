"""The forms in which a network might take recordings, each with its inputs, size and rates."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from samnet.data import Dataset
from samnet.data.coding import Ramp, scaled_features
from samnet.data.ramps import two_sided
from samnet.data.recordings.forms import FINE, Flat, Form, Stream
from samnet.data.recordings.samples import Recordings
from samnet.training import recipes
from samnet.training.job import Options
from samnet.training.profiles import Profile, Size, for_rule, given

_FEATURES, _MANY_FEATURES = 40, 160  # each takes two inputs
_WEIGHTS = 3000  # with room to spare in an iCE40UP5K's block RAM
_WIDTHS = (64, 48, 32)
_LAGS = (1, 3, 9, 27)
_FRAMES = 48  # a neuron remembers about ten, so a longer recording is also tried in coarser frames
_MOST_FRAMES = 1024
_LONGEST_SETTLE = 6
_TRIMMED = 50  # moments; in shorter recordings each position tends to have its own meaning
_REACH = {"classification": 2.0, "regression": 3.0}  # standard deviations
_SOME_MOMENTS = 500_000


class Candidate(NamedTuple):
    profile: Profile
    is_reserve: bool  # it is taken only if it is clearly better than the others


def candidates(dataset: Dataset, options: Options) -> list[Candidate]:
    """The first is the one to take where there are too few samples for trials."""
    train = dataset.train
    assert isinstance(train, Recordings)
    _, levels, _ = dataset.plain_coding.levels(train)
    spiking = tuple(n for n, channel in enumerate(levels.T) if ((channel == 0) | (channel == FINE)).all())
    channels, are_spikes = levels.shape[1], len(spiking) == levels.shape[1]
    streams = dict.fromkeys(_streams(train, channels, spiking, options), False)
    flats = _flats(int(np.median(train.lengths)), channels, are_spikes)
    if options.form:
        forms = streams if options.form == "stream" else flats
    elif channels > _MANY_FEATURES // 2:
        forms = streams
    else:
        forms = streams | flats if are_spikes else flats | streams
    count = max(_SOME_MOMENTS // int(train.lengths.mean()), 100)
    some, levels, _ = dataset.plain_coding.levels(
        train.take(np.arange(0, len(train), 1 + len(train) // count))
    )
    return [
        Candidate(_profile(dataset, options, form, _ramps(form, some, levels, dataset.task)), is_reserve)
        for form, is_reserve in forms.items()
    ]


def _streams(train: Recordings, channels: int, spiking: tuple[int, ...], options: Options) -> list[Form]:
    usual, smooth = int(np.median(train.lengths)), channels - len(spiking)
    if not smooth:
        return [Stream(spiking=spiking)]
    coarsest = max(int(train.lengths.min()) // (given(options.settle, 0) + 4), 1)
    forms: list[Form] = []
    for pool in (round(usual / _FRAMES), -(-usual // _MOST_FRAMES)):
        pool = min(max(pool, 1), coarsest)
        # A window's first frames are only looked back to, so its lags cost it frames.
        longest = usual // pool // (4 if train.cutting else 2)
        room = max((_FEATURES - channels) // smooth, int(channels <= _FEATURES))
        lags = tuple(lag for lag in _LAGS if lag <= longest)[:room]
        forms.append(Stream(lags, pool, max(lags, default=0) if train.cutting else 0, spiking))
    return forms


def _flats(length: int, channels: int, are_spikes: bool) -> dict[Form, bool]:
    """Each, and whether it is a reserve."""
    forms: dict[Form, bool] = {}
    for features, movement in ((_FEATURES, True), (_FEATURES, False), (_MANY_FEATURES, False)):
        pieces = min(features // channels // (1 + movement), length // (1 + movement))
        if pieces or not movement:
            forms.setdefault(Flat(max(pieces, 1), movement), are_spikes or features > _FEATURES)
    return forms


def _ramps(form: Form, some: Recordings, levels: np.ndarray, task: str) -> tuple[Ramp, ...]:
    if isinstance(form, Flat):
        return two_sided(scaled_features(form.features(levels, some.starts, some.lengths)), _REACH[task])
    frames = form.features(levels, some.starts, some.lengths).frames
    *sides, bias = two_sided(scaled_features(frames), _REACH[task])
    spikes = (Ramp(source, 0.0, 1.0) for source in form.spiking)
    return (*spikes, *(ramp for ramp in sides if ramp.source not in form.spiking), bias)


def _profile(dataset: Dataset, options: Options, form: Form, ramps: tuple[Ramp, ...]) -> Profile:
    assert isinstance(dataset.train, Recordings)
    has_classes, coding = (
        dataset.task == "classification",
        replace(dataset.plain_coding, form=form, ramps=ramps),
    )
    outputs = dataset.targets.width * (1 if has_classes else 4)
    narrowest = _WIDTHS[0] if outputs > 16 else _WIDTHS[-1]
    hidden = next((width for width in _WIDTHS if width * (len(ramps) + outputs) <= _WEIGHTS), narrowest)
    if isinstance(form, Stream):
        settle = min(int(form.frames(dataset.train.lengths).min()) // 4, _LONGEST_SETTLE)
        recipe = recipes.STREAM_CLASSES if has_classes else recipes.STREAM_VALUES
        size, suited = Size(hidden, settle, 16), 2 * recipe["piece"]
    elif has_classes:
        recipe, size, suited = recipes.CLASSES, Size(hidden, 2, 16), 8
    else:
        recipe, size, suited = recipes.VALUES, Size(hidden, 4, 32), 16
    # Not for amounts, as one may be the very time at which something happens.
    is_whole = has_classes and not dataset.train.cutting
    if isinstance(form, Flat) and is_whole and np.median(dataset.train.lengths) >= _TRIMMED:
        recipe = recipe | {"trim": 0.05}
    return for_rule(Profile(options, coding, recipe, suited, (size,), 1, 4))
