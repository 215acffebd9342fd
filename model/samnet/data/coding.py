"""From users' rows to the core's codes, and from its results back to users' terms."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from samnet.config import Shape
from samnet.data import stored
from samnet.data.inputs import InputCounts, InputScaling
from samnet.data.table import Table
from samnet.data.targets import ClassScaling, TargetScaling
from samnet.reference.nfr import Codes, to_codes

Rows = Table | np.ndarray

_CELLS_A_BLOCK = 1 << 16


class Ramp(NamedTuple):
    """An input value that rises from 0 to 1 as scaled column `source` goes from `zero` to `full`."""

    source: int
    zero: float
    full: float

    def codes(self, scaled: np.ndarray, levels: int) -> Codes:
        """From the float32 values of the source. The fields may be arrays, with an entry for each column."""
        return to_codes((scaled.astype(np.float64) - self.zero) / (self.full - self.zero), levels)


ALWAYS_ON = Ramp(0, -2.0, -1.0)  # every scaled value is past its top


@dataclass(frozen=True)
class Coding:
    inputs: InputScaling
    targets: TargetScaling
    ramps: tuple[Ramp, ...] = ()  # with none, each scaled column is an input value as it stands

    @property
    def width(self) -> int:
        """Input values."""
        return len(self.ramps) or self.inputs.width

    def input_codes(self, rows: Rows, shape: Shape) -> tuple[Codes, InputCounts]:
        if not self.ramps:
            codes, counts = self.inputs.transform(rows, shape.input_levels)
            return codes.astype(np.uint16, copy=False), counts
        scaled, counts = self.inputs.transform(rows)
        ramps = Ramp._make(map(np.array, zip(*self.ramps, strict=True)))
        codes = np.empty((len(scaled), self.width), np.uint16)
        step = max(1, _CELLS_A_BLOCK // self.width)
        for start in range(0, len(scaled), step):
            block = slice(start, start + step)
            codes[block] = ramps.codes(scaled[block, ramps.source], shape.input_levels)
        return codes, counts

    def target_codes(self, rows: Rows, shape: Shape) -> Codes:
        """A class's output is taught to fire at every step, and the others never."""
        targets = self.targets.transform(rows)
        if isinstance(self.targets, ClassScaling):
            return (targets[:, None] == np.arange(self.targets.width)) * np.uint16(shape.output_levels)
        return to_codes(targets, shape.output_levels)

    def decode(self, results: Codes, shape: Shape) -> np.ndarray:
        """Each row's class index (a tie goes to the first), or rows × targets in the data's units."""
        if isinstance(self.targets, ClassScaling):
            return results.argmax(axis=1)
        return self.targets.inverse(results / shape.output_levels)

    def to_dict(self) -> dict[str, Any]:
        ramps = [ramp._asdict() for ramp in self.ramps]
        return {"inputs": self.inputs.to_dict(), "targets": self.targets.to_dict(), "ramps": ramps}

    @classmethod
    def from_dict(cls, record: Any) -> Self:
        inputs = InputScaling.from_dict(stored.field(record, "inputs", dict))
        ramps = tuple(
            Ramp(stored.field(ramp, "source", int), stored.number(ramp, "zero"), stored.number(ramp, "full"))
            for ramp in stored.field(record, "ramps", list)
        )
        columns = range(inputs.width)
        stored.require(all(ramp.source in columns and ramp.zero != ramp.full for ramp in ramps), "'ramps'")
        return cls(inputs, TargetScaling.from_dict(stored.field(record, "targets", dict)), ramps)
