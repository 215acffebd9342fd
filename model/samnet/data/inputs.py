"""From the columns of a table to the network's inputs in [0, 1]."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np

from samnet.data import stored
from samnet.data.cells import category_key
from samnet.data.limits import check_limits
from samnet.data.ranges import INPUT_REACH, fit_range, to_unit
from samnet.data.table import Kind, Table, counted, listing
from samnet.errors import SamnetError

_MOST_CATEGORIES = 100
_FEW_CATEGORIES = 10
_CELLS_A_BLOCK = 65_536
_WITH_UNIT = re.compile(r"([-+]?[$€£¥] ?)?[-+]?\d[\d.,]*( ?[^\d]{1,8})?")


@dataclass(frozen=True)
class Measure:
    """A column of numbers or dates: one input."""

    name: str
    kind: Kind
    low: float
    high: float
    fill: float


@dataclass(frozen=True)
class Category:
    """A column of text: one input for each category. The first is the commonest, and fills missing cells."""

    name: str
    categories: tuple[str, ...]


@dataclass(frozen=True)
class Unused:
    """A column that gives no input. It holds its place for files without a header."""

    name: str
    kind: str  # "target", "ignored", or one of _DROPPED


_DROPPED = {"constant": "the same value, or none, in every row", "unique": "a new value in most rows"}

Column = Measure | Category | Unused


@dataclass(frozen=True)
class InputCounts:
    missing: int = 0
    outside: int = 0
    unseen: int = 0

    def notes(self, rows: str) -> list[str]:
        """Lines for the output, about `rows` such as "test rows"."""
        lines = (
            (self.missing, "missing cell", "filled with the training median or commonest category"),
            (self.outside, "value", "outside the trained range, clipped to it"),
            (self.unseen, "cell", "with a category that was rare or unseen in training"),
        )
        return [f"{rows}: {counted(count, noun)} {rest}" for count, noun, rest in lines if count]


@dataclass(frozen=True)
class InputScaling:
    columns: tuple[Column, ...]  # every column of the training table, in order
    by_name: bool  # whether that table had a header

    @classmethod
    def fit(
        cls, train: Table | np.ndarray, targets: Collection[int] = (), ignore: Collection[int] = ()
    ) -> InputScaling:
        """Fit on training rows, leaving out the columns at the positions `targets` and `ignore`."""
        table = _as_table(train)
        roles = dict.fromkeys(ignore, "ignored") | dict.fromkeys(targets, "target")
        columns = tuple(
            Unused(name, roles[i]) if i in roles else _fit_column(table, i)
            for i, name in enumerate(table.names)
        )
        scaling = cls(columns, table.has_header)
        if not scaling.width:
            raise SamnetError("; ".join([f"{table.source} has no column to learn from", *scaling.notes()]))
        check_limits(f"{table.source}, with one column for each category,", cells=scaling.width * len(table))
        return scaling

    @property
    def names(self) -> list[str]:
        """A name for each of the network's inputs."""
        names = []
        for column in self._used:
            if isinstance(column, Category):
                names += [f"{column.name}={category}" for category in column.categories]
            else:
                names.append(column.name)
        return names

    @property
    def width(self) -> int:
        return len(self.names)

    @property
    def _used(self) -> list[Measure | Category]:
        return [column for column in self.columns if not isinstance(column, Unused)]

    def notes(self) -> list[str]:
        notes = []
        for kind, reason in _DROPPED.items():
            if names := [c.name for c in self.columns if isinstance(c, Unused) and c.kind == kind]:
                notes.append(f"dropped {listing(names)}: {reason}")
        return notes

    def transform(
        self, rows: Table | np.ndarray, levels: int | None = None
    ) -> tuple[np.ndarray, InputCounts]:
        """Rows × inputs as float32 in [0, 1], or with `levels` as the nearest integer codes 0…levels."""
        table = _as_table(rows)
        dtype = np.float32 if levels is None else np.min_scalar_type(levels)
        result = np.zeros((len(table), self.width), dtype)
        measures: list[tuple[Measure, int, int]] = []
        missing = unseen = place = 0
        for column, position in zip(self._used, self._locate(table), strict=True):
            if isinstance(column, Measure):
                measures.append((column, position, place))
                place += 1
                continue
            index = table.lookup(position, column.categories, missing=0)
            known = np.flatnonzero(index >= 0)
            result[known, place + index[known]] = levels or 1
            missing += int(table.missing(position).sum())
            unseen += len(table) - len(known)
            place += len(column.categories)
        gaps, outside = _scale_measures(table, measures, result, levels) if measures else (0, 0)
        return result, InputCounts(missing + gaps, outside, unseen)

    def _locate(self, table: Table) -> list[int]:
        if self.by_name and table.has_header:
            return table.find(column.name for column in self._used)
        no_targets = [c for c in self.columns if not (isinstance(c, Unused) and c.kind == "target")]
        width = len(table.names) if table.matrix is None else table.matrix.shape[1]
        for layout in (no_targets, self.columns) if table.matrix is None else (no_targets,):
            if len(layout) == width:
                return [i for i, column in enumerate(layout) if not isinstance(column, Unused)]
        raise SamnetError(
            f"{table.source} has {counted(width, 'column')}. Without a header to match, it needs the "
            f"{len(no_targets)} of the training data, in order: {listing([c.name for c in no_targets])}"
        )

    def to_dict(self) -> dict[str, Any]:
        columns = [
            {"name": c.name, "kind": "category", "categories": list(c.categories)}
            if isinstance(c, Category)
            else dict(vars(c))
            for c in self.columns
        ]
        return {"by_name": self.by_name, "columns": columns}

    @classmethod
    def from_dict(cls, record: Any) -> InputScaling:
        columns = tuple(map(_load_column, stored.field(record, "columns", list)))
        scaling = cls(columns, stored.field(record, "by_name", bool))
        stored.require(scaling.width > 0 and len({c.name for c in columns}) == len(columns), "'columns'")
        return scaling


def _as_table(rows: Table | np.ndarray) -> Table:
    return rows if isinstance(rows, Table) else Table.from_arrays(rows)


def _fit_column(table: Table, position: int) -> Column:
    name, kind = table.names[position], table.kind(position)
    if kind == "category":
        return _fit_category(table, position)
    values = np.ascontiguousarray(table.numbers(position, kind))
    values = values[~np.isnan(values)] if values.dtype.kind == "f" else values
    low, high, fill = fit_range(values, INPUT_REACH) if len(values) else (0.0, 0.0, 0.0)
    # An array keeps its width, so that 28 × 28 images always give 784 inputs.
    if low == high and table.matrix is None:
        return Unused(name, "constant")
    return Measure(name, kind, low, high, fill)


def _fit_category(table: Table, position: int) -> Column:
    name = table.names[position]
    spellings, index = table.categories(position)
    counts = np.bincount(index[index >= 0])
    if len(spellings) < 2:
        return Unused(name, "constant")
    many = len(spellings) > _FEW_CATEGORIES
    if many or counts.max() == 1:
        refuse_units(table, position, spellings)
    if counts.max() == 1 or (many and 2 * len(spellings) > counts.sum()):
        return Unused(name, "unique")
    order = sorted(range(len(spellings)), key=lambda i: (-counts[i], category_key(spellings[i])))
    kept = [spellings[i] for i in order if counts[i] > 1 or not many]
    return Category(name, tuple(kept[:_MOST_CATEGORIES]))


def refuse_units(table: Table, position: int, spellings: list[str]) -> None:
    """Cells such as 12 kg or $5 are measurements, which would be lost as categories."""
    matches = [_WITH_UNIT.fullmatch(spelling) for spelling in spellings[:1000]]
    if all(matches) and len({match.groups() for match in matches if match}) <= 3:
        with_unit = [s for s, match in zip(spellings, matches, strict=False) if match and any(match.groups())]
        problem = "is a number with a unit. Keep only the numbers in this column, or ignore it"
        table.refuse(position, table.lookup(position, with_unit, missing=-1) >= 0, problem)


def _scale_measures(
    table: Table, measures: list[tuple[Measure, int, int]], result: np.ndarray, levels: int | None
) -> tuple[int, int]:
    """Fill the measures' places in `result`, a block of rows at a time. Counts missing and outside values."""
    columns, positions, places = zip(*measures, strict=True)
    low, high, fill = np.array([(c.low, c.high, c.fill) for c in columns]).T.copy()
    sources = [table.numbers(position, column.kind) for column, position, _ in measures]
    whole = table.matrix if table.matrix is not None and positions == tuple(range(len(places))) else None
    into = slice(None) if len(places) == result.shape[1] else list(places)
    missing = outside = 0
    step = max(256, _CELLS_A_BLOCK // len(places))
    for start in range(0, len(table), step):
        rows = slice(start, start + step)
        if whole is not None:
            block = whole[rows, : len(places)].astype(np.float64)
        else:
            block = np.array([source[rows] for source in sources], dtype=np.float64).T
        gaps = np.isnan(block)
        missing += int(np.count_nonzero(gaps))
        outside += int(np.count_nonzero((block < low) | (block > high)))
        np.copyto(block, fill, where=gaps)
        unit = to_unit(block, low, high)
        result[rows, into] = unit if levels is None else np.floor(unit * levels + 0.5)
    return missing, outside


def _load_column(record: Any) -> Column:
    name, kind = stored.field(record, "name", str), stored.field(record, "kind", str)
    if kind == "category":
        return Category(name, stored.categories(record, "categories"))
    if kind in ("number", "date"):
        return Measure(name, kind, *stored.bounds(record), stored.number(record, "fill"))
    stored.require(kind in ("target", "ignored", *_DROPPED), "'kind'")
    return Unused(name, kind)
