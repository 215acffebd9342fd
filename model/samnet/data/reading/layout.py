"""Where the table is in the first rows of a text file: below which titles, header and units."""

from collections import Counter

import numpy as np

from samnet.data.cells.dates import is_moment
from samnet.data.cells.numbers import fitting_marks, parse_number
from samnet.data.cells.text import MISSING, fold
from samnet.data.reading.file_format import Expected


def find_layout(rows: list[list[str]], width: int, expected: Expected) -> tuple[int | None, int]:
    """The indices of the header and of the first row of values. Cells are tidy, and no row is empty."""
    gaps, known = MISSING | {*expected.format.missing}, {*map(fold, expected.names)}
    cells = [{i: cell for i, cell in enumerate(row[:width]) if cell not in gaps} for row in rows]
    counts = Counter((i, fold(cell)) for row in cells for i, cell in row.items())
    later = cells[(len(rows) + 1) // 2 :][:20]  # these show what each column holds
    below = [[row[i] for row in later if i in row] for i in range(width)]
    forms = [Counter(map(_form, column)).most_common(1)[0][0] if column else "word" for column in below]

    headers, unlike = {}, []
    for n, (row, filled) in enumerate(zip(rows, cells, strict=True)):  # down to the first row of values
        values = {i: c for i, c in filled.items() if _form(c) in {"number", forms[i]} - {"word"}}
        words = {i: c for i, c in filled.items() if i not in values}
        new = [i for i, c in words.items() if counts[i, fold(c)] == 1 and c not in expected.categories]
        odd = sum(forms[i] != "word" for i in new)  # words above quantities
        named = [cell for cell in row if fold(cell) in known]
        is_header = 2 * len(named) > len(known) and (len(named) > 1 or _form(named[0]) == "word")
        if not values:
            is_header |= odd > 0 or 2 * len(new) > len(words)
        elif odd and len(words) > 2 * len(values):
            is_header = True
        elif len(new) == len(words) and not expected.format.separator:
            is_header |= _are_names([*values.values()], [below[i] for i in new], odd > 0, below)
        if is_header and len(row) >= width - 1 and (width == 1 or any(row[1:])):
            headers[n] = (len(named), not any(row[width:]), len({*row[1:]} - {""}), -len(values))
        is_title = 0 in new and (len(row) != width or (not row[-1] and len(values) < 2))
        if not (is_header or is_title or odd):
            break
        unlike.append(odd if odd > len(values) else 0)
    if not headers:
        padded = width > 1 and not expected.every_row
        titles = (len(row) < width or (padded and not any(row[1:])) for row in rows[: len(unlike)])
        return None, [*titles, False].index(False)
    header = max(headers, key=headers.__getitem__)
    fewest = 2 if expected.every_row and not expected.format.unit_rows else 1
    units = [odd >= fewest for odd in unlike[header + 1 : -1 if len(unlike) == len(rows) else None]]
    return header, header + 1 + [*units, False].index(False)


def _form(cell: str) -> str:
    return "number" if fitting_marks(cell) else "moment" if is_moment(cell) else "word"


def _are_names(numbers: list[str], under_words: list[list[str]], odd: bool, below: list[list[str]]) -> bool:
    """Numbers are names when they run in order (years, wavelengths, 0, 1, 2) and the rows below differ."""
    values = np.array([parse_number(cell, ".") for cell in numbers])
    steps, whole = np.diff(values), (values % 1 == 0).all()
    if not ((steps > 0).all() or (len(values) > 5 and (steps < 0).all())):
        return False
    series = len(values) >= 10 or (whole and len(set(steps)) <= 1)
    if odd or len(values) < 3:
        return bool(odd and series)
    above_classes = len(values) > 3 and any(0 < 3 * len({*column}) <= len(column) for column in under_words)
    fractions = 2 * sum(any("." in cell or "," in cell for cell in column) for column in below) > len(values)
    counting = values[0] == 0 or len(values) >= 10 or bool(under_words)
    return above_classes or bool(series and whole and fractions and counting)
