"""Which stretch of a column's values is spread over the code."""

from math import ceil

import numpy as np

INPUT_REACH = 3.0
TARGET_REACH = 10.0  # a clipped target can never be predicted, so long tails are kept


def fit_range(values: np.ndarray, reach: float) -> tuple[float, float, float]:
    """Low, high and median of values, none of them missing.

    The range is that of all values within `reach` widths of the bulk. Cells equal to the median are left out
    when the bulk is measured, so that the few non-zero cells of a sparse column are not taken for outliers.
    """
    ordered = np.sort(values, kind="stable" if values.itemsize == 1 else None).astype(np.float64)
    median = float(ordered[(len(ordered) - 1) // 2] + ordered[len(ordered) // 2]) / 2
    rest = ordered[ordered != median]
    if len(rest) < 4:
        return float(ordered[0]), float(ordered[-1]), median
    tail = ceil(0.05 * len(rest))
    bottom, top = min(rest[tail], median), max(rest[-1 - tail], median)
    slack = reach * (top - bottom)
    near = ordered[(ordered >= bottom - slack) & (ordered <= top + slack)]
    room = 0.1 * (near[-1] - near[0])  # outliers keep a code apart from the largest ordinary value
    return float(max(ordered[0], near[0] - room)), float(min(ordered[-1], near[-1] + room)), median


def to_unit(values: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Map low to 0 and high to 1, column by column, and clip. A constant column gives 0."""
    unit = np.clip(values, low, high)
    unit -= low
    unit /= np.where(high > low, high - low, 1.0)
    return unit


def widen(low: float, high: float, margin: float) -> tuple[float, float]:
    """The range under which low maps to `margin`, and high to 1 - `margin`."""
    extra = (high - low) * margin / (1 - 2 * margin)
    return float(low - extra), float(high + extra)
