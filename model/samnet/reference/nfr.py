"""The NFR code (eq. 28 to 30). A code is a whole number from 0 to n_c·t_c: the spikes in one window."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Codes = NDArray[np.uint16]


def to_codes(values: ArrayLike, levels: int) -> Codes:
    """Round values in [0, 1] to the code's resolution. Halves round up."""
    return np.floor(np.clip(values, 0, 1) * levels + 0.5).astype(np.uint16)


def spike_count(code: int, neuron: int, tc: int) -> int:
    """Eq. 28: each neuron fills up before the next one starts."""
    return min(max(code - neuron * tc, 0), tc)


def next_spike(count: Any, phase: Any, tc: int) -> tuple[Any, Any]:
    """Eq. 29 without its division: this step's spike and the next phase, starting from phase 0.

    The phase is -step·count mod t_c, which is below `count` exactly at the steps ⌊m·t_c/count⌋.
    """
    spike = phase < count
    return spike, phase - count + spike * tc


def encode(code: int, nc: int, tc: int) -> NDArray[np.uint8]:
    """The spikes of both windows, as [step, neuron]."""
    counts = np.array([spike_count(code, neuron, tc) for neuron in range(nc)])
    phases = np.zeros_like(counts)
    spikes = np.empty((2 * tc, nc), np.uint8)
    for step in range(2 * tc):
        spikes[step], phases = next_spike(counts, phases, tc)
    return spikes
