"""Recordings from arrays of samples × channels × time, and from lists of unequal ones."""

from typing import Any

import numpy as np

from samnet.data.limits import check_limits
from samnet.data.recordings.samples import Recordings
from samnet.data.table import Table, counted, target_table
from samnet.errors import SamnetError


def holds_recordings(x: Any) -> bool:
    """Whether an estimator's X is a 3-D array or a list of 2-D ones, or else has rows of unequal length."""
    if isinstance(x, np.ndarray) and x.dtype != object:
        return x.ndim == 3
    if not isinstance(x, list | tuple | np.ndarray) or not all(map(_is_series, x)) or not len(x):
        return False
    return (len(x[0]) > 0 and _is_series(x[0][0])) or len({len(sample) for sample in x}) > 1


def from_arrays(
    x: Any, y: np.ndarray | None = None, lengths: np.ndarray | None = None, source: str = "the data"
) -> Recordings:
    """A sample ends at its entry in `lengths`, or else where every channel has only NaN left."""
    if isinstance(x, np.ndarray) and x.dtype != object and x.ndim not in (2, 3):
        raise SamnetError(f"{source}: x must be samples × channels × time, and its shape is {x.shape}")
    samples = [_channels(sample, f"{source}, sample {n}") for n, sample in enumerate(x, 1)]
    if not samples:
        raise SamnetError(f"{source} has no samples")
    for n, sample in enumerate(samples, 1):
        if len(sample) != len(samples[0]):
            raise SamnetError(
                f"{source}: sample {n} has {counted(len(sample), 'channel')} and sample 1 has "
                f"{len(samples[0])}. Each sample must be channels × time"
            )
    sizes = np.array([sample.shape[1] for sample in samples])
    lengths = _unpadded(samples, sizes, source) if lengths is None else _checked(lengths, sizes, source)
    total, channels = int(lengths.sum()), len(samples[0])
    check_limits(source, columns=channels, cells=total * channels)
    matrix = np.concatenate([sample.T[:length] for sample, length in zip(samples, lengths, strict=True)])
    starts = lengths.cumsum() - lengths
    if matrix.dtype.kind == "f" and (infinite := np.isinf(matrix)).any():
        row, channel = np.argwhere(infinite)[0]
        raise SamnetError(
            f"{source}, sample {starts.searchsorted(row, 'right')}: channel {channel + 1} is infinite"
        )
    numbers = np.arange(1, len(samples) + 1)
    labels = Table(source, (), (), numbers, False) if y is None else target_table(y, len(samples), source)
    moments = Table.from_arrays(matrix, source=source)
    return Recordings(**vars(labels), moments=moments, starts=starts, lengths=lengths, groups=numbers)


def _is_series(item: Any) -> bool:
    return isinstance(item, list | tuple) or (isinstance(item, np.ndarray) and item.ndim > 0)


def _channels(sample: Any, where: str) -> np.ndarray:
    is_nested = isinstance(sample, np.ndarray) and sample.dtype.kind == "O"
    try:
        channels = np.atleast_2d(sample.tolist() if is_nested else sample)
    except ValueError:
        raise _ragged(where, [np.size(channel) for channel in sample]) from None
    if channels.ndim != 2 or channels.dtype.kind not in "biuf":
        found = f"{channels.dtype} of shape {channels.shape}"
        raise SamnetError(f"{where} must be channels × time of real numbers, not {found}")
    if not channels.size:
        raise SamnetError(f"{where} has no values")
    return channels


def _ragged(where: str, lengths: list[int]) -> SamnetError:
    return SamnetError(
        f"{where} is ragged: its channels have from {min(lengths):,} to {max(lengths):,} values. "
        "Every channel needs a value at every moment"
    )


def _checked(lengths: np.ndarray, sizes: np.ndarray, source: str) -> np.ndarray:
    lengths = lengths.ravel()
    if lengths.shape != sizes.shape or lengths.dtype.kind not in "iuf":
        raise SamnetError(f"{source}: lengths must hold one number for each of the {len(sizes):,} samples")
    if (bad := ~((lengths >= 1) & (lengths <= sizes) & (lengths == lengths.round()))).any():
        n = int(bad.argmax())
        raise SamnetError(
            f"{source}, sample {n + 1}: its length must be a whole number from 1 to {sizes[n]:,}, "
            f"not {lengths[n]}"
        )
    return lengths.astype(np.int64)


def _unpadded(samples: list[np.ndarray], sizes: np.ndarray, source: str) -> np.ndarray:
    """Channels that end apart are ragged, unless gaps elsewhere show that NaN also marks a missing value."""
    lengths, ragged, has_gaps = sizes.copy(), None, False
    for n, sample in enumerate(samples):
        if (present := sample == sample).all():
            continue
        if not present.any():
            raise SamnetError(f"{source}, sample {n + 1} has no values")
        ends = (present * np.arange(1, sizes[n] + 1)).max(axis=1)
        lengths[n] = ends.max()
        has_gaps |= present.sum() < ends.sum()
        if ends.min() < ends.max() and not ragged:
            ragged = _ragged(f"{source}, sample {n + 1}", ends.tolist())
    if ragged and not has_gaps:
        raise ragged
    return lengths
