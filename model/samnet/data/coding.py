"""From users' rows to the core's codes, and from its results back to users' terms."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from samnet.config import Shape
from samnet.data import stored
from samnet.data.inputs import InputCounts, InputScaling
from samnet.data.recordings.arrays import from_arrays
from samnet.data.recordings.forms import FINE, TOP, Flat, Form, Stream, form_record, load_form
from samnet.data.recordings.samples import Cutting, Recordings
from samnet.data.table import Table, counted
from samnet.data.targets import ClassScaling, TargetScaling
from samnet.errors import SamnetError
from samnet.reference.nfr import Codes, to_codes
from samnet.sequences import Inputs

Rows = Table | np.ndarray

_CELLS_A_BLOCK = 1 << 16
_CELLS_A_PART = 1 << 21
_FEWEST_ROWS_A_PART = 2048  # of a table, whose every column costs some time in each part


class Ramp(NamedTuple):
    """An input value that rises from 0 to 1 as scaled column `source` goes from `zero` to `full`."""

    source: int
    zero: float
    full: float

    def codes(self, scaled: np.ndarray, levels: int) -> Codes:
        """From the float32 values of the source. The fields may be arrays, with an entry for each column."""
        values = scaled.astype(np.float64)
        values -= self.zero
        values /= self.full - self.zero
        return to_codes(values, levels)


ALWAYS_ON = Ramp(0, -2.0, -1.0)  # every scaled value is past its top


@dataclass(frozen=True)
class Coding:
    inputs: InputScaling
    targets: TargetScaling
    ramps: tuple[Ramp, ...] = ()  # with none, each scaled column is an input value as it stands
    form: Form | None = None  # for recordings; the ramps' sources are then its features
    cutting: Cutting | None = None  # for recordings that are windows of a log

    @property
    def width(self) -> int:
        """Input values."""
        return len(self.ramps) or self.inputs.width

    @property
    def feature_names(self) -> list[str]:
        """Of the ramps' sources."""
        return self.form.names(self.inputs.names) if self.form else self.inputs.names

    def input_codes(self, rows: Rows, shape: Shape) -> tuple[Inputs, InputCounts]:
        blocks, counts = self.input_blocks(rows, shape)
        first, *rest = blocks
        return np.concatenate([first, *rest]) if rest else first, counts

    def input_blocks(self, rows: Rows, shape: Shape) -> tuple[Iterator[Inputs], InputCounts]:
        """As `input_codes`, in parts, since the flat rows of overlapping windows can outgrow their log."""
        if self.form:
            recordings, levels, counts = self.levels(rows)
            return self._recording_codes(recordings, levels, shape), counts
        if not self.ramps:
            codes, counts = self.inputs.transform(rows, shape.input_levels)
            return iter([codes.astype(np.uint16, copy=False)]), counts
        parts = self.inputs.transform_in_parts(rows, max(_CELLS_A_PART // self.width, _FEWEST_ROWS_A_PART))
        coded = [(self._ramp_codes(scaled, shape), counts) for scaled, counts in parts]
        return (codes for codes, _ in coded), sum((counts for _, counts in coded), InputCounts())

    def levels(self, rows: Rows) -> tuple[Recordings, np.ndarray, InputCounts]:
        """The recordings without spare moments, and those moments' channels from 0 to FINE."""
        if not isinstance(rows, Table):
            rows = from_arrays(rows)
        if not isinstance(rows, Recordings):
            raise SamnetError(f"this network takes sequences, and {rows.source} is a table")
        rows, inputs = rows.compact(), self.inputs
        if not rows.cutting:
            inputs = replace(inputs, columns=tuple(inputs.used)) if self.cutting else inputs
            if (channels := len(rows.moments.names)) != len(inputs.columns):
                raise SamnetError(
                    f"{rows.source} has {counted(channels, 'channel')}, and the network was trained on "
                    f"{len(inputs.columns)}. The order of the axes is samples × channels × time"
                )
        return rows, *inputs.transform(rows.moments, FINE)

    def _recording_codes(self, rows: Recordings, levels: np.ndarray, shape: Shape) -> Iterator[Inputs]:
        if isinstance(self.form, Stream):
            _require_lengths(rows, self.form, shape)
            features = self.form.features(levels, rows.starts, rows.lengths)
            yield replace(features, frames=self._ramp_codes(features.frames, shape))
            return
        assert isinstance(self.form, Flat)
        step = max(1, _CELLS_A_PART // self.width)
        for at in range(0, len(rows), step):
            starts, lengths = rows.starts[at : at + step], rows.lengths[at : at + step]
            span = levels[starts.min() : (starts + lengths).max()]
            yield self._ramp_codes(self.form.features(span, starts - starts.min(), lengths), shape)

    @cached_property
    def _all_ramps(self) -> Ramp:
        return Ramp._make(map(np.array, zip(*self.ramps, strict=True)))

    def _ramp_codes(self, sources: np.ndarray, shape: Shape) -> Codes:
        ramps = self._all_ramps
        codes = np.empty((len(sources), self.width), np.uint16)
        step = max(1, _CELLS_A_BLOCK // self.width)
        for start in range(0, len(sources), step):
            block = sources[start : start + step].take(ramps.source, axis=1)
            scaled = scaled_features(block) if self.form else block
            codes[start : start + step] = ramps.codes(scaled, shape.input_levels)
        return codes

    def target_codes(self, rows: Rows, shape: Shape) -> Codes:
        """A class's output is taught to fire at every step, and the others never."""
        targets = self.targets.transform(rows)
        if isinstance(self.targets, ClassScaling):
            return (targets[:, None] == np.arange(self.targets.width)) * np.uint16(shape.output_levels)
        return to_codes(targets, shape.output_levels)

    def decode(self, results: np.ndarray, shape: Shape) -> np.ndarray:
        """Each row's class index (a tie goes to the first), or rows × targets in the data's units.

        The results of sequences must have been through `per_window`.
        """
        if isinstance(self.targets, ClassScaling):
            return results.argmax(axis=1)
        return self.targets.inverse(np.floor(results + 0.5) / shape.output_levels)

    def to_dict(self) -> dict[str, Any]:
        ramps = [ramp._asdict() for ramp in self.ramps]
        record = {"inputs": self.inputs.to_dict(), "targets": self.targets.to_dict(), "ramps": ramps}
        record |= {"form": form_record(self.form)} if self.form else {}
        return record | ({"cutting": self.cutting.to_dict()} if self.cutting else {})

    @classmethod
    def from_dict(cls, record: Any) -> Self:
        inputs = InputScaling.from_dict(stored.field(record, "inputs", dict))
        ramps = tuple(
            Ramp(stored.field(ramp, "source", int), stored.number(ramp, "zero"), stored.number(ramp, "full"))
            for ramp in stored.field(record, "ramps", list)
        )
        form = load_form(record["form"], inputs.width) if "form" in record else None
        cutting = Cutting.from_dict(record["cutting"]) if "cutting" in record else None
        stored.require(bool(ramps) if form else not cutting, "'form'")
        coding = cls(
            inputs, TargetScaling.from_dict(stored.field(record, "targets", dict)), ramps, form, cutting
        )
        sources = range(len(coding.feature_names))
        stored.require(all(ramp.source in sources and ramp.zero != ramp.full for ramp in ramps), "'ramps'")
        return coding


def scaled_features(features: np.ndarray) -> np.ndarray:
    """A form's features as the ramps take them."""
    return (features / TOP).astype(np.float32)


def _require_lengths(rows: Recordings, form: Stream, shape: Shape) -> None:
    low, high = form.moment_limits(shape)
    if (bad := (rows.lengths < low) | (rows.lengths > high)).any():
        n = int(bad.argmax())
        which = "a window" if rows.cutting else f"sample {rows.row_numbers[n]}"
        raise SamnetError(
            f"{rows.source}: {which} has {counted(rows.lengths[n], 'moment')}, and this network, which "
            f"settles for {counted(shape.settle, 'frame')}, takes from {low:,} to {high:,}"
        )
