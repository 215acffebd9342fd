"""Columns of amounts or dates in a form that is not read. As categories or as names they would be lost."""

import re

from samnet.data.cells.numbers import fitting_marks
from samnet.data.cells.text import tidy
from samnet.data.table import Table

_AMOUNT = re.compile(r"(\D{0,8}?)([-+]?\d[\d.,' ]*?)(\s*[^\d.,\s]\D{0,14}[23]?\)?)?")
_YEAR_AND_SMALL_NUMBERS = re.compile(r"\D*(\d\d?\D+){0,2}(19|20)\d\d(\D+\d\d?){0,5}\D*")
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_OTHER = re.compile(
    r".*\d:\d\d.*|.*\d°.*|(\d+ ?[dhms][a-z]{0,6},? ?){2,4}|(19|20)\d{6}[-_T ]\d{4,6}Z?|0x[\da-f]{1,8}"
    rf"|\d\d?\d?/\d\d?\d?|{_MONTH}[- ]\d\d?|\d\d?[- ]{_MONTH}|\d\d?\.\d\d\.\d\d",
    re.IGNORECASE,
)
_LONGEST = 48  # characters; a longer cell is a remark
_MOST_UNITS = 8


def refuse_unread_quantities(table: Table, position: int, spellings: list[str], lost: bool) -> None:
    """`lost` says that the cells are too varied for categories, so that a likeness is enough."""
    cells = {spelling: tidy(spelling) for spelling in spellings[:1000]}
    short = {spelling: cell for spelling, cell in cells.items() if len(cell) <= _LONGEST}
    amounts = {spelling: match for spelling, cell in short.items() if (match := _AMOUNT.fullmatch(cell))}
    units = {(match[3] or "").strip() for match in amounts.values()}
    measured = [
        spelling
        for spelling, match in amounts.items()
        if fitting_marks(match[2].strip())
        and (
            (match[3] and not any(map(str.isalpha, match[1]))) or (lost and re.search(r"\d[.,]\d", match[2]))
        )
    ]
    if lost:
        is_amounts = len(units) <= _MOST_UNITS and 2 * len(measured) > len(cells)
    else:
        is_amounts = len(units) <= 3 and len(amounts) == len(cells)
    moments = [
        s for s, cell in short.items() if _YEAR_AND_SMALL_NUMBERS.fullmatch(cell) or _OTHER.fullmatch(cell)
    ]
    if is_amounts and (found := [spelling for spelling in measured if not fitting_marks(cells[spelling])]):
        problem = "is a number with a unit. Keep only the numbers in this column"
    elif lost and 5 * len(found := moments) > 4 * len(cells):
        problem = "is a date, time or number in a form that is not read. Write 2024-01-31 13:45 or a number"
    else:
        return
    table.refuse(
        position, table.lookup(position, found, missing=-1) >= 0, f"{problem}, or leave it out with --ignore"
    )
