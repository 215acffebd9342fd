"""From a file or a built-in name to training rows, test rows and their scaling."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from samnet.data.builtin import BUILTIN_NAMES, CLASSIC_LOADERS, PAPER_TASKS, classic_table, paper_task
from samnet.data.cells.text import fold
from samnet.data.choices.counters import drop_counters
from samnet.data.choices.spellings import NA_SPELLINGS, settle_spellings, with_na_as_category
from samnet.data.coding import Coding
from samnet.data.inputs import Category, InputScaling, Unused
from samnet.data.reading.files import file_errors, npz_arrays, read_file, read_table
from samnet.data.recordings.files import read_recordings
from samnet.data.recordings.forms import Stream
from samnet.data.recordings.samples import Recordings
from samnet.data.recordings.windows import Windows, cut, thinned
from samnet.data.splitting import hold_out, split_for_task
from samnet.data.table import Table, counted, listing
from samnet.data.targets import ClassScaling, RegressionScaling, TargetScaling, Task
from samnet.errors import SamnetError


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

    @property
    def plain_coding(self) -> Coding:
        """Without ramps; for recordings, a stream of the channels alone."""
        if isinstance(self.train, Recordings):
            return Coding(self.inputs, self.targets, form=Stream(), cutting=self.train.cutting)
        return Coding(self.inputs, self.targets)


def load_dataset(
    source: str | Path,
    *,
    target: Sequence[str] = (),
    ignore: Sequence[str] = (),
    use: Sequence[str] = (),
    missing: Sequence[str] = (),
    skip_rows: int = 0,
    test: str | Path | None = None,
    task: Task | None = None,
    seed: int = 0,
    coding: Coding | None = None,
    sequence: bool = False,
    window: int | None = None,
    hop: int | None = None,
    group: str | None = None,
    time: str | None = None,
) -> Dataset:
    """Load a built-in name or a file. Every cell that training or testing will use is checked here.

    With the `coding` of a trained network, the rows are read and scaled as its own were.
    """
    if task not in (None, "regression", "classification"):
        raise SamnetError(f"the task is regression or classification, not {task!r}")
    if not 0 <= seed < 2**32:
        raise SamnetError(f"the seed must be from 0 to {2**32 - 1:,}, not {seed:,}")
    name = source.lower() if isinstance(source, str) else ""
    if name not in BUILTIN_NAMES and not Path(source).suffix and not Path(source).exists():
        raise SamnetError(f"{source} is neither a file nor built-in data ({', '.join(BUILTIN_NAMES)})")
    if name in BUILTIN_NAMES and skip_rows:
        raise SamnetError(f"--skip-rows is for files, and {name} is built in")
    windows = Windows(window, hop, group, time)
    if name in BUILTIN_NAMES and (sequence or windows.given or (coding and coding.form)):
        raise SamnetError(f"{name} is a built-in table, and holds no sequences")
    if coding:
        _refuse_other_options(coding, target, ignore, use, missing, task)
        coding = _cut_anew(coding, windows, sequence)
    elif windows.given and (sequence or not window):
        problem = (
            "does not go with --sequence, whose samples are cut already" if sequence else "needs --window"
        )
        raise SamnetError(f"{windows.given[0]} {problem}")
    if window and Path(source).suffix.lower() == ".npz":
        with file_errors(Path(source)):
            if npz_arrays(Path(source), ["x"])["x"].ndim > 2:
                raise SamnetError(
                    f"{source} holds samples that are cut already; give --sequence, not --window"
                )

    if name in PAPER_TASKS:
        dataset = _load_paper_task(name, target, [*ignore, *use, *missing], task)
        dataset = replace(dataset, inputs=coding.inputs, targets=coding.targets) if coding else dataset
    elif coding:
        table = classic_table(name) if name in CLASSIC_LOADERS else None
        dataset = _as_trained(table or _read_like(source, coding, skip_rows), coding, test is None, seed)
        windows.columns(dataset.train)
    elif sequence or (Path(source).suffix.lower() == ".ts" and not window):
        recordings, stated = _read_recordings(source, missing, skip_rows)
        dataset = _fitted_recordings(recordings, target, ignore, task or stated, test is None, seed)
    else:
        if name in CLASSIC_LOADERS:
            table = classic_table(name).with_missing(missing)
        else:
            table = read_table(source, target, missing=missing, skip_rows=skip_rows)
        dataset = _fitted(table, target, ignore, use, task, test is None, seed, windows)
    if test is not None:
        skip = 0 if dataset.train.has_header else skip_rows  # a header shows where the rows begin
        trained = dataset.plain_coding
        notes = list(dataset.notes)
        held_out = _labelled(_read_like(test, trained, skip), trained, notes)
        dataset = replace(dataset, test=held_out, notes=tuple(notes))
    return _checked(dataset)


def read_rows(
    source: str | Path,
    coding: Coding | None = None,
    keep: Sequence[str] = (),
    skip_rows: int = 0,
    windows: Windows | None = None,
) -> Table:
    """Every row of a file, or of built-in data, for prediction. The columns in `keep` keep their spelling.

    For a network of sequences, each row is a recording or a window.
    """
    name = source.lower() if isinstance(source, str) else ""
    windows = windows or Windows()
    coding = coding and _cut_anew(coding, windows)
    if name in BUILTIN_NAMES and skip_rows:
        raise SamnetError(f"--skip-rows is for files, and {name} is built in")
    if name in PAPER_TASKS:
        return paper_task(name, split=False).train
    if name in CLASSIC_LOADERS:
        return classic_table(name)
    if not coding:
        return read_table(source, keep, skip_rows=skip_rows)
    if coding.form and not coding.cutting:
        return _read_recordings(source, coding.inputs.format.missing, skip_rows)[0]
    expected = replace(coding.inputs.expected(keep), skip_rows=skip_rows, every_row=not coding.cutting)
    table = read_file(source, expected)
    if not coding.cutting:
        return table
    log, notes = _named_as_trained(table, coding.inputs), list(table.notes)
    windows.columns(log)
    return replace(cut(log, coding.cutting, notes), notes=tuple(notes))


def _cut_anew(coding: Coding, windows: Windows, sequence: bool = False) -> Coding:
    """A trained network's windows keep their length, but may have another hop or other groups."""
    trained = "windows of a log" if coding.cutting else "whole sequences" if coding.form else "a table's rows"
    if windows.given and not coding.cutting:
        raise SamnetError(f"{windows.given[0]} does not suit this network, which was trained on {trained}")
    if sequence and (coding.cutting or not coding.form):
        raise SamnetError(f"--sequence does not suit this network, which was trained on {trained}")
    return replace(coding, cutting=windows.as_trained(coding.cutting)) if coding.cutting else coding


def _named_as_trained(log: Table, inputs: InputScaling) -> Table:
    """A file without a header gets training's names, so that its target, group and time can be found."""
    no_targets = [c for c in inputs.columns if not (isinstance(c, Unused) and c.kind == "target")]
    for columns in () if log.has_header and inputs.by_name else (inputs.columns, no_targets):
        if len(columns) == len(log.names):
            return replace(log, names=tuple(column.name for column in columns), has_header=inputs.by_name)
    return log


def _read_recordings(
    path: str | Path, missing: Sequence[str], skip_rows: int
) -> tuple[Recordings, Task | None]:
    if skip_rows:
        raise SamnetError(f"--skip-rows does not apply to {path}: sequences have no title above them")
    recordings, task = read_recordings(path)
    return replace(recordings.with_missing(missing), moments=recordings.moments.with_missing(missing)), task


def _fitted_recordings(
    recordings: Recordings,
    target: Sequence[str],
    ignore: Sequence[str],
    task: Task | None,
    split: bool,
    seed: int,
) -> Dataset:
    _require_targets(recordings)
    names = [recordings.names[i] for i in dict.fromkeys(recordings.find(target or recordings.names))]
    lengths, channels = recordings.lengths, counted(len(recordings.moments.names), "channel")
    span = (f"{lengths.min():,} to " if np.ptp(lengths) else "") + counted(lengths.max(), "moment")
    notes = [f"{recordings.source}: {counted(len(recordings), 'sequence')} of {channels} and {span}"]
    if len(recordings.moments.names) > lengths.max():
        notes.append(
            "warning: there are more channels than moments. The axes must be samples × channels × time; "
            "if time is the middle one, save x.swapaxes(1, 2)"
        )
    train, held_out, targets = split_for_task(
        _with_targets(recordings, names, notes), names, task, split, seed, notes
    )
    inputs = InputScaling.fit(train.compact().moments, ignore=recordings.moments.find(ignore))
    return Dataset(train, held_out, inputs, targets, tuple(notes))


def _require_targets(recordings: Table) -> None:
    if not recordings.names:
        raise SamnetError(f"{recordings.source} has no target: it needs an array y, or a label on each line")


def _fitted(
    table: Table,
    target: Sequence[str],
    ignore: Sequence[str],
    use: Sequence[str],
    task: Task | None,
    split: bool,
    seed: int,
    windows: Windows,
) -> Dataset:
    notes = list(table.notes)
    ignored, insisted = table.find(ignore), table.find(use)
    marking = windows.columns(table)
    positions = _choose_targets(table, target, ignored if target else ignored + marking)
    if both := [table.names[i] for i in insisted if i in (*ignored, *positions)]:
        raise SamnetError(f"--use names {listing(both)}, which is a target or is ignored")
    names = [table.names[i] for i in positions]
    notes.append(f"target: {listing(names)}" + ("" if target else " (by default; choose with --target)"))
    table = with_na_as_category(table, positions, ignored, notes)
    if windows.window:
        cutting = windows.chosen(table, [*positions, *insisted], [*positions, *ignored])
        marking = table.find(name for name in (cutting.group, cutting.time) if name)
        clocks = [i for i in range(len(table.names)) if table.kind(i) in ("date", "time")]
        ignored += [i for i in (*marking, *clocks) if i not in insisted]
        table = settle_spellings(table, positions, ignored, notes)
        rows: Table = thinned(_with_targets(cut(table, cutting, notes), names, notes), notes)
    else:
        rows = table = settle_spellings(_with_targets(table, names, notes), positions, ignored, notes)
    train, held_out, targets = split_for_task(rows, names, task, split, seed, notes)
    inputs = InputScaling.fit(_moments(train), positions, ignored, insisted)
    inputs = drop_counters(table, train, inputs, targets, insisted, notes)
    return Dataset(train, held_out, inputs, targets, tuple(notes))


def _moments(table: Table) -> Table:
    """The rows that hold the inputs."""
    return table.compact().moments if isinstance(table, Recordings) else table


def _as_trained(table: Table, coding: Coding, split: bool, seed: int) -> Dataset:
    notes = [
        f"target: {listing(coding.targets.names)}; task: {coding.targets.task} (as the network was trained)"
    ]
    table, targets, classes = _labelled(table, coding, notes, settle=True), coding.targets, None
    if isinstance(targets, ClassScaling):
        classes = targets.transform(table)
        problem = f"is not one of the network's classes, which are {listing(targets.labels)}"
        table.refuse(table.find(targets.names)[0], classes < 0, problem)
    train, held_out = hold_out(table, classes, seed, notes) if split else (table, None)
    return Dataset(train, held_out, coding.inputs, targets, tuple(notes))


def _refuse_other_options(
    coding: Coding,
    target: Sequence[str],
    ignore: Sequence[str],
    use: Sequence[str],
    missing: Sequence[str],
    task: Task | None,
) -> None:
    used = {fold(column.name) for column in coding.inputs.used}
    differs = {
        "--target": target and {*map(fold, target)} != {*map(fold, coding.targets.names)},
        "--task": task not in (None, coding.targets.task),
        "--ignore": used & {*map(fold, ignore)},
        "--use": {*map(fold, use)} - used,
        "--missing": {*missing} - {*coding.inputs.format.missing},
    }
    if options := [option for option, found in differs.items() if found]:
        raise SamnetError(
            f"{options[0]} differs from how the network was trained, and its columns cannot change"
        )


def _load_paper_task(name: str, target: Sequence[str], others: Sequence[str], task: Task | None) -> Dataset:
    train, held_out, inputs, targets = paper_task(name)
    if others or train.find(target) not in ([], train.find(["y"])) or task not in (None, targets.task):
        raise SamnetError(
            f"{name} is a fixed {targets.task} task: drop --target, --ignore, --use, --missing and --task"
        )
    return Dataset(train, held_out, inputs, targets, (), from_paper=True)


def _choose_targets(table: Table, target: Sequence[str], ignored: list[int]) -> list[int]:
    if len(table.names) == 1 and table.matrix is None:
        raise SamnetError(
            f"{table.source} has one column. Separate columns with commas, semicolons, tabs or spaces"
        )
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


def _with_targets[T: Table](table: T, names: list[str], notes: list[str]) -> T:
    lacking = np.logical_or.reduce([table.missing(i) for i in table.find(names)])
    if lacking.all():
        raise SamnetError(f"{table.source}: no row has a value for {listing(names)}")
    if not lacking.any():
        return table
    marks = sorted({c for i in table.find(names) for c in table.take(table.missing(i)).spellings(i)} - {""})
    shown = f" ({listing(marks)})" if marks else ""
    notes.append(f"{table.source}: skipped {counted(int(lacking.sum()), 'row')} without a target{shown}")
    return table.take(~lacking)


def _read_like(path: str | Path, coding: Coding, skip_rows: int) -> Table:
    if coding.form and not coding.cutting:
        recordings, _ = _read_recordings(path, coding.inputs.format.missing, skip_rows)
        _require_targets(recordings)
        return recordings
    return read_file(path, replace(coding.inputs.expected(coding.targets.names), skip_rows=skip_rows))


def _labelled(table: Table, coding: Coding, notes: list[str], settle: bool = False) -> Table:
    """The rows that have a target, of a table with the columns that the coding was fitted on.

    `settle` merges slips of spelling as the first training did, so that the same file gives the same codes.
    """
    inputs, targets = coding.inputs, coding.targets
    notes += table.notes
    if not (isinstance(table, Recordings) or (table.has_header and inputs.by_name)):
        if len(table.names) != len(inputs.columns):
            raise SamnetError(
                f"{table.source} has {counted(len(table.names), 'column')} and the training data has "
                f"{len(inputs.columns)}. Without a header, they need the same columns in the same order"
            )
        table = _named_as_trained(table, inputs)
    table = table.with_missing(inputs.format.missing)
    if isinstance(targets, ClassScaling):
        table = table.with_words(table.find(targets.names)[0], targets.labels)
    if coding.cutting:
        table = _settled_as_trained(table, coding, notes) if settle else table
        return thinned(_with_targets(cut(table, coding.cutting, notes), list(targets.names), notes), notes)
    table = _with_targets(table, list(targets.names), notes)
    return _settled_as_trained(table, coding, notes) if settle and not coding.form else table


def _settled_as_trained(table: Table, coding: Coding, notes: list[str]) -> Table:
    columns, targets = coding.inputs.columns, table.find(coding.targets.names)
    worded = [column for column in columns if isinstance(column, Category)]
    known = dict(zip(table.find(c.name for c in worded), (c.categories for c in worded), strict=True))
    for position, categories in known.items():
        table = table.with_words(position, NA_SPELLINGS if NA_SPELLINGS & {*categories} else ())
    if isinstance(coding.targets, ClassScaling):
        known[targets[0]] = coding.targets.labels
    ignored = {c.name for c in columns if isinstance(c, Unused) and c.kind == "ignored"}
    return settle_spellings(
        table, targets, [i for i, name in enumerate(table.names) if name in ignored], notes, known
    )


def _checked(dataset: Dataset) -> Dataset:
    """Scale every row once, to find bad cells before training starts and to add the counts to the notes."""
    notes = [*dataset.notes, *dataset.inputs.notes()]
    targets = dataset.targets
    if dataset.from_paper:
        tested = "no test points" if dataset.test is None else counted(len(dataset.test), "test point")
        notes.append(f"{dataset.train.source}: {counted(len(dataset.train), 'training point')}, {tested}")
    for label, table in (("training rows", dataset.train), ("test rows", dataset.test)):
        if table is None:
            continue
        if isinstance(table, Recordings):
            notes += dataset.plain_coding.levels(table)[2].notes(label)
        else:
            notes += dataset.inputs.transform(table, levels=1)[1].notes(label)
        if isinstance(targets, RegressionScaling):
            values, (low, high) = targets.values(table), np.array(targets.ranges).T
            if count := int(((values < low) | (values > high)).sum()):
                notes.append(f"{label}: {counted(count, 'target')} beyond what the network can output")
        elif count := int((targets.transform(table) < 0).sum()):
            notes.append(f"{label}: {counted(count, 'row')} of a class unseen in training, counted as wrong")
    return replace(dataset, notes=tuple(notes))
