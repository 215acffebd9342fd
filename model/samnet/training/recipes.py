"""Rates and initial weights, as fields of `Config`. docs/accuracy.md says how they were chosen."""

from typing import Any

Recipe = dict[str, Any]

PAPER: Recipe = {
    "reset": 0.5,
    "window": 0.125,
    "first_rate": 13,
    "last_rate": 13,
    "hidden_rate_offset": 0,
    "threshold_rate_offset": 2,
    "hidden_weight_range": 1.0,
    "inner_weight_range": 1.0,
    "output_weight_range": 1.0,
    "hidden_threshold_range": 1.0,
    "output_threshold_range": 1.0,
    "scale_by_fan_in": False,
}

# A few exact points. Learning stops by itself once they fit, and small steps keep the curve smooth.
CURVE: Recipe = {
    "reset": 0.625,
    "window": 0.75,
    "dither_bits": 7,
    "first_rate": 13,
    "last_rate": 15,
    "hidden_rate_offset": -1,
    "hidden_weight_range": 2.4,
    "output_weight_range": 0.1,
    "hidden_threshold_range": 1.6,
}

# Many exact points, to be fitted to within a code step.
SURFACE: Recipe = {
    "dither_bits": 6,
    "first_rate": 12,
    "last_rate": 16,
    "hidden_rate_offset": -1,
    "threshold_rate_offset": 2,
    "hidden_weight_range": 2.0,
}

CLASSES: Recipe = {
    "window": 0.75,
    "first_rate": 9,
    "last_rate": 14,
    "threshold_rate_offset": -2,
    "hidden_weight_range": 0.5,
}

VALUES: Recipe = {
    "reset": 0.75,
    "window": 0.75,
    "dither_bits": 7,
    "first_rate": 10,
    "last_rate": 15,
    "hidden_weight_range": 0.25,
    "hidden_threshold_range": 0.7,
}

# Hundreds of inputs that all rise together, such as pixels.
PIXELS: Recipe = {
    "reset": 0.75,
    "first_rate": 11,
    "last_rate": 15,
    "hidden_rate_offset": -1,
    "hidden_weight_range": 0.25,
}

# A stream holds one target for many steps. In long samples, or at a table's rates, the network would learn
# only to echo the last target.
STREAM_CLASSES: Recipe = CLASSES | {"first_rate": 12, "last_rate": 17, "piece": 32}
STREAM_VALUES: Recipe = VALUES | {"reset": 0.5, "first_rate": 11, "last_rate": 16, "piece": 32}
