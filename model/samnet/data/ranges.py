"""How a column's values are spread over the scale from 0 to 1."""

from math import ceil
from typing import NamedTuple

import numpy as np

# Points (value, unit) between the ends of a scale, at which its slope changes.
Bends = tuple[tuple[float, float], ...]

MARGIN = 0.05  # an output can then err to both sides of the smallest and largest target

_INPUT_REACH, _TARGET_REACH = 3.0, 10.0  # widths of the bulk, beyond which a value is far
_ROOM = 0.1  # of the near values' range, left beyond them for far ones
_TAIL_POINTS = 7  # evenly spread, besides those at the two widest gaps
_STRAY = 10  # a target this many times as far out as the next one is a slip
_SHARE_A_ROW, _LARGEST_SHARE = 0.04, 0.5  # of a target's scale, for its far values


class Range(NamedTuple):
    low: float
    high: float
    bends: Bends = ()


class _Spread(NamedTuple):
    """A column's near values run from `low` to `high`. The far ones are in order of distance."""

    low: float
    high: float
    below: np.ndarray
    above: np.ndarray
    median: float


def _spread(values: np.ndarray, reach: float) -> _Spread:
    """Cells equal to the median do not count towards the bulk, or a sparse column's others would be far."""
    ordered = np.sort(values, kind="stable" if values.itemsize == 1 else None).astype(np.float64)
    median = float(ordered[(len(ordered) - 1) // 2] + ordered[len(ordered) // 2]) / 2
    rest, start, end = ordered[ordered != median], 0, len(ordered)
    if len(rest) >= 4:
        tail = ceil(0.05 * len(rest))
        bottom, top = min(rest[tail], median), max(rest[-1 - tail], median)
        slack = reach * (top - bottom)
        start, end = (
            int(ordered.searchsorted(bottom - slack)),
            int(ordered.searchsorted(top + slack, "right")),
        )
    return _Spread(
        float(ordered[start]), float(ordered[end - 1]), ordered[:start][::-1], ordered[end:], median
    )


def _tail(far: np.ndarray, edge: float, width: float) -> tuple[np.ndarray, np.ndarray]:
    """Some of the far values, and their places from the edge (0) to the farthest (1).

    A place follows the logarithm of the distance, and also the rank, so that groups far out stay apart.
    """
    distance = np.log(abs(far - edge) + width) - np.log(width)
    jumps = np.argsort(np.diff(distance), kind="stable")[-2:]
    chosen = np.unique([*np.linspace(0, len(far) - 1, _TAIL_POINTS).astype(int), *jumps, *(jumps + 1)])
    chosen = chosen[np.diff(far[chosen], prepend=edge) != 0]
    return far[chosen], (distance[chosen] / distance[-1] + np.arange(1, len(chosen) + 1) / len(chosen)) / 2


def fit_input(values: np.ndarray) -> tuple[Range, float]:
    """The scale and the median. Near values fill most of the scale, and far ones share the rest."""
    spread = _spread(values, _INPUT_REACH)
    width = spread.high - spread.low
    low = max(spread.below[-1], spread.low - _ROOM * width) if len(spread.below) else spread.low
    high = min(spread.above[-1], spread.high + _ROOM * width) if len(spread.above) else spread.high
    points = {low: 0.0, high: 1.0}
    for far, edge, end in ((spread.below, spread.low, low), (spread.above, spread.high, high)):
        if len(far) > 1 and far[0] != far[-1] and far[-1] != end and end != edge:
            at_end, at_edge = points.pop(end), (edge - low) / (high - low)
            outer, places = _tail(far, edge, width)
            points |= {edge: at_edge, **dict(zip(outer, at_edge + places * (at_end - at_edge), strict=True))}
    return _through(points), spread.median


def fit_target(values: np.ndarray) -> Range:
    """Far targets get up to half of the scale, by their number. A lone one is clipped."""
    spread = _spread(values, _TARGET_REACH)
    width = spread.high - spread.low
    sides = []
    for far, edge, outward in ((spread.below, spread.low, -1), (spread.above, spread.high, 1)):
        # The near values' slope goes on into the room, so that a small overshoot stays a small error.
        end = edge + outward * min(_ROOM * width, abs(far[-1] - edge)) if len(far) else edge
        far = far[outward * (far - end) > 0]
        while len(far) > 1 and abs(far[-1] - edge) > _STRAY * abs(far[-2] - edge):
            far = far[:-1]
        sides.append((far, end, _SHARE_A_ROW * len(far) if len(far) > 1 and width else 0.0))
    (_, low, lower), (_, high, upper) = sides
    if not lower + upper:
        return Range(*widen(low, high, MARGIN))
    shrink = min(1.0, _LARGEST_SHARE / (lower + upper))
    points = {low: lower * shrink, high: 1 - upper * shrink}
    for (far, end, share), limit in zip(sides, (0, 1), strict=True):
        if share:
            outer, places = _tail(far, end, width)
            points |= dict(zip(outer, points[end] + places * (limit - points[end]), strict=True))
    at, units = np.array(sorted(points.items())).T
    units = MARGIN + (1 - 2 * MARGIN) * units
    slopes = np.diff(at) / np.diff(units)
    ends = {at[0] - MARGIN * slopes[0]: 0.0, at[-1] + MARGIN * slopes[-1]: 1.0}
    return _through(dict(zip(at, units, strict=True)) | ends)


def _through(points: dict[float, float]) -> Range:
    ordered = [(float(value), float(unit)) for value, unit in sorted(points.items())]
    bends: list[tuple[float, float]] = []
    for value, unit in ordered[1:-1]:
        if (bends[-1][1] if bends else 0) < unit < 1:  # rounding can leave two points on one level
            bends.append((value, unit))
    return Range(ordered[0][0], ordered[-1][0], tuple(bends))


def corners(scale: Range) -> tuple[np.ndarray, np.ndarray]:
    """The values and the units of the ends and the bends."""
    values, units = np.array([(scale.low, 0.0), *scale.bends, (scale.high, 1.0)]).T
    return values, units


def to_unit(values: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Map low to 0 and high to 1, column by column, and clip. A constant column gives 0."""
    unit = np.clip(values, low, high)
    unit -= low
    unit /= np.where(high > low, high - low, 1.0)
    return unit


def interpolate(values: np.ndarray, at: np.ndarray, heights: np.ndarray) -> np.ndarray:
    """As np.interp, in steps that give the same bits on every machine and in the exported C."""
    piece = np.searchsorted(at[1:-1], values, "right")
    start, end = heights[piece], heights[piece + 1]
    unit = to_unit(values, at[piece], at[piece + 1])
    return np.minimum(start + unit * (end - start), end)


def widen(low: float, high: float, margin: float) -> tuple[float, float]:
    """The range under which low maps to `margin`, and high to 1 - `margin`."""
    extra = (high - low) * margin / (1 - 2 * margin)
    return float(low - extra), float(high + extra)
