"""What the C of a network for recordings needs, to turn its channels' levels into the core's codes."""

from typing import Any

import numpy as np

from samnet.config import Shape
from samnet.data.coding import Coding, Ramp, scaled_features
from samnet.data.recordings.forms import TOP, Stream
from samnet_flow.export.readings import thresholds

_MOST_FLAT_MOMENTS = 2**31 // TOP  # whose levels the C can sum


def recording_values(shape: Shape, coding: Coding) -> dict[str, Any]:
    """For the templates. A table's network has no `form`."""
    if not (form := coding.form):
        return {"form": None, "streams": False}
    tables: dict[tuple[int, ...], int] = {}

    def feature_input(ramp: Ramp) -> tuple[int, int, int]:
        sign, levels = -1 if ramp.full < ramp.zero else 1, shape.input_levels
        steps = thresholds(lambda x: ramp.codes(scaled_features(np.clip(sign * x, 0, TOP)), levels), levels)
        return tables.setdefault(steps, len(tables)), ramp.source, int(sign < 0)

    streams = isinstance(form, Stream)
    fewest, most = form.moment_limits(shape) if isinstance(form, Stream) else (1, _MOST_FLAT_MOMENTS)
    usual = (shape.steps + form.lead) * form.pool if isinstance(form, Stream) else form.pieces
    return {
        "form": form,
        "streams": streams,
        "cutting": coding.cutting,
        "features": len(coding.feature_names),
        "feature_inputs": [*map(feature_input, coding.ramps)],
        "feature_tables": list(tables),
        "fewest_moments": fewest,
        "most_moments": min(most, 2**32 - 1),
        "usual_moments": coding.cutting.window if coding.cutting else min(usual, most),
    }
