"""Numbers as people write them: with either decimal mark, in groups of digits, or as amounts of money."""

import re
from collections.abc import Iterable
from math import nan

_OTHER_MARK = {".": ",", ",": "."}
_PLAIN = {
    mark: re.compile(
        rf"[+-]?(?:(?:(?:\d+|[1-9]\d{{0,2}}(?:[{other} ']\d{{3}})+|[1-9]\d?(?:{indian}\d\d)+,\d{{3}})"
        rf"(?:[{mark}]\d*)?|[{mark}]\d+)(?:e[+-]?\d+)?|inf|infinity)",
        re.IGNORECASE | re.ASCII,
    )
    for mark, other, indian in ((".", ",", ","), (",", ".", "(?!)"))
}
_CURRENCY = (
    r"[A-Z]{0,3}[$¢£¥֏৳฿\u20a0-\u20c0円元원]|Rs\.?|Rp|kr\.?|zł|Kč|Ft|lei|AED|ARS|AUD|BRL|CAD|CHF|CLP|CNY|CZK|DKK"
    r"|EGP|EUR|GBP|HKD|HUF|IDR|ILS|INR|JPY|KRW|MXN|MYR|NGN|NOK|NZD|PKR|PLN|RUB|SEK|SGD|THB|TWD|UAH|USD|ZAR"
)
_AMOUNT = re.compile(
    rf"(?P<left>[-+(]? *(?P<before>{_CURRENCY})? *[-+(]?) *(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?)"
    rf" *(?P<right>\)? *(?P<after>{_CURRENCY})?[-)]?)"
)
_SIGNS = {("", ""): 1, ("+", ""): 1, ("-", ""): -1, ("", "-"): -1, ("(", ")"): -1}
_LONGEST = 60  # characters of an amount


def parse_number(text: str, mark: str) -> float:
    """The number that tidy text spells with this decimal mark, or NaN. Accountants write -5 as (5) or 5-."""
    if ":" in text:  # a log's time stamps would take the longest to fail below
        return nan
    if _PLAIN[mark].fullmatch(text):
        return float(text.replace(_OTHER_MARK[mark], "").replace(" ", "").replace("'", "").replace(",", "."))
    if len(text) > _LONGEST or not (amount := _AMOUNT.fullmatch(text)) or amount["digits"] == text:
        return nan
    if mark == "," and amount["before"] in ("$", "£", "¥", "₹") and re.search(r",\d{3}$", amount["digits"]):
        return nan  # $1,250 is never a dollar and a quarter
    left, right = (re.sub(r"[^-+()]", "", amount[side]) for side in ("left", "right"))
    return _SIGNS.get((left, right), nan) * parse_number(amount["digits"], mark)


def currency(text: str) -> str:
    """The currency of an amount, or "" for any other cell."""
    amount = None if len(text) > _LONGEST or _PLAIN["."].fullmatch(text) else _AMOUNT.fullmatch(text)
    return (amount["before"] or amount["after"] or "").rstrip(".") if amount else ""


def fitting_marks(text: str) -> list[str]:
    """The decimal marks with which tidy text is a number."""
    return [mark for mark in _OTHER_MARK if (value := parse_number(text, mark)) == value]


def proven_marks(cells: Iterable[str]) -> set[str]:
    """The marks that some cell proves to be decimal: 1,5 does, 1,234 does not."""
    fits = (fitting_marks(cell) for cell in cells if "." in cell or "," in cell)
    return {marks[0] for marks in fits if len(marks) == 1}


def spell_number(value: float) -> str:
    return repr(float(value) + 0.0).removesuffix(".0")
