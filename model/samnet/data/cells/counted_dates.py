"""Dates that a file writes as plain numbers."""

import re

import numpy as np

from samnet.data.cells.dates import DAY, calendar_days

FORMS = ("yyyymmdd", "unix seconds", "unix milliseconds", "spreadsheet days")

_NAME = re.compile(r"date|time|stamp|epoch|unix|^(day|ts|t|utc|when)$", re.IGNORECASE)
_SPREADSHEET_1970 = 25_569
_LIKELY = (7_305, 29_220)  # 1990 to 2050, in days


def counted_days(values: np.ndarray, form: str) -> np.ndarray:
    """Days since 1970, or NaN."""
    values = values.astype(np.float64)
    if form == "yyyymmdd":
        values = np.where((values >= 18e6) & (values < 22e6) & (values % 1 == 0), values, np.nan)
        return calendar_days(values // 10_000, values // 100 % 100, values % 100)
    if form == "spreadsheet days":
        return values - _SPREADSHEET_1970
    return values / (DAY if form == "unix seconds" else 1000 * DAY)


def counted_form(name: str, values: np.ndarray) -> str:
    """The form of a column that is named as a date and whose every value is a likely one; or ""."""
    if len(values) and _NAME.search(name):
        for form in FORMS:
            days = counted_days(values, form)
            if ((days >= _LIKELY[0]) & (days < _LIKELY[1]) if form != "yyyymmdd" else days == days).all():
                return form
    return ""
