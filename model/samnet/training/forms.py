"""The forms in which a network might take recordings, each with its inputs, size and rates."""

from dataclasses import replace

import numpy as np

from samnet.data import Dataset
from samnet.data.coding import scaled_features
from samnet.data.ramps import two_sided
from samnet.data.recordings.forms import Flat, Form, Stream
from samnet.data.recordings.samples import Recordings
from samnet.training import recipes
from samnet.training.job import Options
from samnet.training.profiles import Profile, Size


def form_profile(dataset: Dataset, options: Options) -> Profile:
    assert isinstance(dataset.train, Recordings)
    rows, levels, _ = dataset.plain_coding.levels(dataset.train)
    form: Form
    if options.form == "flat":
        form = Flat(max(2, min(int(np.median(rows.lengths)), 40 // dataset.inputs.width)))
        features = form.features(levels, rows.starts, rows.lengths)
    else:
        pool = max(1, int(rows.lengths.min()) // 48)
        lags = tuple(lag for lag in (1, 3, 9) if 3 * lag * pool <= rows.lengths.min())
        form = Stream(lags, pool, max(lags, default=0) if rows.cutting else 0)
        features = form.features(levels, rows.starts, rows.lengths).frames
    coding = replace(dataset.plain_coding, form=form, ramps=two_sided(scaled_features(features), 2.0))
    recipe = recipes.CLASSES if dataset.task == "classification" else recipes.VALUES
    return Profile(options, coding, recipe, 8, (Size(32, 2, 16),), 1, 4, epochs=30)
