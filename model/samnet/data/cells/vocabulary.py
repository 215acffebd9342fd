"""The distinct cells of a column of text, each interpreted once."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property, partial
from itertools import compress

import numpy as np

from samnet.data.cells.dates import Dates, parse_time
from samnet.data.cells.numbers import currency, parse_number, spell_number
from samnet.data.cells.text import MISSING, fold, tidy

# The decimal mark to assume for 1.234 (key ".") and for 1,234 (key ","). Without one, they are ambiguous.
AssumedMarks = Mapping[str, str]
POINTS: AssumedMarks = {".": "."}

_DIGITS = re.compile(r"[-+.\de]+|[-+]?inf(inity)?", re.ASCII)


def loose_key(text: str) -> str:
    """Equal for spellings that may be one category. A spreadsheet rewrites 07 as 7: numbers go by value."""
    key = fold(text)
    if _DIGITS.fullmatch(key):
        with suppress(ValueError):
            return spell_number(float(key))
    return key.removesuffix(".")


def is_plain_word(text: str) -> bool:
    """Letter case seldom changes the meaning of a word such as oak. It does in Cm7, Aa, mW and AaBb."""
    letters = re.sub(r"[-_ .']", "", text)
    cased = text in (text.lower(), text.upper(), text.title(), text.capitalize())
    return cased and letters.isalpha() and (len(letters) > 2 or letters.lower() in ("no", "ok", "on", "up"))


class Vocabulary:
    """Each reading has an entry for each spelling, which is NaN where the spelling cannot be read so."""

    def __init__(self, spellings: list[str], marks: AssumedMarks = POINTS) -> None:
        self.spellings, self._marks = spellings, marks
        self.tidied = [tidy(text) for text in spellings]
        self.missing = self.among(MISSING)

    def among(self, texts: frozenset[str] | set[str]) -> np.ndarray:
        return np.fromiter(map(texts.__contains__, self.tidied), bool, len(self.tidied))

    @cached_property
    def numbers(self) -> tuple[np.ndarray, np.ndarray]:
        """The values, with the decimal mark that explains more cells; and on a tie, which are ambiguous."""
        point, joined = self._with_points(), "".join(self.tidied)
        if "," not in joined and ("." not in joined or self._marks.get(".") == "."):
            return point, np.zeros(len(point), dtype=bool)
        comma = self._read(partial(parse_number, mark=","))
        lead = int(np.isnan(comma).sum()) - int(np.isnan(point).sum())
        values = point if lead >= 0 else comma
        ambiguous = (point != comma) & ~np.isnan(point) & ~np.isnan(comma) & (lead == 0)
        for i in np.flatnonzero(ambiguous):
            if mark := self._marks.get("," if "," in self.tidied[i] else "."):
                values[i], ambiguous[i] = (point if mark == "." else comma)[i], False
        return values, ambiguous

    @cached_property
    def other_currency(self) -> np.ndarray:
        """The amounts whose currency is not the first one."""
        if self._is_bare:
            return np.zeros(len(self.tidied), dtype=bool)
        found = [currency(text) for text in self.tidied]
        first = next(filter(None, found), "")
        return np.array([name not in ("", first) for name in found])

    @cached_property
    def dates(self) -> Dates:
        return Dates(self.tidied)

    @cached_property
    def times(self) -> tuple[np.ndarray, np.ndarray]:
        """The values, and which are ambiguous: beside 1:02:10, 59:30 may be minutes and seconds."""
        values, colons = self._read(parse_time), np.array([text.count(":") for text in self.tidied])
        return values, (colons == 1) & (values > 1) & (colons == 2).any()

    @cached_property
    def _is_bare(self) -> bool:
        """Whether every cell has only the characters of plain numbers."""
        return not re.search("[^-+.0-9e]", "".join(compress(self.tidied, ~self.missing)))

    def _with_points(self) -> np.ndarray:
        with suppress(ValueError):
            if self._is_bare:
                return self._read(lambda text: np.nan if text in MISSING else float(text))
        return self._read(partial(parse_number, mark="."))

    def _read(self, parse: Callable[[str], float]) -> np.ndarray:
        return np.fromiter(map(parse, self.tidied), np.float64, len(self.tidied))
