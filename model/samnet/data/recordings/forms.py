"""The two forms in which a recording reaches the core. Both need only sums and differences of integers.

Each channel's value is first a level from 0 to FINE. A form makes features of these, from 0 to TOP.
"""

from dataclasses import asdict, dataclass
from typing import Any, ClassVar

import numpy as np

from samnet.config import Shape
from samnet.data import stored
from samnet.data.recordings.samples import covered
from samnet.data.table import counted
from samnet.sequences import Sequences

FINE = 1023
TOP = 2 * FINE

_LARGEST = 10**7


@dataclass(frozen=True)
class Stream:
    """A frame at each time step: every channel's value, and its change since each of `lags` frames ago."""

    kind: ClassVar = "stream"
    lags: tuple[int, ...] = ()
    pool: int = 1  # moments that are averaged into a frame
    lead: int = 0  # first frames that are only looked back to; with none, the first stands for earlier ones
    spiking: tuple[int, ...] = ()  # channels of 0 and 1, which have no changes

    def __str__(self) -> str:
        pooled = f" of {self.pool} moments each" if self.pool > 1 else ""
        lags = f", with differences at lag{'s' * (len(self.lags) > 1)} {', '.join(map(str, self.lags))}"
        return f"a stream of frames{pooled}{lags if self.lags else ''}"

    def names(self, channels: list[str]) -> list[str]:
        smooth = [name for n, name in enumerate(channels) if n not in self.spiking]
        return [*channels, *(f"{name} change over {lag}" for lag in self.lags for name in smooth)]

    def frames(self, lengths: np.ndarray) -> np.ndarray:
        """How many are sent for recordings of these lengths."""
        return lengths // self.pool - self.lead

    def moment_limits(self, shape: Shape) -> tuple[int, int]:
        """A sequence must outlast the settling, and end before an output's tally could be full."""
        low, high = ((frames + shape.settle + self.lead) * self.pool for frames in (1, shape.largest_tally))
        return low, high

    def features(self, levels: np.ndarray, starts: np.ndarray, lengths: np.ndarray) -> Sequences:
        # Frames are laid out by their phase, so that windows share them even if the hop is no whole frame.
        a_phase = len(levels) // self.pool + 1
        places, starts = covered(starts % self.pool * a_phase + starts // self.pool, lengths // self.pool)
        rows, now = places % a_phase * self.pool + places // a_phase, np.arange(len(places))
        first = np.zeros(len(places), int)
        if not self.lead:
            first[starts] = starts
        first = np.maximum.accumulate(first)
        channels = levels.shape[1]
        smooth = [n for n in range(channels) if n not in self.spiking]
        features = np.empty((len(places), channels + len(self.lags) * len(smooth)), np.uint16)
        for n in range(channels):
            features[:, n] = _sums(levels[:, n], rows, rows + self.pool) // self.pool
        for n, lag in enumerate(self.lags):
            into = channels + n * len(smooth)
            values = features[:, smooth]
            features[:, into : into + len(smooth)] = FINE + values - values[np.maximum(now - lag, first)]
        features[:, :channels] *= 2
        return Sequences(features, starts + self.lead, self.frames(lengths))


@dataclass(frozen=True)
class Flat:
    """One row of a table: every channel's mean over each of `pieces` equal parts of the recording."""

    kind: ClassVar = "flat"
    pieces: int
    movement: bool = False  # then also twice its mean change from one moment to the next, without the sign

    def __str__(self) -> str:
        what = "mean and movement" if self.movement else "mean"
        return f"a flat row, with each channel's {what} in {counted(self.pieces, 'part')} of the time"

    def names(self, channels: list[str]) -> list[str]:
        kinds = ("mean", "movement")[: 1 + self.movement]
        return [f"{name} {kind} {n + 1}" for kind in kinds for n in range(self.pieces) for name in channels]

    def features(self, levels: np.ndarray, starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        edges = starts[:, None] + lengths[:, None] * np.arange(self.pieces + 1) // self.pieces
        begins, ends = edges[:, :-1], np.maximum(edges[:, 1:], edges[:, :-1] + 1)
        features = np.empty((len(starts), 1 + self.movement, self.pieces, levels.shape[1]), np.uint16)
        for n, channel in enumerate(levels.T):
            features[:, 0, :, n] = 2 * _sums(channel, begins, ends) // (ends - begins)
            if self.movement:
                changes = np.abs(np.diff(channel.astype(np.int16)))
                moved = _sums(changes, np.maximum(begins - 1, starts[:, None]), ends - 1)
                features[:, 1, :, n] = np.minimum(4 * moved // (ends - begins), TOP)
        return features.reshape(len(starts), -1)


type Form = Stream | Flat


def _sums(values: np.ndarray, begins: np.ndarray, ends: np.ndarray) -> np.ndarray:
    totals = np.cumulative_sum(values, dtype=np.int64, include_initial=True)
    return totals[ends] - totals[begins]


def form_record(form: Form) -> dict[str, Any]:
    fields = {key: list(value) if isinstance(value, tuple) else value for key, value in asdict(form).items()}
    return {"kind": form.kind, **fields}


def load_form(record: Any, channels: int) -> Form:
    def whole(value: Any, low: int, high: int = _LARGEST) -> int:
        stored.require(type(value) is int and low <= value <= high, "'form'")
        return value

    if stored.field(record, "kind", str) == "flat":
        pieces = whole(record.get("pieces"), 1, _LARGEST // 100 // channels)
        return Flat(pieces, stored.field({"movement": False} | record, "movement", bool))
    lags = tuple(whole(lag, 1) for lag in stored.field(record, "lags", list))
    spiking = tuple(whole(n, 0, channels - 1) for n in stored.field(record, "spiking", list))
    form = Stream(lags, whole(record.get("pool"), 1), whole(record.get("lead"), 0), spiking)
    stored.require(record["kind"] == "stream" and len(lags) < 20, "'form'")
    stored.require(form.lead in (0, max(lags, default=0)), "'form'")
    return form
