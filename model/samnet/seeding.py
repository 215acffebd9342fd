"""Random numbers from raw PCG64 bits, the one stream that NumPy promises never to change."""

import numpy as np
from numpy.typing import NDArray

WEIGHTS, DITHER, ORDER, FOLDS, TRIMS = range(5)


def uniform(seed: int, purpose: int, count: int, skip: int = 0) -> NDArray[np.float64]:
    """Numbers `skip` to `skip + count` of an endless sequence in [0, 1)."""
    bits = np.random.PCG64([seed, purpose]).advance(skip).random_raw(count)
    return (bits >> np.uint64(11)) / 2.0**53


def shuffled_rows(seed: int, rows: int, epochs: range) -> NDArray[np.int64]:
    """The order of the rows in each epoch, as [epoch, position]. It does not depend on earlier epochs."""
    keys = uniform(seed, ORDER, rows * len(epochs), skip=rows * epochs.start)
    return np.argsort(keys.reshape(len(epochs), rows), axis=1)
