"""Holding out windows. Neighbours share rows, so only whole groups or later stretches of time will do."""

from typing import NamedTuple

import numpy as np

from samnet import seeding
from samnet.data.recordings.samples import Recordings

_PARTS = 5
_MOST_STRETCHES = 3  # each leaves less to train on than the one before


class Split(NamedTuple):
    kept: np.ndarray
    held: np.ndarray
    how: str


def window_splits(windows: Recordings, classes: np.ndarray | None, seed: int) -> list[Split]:
    """Splits that hold out different windows, and keep some of every class. There may be none."""
    classes = np.zeros(len(windows), int) if classes is None else classes
    if splits := _by_group(windows, classes, seed):
        return splits
    rest = np.arange(len(windows))
    while len(splits) < _MOST_STRETCHES and (split := _by_time(windows, classes, rest)):
        splits.append(split)
        rest = split.kept
    return splits


def _by_group(windows: Recordings, classes: np.ndarray, seed: int) -> list[Split]:
    """Groups of a single class are dealt out class by class."""
    _, groups = np.unique(windows.groups, return_inverse=True)
    count = int(groups.max()) + 1
    kinds = np.empty(count, int)
    kinds[groups] = classes
    kinds[groups[kinds[groups] != classes]] = -1
    order, part = np.argsort(seeding.uniform(seed, seeding.FOLDS, count)), np.full(count, -1)
    for kind in np.unique(kinds):
        if len(alike := order[kinds[order] == kind]) > 1:
            part[alike] = np.arange(len(alike)) % _PARTS
    splits = []
    for number in range(part.max() + 1):
        held = part[groups] == number
        if _variety(classes[~held]) == _variety(classes):
            how = f"{(part == number).sum():,} of {count:,} whole groups, seed {seed}"
            splits.append(Split(np.flatnonzero(~held), np.flatnonzero(held), how))
    # Where most classes have only one group, the groups that can be spared would test next to nothing.
    return splits if splits and 2 * _variety(classes[splits[0].held]) > _variety(classes) else []


def _by_time(windows: Recordings, classes: np.ndarray, among: np.ndarray) -> Split | None:
    """The last fifth; or that of each class, where the classes were recorded one after another."""
    groups, classes, length = windows.groups[among], classes[among], int(windows.lengths[0])
    places = windows.starts[among] + 2 * length * groups  # no margin is needed between groups
    of_groups = " of each group" if np.ptp(groups) else ""
    for blocks, whose in ((groups, of_groups), (classes, " of each class")):
        order = np.lexsort((places, blocks))
        ends = blocks[order].searchsorted(blocks[order], "right")
        held = np.empty(len(among), bool)
        held[order] = ends - np.arange(len(among)) <= np.bincount(blocks)[blocks[order]] // _PARTS
        tested = np.sort(places[held])
        kept = tested.searchsorted(places - 2 * length, "right") == tested.searchsorted(places + 2 * length)
        is_mixed = _variety(classes[held]) == _variety(classes) or blocks is classes
        if held.any() and is_mixed and _variety(classes[kept]) == _variety(classes):
            how = f"the last fifth in time{whose}, with a margin of {length:,} rows"
            return Split(among[kept], among[held], how)
    return None


def _variety(classes: np.ndarray) -> int:
    return len(np.unique(classes))
