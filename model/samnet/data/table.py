"""Named columns of numbers or text, which remember where each row came from."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from samnet.data.cells import Vocabulary, category_key, fold, spell_number
from samnet.errors import SamnetError

Kind = Literal["number", "date", "category"]

_LARGEST_NUMBER = np.float64(1e300)  # leaves room to subtract and widen ranges
_FEW = 10
_AMBIGUOUS = {
    "number": "is ambiguous: its mark may be decimal or separate thousands. "
    "Save the file with commas between columns, decimal points and no thousands separators",
    "date": "is ambiguous: the day or the month may come first. Write dates as 2024-01-31",
}


@dataclass(frozen=True)
class Text:
    """A column of text: for each row, an index into the vocabulary."""

    vocabulary: Vocabulary
    index: np.ndarray

    @classmethod
    def of(cls, cells: Iterable[str], decimal_mark_given: dict[str, str] | None = None) -> Text:
        seen: dict[str, int] = {}
        index = np.fromiter((seen.setdefault(cell, len(seen)) for cell in cells), np.int32)
        given = {".": "."} if decimal_mark_given is None else decimal_mark_given
        return cls(Vocabulary(list(seen), given), index)

    def __getitem__(self, rows: np.ndarray) -> Text:
        return Text(self.vocabulary, self.index[rows])


@dataclass(frozen=True)
class Table:
    source: str
    names: tuple[str, ...]
    columns: tuple[np.ndarray | Text, ...]
    row_numbers: np.ndarray  # as a spreadsheet shows them
    has_header: bool
    matrix: np.ndarray | None = None  # from arrays: x, of which the first columns are views
    notes: tuple[str, ...] = ()

    @classmethod
    def from_arrays(cls, x: np.ndarray, y: np.ndarray | None = None, source: str = "the data") -> Table:
        """Columns x1, x2, … and y (or y1, y2, …). Images are flattened; nothing else is copied."""
        x = _as_matrix(x, "x", "biuf", source)
        names = [f"x{i + 1}" for i in range(x.shape[1])]
        columns: list[np.ndarray | Text] = list(x.T)
        if y is not None:
            y = _as_matrix(y, "y", "biufUS", source)
            if len(y) != len(x):
                raise SamnetError(f"{source}: x has {len(x)} rows but y has {len(y)}")
            names += ["y"] if y.shape[1] == 1 else [f"y{i + 1}" for i in range(y.shape[1])]
            columns += [c if c.dtype.kind in "iuf" else Text.of(c.astype(str).tolist()) for c in y.T]
        return cls(source, tuple(names), tuple(columns), np.arange(1, len(x) + 1), False, x)

    def __len__(self) -> int:
        return len(self.row_numbers)

    def take(self, rows: np.ndarray) -> Table:
        matrix = None if self.matrix is None else self.matrix[rows]
        views = () if matrix is None else tuple(matrix.T)
        columns = views + tuple(column[rows] for column in self.columns[len(views) :])
        return replace(self, columns=columns, row_numbers=self.row_numbers[rows], matrix=matrix)

    def find(self, wanted: Iterable[str]) -> list[int]:
        """The positions of columns. The exact spelling wins; failing that, any letter case."""
        exact = {name: i for i, name in enumerate(self.names)}
        folded: dict[str, list[int]] = {}
        for i, name in enumerate(self.names):
            folded.setdefault(fold(name), []).append(i)
        found = []
        for name in wanted:
            matches = [exact[name]] if name in exact else folded.get(fold(name), [])
            if len(matches) != 1:
                problem = "more than one column" if matches else "no column"
                raise SamnetError(f"{self.source} has {problem} {name!r}; it has {listing(self.names)}")
            found += matches
        return found

    def missing(self, position: int) -> np.ndarray:
        column = self.columns[position]
        return column.vocabulary.missing[column.index] if isinstance(column, Text) else np.isnan(column)

    def kind(self, position: int) -> Kind:
        """What a column mostly holds. Reading it as that kind then finds the stray cells."""
        column = self.columns[position]
        if not isinstance(column, Text):
            return "number"
        words = column.vocabulary
        counts = np.bincount(column.index, minlength=len(words.missing)) * ~words.missing
        if _only_strays_beside(~np.isnan(words.numbers[0]), counts):
            return "number"
        return "date" if _only_strays_beside(~np.isnan(words.days[0]), counts) else "category"

    def numbers(self, position: int, kind: Kind = "number") -> np.ndarray:
        """A column as numbers (days for dates), with NaN for missing cells."""
        column = self.columns[position]
        if isinstance(column, Text):
            values, ambiguous = column.vocabulary.days if kind == "date" else column.vocabulary.numbers
            values = values[column.index]
            self.refuse(position, ambiguous[column.index], _AMBIGUOUS[kind])
            stray = np.isnan(values) & ~self.missing(position)
            self.refuse(position, stray, f"is not a {kind}. Correct it, or empty the cell if it is unknown")
        else:
            values = column
            if kind == "date":
                self.refuse(position, ~np.isnan(values), "is not a date. Write dates as 2024-01-31")
        if values.dtype.kind == "f":
            self.refuse(position, np.abs(values) > _LARGEST_NUMBER, "is infinite or too large")
        return values

    def categories(self, position: int) -> tuple[list[str], np.ndarray]:
        """A column's categories, each in its commonest spelling, and each row's index (-1 if missing)."""
        column = self.columns[position]
        present = ~self.missing(position)
        index = np.full(len(self), -1)
        if not isinstance(column, Text):
            values, index[present] = np.unique(column[present], return_inverse=True)
            return [spell_number(value) for value in values], index
        used, cells, counts = np.unique(column.index[present], return_inverse=True, return_counts=True)
        groups: dict[str, tuple[int, str]] = {}
        group_of = np.empty(len(used), dtype=int)
        for i in np.argsort(-counts, kind="stable"):
            spelling = column.vocabulary.spellings[used[i]].strip()
            group_of[i] = groups.setdefault(category_key(spelling), (len(groups), spelling))[0]
        index[present] = group_of[cells]
        return [spelling for _, spelling in groups.values()], index

    def lookup(self, position: int, known: Sequence[str], missing: int) -> np.ndarray:
        """Each row's index among known categories: -1 for another category, `missing` for an empty cell."""
        spellings, index = self.categories(position)
        places = {category_key(spelling): i for i, spelling in enumerate(known)}
        return np.array([*(places.get(category_key(s), -1) for s in spellings), missing])[index]

    def refuse(self, position: int, bad: np.ndarray, problem: str) -> None:
        """Raise for the first bad row of a column, if there is one."""
        if bad.any():
            row, column = int(bad.argmax()), self.columns[position]
            cell = column.vocabulary.tidied[column.index[row]] if isinstance(column, Text) else column[row]
            where = f"row {self.row_numbers[row]}, column {self.names[position]!r}"
            raise SamnetError(f"{self.source}, {where}: {str(cell)[:60]!r} {problem}")


def listing(names: Sequence[str]) -> str:
    shown = ", ".join(repr(name[:60]) for name in names[:12])
    return shown + (f" and {len(names) - 12} more" if len(names) > 12 else "")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _only_strays_beside(parsed: np.ndarray, counts: np.ndarray) -> bool:
    """Tell measurements with stray words from categories such as 2, 4, more."""
    good, bad = counts[parsed & (counts > 0)], counts[~parsed & (counts > 0)]
    rare = bad.sum() * 10 <= good.sum() or (bad.sum() <= 2 and bad.sum() < good.sum())
    return bool(rare or len(good) > _FEW >= len(bad))


def _as_matrix(array: np.ndarray, name: str, kinds: str, source: str) -> np.ndarray:
    array = np.asarray(array)
    if array.dtype.kind not in kinds:
        raise SamnetError(f"{source}: {name} must hold real numbers, not {array.dtype}")
    if array.ndim == 0 or array.size == 0:
        raise SamnetError(f"{source}: {name} has no rows of values (its shape is {array.shape})")
    if name == "x" and array.dtype == bool:
        array = array.view(np.uint8)
    return array.reshape(len(array), -1)
