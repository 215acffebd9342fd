"""Samples that are sequences of frames, as the codes that a core with frames takes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from samnet.config import Shape
from samnet.reference.nfr import Codes


@dataclass(frozen=True, eq=False)
class Sequences:
    """Sample n is `frames[starts[n] : starts[n] + lengths[n]]`. Samples may overlap, and so share memory."""

    frames: Codes  # [frame, input]
    starts: NDArray[np.int64]
    lengths: NDArray[np.int64]

    @classmethod
    def of(cls, samples: Sequence[Codes]) -> Self:
        lengths = np.array([len(sample) for sample in samples], np.int64)
        return cls(np.concatenate(samples), np.cumsum(lengths) - lengths, lengths)

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, samples: slice | ArrayLike) -> Self:
        """Some of the samples, as rows are picked from an array."""
        picked = samples if isinstance(samples, slice) else np.atleast_1d(samples)
        return type(self)(self.frames, self.starts[picked], self.lengths[picked])

    def pieces(self, counted: int, settle: int) -> tuple[Self, NDArray[np.int64]]:
        """Each sample's frames after `settle`, cut into equal pieces of `counted` or more; and their samples.

        A piece begins with the `settle` frames before it.
        """
        spans = self.lengths - settle
        counts = np.maximum(spans // counted, 1)
        owners, place = numbered(counts)
        begins, ends = (spans[owners] * n // counts[owners] for n in (place, place + 1))
        return type(self)(self.frames, self.starts[owners] + begins, ends - begins + settle), owners

    def sample(self, number: int) -> Codes:
        return self.frames[self.starts[number] :][: self.lengths[number]]


type Inputs = Codes | Sequences  # a table's rows, or sequences for a shape with frames


def numbered(counts: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """For items in runs of these sizes, laid end to end: each item's run, and its place in that run."""
    runs = np.repeat(np.arange(len(counts)), counts)
    return runs, np.arange(len(runs)) - (counts.cumsum() - counts)[runs]


def total_steps(inputs: Inputs, shape: Shape) -> int:
    return int(inputs.lengths.sum()) if isinstance(inputs, Sequences) else len(inputs) * shape.steps


def per_window(results: Codes, inputs: Sequences, shape: Shape) -> np.ndarray:
    """Results as spikes in `tc` steps, the scale of the targets' codes."""
    return results * float(shape.tc) / (inputs.lengths - shape.settle)[:, None]
