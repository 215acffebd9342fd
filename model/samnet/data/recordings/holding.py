"""In a log, a sensor's reading stands until its next one, as slow sensors leave most of their cells empty."""

from collections.abc import Collection

import numpy as np

from samnet.data.cells.text import fold
from samnet.data.recordings.samples import Holds
from samnet.data.table import Table, counted, listing

_PATIENCE = 3  # of a sensor's usual waits, after which it has failed and its reading is stale


def usual_holds(log: Table, order: np.ndarray, unused: Collection[int], window: int) -> Holds:
    """For each column of numbers, the rows for which a reading stands. `order` brings each group together."""
    holds = []
    for position, name in enumerate(log.names):
        if position not in unused and log.kind(position) == "number":
            missing = log.missing(position)
            waits = np.diff(np.flatnonzero(~missing[order])) if missing.any() else ()
            holds.append((name, max(window, _PATIENCE * int(np.median(waits)) if len(waits) else 0)))
    return tuple(holds)


def held(log: Table, holds: Holds, firsts: np.ndarray, notes: list[str]) -> Table:
    """The log with its readings repeated into the empty cells below, but never past a row in `firsts`."""
    present = {*map(fold, log.names)}
    longest = {name: rows for name, rows in holds if fold(name) in present}  # scaling refuses the others
    sources, cells = {}, 0
    for position, most in zip(log.find(longest), longest.values(), strict=True):
        if not (missing := log.missing(position)).any():
            continue
        rows, stands = np.arange(len(log)), ~missing
        stands[firsts] = True
        latest = np.maximum.accumulate(rows * stands)
        if (repeats := missing & ~missing[latest] & (rows - latest <= most)).any():
            sources[position] = np.where(repeats, latest, rows)
            cells += int(repeats.sum())
    if sources:
        names = listing([log.names[position] for position in sources])
        notes.append(
            f"{log.source}: {counted(cells, 'missing cell')} of {names} filled with the reading before"
        )
    return log.with_columns({position: log.columns[position][rows] for position, rows in sources.items()})
