"""Named columns of numbers or text, which remember where each row came from."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, Self

import numpy as np

from samnet.data.cells.numbers import spell_number
from samnet.data.cells.text import fold, tidy
from samnet.data.cells.vocabulary import Vocabulary, is_plain_word, loose_key
from samnet.data.reading.file_format import FileFormat
from samnet.errors import SamnetError

Kind = Literal["number", "date", "time", "category"]

UNSEEN, EMPTY = -1, -2  # in place of the index of a category

LARGEST_NUMBER = np.float64(1e300)  # leaves room to subtract and widen ranges
_FEW = 10
_AS_ISO = "Write dates as 2024-01-31"
_AMBIGUOUS = {
    "number": "is ambiguous: its mark may be decimal or separate thousands. "
    "Save the file with commas between columns, decimal points and no thousands separators",
    "time": "is ambiguous: it may be hours and minutes, or minutes and seconds. Write times as 0:59:30",
}


@dataclass(frozen=True)
class Text:
    """A column of text: for each row, an index into the vocabulary."""

    vocabulary: Vocabulary
    index: np.ndarray
    is_category: bool = False  # even if its cells look like numbers
    marks: np.ndarray | None = None  # the spellings that mark a missing cell, where not the usual ones

    @classmethod
    def of(cls, cells: Iterable[str], is_category: bool = False) -> Text:
        seen: dict[str, int] = {}
        index = np.fromiter((seen.setdefault(cell, len(seen)) for cell in cells), np.int32)
        return cls(Vocabulary(list(seen)), index, is_category)

    def __getitem__(self, rows: np.ndarray) -> Text:
        return replace(self, index=self.index[rows])

    @property
    def missing(self) -> np.ndarray:
        """For each spelling."""
        return self.vocabulary.missing if self.marks is None else self.marks

    @property
    def counts(self) -> np.ndarray:
        """For each spelling, with 0 for the marks of missing cells."""
        return np.bincount(self.index, minlength=len(self.missing)) * ~self.missing

    def categories(self) -> tuple[list[str], np.ndarray]:
        words, counts = self.vocabulary, self.counts
        groups: dict[str, tuple[int, str]] = {}
        group_of = np.full(len(counts), EMPTY)
        for i in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist():
            group_of[i] = groups.setdefault(words.tidied[i], (len(groups), words.spellings[i].strip()))[0]
        return [spelling for _, spelling in groups.values()], group_of[self.index]


@dataclass(frozen=True)
class Table:
    source: str
    names: tuple[str, ...]
    columns: tuple[np.ndarray | Text, ...]
    row_numbers: np.ndarray  # as a spreadsheet shows them
    has_header: bool
    matrix: np.ndarray | None = None  # from arrays: x, of which the first columns are views
    notes: tuple[str, ...] = ()
    format: FileFormat = field(default_factory=FileFormat)

    @classmethod
    def from_arrays(cls, x: np.ndarray, y: np.ndarray | None = None, source: str = "the data") -> Table:
        """Columns x1, x2, … and y (or y1, y2, …). Images are flattened; nothing else is copied."""
        x = _as_matrix(x, "x", "biuf", source)
        names = [f"x{i + 1}" for i in range(x.shape[1])]
        columns: list[np.ndarray | Text] = list(x.T)
        if y is not None:
            targets = target_table(y, len(x), source)
            names += targets.names
            columns += targets.columns
        return cls(source, tuple(names), tuple(columns), np.arange(1, len(x) + 1), False, x)

    def __len__(self) -> int:
        return len(self.row_numbers)

    def take(self, rows: np.ndarray) -> Self:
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

    def with_columns(self, changed: dict[int, np.ndarray | Text]) -> Table:
        columns = list(self.columns)
        for position, column in changed.items():
            columns[position] = column
        matrix = self.matrix
        if matrix is not None and any(position < matrix.shape[1] for position in changed):
            matrix = np.column_stack(columns[: matrix.shape[1]])  # type: ignore[arg-type]
            columns[: matrix.shape[1]] = matrix.T
        return replace(self, columns=tuple(columns), matrix=matrix)

    def with_missing(self, marks: Collection[str]) -> Self:
        """The table in which cells with these marks are missing too."""
        if set(marks) <= set(self.format.missing):
            return self
        marked = replace(self.format, missing=tuple(dict.fromkeys([*self.format.missing, *marks])))
        values, texts = marked.missing_values, {tidy(mark) for mark in marks}

        def without(cells: np.ndarray) -> np.ndarray:
            return np.where(found, np.nan, cells) if (found := np.isin(cells, values)).any() else cells

        def mark(text: Text) -> Text:
            by_value = np.isin(text.vocabulary.numbers[0], values) if values else False
            return replace(text, marks=text.missing | text.vocabulary.among(texts) | by_value)

        matrix = None if self.matrix is None else without(self.matrix)
        views = () if matrix is None else tuple(matrix.T)
        rest = tuple(mark(c) if isinstance(c, Text) else without(c) for c in self.columns[len(views) :])
        return replace(self, columns=views + rest, matrix=matrix, format=marked)

    def missing(self, position: int) -> np.ndarray:
        column = self.columns[position]
        return column.missing[column.index] if isinstance(column, Text) else np.isnan(column)

    def kind(self, position: int) -> Kind:
        """What a column mostly holds. Reading it as that kind then finds the stray cells."""
        column = self.columns[position]
        if not isinstance(column, Text):
            return "number"
        if column.is_category:
            return "category"
        words, counts = column.vocabulary, column.counts
        if _only_strays_beside(~np.isnan(words.numbers[0]), counts):
            return "number"
        if _only_strays_beside(words.dates.valid, counts):
            return "date"
        return "time" if _only_strays_beside(~np.isnan(words.times[0]), counts) else "category"

    def day_first(self, position: int) -> bool | None:
        """Whether 01/02/2024 is in February, if this column shows it, or else the table's other dates."""
        column = self.columns[position]
        if not isinstance(column, Text):
            return None
        dates = column.vocabulary.dates
        if dates.day_first is not None or not dates.order_matters.any():
            return dates.day_first
        orders = {other.vocabulary.dates.day_first for other in self.columns if isinstance(other, Text)} - {
            None
        }
        return orders.pop() if len(orders) == 1 else None

    def numbers(
        self,
        position: int,
        kind: Kind = "number",
        day_first: bool | None = None,
        span: tuple[float, float] | None = None,
    ) -> np.ndarray:
        """A column as numbers (days for dates and times), with NaN for missing cells.

        Training's `day_first` and `span` settle the dates that the table leaves in doubt.
        """
        column = self.columns[position]
        if isinstance(column, Text):
            if kind == "date":
                own = self.day_first(position)
                values, order, year = column.vocabulary.dates.read(day_first if own is None else own, span)
                problems = {
                    f"is ambiguous: the day or the month may come first. {_AS_ISO}": order,
                    f"is ambiguous: its year has only two digits. {_AS_ISO}": year,
                }
            else:
                values, ambiguous = column.vocabulary.times if kind == "time" else column.vocabulary.numbers
                problems = {_AMBIGUOUS[kind]: ambiguous}
            if kind == "number":
                problems["is in another currency than the cells above"] = column.vocabulary.other_currency
            advice = "Correct it, empty the cell, or name it with --missing if it marks an unknown value"
            problems[f"is not a {kind}. {advice}"] = np.isnan(values)
            for problem, spellings in problems.items():
                self.refuse(position, (spellings & ~column.missing)[column.index], problem)
            values = np.where(column.missing, np.nan, values)[column.index]
        else:
            values = column
            if kind != "number":
                advice = _AS_ISO if kind == "date" else "Write times as 13:45"
                self.refuse(position, ~np.isnan(values), f"is not a {kind}. {advice}")
        if values.dtype.kind == "f":
            self.refuse(position, np.abs(values) > LARGEST_NUMBER, "is infinite or too large")
        return values

    def categories(self, position: int) -> tuple[list[str], np.ndarray]:
        """A column's categories, which differ in more than padding, and each row's index or EMPTY."""
        column = self.columns[position]
        if not isinstance(column, Text):
            present, index = ~np.isnan(column), np.full(len(self), EMPTY)
            values, index[present] = np.unique(column[present], return_inverse=True)
            return [spell_number(value) for value in values], index
        return column.categories()

    def with_words(self, position: int, words: Collection[str]) -> Table:
        """The table in which these words, such as NA, are no marks of missing cells in one column."""
        column = self.columns[position]
        if not isinstance(column, Text):
            return self
        kept = column.vocabulary.among({*map(tidy, words)} - {*self.format.missing})
        if not (column.missing & kept).any():
            return self
        return self.with_columns({position: replace(column, marks=column.missing & ~kept)})

    def lookup(self, position: int, known: Sequence[str], missing: int) -> np.ndarray:
        """Each row's index among known categories: UNSEEN for another, `missing` for an empty cell.

        Another spelling of a known category counts as that one, unless known ones differ in that way.
        """
        spellings, index = self.with_words(position, known).categories(position)
        exact = {tidy(spelling): i for i, spelling in enumerate(known)}
        keys = Counter(map(loose_key, known))
        loose = {
            key: i
            for i, spelling in enumerate(known)
            if keys[key := loose_key(spelling)] == 1 and (len(keys) == len(known) or is_plain_word(spelling))
        }
        places = [exact.get(tidy(spelling), loose.get(loose_key(spelling), UNSEEN)) for spelling in spellings]
        return np.array([*places, missing, UNSEEN])[index]

    def spellings(self, position: int) -> np.ndarray:
        """Each row's cell as it was written, where the column was kept as text."""
        column = self.columns[position]
        if isinstance(column, Text):
            present, index = np.unique(column.index, return_inverse=True)
            return np.array([column.vocabulary.spellings[i].strip() for i in present.tolist()], object)[index]
        whole = column.dtype.kind in "iu"
        return np.array(
            [str(v) if whole else spell_number(v) if v == v else "" for v in column.tolist()], object
        )

    def refuse(self, position: int, bad: np.ndarray, problem: str) -> None:
        """Raise for the first bad row of a column, if there is one."""
        if bad.any():
            row, column = int(bad.argmax()), self.columns[position]
            cell = column.vocabulary.tidied[column.index[row]] if isinstance(column, Text) else column[row]
            where = f"row {self.row_numbers[row]}, column {self.names[position]!r}"
            raise SamnetError(f"{self.source}, {where}: {str(cell)[:60]!r} {problem}")


def target_table(y: np.ndarray, rows: int, source: str) -> Table:
    """Column y, or y1, y2, …, for an x of this many rows."""
    y = _as_matrix(y, "y", "biufUS", source)
    if len(y) != rows:
        raise SamnetError(f"{source}: x has {rows} rows but y has {len(y)}")
    names = ("y",) if y.shape[1] == 1 else tuple(f"y{i + 1}" for i in range(y.shape[1]))
    y = np.strings.decode(y, "utf-8", "backslashreplace") if y.dtype.kind == "S" else y
    columns = tuple(c if c.dtype.kind in "iuf" else Text.of(c.astype(str).tolist()) for c in y.T)
    return Table(source, names, columns, np.arange(1, rows + 1), has_header=False)


def column_names(header: Sequence[str], source: str) -> tuple[str, ...]:
    names = tuple(cell or f"column{i + 1}" for i, cell in enumerate(header))
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise SamnetError(
            f"{source}: the header has {count} columns called {name!r}. Give each its own name; "
            "or, if that row is not the header, leave out the rows above the header with --skip-rows"
        )
    return names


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
