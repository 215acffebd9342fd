"""Shows how far a long run has come and the time left, even while its first epoch is under way."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, cast

import numpy as np
from tqdm import tqdm

from samnet.engine import Engine, Order
from samnet.reference.nfr import Codes

_SLICE_SECONDS = 1.0  # at which a slice of samples stops growing
_QUIET_SECONDS = 2  # a job that is shorter shows nothing
_MOST_SECONDS_BETWEEN_LINES = 30


@contextmanager
def metered(engine: Engine, title: str, samples: int) -> Iterator[Engine]:
    """The same engine, which reports to standard error as it goes through so many samples."""
    if sys.stderr.isatty():
        with tqdm(desc=title, total=samples, unit=" samples", unit_scale=True, delay=_QUIET_SECONDS) as bar:
            yield cast(Engine, _Sliced(engine, bar.update))
    else:
        yield cast(Engine, _Sliced(engine, _Log(title, samples).update))


class _Log:
    """Whole lines, since a bar that is redrawn is only noise in a file. They grow rarer."""

    def __init__(self, title: str, total: int) -> None:
        self._title, self._total, self._done = title, total, 0
        self._began, self._due = time.monotonic(), float(_QUIET_SECONDS)
        self._first: tuple[float, int] | None = None  # slice, which also pays for starting up

    def update(self, samples: int) -> None:
        gone, done = time.monotonic() - self._began, self._done + samples
        since, before = self._first or (0, 0)
        self._done, self._first = done, self._first or (gone, done)
        ends_a_shown_job = done >= self._total and self._due > _QUIET_SECONDS
        if done > before > 0 and (gone >= self._due or ends_a_shown_job):
            left = max(self._total - done, 0) * (gone - since) / (done - before)
            print(
                f"{self._title}: {100 * done // self._total}%, {done:,} of {self._total:,} samples in "
                f"{tqdm.format_interval(gone)}, about {tqdm.format_interval(left)} left",
                file=sys.stderr,
                flush=True,
            )
            self._due = gone + min(gone / 2, _MOST_SECONDS_BETWEEN_LINES)


class _Sliced:
    def __init__(self, engine: Engine, report: Callable[[int], object]) -> None:
        self._engine, self._report, self._slice = engine, report, 1

    def __getattr__(self, name: str) -> Any:
        return getattr(self._engine, name)

    def run(self, inputs: Codes, targets: Codes | None = None, order: Order | None = None) -> Codes:
        left = np.arange(len(inputs)) if order is None else order
        results: list[Codes] = []
        while len(left) or not results:
            rows, left, began = left[: self._slice], left[self._slice :], time.monotonic()
            results.append(self._engine.run(inputs, targets, rows))
            if len(rows) == self._slice and time.monotonic() - began < _SLICE_SECONDS / 2:
                self._slice *= 2
            self._report(len(rows))
        return np.concatenate(results)
