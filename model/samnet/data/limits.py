"""The largest inputs that are accepted. docs/data.md states them."""

from samnet.config import MAX_LAYER_NEURONS
from samnet.errors import SamnetError

LONGEST_LINE = 2_000_000  # characters
LIMITS = {
    "bytes": 2_000_000_000,
    "rows": 10_000_000,
    "columns": 10_000,  # room for targets and ignored columns beside the most inputs
    "inputs": MAX_LAYER_NEURONS,
    "cells": 250_000_000,
    "classes": 1_000,
}


def check_limits(source: str, **sizes: int) -> None:
    for unit, size in sizes.items():
        if size > LIMITS[unit]:
            raise SamnetError(f"{source} is too large: the limit is {LIMITS[unit]:,} {unit}")
