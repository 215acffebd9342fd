"""From the columns of a table to the network's inputs in [0, 1]."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from samnet.data import stored
from samnet.data.cells.counted_dates import FORMS, counted_days, counted_form
from samnet.data.cells.dates import DAY, spell_date
from samnet.data.cells.vocabulary import loose_key
from samnet.data.choices.unread import refuse_unread_quantities
from samnet.data.cycles import PERIODS, TITLES, WAVES, Wave, spanned_cycles
from samnet.data.limits import check_limits
from samnet.data.ranges import Bends, Range, corners, fit_input, interpolate, to_unit
from samnet.data.reading.file_format import Expected, FileFormat
from samnet.data.table import EMPTY, LARGEST_NUMBER, Kind, Table, counted, listing
from samnet.errors import SamnetError

_MOST_CATEGORIES = 100
_FEW_CATEGORIES = 10
_CELLS_A_BLOCK = 65_536


@dataclass(frozen=True)
class Measure:
    """A column of numbers, dates or times: one input for its value, then one for each wave of its cycles."""

    name: str
    kind: Kind
    low: float
    high: float
    fill: float
    bends: Bends = ()
    whole: bool = False  # training had only whole numbers, days or (for times) seconds
    cycles: tuple[str, ...] = ()
    day_first: bool | None = None
    counted_in: str = ""  # for dates that were written as numbers

    @property
    def scale(self) -> Range:
        return Range(self.low, self.high, self.bends)

    @property
    def waves(self) -> list[Wave]:
        return [wave for cycle in self.cycles for wave in WAVES[cycle]]

    def read(self, table: Table, position: int) -> np.ndarray:
        if self.counted_in and table.kind(position) == "number":
            days = counted_days(table.numbers(position), self.counted_in)
            table.refuse(position, np.isnan(days) & ~table.missing(position), f"is not in {self.counted_in}")
            return days
        return table.numbers(position, self.kind, self.day_first, (self.low, self.high))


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


_DROPPED = {
    "constant": "the same value, or none, in every row",
    "unique": "text with a new value in most rows; --use keeps it",
    "counter": "it only counts the rows; --use keeps it",
}

Column = Measure | Category | Unused


@dataclass(frozen=True)
class InputCounts:
    missing: int = 0
    outside: int = 0
    unseen: int = 0

    def __add__(self, other: InputCounts) -> InputCounts:
        return InputCounts(
            self.missing + other.missing, self.outside + other.outside, self.unseen + other.unseen
        )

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
    format: FileFormat = field(default_factory=FileFormat)

    @classmethod
    def fit(
        cls,
        train: Table | np.ndarray,
        targets: Collection[int] = (),
        ignore: Collection[int] = (),
        use: Collection[int] = (),
    ) -> InputScaling:
        """Fit on training rows, without the columns at `targets` and `ignore`, and with those at `use`."""
        table = _as_table(train)
        roles = dict.fromkeys(ignore, "ignored") | dict.fromkeys(targets, "target")
        columns = tuple(
            Unused(name, roles[i]) if i in roles else _fit_column(table, i, i in use)
            for i, name in enumerate(table.names)
        )
        scaling = cls(columns, table.has_header, table.format)
        if not (width := scaling.width):
            raise SamnetError("; ".join([f"{table.source} has no column to learn from", *scaling.notes()]))
        check_limits(f"{table.source}, which gives {width:,} inputs,", inputs=width, cells=width * len(table))
        return scaling

    def without(self, positions: Collection[int], kind: str) -> InputScaling:
        columns = (Unused(c.name, kind) if i in positions else c for i, c in enumerate(self.columns))
        return replace(self, columns=tuple(columns))

    @cached_property
    def used(self) -> list[Measure | Category]:
        return [column for column in self.columns if not isinstance(column, Unused)]

    def sources(self) -> Iterator[tuple[int, Measure | Category, int | Wave | None]]:
        """For each input: its column's place in `used`, that column, and its category or wave, if any."""
        for place, column in enumerate(self.used):
            parts = range(len(column.categories)) if isinstance(column, Category) else (None, *column.waves)
            for part in parts:
                yield place, column, part

    @property
    def names(self) -> list[str]:
        """A name for each of the network's inputs."""
        names = []
        for column in self.used:
            if isinstance(column, Category):
                names += [f"{column.name}={category}" for category in column.categories]
            else:
                names += [column.name, *(f"{column.name}={wave.name}" for wave in column.waves)]
        return names

    @cached_property
    def width(self) -> int:
        return len(self.names)

    def expected(self, text: Collection[str] = ()) -> Expected:
        """How to read another file of these columns, in which those named in `text` keep their spelling."""
        worded = [column for column in self.used if isinstance(column, Category)]
        return Expected(
            self.format,
            names=[column.name for column in self.columns] if self.by_name else (),
            text=[*text, *(column.name for column in worded)],
            categories={category for column in worded for category in column.categories},
        )

    def notes(self) -> list[str]:
        notes = []
        for column in self.used:
            if isinstance(column, Measure) and column.kind == "date":
                form = f" in {column.counted_in}" if column.counted_in else ""
                span = f"dates{form} from {spell_date(column.low)} to {spell_date(column.high)}"
                cycles = ", ".join(TITLES[cycle] for cycle in column.cycles)
                notes.append(f"{column.name!r}: {span}" + (f", with their {cycles}" if cycles else ""))
        for kind, reason in _DROPPED.items():
            if names := [c.name for c in self.columns if isinstance(c, Unused) and c.kind == kind]:
                notes.append(f"dropped {listing(names)}: {reason}")
        return notes

    def cells(self, rows: Table | np.ndarray) -> tuple[Table, list[np.ndarray]]:
        """The table, and each used column: numbers with NaN, or categories' indices with UNSEEN and EMPTY."""
        table = _as_table(rows).with_missing(self.format.missing)
        return table, [
            column.read(table, i)
            if isinstance(column, Measure)
            else table.lookup(i, column.categories, EMPTY)
            for column, i in zip(self.used, self._locate(table), strict=True)
        ]

    def transform(
        self, rows: Table | np.ndarray, levels: int | None = None
    ) -> tuple[np.ndarray, InputCounts]:
        """Rows × inputs as float32 in [0, 1], or with `levels` as the nearest integer codes 0…levels."""
        return next(self.transform_in_parts(rows, None, levels))

    def transform_in_parts(
        self, rows: Table | np.ndarray, rows_a_part: int | None, levels: int | None = None
    ) -> Iterator[tuple[np.ndarray, InputCounts]]:
        """As `transform`, for some rows at a time, since a column of categories gives many inputs."""
        matrix = self._plain_matrix(rows)
        cells = self.cells(rows)[1] if matrix is None else []
        dtype = np.float32 if levels is None else np.min_scalar_type(levels)
        step = rows_a_part or max(len(rows), 1)
        for start in range(0, max(len(rows), 1), step):
            result = np.zeros((min(step, len(rows) - start), self.width), dtype)
            if matrix is None:
                yield result, self._fill(result, [values[start : start + step] for values in cells], levels)
            else:
                yield result, self._measures.fill(result, matrix[start : start + step].T, levels)

    def _fill(self, result: np.ndarray, cells: list[np.ndarray], levels: int | None) -> InputCounts:
        numbers = []
        missing = unseen = place = 0
        for column, values in zip(self.used, cells, strict=True):
            if isinstance(column, Measure):
                numbers.append(values)
                for wave in column.waves:
                    place += 1
                    distance = wave.distance(np.nan_to_num(values, nan=column.fill))
                    result[:, place] = _rounded(wave.height(distance), levels)
                place += 1
                continue
            index = np.where(values == EMPTY, 0, values)
            known = np.flatnonzero(index >= 0)
            result[known, place + index[known]] = levels or 1
            missing += int((values == EMPTY).sum())
            unseen += len(values) - len(known)
            place += len(column.categories)
        counts = InputCounts(missing, 0, unseen)
        return counts + self._measures.fill(result, numbers, levels) if numbers else counts

    @cached_property
    def _measures(self) -> _Measures:
        sources = enumerate(self.sources())
        return _Measures({n: c for n, (_, c, part) in sources if isinstance(c, Measure) and part is None})

    @cached_property
    def _takes_plain_numbers(self) -> bool:
        kinds = {
            column.kind if isinstance(column, Measure | Unused) else "category" for column in self.columns
        }
        return kinds <= {"number", "target"} and not self.format.missing

    def _plain_matrix(self, rows: Table | np.ndarray) -> np.ndarray | None:
        """The rows' numbers, if they can be scaled as they stand, with no work for each column."""
        if isinstance(rows, Table):
            matrix = None if self.by_name and rows.has_header else rows.matrix
        else:
            matrix = rows if isinstance(rows, np.ndarray) and rows.dtype.kind in "iuf" else None
        if matrix is None or not (
            self._takes_plain_numbers and matrix.size and matrix.shape[1:] == (self.width,)
        ):
            return None
        low, high = (float(end.reduce(matrix, axis=None)) for end in (np.fmin, np.fmax))
        return matrix if -LARGEST_NUMBER <= low <= high <= LARGEST_NUMBER else None

    def _locate(self, table: Table) -> list[int]:
        if self.by_name and table.has_header:
            return table.find(column.name for column in self.used)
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
        record = {"by_name": self.by_name, "columns": [*map(_column_record, self.columns)]}
        return record | ({} if self.format == FileFormat() else {"format": self.format.to_dict()})

    @classmethod
    def from_dict(cls, record: Any) -> InputScaling:
        columns = tuple(map(_load_column, stored.field(record, "columns", list)))
        file_format = FileFormat.from_dict(record["format"]) if "format" in record else FileFormat()
        scaling = cls(columns, stored.field(record, "by_name", bool), file_format)
        stored.require(scaling.width > 0 and len({c.name for c in columns}) == len(columns), "'columns'")
        return scaling


def _as_table(rows: Table | np.ndarray) -> Table:
    return rows if isinstance(rows, Table) else Table.from_arrays(rows)


def _fit_column(table: Table, position: int, insisted: bool) -> Column:
    name, kind = table.names[position], table.kind(position)
    if kind == "category":
        return _fit_category(table, position, insisted)
    values = np.ascontiguousarray(table.numbers(position, kind))
    values = values[~np.isnan(values)] if values.dtype.kind == "f" else values
    if form := counted_form(name, values) if kind == "number" else "":
        kind, values = "date", counted_days(values, form)
    (low, high, bends), fill = fit_input(values) if len(values) else (Range(0.0, 0.0), 0.0)
    # An array keeps its width, so that 28 × 28 images always give 784 inputs.
    if low == high and table.matrix is None:
        return Unused(name, "constant")
    steps = (values * DAY).round(6) if kind == "time" else values
    measure = Measure(
        name, kind, low, high, fill, bends, steps.dtype.kind != "f" or bool((steps == steps.round()).all())
    )
    if kind == "date":
        order = table.day_first(position)
        return replace(
            measure, cycles=spanned_cycles(values.clip(low, high)), day_first=order, counted_in=form
        )
    return replace(measure, cycles=spanned_cycles(values)) if kind == "time" and high <= 1 else measure


def _fit_category(table: Table, position: int, insisted: bool) -> Column:
    name = table.names[position]
    spellings, index = table.categories(position)
    counts = np.bincount(index[index >= 0])
    if len(spellings) < 2:
        return Unused(name, "constant")
    many = len(spellings) > _FEW_CATEGORIES and not insisted
    unique = not insisted and bool(counts.max() == 1 or (many and 2 * len(spellings) > counts.sum()))
    if many or unique:
        refuse_unread_quantities(table, position, spellings, unique or len(spellings) > _MOST_CATEGORIES)
    if unique:
        return Unused(name, "unique")
    order = sorted(range(len(spellings)), key=lambda i: (-counts[i], loose_key(spellings[i]), spellings[i]))
    kept = [spellings[i] for i in order if counts[i] > 1 or not many]
    return Category(name, tuple(kept[:_MOST_CATEGORIES]))


def _rounded(unit: np.ndarray, levels: int | None) -> np.ndarray:
    return unit if levels is None else np.floor(unit * levels + 0.5)


class _Measures:
    """The scales of all measures side by side, by their places among the inputs."""

    def __init__(self, columns: dict[int, Measure]) -> None:
        self._places = np.array(list(columns))
        self._low, self._high, self._fill = np.array(
            [(c.low, c.high, c.fill) for c in columns.values()]
        ).T.copy()
        self._bent = {n: corners(column.scale) for n, column in enumerate(columns.values()) if column.bends}

    def fill(
        self, result: np.ndarray, columns: np.ndarray | list[np.ndarray], levels: int | None
    ) -> InputCounts:
        """Write the measures' places in `result`, a block of rows at a time."""
        into = slice(None) if len(self._places) == result.shape[1] else self._places
        missing = outside = 0
        step = max(256, _CELLS_A_BLOCK // len(self._places))
        for start in range(0, len(result), step):
            rows = slice(start, start + step)
            if isinstance(columns, np.ndarray):
                block = columns.T[rows].astype(np.float64)
            else:
                block = np.array([column[rows] for column in columns], dtype=np.float64).T
            gaps = np.isnan(block)
            missing += int(np.count_nonzero(gaps))
            outside += int(np.count_nonzero((block < self._low) | (block > self._high)))
            np.copyto(block, self._fill, where=gaps)
            result[rows, into] = _rounded(to_unit(block, self._low, self._high), levels)
        for n, points in self._bent.items():
            values = columns[n].astype(np.float64)
            np.copyto(values, self._fill[n], where=np.isnan(values))
            result[:, self._places[n]] = _rounded(interpolate(values, *points), levels)
        return InputCounts(missing, outside)


def _column_record(column: Column) -> dict[str, Any]:
    if isinstance(column, Category):
        return {"name": column.name, "kind": "category", "categories": list(column.categories)}
    if isinstance(column, Unused):
        return dict(vars(column))
    record = {key: vars(column)[key] for key in ("name", "kind", "low", "high", "fill")}
    record |= stored.bends_record(column.bends) | ({"whole": True} if column.whole else {})
    record |= {"cycles": list(column.cycles)} if column.cycles else {}
    record |= {"counted_in": column.counted_in} if column.counted_in else {}
    return record | ({} if column.day_first is None else {"day_first": column.day_first})


def _load_column(record: Any) -> Column:
    name, kind = stored.field(record, "name", str), stored.field(record, "kind", str)
    if kind == "category":
        return Category(name, stored.categories(record, "categories"))
    if kind not in ("number", "date", "time"):
        stored.require(kind in ("target", "ignored", *_DROPPED), "'kind'")
        return Unused(name, kind)
    record = {"whole": False, "cycles": [], "counted_in": ""} | record
    cycles = stored.texts(record, "cycles")
    stored.require(set(cycles) <= set(PERIODS if kind != "number" else ()), "'cycles'")
    stored.require(record["counted_in"] in ("", *FORMS), "'counted_in'")
    return Measure(
        name,
        kind,
        *stored.bounds(record),
        stored.number(record, "fill"),
        stored.bends(record),
        stored.field(record, "whole", bool),
        cycles,
        stored.field(record, "day_first", bool) if "day_first" in record else None,
        record["counted_in"],
    )
