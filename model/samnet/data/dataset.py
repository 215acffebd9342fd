"""From a file or a built-in name to training rows, test rows and their scaling."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from samnet.data.builtin import BUILTIN_NAMES, CLASSIC_LOADERS, PAPER_TASKS, classic_table, paper_task
from samnet.data.files import read_table
from samnet.data.inputs import InputScaling, refuse_units
from samnet.data.table import Table, counted, listing
from samnet.data.targets import RegressionScaling, TargetScaling, Task
from samnet.errors import SamnetError

HELD_OUT_SHARE = 0.2
_FEWEST_ROWS_TO_SPLIT = 10
_MOST_INFERRED_CLASSES = 20
_ROW_LABEL = re.compile(r"(?i:(.*[ _.-])?id|index|idx|row|no\.?|#|unnamed: 0|column1)|.*[a-z]I[Dd]")


@dataclass(frozen=True)
class Dataset:
    train: Table
    test: Table | None
    inputs: InputScaling
    targets: TargetScaling
    notes: tuple[str, ...]  # lines for the output: every choice that was made for the user
    from_paper: bool = False  # errors are then measured against targets rounded to the code

    @property
    def task(self) -> Task:
        return self.targets.task


def load_dataset(
    source: str | Path,
    *,
    target: Sequence[str] = (),
    ignore: Sequence[str] = (),
    test: str | Path | None = None,
    task: Task | None = None,
    seed: int = 0,
) -> Dataset:
    """Load a built-in name or a file. Every cell that training or testing will use is checked here."""
    if task not in (None, "regression", "classification"):
        raise SamnetError(f"the task is regression or classification, not {task!r}")
    if not 0 <= seed < 2**32:
        raise SamnetError(f"the seed must be from 0 to {2**32 - 1:,}, not {seed:,}")
    name = source.lower() if isinstance(source, str) else ""
    if name in PAPER_TASKS:
        return _load_paper_task(name, target, ignore, test, task)
    if name not in CLASSIC_LOADERS and not Path(source).suffix and not Path(source).exists():
        raise SamnetError(f"{source} is neither a file nor built-in data ({', '.join(BUILTIN_NAMES)})")
    table = classic_table(name) if name in CLASSIC_LOADERS else read_table(source, target)
    notes = list(table.notes)

    ignored = table.find(ignore)
    positions = _choose_targets(table, target, ignored)
    names = [table.names[i] for i in positions]
    notes.append(f"target: {listing(names)}" + ("" if target else " (by default; choose with --target)"))
    table = _with_targets(table, names, notes)
    chosen = task or _infer_task(table, positions)
    notes.append(f"task: {chosen}" + ("" if task else " (from the target's values; choose with --task)"))
    classes = _classes(table, positions) if chosen == "classification" else None
    if row_labels := _row_labels(table, [*positions, *ignored]):
        notes.append(f"dropped {listing([table.names[i] for i in row_labels])}: it only numbers the rows")

    if test is None:
        train, held_out = _hold_out(table, classes, seed, notes)
    else:
        train, held_out = table, _read_test(test, table, names, notes)
    inputs = InputScaling.fit(train, positions, [*ignored, *row_labels])
    return _checked(Dataset(train, held_out, inputs, TargetScaling.fit(train, chosen, names), tuple(notes)))


def read_rows(source: str, targets: Sequence[str] = ()) -> Table:
    """Every row of a file, or of built-in data, for prediction."""
    name = source.lower()
    if name in PAPER_TASKS:
        return paper_task(name, split=False).train
    return classic_table(name) if name in CLASSIC_LOADERS else read_table(source, targets)


def _load_paper_task(
    name: str, target: Sequence[str], ignore: Sequence[str], test: str | Path | None, task: Task | None
) -> Dataset:
    train, held_out, inputs, targets = paper_task(name)
    if ignore or train.find(target) not in ([], train.find(["y"])) or task not in (None, targets.task):
        raise SamnetError(f"{name} is a fixed {targets.task} task: drop --target, --ignore and --task")
    notes: list[str] = []
    if test is not None:
        held_out = _read_test(test, train, ["y"], notes)
    tested = "no test points" if held_out is None else counted(len(held_out), "test point")
    notes.append(f"{name}: {counted(len(train), 'training point')}, {tested}")
    return _checked(Dataset(train, held_out, inputs, targets, tuple(notes), from_paper=True))


def _choose_targets(table: Table, target: Sequence[str], ignored: list[int]) -> list[int]:
    if len(table.names) == 1 and table.matrix is None:
        raise SamnetError(f"{table.source} has one column. Separate columns with commas, semicolons or tabs")
    if target:
        positions = list(dict.fromkeys(table.find(target)))
        if both := [table.names[i] for i in positions if i in ignored]:
            raise SamnetError(f"{listing(both)} cannot be both a target and ignored")
        return positions
    first = 0 if table.matrix is None else table.matrix.shape[1]
    candidates = [i for i in range(first, len(table.names)) if i not in ignored]
    if not candidates:
        raise SamnetError(
            f"{table.source} has no target: it needs an array y, or a column that is not ignored"
        )
    return candidates[-1:] if table.matrix is None else candidates


def _with_targets(table: Table, names: list[str], notes: list[str]) -> Table:
    lacking = np.logical_or.reduce([table.missing(i) for i in table.find(names)])
    if lacking.all():
        raise SamnetError(f"{table.source}: no row has a value for {listing(names)}")
    if not lacking.any():
        return table
    notes.append(f"{table.source}: skipped {counted(int(lacking.sum()), 'row')} without a target")
    return table.take(~lacking)


def _infer_task(table: Table, positions: list[int]) -> Task:
    if len(positions) > 1:
        return "regression"
    (position,) = positions
    if table.kind(position) != "number":
        labels, _ = table.categories(position)
        if len(labels) > min(_MOST_INFERRED_CLASSES, len(table) // 2):
            refuse_units(table, position, labels)
        return "classification"
    values, counts = np.unique(table.numbers(position), return_counts=True)
    few = 2 <= len(values) <= min(_MOST_INFERRED_CLASSES, len(table) // 2)
    # Many classes are told from counts and ages by being numbered from 0 or 1, and evenly filled.
    numbered = len(values) > 1 and values[0] in (0, 1) and values[-1] - values[0] == len(values) - 1
    even = counts.min() >= max(20, 0.75 * counts.max())
    return "classification" if (values % 1 == 0).all() and (few or (numbered and even)) else "regression"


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


def _row_labels(table: Table, taken: list[int]) -> list[int]:
    """Numeric ID columns. In a file sorted by class they give the answer away, and new rows have others."""
    others = [i for i in range(len(table.names)) if i not in taken]
    if not table.has_header or len(others) < 2:
        return []
    found = []
    for i in others:
        if _ROW_LABEL.fullmatch(table.names[i]) and table.kind(i) == "number":
            values = table.numbers(i)
            if (values % 1 == 0).all() and len(np.unique(values)) > 0.9 * len(values):
                found.append(i)
    return found


def _hold_out(
    table: Table, classes: np.ndarray | None, seed: int, notes: list[str]
) -> tuple[Table, Table | None]:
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


def _read_test(path: str | Path, train: Table, targets: list[str], notes: list[str]) -> Table:
    table = read_table(path, targets)
    notes += table.notes
    if not (table.has_header and train.has_header):
        if len(table.names) != len(train.names):
            raise SamnetError(
                f"{path} has {counted(len(table.names), 'column')} and {train.source} has "
                f"{len(train.names)}. Without a header to match, they need the same columns in the same order"
            )
        table = replace(table, names=train.names, has_header=train.has_header)
    return _with_targets(table, targets, notes)


def _checked(dataset: Dataset) -> Dataset:
    """Scale every row once, to find bad cells before training starts and to add the counts to the notes."""
    notes = [*dataset.notes, *dataset.inputs.notes()]
    targets = dataset.targets
    for label, table in (("training rows", dataset.train), ("test rows", dataset.test)):
        if table is None:
            continue
        notes += dataset.inputs.transform(table, levels=1)[1].notes(label)
        if isinstance(targets, RegressionScaling):
            values, (low, high) = targets.values(table), np.array(targets.ranges).T
            if count := int(((values < low) | (values > high)).sum()):
                notes.append(f"{label}: {counted(count, 'target')} beyond what the network can output")
        elif count := int((targets.transform(table) < 0).sum()):
            notes.append(f"{label}: {counted(count, 'row')} of a class unseen in training, counted as wrong")
    return replace(dataset, notes=tuple(notes))
