"""The forms in which the commands that train many networks write their results."""

import csv
import io
import statistics
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any


def csv_table(rows: Sequence[Mapping[str, Any]]) -> bytes:
    """Nested keys become columns such as test_rmse."""
    flat = [_flattened(row) for row in rows]
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(key for row in flat for key in row)))
    writer.writeheader()
    writer.writerows(flat)
    return text.getvalue().encode()


def _flattened(record: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat = {}
    for key, value in record.items():
        if isinstance(value, Mapping):
            flat.update(_flattened(value, f"{prefix}{key}_"))
        elif value is not None:
            flat[prefix + key] = value
    return flat


def medians(values: Sequence[Any]) -> Any:
    """The median of numbers, or key by key of records of numbers. None is left out."""
    values = [value for value in values if value is not None]
    if not values:
        return None
    if isinstance(values[0], Mapping):
        return {key: medians([value[key] for value in values]) for key in values[0]}
    middle = statistics.median(values)
    return float(f"{middle:.12g}") if isinstance(middle, float) else middle  # so that equals compare equal


def shapes(runs: Sequence[Mapping[str, Any]]) -> str:
    """Sizes that are left open are chosen for each seed, so there may be several. The commonest is first."""
    return " or ".join(shape for shape, _ in Counter(run["shape"] for run in runs).most_common())


def score_name(task: str) -> tuple[str, str]:
    """The key of the score that tables and plots show, and its label."""
    return ("accuracy", "accuracy") if task == "classification" else ("rmse", "RMSE")


def score_text(scores: Mapping[str, float] | None) -> str:
    if scores is None:
        return "-"
    return f"{scores['accuracy']:.1%}" if "accuracy" in scores else f"{scores['rmse']:.3g}"


def markdown_table(rows: Sequence[Sequence[str]]) -> str:
    """The first row is the header. Padded, so that it reads well in a terminal too."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths, strict=False))} |" for line in lines)
