"""How far a network's weights have moved from where they started."""

from typing import NamedTuple

import numpy as np

from samnet.data.coding import ALWAYS_ON
from samnet.network import Network
from samnet.saved import SavedNetwork

_MOST_INPUTS = 10


class Moved(NamedTuple):
    """In the units of the equations."""

    name: str
    values: int
    changed: int
    rms_before: float
    rms_change: float
    largest_change: float
    saturated: int  # now at an end of their range


def by_layer(before: Network, after: Network) -> list[Moved]:
    parts = []
    for number, (old, new) in enumerate(zip(before.layers, after.layers, strict=True), 1):
        layer = "output" if number == before.shape.layers else f"hidden {number}"
        parts.append(_moved(f"{layer} weights", old[:, :-1], new[:, :-1], before))
        parts.append(_moved(f"{layer} thresholds", old[:, -1], new[:, -1], before))
    return parts


def by_input(origin: SavedNetwork, after: Network) -> list[Moved]:
    """The columns and categories whose weights moved most. A drifting sensor tends to show here."""
    coding, before = origin.coding, origin.network
    sources = [ramp.source for ramp in coding.ramps] or range(coding.width)
    varies = [ramp != ALWAYS_ON for ramp in coding.ramps] or True
    senders = np.repeat(np.where(varies, sources, -1), before.shape.input_nc)
    old, new, names = before.layers[0][:, :-1], after.layers[0][:, :-1], coding.feature_names
    parts = [
        _moved(names[source], old[:, senders == source], new[:, senders == source], before)
        for source in np.unique(senders[senders >= 0])
    ]
    return sorted((part for part in parts if part.changed), key=lambda part: -part.rms_change)[:_MOST_INPUTS]


def _moved(name: str, old: np.ndarray, new: np.ndarray, network: Network) -> Moved:
    unit, limit = 2.0**-network.shape.frac_bits, 2 ** (network.shape.weight_bits - 1)
    change = (new - old) * unit
    return Moved(
        name,
        old.size,
        int(np.count_nonzero(change)),
        float(np.sqrt(np.mean((old * unit) ** 2))),
        float(np.sqrt(np.mean(change**2))),
        float(abs(change).max()),
        int(np.count_nonzero((new == -limit) | (new == limit - 1))),
    )
