"""Text files with a row on each line, split into cells by the csv module."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import TextIO

from samnet.data.cells.dates import is_moment
from samnet.data.cells.numbers import fitting_marks
from samnet.data.cells.text import fold, tidy
from samnet.data.limits import LONGEST_LINE, check_limits
from samnet.data.reading.columns import NO_SEPARATOR, Block, ColumnReader
from samnet.data.reading.file_format import Expected, FileFormat
from samnet.data.reading.layout import find_layout
from samnet.data.table import Table, column_names, counted
from samnet.errors import SamnetError

_SEPARATORS = "\t;,|"  # the first wins a tie, since commas also occur inside numbers
_GAP = "  "  # two spaces or more, between aligned cells that may hold single ones
_SAMPLE_ROWS, _SAMPLE_CHARACTERS, _BLOCK_CHARACTERS = 200, 200_000, 1 << 20


def read_delimited(path: Path, expected: Expected) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    with path.open(encoding="utf-8-sig") as file:
        return _read(file if file.seekable() else io.StringIO(file.read()), str(path), expected)


def _read(file: TextIO, source: str, expected: Expected) -> Table:
    lines, filled_lines = _count_lines(file, source)
    skip = expected.skip_rows or _skip_as_in_training(file, expected)
    head = _head(file, min(skip, lines))
    separator = _choose_separator([line.strip(" \n") for line in head if line.strip()], expected)
    tidied = ([*map(tidy, row)] for row in _split(head, separator))
    sample = {number: row for number, row in enumerate(tidied, skip + 1) if any(row)}
    if not sample:
        raise SamnetError(
            f"{source} is empty" + (f" below row {skip}" if skip else ", or starts with empty rows")
        )
    numbers, rows = list(sample), list(sample.values())
    width = Counter(map(len, reversed(rows[len(rows) // 2 :]))).most_common(1)[0][0]
    check_limits(source, columns=width)
    rows = [row[1:] if row[0] == "#" and len(row) == width + 1 else row for row in rows]  # as in "# x y"
    header, first = find_layout(rows, width, expected)
    top, body = [""] * width if header is None else rows[header], rows[first:]
    if len(top) == width - 1 and _has_row_names(body, quoted=head[-1].startswith('"')):
        top = ["", *top]
    while len(top) > 1 and not any(any(row[len(top) - 1 : len(top)]) for row in (top, *body)):
        top = top[:-1]  # a separator at the end of each row makes no column
    names, start = column_names(top, source), numbers[first - 1] if first else skip
    check_limits(source, rows=filled_lines - start, cells=(filled_lines - start) * len(names))

    wanted = {*map(fold, expected.text)} or {fold(names[-1])}
    anywhere = header is None and any(map(fitting_marks, expected.categories))
    text = {i for i, name in enumerate(names) if anywhere or fold(name) in wanted}
    reader = ColumnReader(body, len(names), text, expected.format, separator)
    columns, row_numbers = reader.read(
        lambda: _blocks(file, source, separator, len(names), skip, start, expected.every_row), lines
    )
    if not len(row_numbers):
        raise SamnetError(f"{source} has a header but no rows of values")
    titles, units = (
        (numbers[:first], []) if header is None else (numbers[:header], numbers[header + 1 : first])
    )
    notes = [
        f"{source}: skipped {counted(len(found), kind)}, from row {found[0]}; or choose with --skip-rows"
        for kind, found in (("title row", titles), ("unit row", units))
        if found
    ]
    if header is None:
        notes.append(f"{source} has no header: its columns are called column1 to column{len(names)}")
    learned = FileFormat(separator, reader.decimal_mark, (), skip, len(units))
    return Table(source, names, columns, row_numbers, header is not None, notes=tuple(notes), format=learned)


def _count_lines(file: TextIO, source: str) -> tuple[int, int]:
    """All lines, and those that are not blank, so that a file past the limits is refused at once."""
    lines, blank, last = 0, 0, "\n"
    while piece := file.read(LONGEST_LINE + 1):
        if len(piece) > LONGEST_LINE and "\n" not in piece:
            raise SamnetError(f"{source}, row {lines + 1}: the limit is {LONGEST_LINE:,} characters a line")
        lines, blank, last = lines + piece.count("\n"), blank + (last + piece).count("\n\n"), piece[-1]
    lines += last != "\n"
    return lines, lines - blank


def _from_line(file: TextIO, skip: int) -> TextIO:
    file.seek(0)
    next(islice(file, skip, skip), None)
    return file


def _head(file: TextIO, skip: int) -> list[str]:
    return (_from_line(file, skip).readlines(_SAMPLE_CHARACTERS) + list(islice(file, 20)))[:_SAMPLE_ROWS]


def _skip_as_in_training(file: TextIO, expected: Expected) -> int:
    """Only where the header stands as it stood then: a file without those rows must lose none of its own."""
    line = fold(_from_line(file, expected.format.skip_rows).readline())
    found = sum(fold(name) in line for name in expected.names)
    return expected.format.skip_rows if 2 * found > len(expected.names) else 0


def _split(lines: Iterable[str], separator: str, strict: bool = False) -> Iterator[list[str]]:
    if separator == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    elif separator == _GAP:
        lines, separator = (re.sub(r"\s\s+|\t", "\t", line.strip()) for line in lines), "\t"
    else:  # the csv module allows padding before a quoted cell, but not after it
        padding = re.compile(rf'" +(?=[{separator}\n]|$)')
        lines = (padding.sub('"', line) if '" ' in line else line for line in lines)
    return csv.reader(lines, delimiter=separator or NO_SEPARATOR, skipinitialspace=True, strict=strict)


def _choose_separator(lines: list[str], expected: Expected) -> str:
    """The one that splits most of the later lines into equally many cells; "" for a single column."""
    if not lines or fold(lines[0].strip('"')) in map(fold, expected.names):
        return ""
    is_named = not fitting_marks(lines[0]) and not re.search(r"[\t;,|]|\S +\S+ +\S|  ", lines[0])
    one_column = all("," in fitting_marks(line) for line in lines[is_named:])
    if one_column and "," in "".join(lines) and (is_named or expected.format.decimal_mark == ","):
        return ""

    def agreement(separator: str) -> tuple[int, bool, int, int]:
        widths = [len(row) for row in _split(lines, separator)]
        later = Counter(width for width in widths[len(widths) // 2 :] if width > 1)
        width, count = later.most_common(1)[0] if later else (max(widths), 0)
        agreeing = widths.count(width) * (width > 1)
        return count, separator in _SEPARATORS, agreeing, width * (separator not in _SEPARATORS)

    last = re.sub(r'"[^"]*"', "q", lines[-1])
    decimal_commas = " " in last and "," in last and not re.search(r"[\t;|]|(?<!\d),|,(?!\d)", last)
    if decimal_commas and ("  " in last or all(map(fitting_marks, last.split()))):
        return " "
    spaced = not (re.search("[;,|]", last) or is_moment(last)) and len(f"{lines[0]} {last}".split()) > 3
    separators = (
        _SEPARATORS[1:] if spaced and re.search(r"\d  +-?\d", last) else _SEPARATORS
    )  # tabs only align
    best = max([*separators, *[" ", _GAP] * spaced], key=agreement)
    return best if agreement(best)[2] else ""


def _has_row_names(rows: list[list[str]], quoted: bool) -> bool:
    """R writes a name at the start of each row, and leaves that column out of the header."""
    first = [row[0] for row in rows]
    if not any(row[-1] for row in rows) or len({*map(len, rows)}) > 1 or len({*first}) < len(first):
        return False
    if all(map(str.isdecimal, first)) and not quoted:
        return (len(first) > 5 or first[0] == "1") and all(a < b for a, b in pairwise(map(int, first)))
    return quoted or not any(map(fitting_marks, first))


def _blocks(
    file: TextIO, source: str, separator: str, width: int, skip: int, start: int, every_row: bool
) -> Iterator[Block]:
    """The rows of values, which begin below row `start`. Each must be as wide as the table."""
    number, plain = start, separator or NO_SEPARATOR
    next(islice(_split(_from_line(file, skip), separator), start - skip, start - skip), None)
    waiting: list[int] = []  # rows of empty cells, which count if a row of values follows them
    while lines := file.readlines(_BLOCK_CHARACTERS):
        if not waiting and " " not in separator and (bare := _if_regular(lines, plain, width)):
            yield Block(range(number + 1, number + len(lines) + 1), bare, plain)
            number += len(lines)
            continue
        numbers, rows, unread = [], [], iter(lines)
        try:
            for row in _split(chain(unread, file), separator, strict=True):
                number += 1
                if NO_SEPARATOR in (joined := "".join(row)):
                    raise SamnetError(f"{source}, row {number}: a cell holds the control character U+001F")
                if not joined.replace("\0", "").strip():  # a logger may pad its file with zeros
                    waiting += [number] * (every_row and len(row) >= min(2, 2 * width - 2))
                elif len(row) < width or "".join(row[width:]).strip():
                    raise SamnetError(_ragged(source, number, row, width, separator))
                else:
                    numbers += [*waiting, number]
                    rows += [[""] * width] * len(waiting) + [row[:width]]
                    waiting = []
                if not unread.__length_hint__():  # type: ignore[attr-defined]
                    break
        except csv.Error:
            problem = 'a quote (") is not closed, or text follows the closing quote'
            raise SamnetError(f"{source}, row {number + 1}: {problem}") from None
        if rows:
            yield Block.of(numbers, rows)


def _if_regular(lines: list[str], separator: str, width: int) -> list[str] | None:
    """The lines without quotes, if each is a whole row that splitting at the separator reads rightly."""
    if not all(line.count(separator) == width - 1 and line.lstrip(f'{separator}" \t\n') for line in lines):
        return None
    if len(parts := "".join(lines).split('"')) == 1:
        return lines
    inside, outside = "".join(parts[1::2]), "\n" + '"'.join(parts[::2]) + "\n"
    outside = outside.replace("\n", separator)
    whole_cells = outside.count(f'{separator}"') == outside.count(f'"{separator}') == len(parts) // 2
    is_plain = whole_cells and len(parts) % 2 and separator not in inside and "\n" not in inside
    return [line.replace('"', "") for line in lines] if is_plain else None


def _ragged(source: str, number: int, row: list[str], width: int, separator: str) -> str:
    advice = "Put text that holds the separator in quotes"
    if len(row) < width:
        advice = f"It reads {separator.join(row)[:60]!r}. Remove the row if it is a remark or was cut short"
    return (
        f"{source}, row {number}: {'fewer' if len(row) < width else 'more'} cells than the table's "
        f"{counted(width, 'column')}, with {separator or ','!r} as the separator. {advice}, and leave out "
        "rows above the header with --skip-rows"
    )
