"""CSV and TSV files, split into cells and converted by DuckDB.

Its sniffer stays off: faced with one ragged row, it skips the rows above or reads the file as one column.
"""

import re
from collections import Counter
from collections.abc import Collection
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import numpy as np

from samnet.data.cells import MISSING, decimal_marks, fold, tidy
from samnet.data.layout import find_layout
from samnet.data.limits import check_limits
from samnet.data.table import Table, Text, counted
from samnet.errors import SamnetError

_SEPARATORS = "\t;,|"  # the first wins a tie, since commas also occur inside numbers
_SAMPLE_ROWS = 200
_SAMPLE_CELLS = 20_000
_CELLS_A_PASS = 12_000_000
_LONGEST_LINE = 2_000_000
_LAST_LINE = "   "  # an empty row added to the file: if it does not come back, an open quote swallowed rows
_OPEN_QUOTE = 'a quote (") is not closed, or text follows the closing quote'
_TOTALS = {"total", "totals", "sum", "grand total"}
_NO_EXTENSIONS = {"autoinstall_known_extensions": "false", "autoload_known_extensions": "false"}


def read_delimited(path: Path, targets: Collection[str]) -> Table:
    """Columns named in `targets`, and the last, stay text, so that class labels keep their spelling."""
    with TemporaryDirectory(prefix="samnet-") as folder, duckdb.connect(config={**_NO_EXTENSIONS}) as db:
        copy = Path(folder, "table.csv")
        try:
            lines = _copy_text(path, copy)
            return _read(_Scanner(db, copy, str(path), lines), targets)
        except UnicodeDecodeError:
            raise SamnetError(f"{path} is not UTF-8 text. Save it as 'CSV UTF-8'") from None
        except duckdb.Error as error:
            raise SamnetError(_explain(path, str(error))) from None


def _copy_text(path: Path, copy: Path) -> int:
    """Give DuckDB a name that is no pattern or address, one kind of line end, and no line that it skips."""
    count = 0
    with path.open(encoding="utf-8-sig") as source, copy.open("w", encoding="utf-8", newline="") as target:
        for count, line in enumerate(iter(lambda: source.readline(_LONGEST_LINE), ""), 1):
            if len(line) == _LONGEST_LINE:
                raise SamnetError(f"{path}, row {count}: the limit is {_LONGEST_LINE:,} characters a line")
            target.write(" \n" if line == "\n" else line)
        target.write(f"\n{_LAST_LINE}\n")
    check_limits(str(path), rows=count)
    return count


def _explain(path: Path, message: str) -> str:
    row = re.search(r"Line: (\d+)", message)
    where = f"{path}, row {row[1]}" if row else str(path)
    if "Expected Number of Columns" in message:
        return f"{where}: more cells than in the rows above. Put text that holds the separator in quotes"
    if "unterminated quote" in message:
        return f"{where}: {_OPEN_QUOTE}"
    return f"{where} cannot be read as CSV: {message.splitlines()[0]}"


class _Scanner:
    """Queries over the file's cells c0, c1, …, which are NULL past the end of a row."""

    def __init__(self, db: duckdb.DuckDBPyConnection, copy: Path, source: str, lines: int) -> None:
        self.source, self.lines, self._db = source, lines, db
        with copy.open(encoding="utf-8") as text:
            head = re.sub(r'"[^"]*"', "q", "".join(islice(text, _SAMPLE_ROWS))).split("\n")
        self.separator = _choose_separator([line.strip(" ") for line in head if line.strip()])
        self.width = max(line.count(self.separator) for line in head) + 1
        check_limits(source, columns=self.width, cells=self.width * lines)
        columns = ", ".join(f"c{i}: 'VARCHAR'" for i in range(self.width))
        self._from = (
            f"read_csv({_literal(str(copy))}, auto_detect=false, header=false, columns={{{columns}}}, "
            f"delim='{self.separator}', quote='\"', escape='\"', null_padding=true, parallel=false, "
            "nullstr=chr(10), allow_quoted_nulls=false, hive_partitioning=false)"
        )

    def sample(self) -> list[list[str]]:
        limit = min(_SAMPLE_ROWS, max(20, _SAMPLE_CELLS // self.width))
        rows = self._db.sql(f"FROM {self._from} LIMIT {limit}").fetchall()
        return [[tidy(cell) for cell in row if cell is not None] for row in rows]

    def select(self, expressions: list[str]) -> list[np.ndarray]:
        named = ", ".join(f"{expression} AS e{i}" for i, expression in enumerate(expressions))
        return list(self._db.sql(f"SELECT {named} FROM {self._from}").fetchnumpy().values())

    def convert(self, columns: list[int], expression: str) -> np.ndarray:
        """Columns × rows of an expression in `cell`. Unnested, it is planned once however wide the file."""
        cells = f"SELECT unnest([{', '.join(f'c{i}' for i in columns)}]) AS cell FROM {self._from}"
        values = self._db.sql(f"SELECT {expression} AS value FROM ({cells})").fetchnumpy()["value"]
        return np.asarray(values).reshape(-1, len(columns)).T


def _literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _choose_separator(lines: list[str]) -> str:
    """The separator that splits the most lines into the same number of cells."""
    if lines and "," not in lines[0] and all(re.fullmatch(r"-?\d+(,\d+)?", line) for line in lines[1:]):
        return "\t" if "\t" in lines[0] else ";" if any("," in line for line in lines) else ","

    def agreement(separator: str) -> int:
        return max(Counter(line.count(separator) for line in lines if separator in line).values(), default=0)

    best = max(_SEPARATORS, key=agreement)
    return best if agreement(best) else ","


def _decimal_mark_given(rows: list[list[str]], separator: str) -> dict[str, str]:
    marks = decimal_marks({cell for row in rows for cell in row})
    if marks == {"."} or (marks == {","} and separator != ","):
        return dict.fromkeys(".,", marks.pop())
    return {} if separator == ";" or marks == {","} else {".": "."}


def _as_number(cell: str, decimal_mark_given: dict[str, str]) -> str:
    """SQL for the plain numbers that fill most files. Any other cell gives infinity, and is read as text."""
    mark = decimal_mark_given.get(".")
    plain = f"replace({cell}, ',', '.')" if mark == "," else cell
    unsure = f"contains({cell}, '_')" + ("" if mark == "." else f" OR contains({cell}, '.')")
    missing = f"list_contains([{', '.join(map(_literal, sorted(MISSING)))}], trim({cell}))"
    return (
        f"coalesce(CASE WHEN NOT ({unsure}) THEN try_cast({plain} AS DOUBLE) END, "
        f"CASE WHEN {missing} THEN 'nan'::DOUBLE ELSE 'inf'::DOUBLE END)"
    )


def _read(scanner: _Scanner, targets: Collection[str]) -> Table:
    source = scanner.source
    sample = {number: row for number, row in enumerate(scanner.sample(), 1) if any(row)}
    if not sample:
        raise SamnetError(f"{source} is empty, or starts with an open quote or with many empty rows")
    numbers, rows = list(sample), list(sample.values())
    layout = find_layout(rows, targets)
    top = rows[layout.top]

    # A separator at the end of each row makes no column.
    width = max(i + 1 for row in rows[layout.top :] for i, c in enumerate(row[: len(top)]) if c)
    names = _names(top[:width] if layout.has_header else [""] * width, source)

    keep = _rows_of_values(scanner, width, numbers[layout.top] + layout.has_header)
    given = _decimal_mark_given(rows[layout.top + layout.has_header :], scanner.separator)
    wanted = {fold(name) for name in targets} or {fold(names[-1])}
    as_text = {i for i, name in enumerate(names) if fold(name) in wanted}
    columns = _columns(scanner, width, keep, given, as_text)

    notes = []
    if layout.top:
        notes.append(f"{source}: skipped {counted(layout.top, 'title row')} above row {numbers[layout.top]}")
    if not layout.has_header:
        notes.append(f"{source} has no header: its columns are called column1 to column{width}")
    table = Table(source, names, columns, keep + 1, layout.has_header, notes=tuple(notes))
    _refuse_totals(table)
    return table


def _names(header: list[str], source: str) -> tuple[str, ...]:
    names = tuple(cell or f"column{i + 1}" for i, cell in enumerate(header))
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise SamnetError(f"{source}: the header has {count} columns called {name!r}. Give each its own name")
    return names


def _rows_of_values(scanner: _Scanner, width: int, first_row: int) -> np.ndarray:
    """The indices of the rows that are not empty, all of which must be as wide as the table."""
    cells = [f"c{i}" for i in range(scanner.width)]
    last_line = f"c0 IS NOT DISTINCT FROM '{_LAST_LINE}'"
    filled, short, long, last = scanner.select(
        [_any_filled(cells), f"{cells[width - 1]} IS NULL", _any_filled(cells[width:]), last_line]
    )
    if not last[-1]:
        raise SamnetError(f"{scanner.source}, row {len(last) + (not short[-1])}: {_OPEN_QUOTE}")
    filled[: first_row - 1] = False
    for bad, problem in ((short, "fewer"), (long, "more")):
        if (bad & filled).any():
            raise SamnetError(
                f"{scanner.source}, row {(bad & filled).argmax() + 1}: {problem} cells than the table's "
                f"{counted(width, 'column')}, with {scanner.separator!r} as the separator"
            )
    if not filled.any():
        raise SamnetError(f"{scanner.source} has a header but no rows of values")
    return np.flatnonzero(filled)


def _any_filled(cells: list[str]) -> str:
    return f"regexp_matches(concat({', '.join(cells)}), '\\S')" if cells else "false"


def _columns(
    scanner: _Scanner, width: int, keep: np.ndarray, given: dict[str, str], as_text: set[int]
) -> tuple[np.ndarray | Text, ...]:
    """Reads a few columns at a time, so that a large file is never in memory as text or as doubles."""
    columns: dict[int, np.ndarray | Text] = {}
    step = max(1, _CELLS_A_PASS // scanner.lines)
    numeric = [i for i in range(width) if i not in as_text]
    for group in _groups(numeric, step):
        for i, cells in zip(group, scanner.convert(group, _as_number("cell", given)), strict=True):
            values = cells[keep]
            if not np.isinf(values).any():
                small = values.min() >= 0 and values.max() <= 255 and (values == np.floor(values)).all()
                columns[i] = values.astype(np.uint8) if small else values
    for group in _groups([i for i in range(width) if i not in columns], max(1, step // 4)):
        for i, cells in zip(group, scanner.convert(group, "coalesce(cell, '')"), strict=True):
            columns[i] = Text.of(cells[keep], given)
    return tuple(columns[i] for i in range(width))


def _groups(items: list[int], size: int) -> list[list[int]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def _refuse_totals(table: Table) -> None:
    for position, column in enumerate(table.columns):
        if not isinstance(column, Text) or len(table) < 3:
            continue
        last = column.index == column.index[-1]
        if last.sum() == 1 and fold(column.vocabulary.spellings[column.index[-1]]).rstrip(":") in _TOTALS:
            for other in table.columns:
                values = other.vocabulary.numbers[0][other.index] if isinstance(other, Text) else other
                if values[-1] and np.isclose(np.nansum(values[:-1]), values[-1], rtol=1e-3):
                    table.refuse(position, last, "marks a row of totals, which is no sample. Remove the row")
