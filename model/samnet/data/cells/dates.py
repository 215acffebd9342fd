"""Dates and times, as days: since 1970, or since midnight. With no zone a time is UTC on every machine."""

import re
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from itertools import chain
from math import nan

import numpy as np

DAY = 86_400  # seconds

_EPOCH, _ZONED_EPOCH = datetime(1970, 1, 1), datetime(1970, 1, 1, tzinfo=UTC)
_LATEST_SHORT_YEAR = 2049
_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {name[:end]: n for n, name in enumerate(_MONTHS.split(), 1) for end in (3, 4, None)}
_CLOCK = re.compile(
    r"(?<!\d)(\d{1,3}):([0-5]\d(?:\.\d+)?)(?::([0-6]\d(?:[.,]\d+)?))?(?!\d)(?: ?([ap])\.?m\.?)?"
    r"(?: ?(?:z|utc|gmt))?(?: ?([-+])(\d\d)(?::?(\d\d))?(?!\d))?",
    re.IGNORECASE | re.ASCII,
)
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*[,.]? ")
_FORMS = [
    re.compile(form.replace("NAME", "(?P<m>[a-z]{3,9})").replace("YEAR", r"(?P<y>\d\d|\d{4})"), re.ASCII)
    for form in (
        r"(?P<d>\d\d?)(?P<either>[-/])(?P<m>\d\d?)(?P=either)YEAR",
        r"(?P<y>\d{4})([-/.])(?P<m>\d\d?)\2(?P<d>\d\d?)",
        r"(?P<d>\d\d?)\.(?P<m>\d\d?)\.(?P<y>\d{4})",
        r"(?P<d>\d\d)\.(?P<m>\d\d)\.(?P<y>\d\d)",
        r"(?P<y>(?:19|20)\d\d)[-/](?P<m>\d\d)",
        r"(?P<m>\d\d?)/(?P<y>(?:19|20)\d\d)",
        r"(?P<d>\d\d?)(?:st|nd|rd|th|\.)?[-/ ]?NAME[-/., ]*YEAR",
        r"NAME[-. ]+(?:(?P<d>\d\d?)(?:st|nd|rd|th)?[-, ]+)?(?P<y>\d{4})",
    )
]
_ANY_FORM = re.compile(  # one search turns away a cell that is no date
    "|".join(re.sub(r"\(\?P=\w+\)|\\2", ".", re.sub(r"\?P<\w+>", "?:", form.pattern)) for form in _FORMS),
    re.ASCII,
)

# Day, month, year (below 100 without its century), whether the day may be the month as in 01/02/2024, and
# seconds. A log has one for each row, and a plain tuple is several times quicker to make than a named one.
type Fields = tuple[float, float, float, bool, float]
_NO_DATE: Fields = (nan, nan, nan, False, 0.0)


def parse_time(text: str) -> float:
    """A time of day or a duration, or NaN."""
    clock = _CLOCK.fullmatch(text)
    return _seconds(clock) / DAY if clock else nan


def _seconds(clock: re.Match[str]) -> float:
    hours, minutes, seconds, half, sign, zone_hours, zone_minutes = clock.groups("")
    hour = int(hours) % 12 + 12 * (half in "pP") if half else int(hours)
    zone = int(f"{sign}1") * (60 * int(zone_hours) + int(zone_minutes or 0)) if sign else 0
    return 60 * (60 * hour + float(minutes) - zone) + float(seconds.replace(",", ".") or 0)


def split_date(text: str) -> Fields:
    if not 6 <= len(text) <= 60:
        return _NO_DATE
    if text[:4].isdigit() and (text[4] == text[7:8] == "-" or text[8:9] == "T"):
        try:
            moment = datetime.fromisoformat(text)
        except ValueError:
            pass
        else:
            return 1, 1, 1970, False, (moment - (_ZONED_EPOCH if moment.tzinfo else _EPOCH)).total_seconds()
    if ":" not in text or not (clock := _CLOCK.search(text)):
        return _split_day(text)
    day = text[: clock.start()].removesuffix(" at ").rstrip(" T_,:") + text[clock.end() :]
    return *_split_day(day)[:4], _seconds(clock)


@lru_cache(maxsize=4096)  # a log repeats each day many times
def _split_day(text: str) -> Fields:
    text = _WEEKDAY.sub("", text.lower())
    for form in _FORMS if _ANY_FORM.fullmatch(text) else ():
        if match := form.fullmatch(text):
            found = match.groupdict()
            month = int(found["m"]) if found["m"].isdigit() else _MONTH_NUMBERS.get(found["m"], nan)
            return int(found.get("d") or 1), month, int(found["y"]), "either" in found, 0.0
    return _NO_DATE


def is_moment(text: str) -> bool:
    """Whether tidy text has the form of a date or a time."""
    _, month, *_ = split_date(text)
    return month > 0 or _CLOCK.fullmatch(text) is not None


def spell_date(days: float) -> str:
    return (_EPOCH + timedelta(np.floor(days))).date().isoformat()


class Dates:
    """The cells of a column, read as dates together: one cell can show how to read the others."""

    def __init__(self, cells: list[str]) -> None:
        values = chain.from_iterable(map(split_date, cells))
        fields = np.fromiter(values, np.float64, len(cells) * len(_NO_DATE)).reshape(-1, len(_NO_DATE))
        self._day, self._month, self._year, either_order, self._seconds = fields.T
        self._either = either_order > 0
        first = ~np.isnan(self._days(True, self._year))
        second = ~np.isnan(self._days(False, self._year)) if self._either.any() else first
        lead = int(first.sum()) - int(second.sum())
        self.day_first = lead > 0 if lead else None  # as far as the cells prove it
        self.valid = second if lead < 0 else first
        self.order_matters = self._either & (self._day != self._month)

    def read(self, day_first: bool | None, span: tuple[float, float] | None) -> tuple[np.ndarray, ...]:
        """The days, where their order is in doubt, and where their year is. `span` is that of training."""
        short = self.valid & (self._year < 100)
        year, doubtful_year = self._year.copy(), np.zeros_like(short)
        if short.any():
            first, last = 1970 + np.array(span) / 365.2425 if span else self._likely_years(short)
            start = np.ceil((first + last) / 2 - 50.5)
            year[short] = start + (year[short] - start) % 100
            doubtful_year = short & (last - first > (100 if span else 90))
        days = self._days(day_first is not False, year)
        if not span and short.any() and self._either[short].all():
            year_first = calendar_days(2000 + self._day, self._month, self._year)[short]
            doubtful_year |= short & (4 * np.ptp(year_first) < np.ptp(days[short]))  # as in 24-01-31
        return days, self.order_matters & (day_first is None), doubtful_year

    def _likely_years(self, short: np.ndarray) -> tuple[float, float]:
        """Those written in full, or else the shortest stretch that holds every two-digit year."""
        if len(full := self._year[self.valid & ~short]):
            return full.min(), full.max()
        years = np.unique(self._year[short])
        gaps = np.diff(years, append=years[0] + 100)
        last = _LATEST_SHORT_YEAR - (_LATEST_SHORT_YEAR - years[gaps.argmax()]) % 100
        return last - (100 - gaps.max()), last

    def _days(self, day_first: bool, year: np.ndarray) -> np.ndarray:
        swap = self._either & (not day_first)
        month, day = np.where(swap, self._day, self._month), np.where(swap, self._month, self._day)
        return (calendar_days(year, month, day) * DAY + self._seconds) / DAY


def calendar_days(year: np.ndarray, month: np.ndarray, day: np.ndarray) -> np.ndarray:
    """Days since 1970, or NaN where there is no such day."""
    months = np.nan_to_num((year - 1970) * 12 + month - 1).astype(np.int64)
    start, end = ((months + n).astype("datetime64[M]").astype("datetime64[D]").astype(float) for n in (0, 1))
    return np.where((month >= 1) & (month <= 12) & (day >= 1) & (day <= end - start), start + day - 1, nan)
