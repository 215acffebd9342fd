"""Which input values a table's columns become."""

import numpy as np

from samnet.data.coding import ALWAYS_ON, Ramp

_FLAG_HEIGHT = 0.5  # a category at full height would outweigh a number of ordinary size


def two_sided(scaled: np.ndarray, reach: float) -> tuple[Ramp, ...]:
    """For each column, one input for how far it is above its mean and one for how far below; then a bias.

    Spikes have no sign, so plain inputs all rise together, and learning one of them disturbs the rest.
    A side is full at the end of the column's range, or `reach` standard deviations out if that is nearer.
    A column of two values stays one input.
    """
    ramps = []
    for source, column in enumerate(scaled.T):
        mean, spread = float(column.mean(dtype=np.float64)), float(column.std(dtype=np.float64))
        if not spread or np.all((column == 0) | (column == 1)):
            ramps.append(Ramp(source, 0.0, 1 / _FLAG_HEIGHT))
        else:
            ramps += [
                Ramp(source, mean, end)
                for end in (min(mean + reach * spread, 1.0), max(mean - reach * spread, 0.0))
            ]
    return (*ramps, ALWAYS_ON)
