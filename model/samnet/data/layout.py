"""Where the table is in the first rows of a text file: below which title, and with or without a header."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from samnet.data.cells import MISSING, fold, is_quantity, parse_number

_MOST_TITLE_ROWS = 50

Row = list[str]


@dataclass(frozen=True)
class Layout:
    top: int  # index of the header, or of the first row of values
    has_header: bool


def find_layout(rows: list[Row], known_names: Collection[str]) -> Layout:
    """`rows` hold tidy cells and none is empty. A row that holds one of `known_names` is a header."""
    width = Counter(map(len, reversed(rows))).most_common(1)[0][0]
    columns = [[row[i] for row in rows if i < len(row)] for i in range(width)]
    numeric = [_is_numeric(column[len(column) // 2 :]) for column in columns]
    counts = [Counter(map(fold, column)) for column in columns]
    known = {fold(name) for name in known_names if not is_quantity(name)}

    def is_header(row: Row) -> bool:
        return any(fold(cell) in known for cell in row) or _looks_like_header(row, numeric, counts)

    top = 0
    for i in range(1, min(len(rows) - 1, _MOST_TITLE_ROWS)):
        if not _may_be_title(rows[i - 1]):
            break
        if all(_filled(above) < _filled(rows[i]) for above in rows[:i]) and is_header(rows[i]):
            top = i
    while top < len(rows) - 1 and len(rows[top]) == 1 < width and _may_be_title(rows[top]):
        top += 1
    return Layout(top, is_header(rows[top]))


def _filled(row: Row) -> int:
    """The first cell does not count: a title has it, and the header of an index column does not."""
    return sum(map(bool, row[1:]))


def _may_be_title(row: Row) -> bool:
    quantities = [is_quantity(cell) for cell in row if cell]
    return not quantities[0] and sum(quantities) <= 1


def _is_numeric(cells: list[str]) -> bool:
    present = [cell for cell in cells if cell not in MISSING]
    return 2 * sum(map(is_quantity, present)) > len(present)


def _looks_like_header(row: Row, numeric: list[bool], counts: list[Counter[str]]) -> bool:
    cells = [(i, cell) for i, cell in enumerate(row[: len(numeric)]) if cell not in MISSING]
    quantities = [cell for _, cell in cells if is_quantity(cell)]
    words = [(i, cell) for i, cell in cells if not is_quantity(cell)]
    recurs = [counts[i][fold(cell)] > 1 for i, cell in words]
    word_above_numbers = any(numeric[i] and not again for (i, _), again in zip(words, recurs, strict=True))
    if not quantities:
        return word_above_numbers or 2 * sum(recurs) < len(recurs)

    # Numbers are names too when they run in order: years, wavelengths, or 0, 1, 2 from a data frame.
    values = np.array([parse_number(cell, ".") for cell in quantities])
    if not np.isfinite(values).all():
        return False
    steps = np.diff(values)
    whole = bool((values % 1 == 0).all())
    in_order = bool((steps > 0).all()) and (len(values) >= 10 or (whole and len(set(steps)) <= 1))
    if word_above_numbers:
        return in_order or len(words) > 2 * len(quantities)
    if len(values) < 3 or not (in_order and whole) or any(recurs):
        return False
    others = [cell for i, _ in cells if numeric[i] for cell in counts[i]]
    fractions_below = 2 * sum("." in cell or "," in cell for cell in others) > len(others)
    return fractions_below and (values[0] == 0 or len(values) >= 10 or bool(words))
