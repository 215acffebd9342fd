"""Whether a target holds classes or quantities."""

import numpy as np

from samnet.data.cells.numbers import spell_number
from samnet.data.choices.unread import refuse_unread_quantities
from samnet.data.table import Table
from samnet.data.targets import Task
from samnet.errors import SamnetError

_MOST_CLASSES = 20
_MOST_CODES = 6  # more whole numbers than this, with gaps between them, are measurements


def infer_task(table: Table, positions: list[int]) -> Task:
    if len(positions) > 1:
        return "regression"
    (position,) = positions
    most = min(_MOST_CLASSES, len(table) // 2)
    if table.kind(position) != "number":
        labels, _ = table.categories(position)
        if len(labels) > most and table.kind(position) != "category":
            problem = (
                f"is a {table.kind(position)}, and a target must be a number or a class. Write it as a number"
            )
            table.refuse(position, ~table.missing(position), problem)
        if len(labels) > most:
            refuse_unread_quantities(table, position, labels, lost=False)
        return "classification"
    values, counts = np.unique(table.numbers(position), return_counts=True)
    if len(values) < 2 or (values % 1 != 0).any():
        return "regression"
    steps, span = np.diff(values), float(values[-1]) - float(values[0]) + 1
    if len(values) > most:
        # Many classes are told from counts and ages by being numbered from 0 or 1, and evenly filled.
        numbered = values[0] in (0, 1) and span == len(values)
        return "classification" if numbered and counts.min() >= max(20, 0.75 * counts.max()) else "regression"
    if span <= 1.25 * len(values) + 0.25:  # a class or two may have no rows
        return "classification"
    if len(values) > _MOST_CODES:
        return "regression"
    if (steps == steps[0]).all():
        return "classification"
    raise SamnetError(
        f"{table.source}: the target {table.names[position]!r} holds {', '.join(map(spell_number, values))}, "
        "which may be codes or amounts. Choose --task classification or --task regression"
    )
