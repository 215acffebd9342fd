"""Columns that only count the rows. In a sorted file they give the answer away, and new rows have others."""

import re
from collections.abc import Collection

import numpy as np

from samnet.data.choices.evidence import outcomes, unexplained
from samnet.data.inputs import InputScaling, Measure
from samnet.data.table import Table, listing
from samnet.data.targets import TargetScaling

_ID_NAME = re.compile(r"(?i:(.*[ _.-])?id|index|idx|row|no\.?|#|unnamed: 0|column1)|.*[a-z]I[Dd]")
_YEARS = (1800, 2050)
_MOST_ROWS, _MOST_INPUTS = 2000, 200  # for the fits


def drop_counters(
    table: Table,
    train: Table,
    inputs: InputScaling,
    targets: TargetScaling,
    insisted: Collection[int],
    notes: list[str],
) -> InputScaling:
    """`table` has every row, to show the counting. Only the targets of `train` are looked at."""
    if table.matrix is not None:
        return inputs
    ids, counters = [], {}
    for i, column in enumerate(inputs.columns):
        if isinstance(column, Measure) and column.kind == "number" and column.whole and i not in insisted:
            values = table.numbers(i)
            if (
                table.has_header
                and _ID_NAME.fullmatch(column.name)
                and len(np.unique(values)) > 0.9 * len(values)
            ):
                ids.append(i)
            elif step := _step(values):
                counters[i] = step
    if not inputs.without(ids, "counter").width:
        counters, ids = dict.fromkeys(ids, 1.0), []
    others = inputs.without([*ids, *counters], "counter")
    kept = [
        i for i, step in counters.items() if not others.width or _is_input(train, i, step, others, targets)
    ]
    if kept:
        names = listing([table.names[i] for i in kept])
        notes.append(
            f"kept {names} as an input, though it counts up; if it only numbers the rows, --ignore it"
        )
    return inputs.without({*ids, *counters} - {*kept}, "counter")


def _step(values: np.ndarray) -> float:
    """What the column counts in, or 0. Measurements this close together would repeat a value."""
    if len(values) < 5 or len(np.unique(values[:300])) < 0.9 * len(values[:300]):
        return 0
    values = values[~np.isnan(values)].astype(np.float64)
    changes, gaps = np.diff(values), np.diff(np.sort(values))
    in_order = (changes >= 0).all() or (changes <= 0).all()
    if len(gaps) < 4 or (gaps == 0).mean() > 0.01 or not (in_order or len(values) >= 20):
        return 0
    step = gaps[gaps > 0].min()
    # Rows that were deleted, or files that were joined, leave gaps.
    few_gaps = (gaps == step).mean() >= 0.8 or (len(values) >= 30 and gaps.mean() <= 4 * step)
    return float(step) if few_gaps else 0


def _is_input(train: Table, position: int, step: float, others: InputScaling, targets: TargetScaling) -> bool:
    """Whether a counter is a year, or the setting of a sweep that the target follows."""
    count = train.numbers(position).astype(np.float64)
    if _YEARS[0] <= np.nanmin(count) and np.nanmax(count) <= _YEARS[1]:
        return True
    order = np.argsort(count)[: np.count_nonzero(~np.isnan(count))]
    order = order[:: -(-len(order) // _MOST_ROWS)]
    rows = train.take(order)
    x, y = others.transform(rows)[0][:, :_MOST_INPUTS], outcomes(targets.transform(rows))
    left = unexplained(x, y)
    explained = 1 - left / (unexplained(x[:, :0], y) or np.inf)
    if targets.task == "classification":
        is_sorted = np.diff(y, axis=0).any(axis=1).sum() < 2 * y.shape[1]
        return step > 1 and not (is_sorted and explained > 0.2)
    for rises in np.diff(y, axis=0).T:
        if (rises >= 0).all() or (rises <= 0).all():
            # Sorted values rise by chance amounts, and a swept quantity rises smoothly.
            is_rough = np.abs(np.diff(rises)).mean() > 0.7 * np.abs(rises).mean()
            if is_rough or explained > 0.5:
                return False
    place = np.interp(count[order], count[order[[0, -1]]], (-1, 1))
    curves = np.polynomial.legendre.legvander(place, min(7, 1 + len(order) // 10))
    return unexplained(np.column_stack([x, curves]), y) < 0.3 * left
