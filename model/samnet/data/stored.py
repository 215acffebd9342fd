"""Checks on a scaling that was read back from a file."""

from typing import Any

from samnet.data.cells import category_key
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


def categories(record: Any, key: str) -> tuple[str, ...]:
    items = field(record, key, list)
    require(all(isinstance(item, str) for item in items), repr(key))
    require(0 < len(items) == len(set(map(category_key, items))), repr(key))
    return tuple(items)
