"""The largest inputs that are accepted. docs/data.md states them."""

from samnet.errors import SamnetError

LIMITS = {
    "bytes": 2_000_000_000,
    "rows": 10_000_000,
    "columns": 20_000,
    "cells": 250_000_000,
    "classes": 1_000,
}


def check_limits(source: str, **sizes: int) -> None:
    for unit, size in sizes.items():
        if size > LIMITS[unit]:
            raise SamnetError(f"{source} is too large: the limit is {LIMITS[unit]:,} {unit}")
