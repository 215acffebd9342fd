"""Checks on a scaling that was read back from a file."""

from itertools import pairwise
from typing import Any

from samnet.data.cells.text import tidy
from samnet.errors import SamnetError


def require(condition: bool, what: str) -> None:
    if not condition:
        raise SamnetError(f"the saved scaling is damaged: bad {what}")


def field(record: Any, key: str, kind: type) -> Any:
    require(isinstance(record, dict) and isinstance(record.get(key), kind), repr(key))
    return record[key]


def number(record: dict[str, Any], key: str) -> float:
    require(type(record.get(key)) in (int, float) and abs(record[key]) < 1e305, repr(key))
    return float(record[key])


def bounds(record: dict[str, Any]) -> tuple[float, float]:
    low, high = number(record, "low"), number(record, "high")
    require(low <= high, "range")
    return low, high


def bends(record: dict[str, Any]) -> tuple[tuple[float, float], ...]:
    items = field(record, "bends", list) if "bends" in record else []
    require(all(isinstance(item, dict) for item in items), "'bends'")
    found = tuple((number(item, "value"), number(item, "unit")) for item in items)
    points = ((record["low"], 0), *found, (record["high"], 1))
    require(not found or all(a[0] < b[0] and a[1] < b[1] for a, b in pairwise(points)), "'bends'")
    return found


def bends_record(found: tuple[tuple[float, float], ...]) -> dict[str, Any]:
    return {"bends": [{"value": value, "unit": unit} for value, unit in found]} if found else {}


def texts(record: Any, key: str) -> tuple[str, ...]:
    items = field(record, key, list)
    require(all(isinstance(item, str) for item in items), repr(key))
    return tuple(items)


def categories(record: Any, key: str) -> tuple[str, ...]:
    items = texts(record, key)
    require(0 < len(items) == len(set(map(tidy, items))), repr(key))
    return items
