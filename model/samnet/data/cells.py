"""What the text of a cell means: nothing, a number, a date or a category."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property, partial
from math import nan

import numpy as np

# Letter case counts here: "Na" is sodium.
MISSING = frozenset({"", "?", "NA", "na", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NAN", "NULL", "null"})

_OTHER_MARK = {".": ",", ",": "."}
_NUMBER = {
    mark: re.compile(
        rf"[+-]?(?:(?:(?:\d+|[1-9]\d{{0,2}}(?:[{other} ']\d{{3}})+)(?:[{mark}]\d*)?|[{mark}]\d+)"
        r"(?:e[+-]?\d+)?|inf|infinity)",
        re.IGNORECASE | re.ASCII,
    )
    for mark, other in _OTHER_MARK.items()
}
_DATE = re.compile(
    r"(\d{4}([-/.])\d\d?\2\d\d?|\d\d?([-/])\d\d?\3(?:\d\d){1,2}|\d\d?\.\d\d?\.\d{4}"
    r"|\d\d?[- ][a-z]{3,9}[- ](?:\d\d){1,2}|[a-z]{3,9} \d\d?,? \d{4})(?:[ T](\d\d?:\d\d.*))?",
    re.IGNORECASE,
)
_CLEAR_DATES = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%d %b %y", "%b %d %Y", "%B %d %Y")
_DAY_FIRST = ("%d %m %Y", "%d %m %y")
_MONTH_FIRST = ("%m %d %Y", "%m %d %y")
_TIMES = (" %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p")
_SECONDS_A_DAY = 86_400


def tidy(text: str) -> str:
    """Undo what keyboards and exports do to text: full-width forms, padding, the typographic minus."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("−", "-")
    return text.strip(" \t\r\n\0")


def fold(text: str) -> str:
    """The form in which names are compared."""
    return tidy(text).casefold()


def spell_number(value: float) -> str:
    return repr(float(value) + 0.0).removesuffix(".0")


def category_key(text: str) -> str:
    """Equal for all spellings of one category. A spreadsheet rewrites 07 as 7, so numbers go by value."""
    key = fold(text)
    if _NUMBER["."].fullmatch(key):
        with suppress(ValueError):
            return spell_number(float(key))
    return key.removesuffix(".")


def parse_number(text: str, mark: str) -> float:
    """The number that tidy text spells with this decimal mark, or NaN."""
    if not _NUMBER[mark].fullmatch(text):
        return nan
    return float(text.replace(_OTHER_MARK[mark], "").replace(" ", "").replace("'", "").replace(",", "."))


def is_quantity(text: str) -> bool:
    """Whether tidy text has the form of a number or a date."""
    return any(pattern.fullmatch(text) for pattern in (*_NUMBER.values(), _DATE))


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """The marks that some cell proves to be decimal: 1,5 does, 1,234 does not."""
    fits = ([mark for mark, pattern in _NUMBER.items() if pattern.fullmatch(cell)] for cell in cells)
    return {marks[0] for marks in fits if len(marks) == 1}


def parse_days(text: str, order: tuple[str, ...]) -> float:
    """Days since 1970, or NaN. A time with no zone counts as UTC, so that every machine agrees."""
    if not (match := _DATE.fullmatch(text)):
        return nan
    spaced = re.sub(r"[-/., ]+", " ", match[1]) + (f" {match[4]}" if match[4] else "")
    forms = (date + time for date in order + _CLEAR_DATES for time in (_TIMES if match[4] else ("",)))
    for form in ("iso", *forms):
        with suppress(ValueError):
            moment = datetime.fromisoformat(text) if form == "iso" else datetime.strptime(spaced, form)
            return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() / _SECONDS_A_DAY
    return nan


class Vocabulary:
    """The distinct cells of a text column, each interpreted once.

    A reading is a pair of arrays: the values (NaN where there is none), and where they are ambiguous.
    """

    def __init__(self, spellings: list[str], decimal_mark_given: dict[str, str]) -> None:
        self.spellings = spellings
        # The decimal mark to assume for 1.234 (key ".") and for 1,234 (key ","), where the file tells.
        self._decimal_mark_given = decimal_mark_given
        self.tidied = [tidy(text) for text in spellings]
        self.missing = np.array([text in MISSING for text in self.tidied], dtype=bool)

    @cached_property
    def numbers(self) -> tuple[np.ndarray, np.ndarray]:
        point = self._read(partial(parse_number, mark="."))
        if not any("," in text or "." in text for text in self.tidied):
            return point, np.zeros(len(point), dtype=bool)
        values, ambiguous = _likelier(point, comma := self._read(partial(parse_number, mark=",")))
        for i in np.flatnonzero(ambiguous):
            if mark := self._decimal_mark_given.get("," if "," in self.tidied[i] else "."):
                values[i], ambiguous[i] = (point if mark == "." else comma)[i], False
        return values, ambiguous

    @cached_property
    def days(self) -> tuple[np.ndarray, np.ndarray]:
        return _likelier(*(self._read(partial(parse_days, order=o)) for o in (_DAY_FIRST, _MONTH_FIRST)))

    def _read(self, parse: Callable[[str], float]) -> np.ndarray:
        return np.fromiter(map(parse, self.tidied), np.float64, len(self.tidied))


def _likelier(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of two ways to read a column, the one that explains more cells; on a tie, where the two differ."""
    lead = int(np.isnan(second).sum()) - int(np.isnan(first).sum())
    differ = (first != second) & ~np.isnan(first) & ~np.isnan(second)
    return (first if lead >= 0 else second), differ & (lead == 0)
