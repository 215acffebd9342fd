"""The cycles of a date: the time of day, the day of the week and the day of the year.

A phase is a whole number of seconds, so that the exported C finds it without floating point.
"""

from typing import NamedTuple

import numpy as np

from samnet.data.cells.dates import DAY

PERIODS = {"day": DAY, "week": 7 * DAY, "year": 31_556_952}  # the calendar's mean year
TITLES = {"day": "time of day", "week": "day of the week", "year": "day of the year"}
FARTHEST = 3e9  # days from 1970

_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_SPANNED = {"day": 0.9, "week": 6, "year": 330}  # days from the first date to the last


class Wave(NamedTuple):
    """An input that is 1 at `peak` seconds into a cycle: for one day, or falling away like a cosine."""

    name: str
    cycle: str
    peak: int

    @property
    def period(self) -> int:
        return PERIODS[self.cycle]

    @property
    def is_flag(self) -> bool:
        return self.cycle == "week"

    def distance(self, days: np.ndarray) -> np.ndarray:
        """Seconds since the peak for a flag, and to the nearest peak otherwise."""
        since = (_seconds(days) - self.peak) % self.period
        return since if self.is_flag else np.minimum(since, self.period - since)

    def height(self, distance: np.ndarray) -> np.ndarray:
        if self.is_flag:
            return (distance < DAY).astype(np.float64)
        near = 1 - np.clip(distance / (self.period // 2), 0, 1)
        return near * near * (3 - 2 * near)  # within 0.01 of the cosine, and the same on every machine


WAVES = {
    "day": (Wave("noon", "day", DAY // 2), Wave("evening", "day", 3 * DAY // 4)),
    "week": tuple(Wave(name, "week", (n + 4) % 7 * DAY) for n, name in enumerate(_WEEKDAYS)),
    "year": (Wave("July", "year", PERIODS["year"] // 2), Wave("April", "year", PERIODS["year"] // 4)),
}


def _seconds(days: np.ndarray) -> np.ndarray:
    return np.floor(np.clip(days, -FARTHEST, FARTHEST) * DAY + 0.5).astype(np.int64)


def spanned_cycles(days: np.ndarray) -> tuple[str, ...]:
    """The cycles that these dates go through once at least, and in which they do not keep one place."""
    seconds, span = _seconds(days), np.ptp(days)
    dates = np.unique(seconds // DAY).astype("datetime64[D]")
    monthly = len(np.unique(dates.astype("datetime64[M]"))) == len(dates)
    varies = {
        "day": np.ptp(seconds % DAY) > 3600,  # summer time alone moves it by an hour
        "week": len(np.unique(dates.astype(np.int64) % 7)) > 1 and not monthly,
        "year": len(np.unique(dates.astype("datetime64[M]").astype(np.int64) % 12)) > 1,
    }
    return tuple(cycle for cycle in PERIODS if span >= _SPANNED[cycle] and varies[cycle])
