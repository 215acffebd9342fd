"""Numbers to input spike times."""

from dataclasses import dataclass

import numpy as np

INTERVAL = 6.0  # ms; inputs fire between 0 and this
MIN_RESPONSE = 0.1  # a field that responds less stays silent


def unit_scale(values: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Map low..high to 0..1, clipping. A constant column maps to 0."""
    half_span = high / 2 - low / 2  # halved so that the widest range of floats does not overflow
    return (np.clip(values, low, high) / 2 - low / 2) / np.where(half_span > 0, half_span, 1)


def receptive_fields(unit: np.ndarray, fields: int) -> np.ndarray:
    """Spike times of `fields` Gaussian fields for each value in 0..1; a stronger response is earlier."""
    centres = (2 * np.arange(1, fields + 1) - 3) / 2 / (fields - 2)
    sigma = 1 / (1.5 * (fields - 2))
    response = np.exp(-(((unit[..., None] - centres) / sigma) ** 2) / 2)
    return np.where(response >= MIN_RESPONSE, INTERVAL * (1 - response), np.inf)


@dataclass(frozen=True)
class InputCode:
    """How each column becomes spikes. Every array has one entry a column."""

    low: np.ndarray
    high: np.ndarray
    neurons: np.ndarray  # 0 for a constant column, 1 for a single spike, or the number of fields
    reference_time: float

    @classmethod
    def from_rows(cls, x: np.ndarray, fields: int, reference_time: float) -> InputCode:
        low, high = x.min(axis=0), x.max(axis=0)
        two_valued = ((x == low) | (x == high)).all(axis=0)
        neurons = np.where(low == high, 0, np.where(two_valued, 1, fields))
        # One wild value must not squeeze all the others into a single field.
        bottom, top = np.quantile(x, [0.05, 0.95], axis=0, method="nearest")
        with np.errstate(over="ignore"):
            margin = np.where(top > bottom, top / 2 - bottom / 2, np.inf)
            return cls(
                np.maximum(low, bottom - margin), np.minimum(high, top + margin), neurons, reference_time
            )

    @property
    def size(self) -> int:
        return int(self.neurons.sum()) + 1

    def encode(self, x: np.ndarray) -> np.ndarray:
        """Spike times [row, input neuron]: each column's neurons, then the reference spike."""
        times = np.full((len(x), self.size), self.reference_time)
        start = 0
        for column in np.flatnonzero(self.neurons):
            unit, count = unit_scale(x[:, column], self.low[column], self.high[column]), self.neurons[column]
            times[:, start : start + count] = (
                INTERVAL * unit[:, None] if count == 1 else receptive_fields(unit, count)
            )
            start += count
        return times
