"""Values as 32-bit integers, for a CPU without floating point, and the readings at which codes change."""

from collections.abc import Callable
from math import ceil, floor, log10
from typing import NamedTuple

import numpy as np

from samnet.data.cells.dates import DAY
from samnet.data.coding import Coding, Rows
from samnet.data.inputs import Category, Measure
from samnet.data.ranges import Range, corners
from samnet.data.table import EMPTY

MISSING, LARGEST = -(2**31), 2**31 - 1

_ROOMY = 2e8  # a trained range ends below this reading, which leaves room for ten times as much
_FEWEST_STEPS = 1e5  # readings across the near values, unless they were whole numbers
_LONGEST_IN_SECONDS = 30 * 365  # days


class Unit(NamedTuple):
    """A reading is value × 10^`decimals` − `offset`. A date or a time is first counted in `seconds`."""

    decimals: int = 0
    offset: int = 0
    seconds: int = 0

    def values(self, readings: np.ndarray) -> np.ndarray:
        """What a file gives for the same digits: one division rounds as reading them does."""
        times, per = self._ratio
        return (readings + float(self.offset)) * per / times

    def readings(self, values: np.ndarray) -> np.ndarray:
        """The nearest ones, with MISSING for NaN."""
        times, per = self._ratio
        with np.errstate(over="ignore"):
            nearest = np.rint(np.asarray(values, np.float64) * times / per) - float(self.offset)
        return np.nan_to_num(np.clip(nearest, -LARGEST, LARGEST), nan=MISSING).astype(np.int32)

    @property
    def _ratio(self) -> tuple[float, float]:
        a_day = DAY // self.seconds if self.seconds else 1
        return a_day * 10.0 ** max(self.decimals, 0), 10.0 ** max(-self.decimals, 0)


def column_unit(column: Measure | Category) -> Unit:
    if isinstance(column, Category):
        return Unit()
    if column.kind == "number":
        return number_unit(column.scale, column.whole)
    if column.kind == "date" and column.whole:
        return Unit(seconds=DAY)
    start = floor(column.low) if column.kind == "date" else 0
    if column.high - start > _LONGEST_IN_SECONDS:
        return Unit(seconds=60)
    decimals = 3 if column.high - column.low < 0.1 and column.high - start < 2 and not column.whole else 0
    return Unit(decimals, start * DAY * 10**decimals, seconds=1)


def number_unit(scale: Range, whole: bool = False) -> Unit:
    values, units = corners(scale)
    near = int(np.diff(units).argmax())
    low, high = values[near : near + 2]
    if whole and abs(values).max() <= LARGEST:
        return Unit()
    roomy = floor(log10(_ROOMY) - log10(abs(values).max() or _ROOMY))
    fine = ceil(log10(_FEWEST_STEPS) - log10(high - low)) if high > low else roomy
    decimals = int(np.clip(max(roomy, fine), -300, 0 if whole else 300))
    fits = max(abs(low), abs(high)) * 10.0**decimals <= _ROOMY
    return Unit(decimals, 0 if fits else round(np.clip(low * 10.0**decimals, -(2**62), 2**62)))


def row_readings(coding: Coding, rows: Rows) -> np.ndarray:
    """Rows × columns of int32, as samnet_input_codes_int takes them."""
    _, cells = coding.inputs.cells(rows)
    columns = [
        column_unit(column).readings(values)
        if isinstance(column, Measure)
        else np.where(values == EMPTY, MISSING, values)
        for column, values in zip(coding.inputs.used, cells, strict=True)
    ]
    return np.column_stack(columns).astype(np.int32)


def thresholds(code: Callable[[np.ndarray], np.ndarray], levels: int) -> tuple[int, ...]:
    """For a code that never falls as the reading rises: the last reading below each level from 1 up."""
    below, wanted = np.full(levels, MISSING), np.arange(levels)[:, None]
    # A call costs much the same for one reading as for hundreds, so few levels take several bits at once.
    bits = 4 if levels <= 64 else 1
    for shift in range(32 - bits, -1, -bits):
        tried = below[:, None] + (np.arange(1, 2**bits) << shift)
        below += np.count_nonzero(code(tried) <= wanted, axis=1) << shift
    return tuple(below.tolist())
