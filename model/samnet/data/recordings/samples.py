"""A table whose rows each stand for a recording."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import numpy as np

from samnet.data import stored
from samnet.data.table import Table

Holds = tuple[tuple[str, int], ...]  # a column's name, and the rows for which a reading in it stands


@dataclass(frozen=True)
class Cutting:
    """How a log is cut into windows. It is saved with the network, so that a new log is cut the same way."""

    window: int
    hop: int
    group: str = ""
    time: str = ""
    step: float = 0.0  # the usual one from row to row, in seconds or the column's own unit; 0 if unknown
    longest_step: float = 0.0  # a longer one is a gap
    holds: Holds = ()

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"holds": dict(self.holds)}

    @classmethod
    def from_dict(cls, record: Any) -> Self:
        window, hop = (stored.field(record, key, int) for key in ("window", "hop"))
        group, time = (stored.field(record, key, str) for key in ("group", "time"))
        step, longest = (stored.number(record, key) for key in ("step", "longest_step"))
        stored.require(min(window, hop) > 0 and 0 <= step <= longest, "'cutting'")
        holds = stored.field(record, "holds", dict) if "holds" in record else {}
        stored.require(all(type(rows) is int and 0 < rows < 2**31 for rows in holds.values()), "'holds'")
        return cls(window, hop, group, time, step, longest, tuple(holds.items()))


@dataclass(frozen=True, kw_only=True)
class Recordings(Table):
    """Row n holds sample n's targets. The sample is `lengths[n]` rows of `moments`, from `starts[n]` on.

    A window's row is the log's row at which it ends. Windows share their moments, however much they overlap.
    """

    moments: Table
    starts: np.ndarray
    lengths: np.ndarray
    groups: np.ndarray  # each sample's, as a number
    cutting: Cutting | None = None

    def take(self, rows: np.ndarray) -> Self:
        picked = {name: getattr(self, name)[rows] for name in ("starts", "lengths", "groups")}
        return replace(super().take(rows), **picked)

    def arrays(self) -> Iterator[np.ndarray]:
        """Each sample as channels × time, of recordings that came from arrays."""
        assert self.moments.matrix is not None
        for start, length in zip(self.starts, self.lengths, strict=True):
            yield self.moments.matrix[start : start + length].T

    def compact(self) -> Self:
        """Without the moments that no sample holds."""
        rows, starts = covered(self.starts, self.lengths)
        if len(rows) == len(self.moments):
            return self
        return replace(self, moments=self.moments.take(rows), starts=starts)


def covered(starts: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The places that lie in any of these spans, in order, and where each span starts among them."""
    first, ends = starts.min(), starts + lengths
    size = ends.max() - first + 1
    opened = np.bincount(starts - first, minlength=size) - np.bincount(ends - first, minlength=size)
    places = first + np.flatnonzero(opened.cumsum())
    return places, places.searchsorted(starts)
