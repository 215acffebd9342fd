"""Which rows are held out for testing, so that every class has its share of them."""

import numpy as np

from samnet.data.choices.task import infer_task
from samnet.data.recordings.samples import Recordings
from samnet.data.recordings.splits import window_splits
from samnet.data.table import Table
from samnet.data.targets import TargetScaling, Task
from samnet.errors import SamnetError

HELD_OUT_SHARE = 0.2
_FEWEST_ROWS_TO_SPLIT = 10


def split_for_task[T: Table](
    table: T, names: list[str], task: Task | None, split: bool, seed: int, notes: list[str]
) -> tuple[T, T | None, TargetScaling]:
    positions = table.find(names)
    chosen = task or infer_task(table, positions)
    notes.append(f"task: {chosen}" + ("" if task else " (from the target's values; choose with --task)"))
    classes = _classes(table, positions) if chosen == "classification" else None
    train, held_out = hold_out(table, classes, seed, notes) if split else (table, None)
    return train, held_out, TargetScaling.fit(train, chosen, names)


def _classes(table: Table, positions: list[int]) -> np.ndarray:
    """Each row's class, numbered in the order of the labels, so that their spelling cannot move the split."""
    if len(positions) > 1:
        raise SamnetError("classification takes one target column; several are for regression")
    name = table.names[positions[0]]
    labels, _ = table.categories(positions[0])
    if len(labels) < 2 or (len(labels) > 2 and 3 * len(labels) > 2 * len(table)):
        found = "the same value in every row" if len(labels) < 2 else "a new value in most rows"
        raise SamnetError(
            f"{table.source}: the target {name!r} has {found}, so it gives no classes to learn. "
            "Choose the column with --target, or the task with --task"
        )
    return TargetScaling.fit(table, "classification", [name]).transform(table)


def hold_out[T: Table](
    table: T, classes: np.ndarray | None, seed: int, notes: list[str]
) -> tuple[T, T | None]:
    if isinstance(table, Recordings) and table.cutting:
        for kept, tested, how in window_splits(table, classes, seed)[:1]:
            notes.append(
                f"held out {len(tested):,} of {len(table):,} windows for testing ({how}); or give --test"
            )
            return table.take(kept), table.take(tested)
        notes.append("no windows held out for testing: the log is too short to leave a margin")
        return table, None
    order = np.random.default_rng(seed).permutation(len(table))
    if classes is not None:
        order = order[np.argsort(classes[order], kind="stable")]
    # Every fifth row of the shuffled classes, laid end to end, gives each class its share.
    stride = round(1 / HELD_OUT_SHARE)
    held = np.zeros(len(table), dtype=bool)
    held[order[stride - 1 :: stride]] = True
    if classes is not None:
        held &= np.bincount(classes)[classes] > 1
    if len(table) < _FEWEST_ROWS_TO_SPLIT or not held.any():
        notes.append(f"no rows held out for testing: {len(table)} are too few")
        return table, None
    how = f"{held.mean():.0%}, seed {seed}" + ("" if classes is None else ", stratified by class")
    notes.append(f"held out {held.sum():,} of {len(table):,} rows for testing ({how}); or give --test")
    return table.take(~held), table.take(held)
