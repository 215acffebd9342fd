"""Which input values a table's columns become."""

from itertools import chain

import numpy as np

from samnet.data.choices.evidence import outcomes, relation
from samnet.data.coding import ALWAYS_ON, Ramp
from samnet.data.dataset import Dataset
from samnet.data.inputs import Measure

_FLAG_HEIGHT = 0.5  # a category at full height would outweigh a number of ordinary size
_SURE = 3.5  # standard errors
_FEWEST_NEAR = 8  # rows to compare far values with; beside fewer, two or three could never be sure


def input_ramps(dataset: Dataset, reach: float) -> tuple[Ramp, ...]:
    """`two_sided`, and one more input for a column's extreme values wherever they tell the targets apart."""
    scaled, _ = dataset.inputs.transform(dataset.train)
    targets = dataset.targets.transform(dataset.train)
    *sides, bias = two_sided(scaled, reach)
    sources = list(dataset.inputs.sources())
    tails = []
    for ramp in sides:
        _, column, part = sources[ramp.source]
        if isinstance(column, Measure) and part is None and 0 <= ramp.full <= 1:
            tails += _tails(ramp, column, scaled[:, ramp.source], targets)
    return (*sides, *tails, bias)


def _tails(side: Ramp, column: Measure, scaled: np.ndarray, targets: np.ndarray) -> list[Ramp]:
    """For near values beyond the side's reach, and for far values, which have little of the scale."""
    outward, end = (1, 1.0) if side.full > side.zero else (-1, 0.0)
    bends = [unit for _, unit in column.bends if outward * (unit - 0.5) > 0]
    edge = bends[::outward][0] if bends else end
    found = []
    for start, stop in ((side.full, edge), (edge, end)):
        if outward * (stop - start) <= 0:
            continue
        past = outward * (scaled - start)
        rows = np.flatnonzero((past > 0) & (past <= outward * (stop - start) + 1e-6))
        if start == edge:  # far values must also differ from the largest of the near ones
            rows = np.argsort(-past, kind="stable")[: len(rows) + max(len(rows), _FEWEST_NEAR)]
        if relation(np.maximum(past[rows], 0), outcomes(targets[rows])) > _SURE:
            found.append(Ramp(side.source, start, stop))
    return found


def two_sided(scaled: np.ndarray, reach: float) -> tuple[Ramp, ...]:
    """For each column, one input for how far it is above its mean and one for how far below; then a bias.

    Spikes have no sign, so plain inputs all rise together, and learning one of them disturbs the rest.
    A side is full at the end of the column's range, or `reach` standard deviations out if that is nearer.
    A column of two values stays one input.
    """
    ramps = []
    # Columns are copied out a cache line's worth at a time, as each is then read several times.
    strips = (scaled[:, at : at + 16].copy().T.copy() for at in range(0, scaled.shape[1], 16))
    for source, column in enumerate(chain.from_iterable(strips)):
        mean, spread = float(column.mean(dtype=np.float64)), float(column.std(dtype=np.float64))
        if not spread or np.all((column == 0) | (column == 1)):
            ramps.append(Ramp(source, 0.0, 1 / _FLAG_HEIGHT))
        else:
            ramps += [
                Ramp(source, mean, end)
                for end in (min(mean + reach * spread, 1.0), max(mean - reach * spread, 0.0))
            ]
    return (*ramps, ALWAYS_ON)
