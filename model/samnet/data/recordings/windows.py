"""Cutting a log, with one row a moment, into windows that cross no group and no gap in time."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from samnet.data.cells.dates import DAY
from samnet.data.cells.text import fold
from samnet.data.recordings.holding import held, usual_holds
from samnet.data.recordings.samples import Cutting, Recordings
from samnet.data.table import Kind, Table, Text, counted
from samnet.errors import SamnetError
from samnet.sequences import numbered

_TIME_NAME = re.compile(
    r"time|stamp|elapsed|uptime|millis|micros"
    r"|^(t|ts|s|ms|us|ns|secs?|seconds?|ticks?|epoch|date|zeit|temps|tiempo|tempo|tijd)([^a-z]|$)",
    re.IGNORECASE,
)
_MOSTLY = 0.9  # of a time column's changes go one way
_MANY_WINDOWS = 20_000
_RATE_TOLERANCE = 1.4  # between the usual steps of two logs


@dataclass(frozen=True)
class Windows:
    """The user's choices. None leaves one to the defaults, or to how a network was trained."""

    window: int | None = None
    hop: int | None = None
    group: str | None = None
    time: str | None = None

    def __post_init__(self) -> None:
        for name, least in (("window", 2), ("hop", 1)):
            if (rows := getattr(self, name)) is not None and not least <= rows < 2**31:
                raise SamnetError(f"--{name} takes a number of rows from {least} up, not {rows}")

    @property
    def given(self) -> list[str]:
        return [f"--{name}" for name, value in vars(self).items() if value is not None]

    def columns(self, log: Table) -> list[int]:
        """The positions of the columns that the user named, which must be there."""
        return log.find(name for name in (self.group, self.time) if name)

    def chosen(self, log: Table, taken: Collection[int], unused: Collection[int]) -> Cutting:
        """For a training log. The columns at `taken` are not the time, and those at `unused` not inputs."""
        assert self.window is not None
        group, time = (log.names[log.find([name])[0]] if name else "" for name in (self.group, self.time))
        _, order = _grouped(log, group)
        time = time or _time_column(log, order, {*taken, *log.find([group] if group else [])}, group)
        holds = usual_holds(log, order, {*unused, *log.find(filter(None, (group, time)))}, self.window)
        return Cutting(self.window, self.hop or max(self.window // 2, 1), group, time, holds=holds)

    def as_trained(self, cutting: Cutting) -> Cutting:
        if self.window not in (None, cutting.window):
            raise SamnetError(f"--window is {self.window}, and the network was trained with {cutting.window}")
        group, time = self.group or cutting.group, self.time or cutting.time
        return replace(cutting, hop=self.hop or cutting.hop, group=group, time=time)


def cut(log: Table, cutting: Cutting, notes: list[str]) -> Recordings:
    """A log may lack the group or the time column of a trained network. It is then one unbroken stretch."""
    for name in (cutting.group, cutting.time):
        if name and not _has(log, name):
            notes.append(f"{log.source} has no column {name!r}, so windows are not cut at its changes")
    groups, order = _grouped(log, cutting.group)
    if (np.diff(order) != 1).any():
        log, groups = log.take(order), groups[order]
    breaks, gaps = np.diff(groups) != 0, 0
    if _has(log, cutting.time):
        steps = _steps(log, log.find([cutting.time])[0], breaks, cutting.group)
        cutting = _with_usual_step(cutting, steps[~breaks], log.source)
        gaps = int((steps > cutting.longest_step).sum())
        breaks |= steps > cutting.longest_step
    elif np.mean(np.diff(order) == 1) > 0.5:  # groups that take turns row by row are not broken by that
        breaks |= np.diff(order) != 1
    firsts = np.flatnonzero(np.append(True, breaks))
    sizes = np.diff(firsts, append=len(log))
    counts = np.maximum((sizes - cutting.window) // cutting.hop + 1, 0)
    if not counts.any():
        part = "stretch between gaps in time" if gaps else "group" if len(firsts) > 1 else ""
        longest = f"every {part} of {log.source}: the longest" if part else f"{log.source}, which"
        raise SamnetError(
            f"a window of {cutting.window:,} rows is longer than {longest} has {counted(sizes.max(), 'row')}"
        )
    stretch, place = numbered(counts)
    starts = firsts[stretch] + place * cutting.hop
    notes.append(_described(log, cutting, len(starts), groups.max() + 1, gaps, int(sizes[counts == 0].sum())))
    return Recordings(
        **vars(log.take(starts + cutting.window - 1)),
        moments=held(log, cutting.holds, firsts, notes),
        starts=starts,
        lengths=np.full(len(starts), cutting.window),
        groups=groups[starts],
        cutting=cutting,
    )


def thinned(windows: Recordings, notes: list[str]) -> Recordings:
    """For training and testing. Nearly equal windows cost time and memory, and teach nothing new."""
    most = max(_MANY_WINDOWS, 2 * len(windows.moments) // int(windows.lengths[0]))
    if len(windows) <= most:
        return windows
    kept = np.linspace(0, len(windows) - 1, most).round().astype(int)
    notes.append(f"{windows.source}: using {most:,} of these windows, evenly spread, as they overlap so much")
    return windows.take(kept)


def with_places(rows: Table) -> tuple[Table, list[str]]:
    """For windows, adds a column with the row at which each ends. Also names the columns that say where."""
    if not isinstance(rows, Recordings) or not rows.cutting:
        return rows, []
    name = "end_row"
    while _has(rows, name):
        name += "_"
    places = [name, *(column for column in (rows.cutting.group, rows.cutting.time) if _has(rows, column))]
    return replace(rows, names=(*rows.names, name), columns=(*rows.columns, rows.row_numbers)), places


def _has(log: Table, name: str) -> bool:
    return bool(name) and fold(name) in map(fold, log.names)


def _grouped(log: Table, name: str) -> tuple[np.ndarray, np.ndarray]:
    """Each row's group, numbered as they first appear, and the order that brings each group together."""
    if not _has(log, name):
        return np.zeros(len(log), int), np.arange(len(log))
    (position,) = log.find([name])
    log = log.with_words(position, ["NA", "na"])
    log.refuse(position, log.missing(position), "is a missing group. Every row needs one")
    _, firsts, index = np.unique(log.categories(position)[1], return_index=True, return_inverse=True)
    groups = firsts.argsort().argsort()[index]
    return groups, np.argsort(groups, kind="stable")


def _time_column(log: Table, order: np.ndarray, taken: Collection[int], group: str) -> str:
    """The finest of the columns that hold dates or times, or are named as a time and mostly go one way.

    The first column needs no such name if it rises at nearly every row.
    """
    first = int(log.names[0] == group)
    found: dict[str, int] = {}
    for position, name in enumerate(log.names):
        kind, is_named = log.kind(position), bool(_TIME_NAME.search(name))
        if (
            position in taken
            or kind == "category"
            or (kind == "number" and position != first and not is_named)
        ):
            continue
        steps = np.diff(_times(log, position, kind)[order])
        rises, falls = int((steps > 0).sum()), int((steps < 0).sum())
        if kind != "number" or (is_named and max(rises, falls) > _MOSTLY * (rises + falls)):
            found[name] = rises + falls
        elif rises > 0.98 * len(steps):
            found[name] = 1
    return max(found, key=found.__getitem__) if any(found.values()) else ""


def _times(log: Table, position: int, kind: Kind) -> np.ndarray:
    """A log with many rows a day may leave the order of 03/04 in doubt, as its days lie close together."""
    column = log.columns[position]
    if kind == "date" and isinstance(column, Text) and column.vocabulary.dates.order_matters.any():
        days = log.numbers(position, kind, day_first=True)
        if 2 * len(np.unique(np.floor(days))) < len(days):
            other = log.numbers(position, kind, day_first=False)
            return min(days, other, key=lambda values: np.ptp(values[~np.isnan(values)]))
    return log.numbers(position, kind).astype(np.float64)


def _steps(log: Table, position: int, breaks: np.ndarray, group: str) -> np.ndarray:
    """From each row to the next, and 0 where a new group begins."""
    kind = "number" if (kind := log.kind(position)) == "category" else kind
    log.refuse(position, log.missing(position), "is a missing time. Every row needs one")
    steps = np.diff(_times(log, position, kind))
    dates = [i for i in range(len(log.names)) if log.kind(i) == "date"] if kind == "time" else []
    if dates:
        steps += np.nan_to_num(np.diff(np.floor(_times(log, dates[0], "date"))))
    elif kind == "time":
        steps[steps < -0.9] += 1  # past midnight
    steps = (steps if kind == "number" else (steps * DAY).round(6)) * ~breaks
    advice = (
        " within each group" if group else ", or name the column that tells recordings apart with --group"
    )
    problem = f"is earlier than the row before, so time runs backwards. Sort the rows by time{advice}"
    log.refuse(position, np.append(False, steps < 0), problem)
    return steps


def _with_usual_step(cutting: Cutting, steps: np.ndarray, source: str) -> Cutting:
    """On an even clock, one lost row is a gap. An uneven clock has more room."""
    if not len(ticks := steps[steps > 0]):
        return cutting
    tick, late = np.quantile(ticks, (0.5, 0.9), method="lower").tolist()
    longest = float(np.clip(tick + 10 * (late - tick), 1.5 * tick, 10 * tick))
    step = float(ticks[ticks <= longest].sum() / (steps <= longest).sum())  # a coarse clock repeats a time
    if cutting.step and len(ticks) > 4 and max(step / cutting.step, cutting.step / step) > _RATE_TOLERANCE:
        raise SamnetError(
            f"{source} has another sampling rate than the training log: {cutting.time!r} moves by "
            f"{step:.3g} from row to row, and in training by {cutting.step:.3g}. "
            "If the rate is the same, write the time in the form and unit that the training log has"
        )
    return replace(cutting, step=cutting.step or step, longest_step=max(longest, cutting.longest_step))


def _described(log: Table, cutting: Cutting, windows: int, groups: int, gaps: int, unused: int) -> str:
    parts = [f"{counted(windows, 'window')} of {cutting.window:,} rows, one every {cutting.hop:,}"]
    if _has(log, cutting.group):
        parts.append(f"{counted(groups, 'group')} in {cutting.group!r}")
    if _has(log, cutting.time):
        parts.append(f"the time is {cutting.time!r}, with {counted(gaps, 'gap')}")
    elif not cutting.time:
        parts.append("no time column to show gaps (name one with --time)")
    if unused:
        parts.append(f"left out {counted(unused, 'row')} in stretches shorter than a window")
    return f"{log.source}: {'; '.join(parts)}"
