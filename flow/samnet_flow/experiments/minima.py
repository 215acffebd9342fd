"""The epoch with the lowest error, on the training rows and on the test rows, found while training.

Running every row after every epoch would cost several times the training. So the rows that were worst when
last seen go first, and the rest are skipped once the sum reaches the lowest so far. The minimum stays exact.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from samnet.engine import Order, checked_samples
from samnet.network import Network, initial_network
from samnet.reference.kernel import Samples, run_samples
from samnet.reference.nfr import Codes
from samnet.reference.replacing import entry_point, helper
from samnet.reference.trainer import ReferenceTrainer
from samnet.sequences import Inputs
from samnet.training.job import Job

_NONE_YET = np.iinfo(np.int64).max


class _Watch(NamedTuple):
    """The training rows are set 0, and any test rows follow as set 1."""

    inputs: Codes
    targets: Codes
    starts: np.ndarray  # of each set, and the end
    errors: np.ndarray  # each row's squared error when last seen
    lowest: np.ndarray  # [set]
    epoch: np.ndarray  # [set]
    best: np.ndarray  # [set, parameter]
    judged: np.ndarray  # the parameters when last looked at


@helper
def _judge(core: Any, watch: _Watch, epoch: int) -> None:
    plan, state, parameters, counters, record = core
    changed = epoch == 0
    for at in range(len(parameters)):
        changed |= watch.judged[at] != parameters[at]
        watch.judged[at] = parameters[at]
    if not changed:
        return
    spare_counters, no_targets, result = counters.copy(), watch.targets[:0], watch.targets[:1].copy()
    for part in range(len(watch.lowest)):
        start, total = watch.starts[part], 0
        rows = start + np.argsort(-watch.errors[start : watch.starts[part + 1]], kind="mergesort")
        for at, row in enumerate(rows):
            one = Samples(watch.inputs, no_targets, rows[at : at + 1], rows[:0], rows[:0], 0, True)
            run_samples(plan, state, parameters, spare_counters, one, result, record)
            watch.errors[row] = 0
            for value in range(result.shape[1]):
                watch.errors[row] += (np.int64(result[0, value]) - np.int64(watch.targets[row, value])) ** 2
            total += watch.errors[row]
            if total >= watch.lowest[part]:
                break
        else:
            watch.lowest[part], watch.epoch[part] = total, epoch
            for at in range(len(parameters)):
                watch.best[part, at] = parameters[at]


@entry_point(nogil=True)
def _learn(
    core: Any, watch: _Watch, inputs: Codes, targets: Codes, order: Order, results: Codes, learned: int
) -> None:
    """Learn from rows `order`, after `learned` earlier ones, and judge wherever an epoch ends."""
    plan, state, parameters, counters, record = core
    start = end = 0
    while True:
        if (learned + end) % len(inputs) == 0:
            _judge(core, watch, (learned + end) // len(inputs))
        if end == len(order):
            return
        start, end = end, min(end + len(inputs) - (learned + end) % len(inputs), len(order))
        rows = Samples(inputs, targets, order[start:end], order[:0], order[:0], 0, True)
        run_samples(plan, state, parameters, counters, rows, results[start:end], record)


class MinimumTracker(ReferenceTrainer):
    """An engine for one whole run of `job`. The untrained network is epoch 0; of equals, the first counts."""

    def __init__(self, job: Job) -> None:
        shape, test = job.config.shape, job.dataset.test
        super().__init__(shape)
        sets = [(job.inputs, job.targets)]
        if test is not None:
            sets.append((job.coding.input_codes(test, shape)[0], job.coding.target_codes(test, shape)))
        inputs, targets = (np.concatenate(codes) for codes in zip(*sets, strict=True))
        inputs, targets, _ = checked_samples(shape, inputs, targets, None)
        self._learned = 0
        self._watch = _Watch(
            inputs,
            targets,
            starts=np.cumsum([0, *(len(rows) for rows, _ in sets)]),
            errors=np.zeros(len(inputs), np.int64),
            lowest=np.full(len(sets), _NONE_YET),
            epoch=np.zeros(len(sets), np.int64),
            best=np.zeros((len(sets), len(self._parameters)), np.int32),
            judged=self._parameters.copy(),
        )
        self.load(initial_network(job.config))
        self.configure(job.config.settings())
        self.run(job.inputs, job.targets, np.arange(0))

    def run(self, inputs: Inputs, targets: Codes | None = None, order: Order | None = None) -> Codes:
        if targets is None:
            return super().run(inputs, targets, order)
        inputs, targets, order = checked_samples(self.shape, inputs, targets, order)
        results = np.empty((len(order), self.shape.outputs), np.uint16)
        core = (self._plan, self._state, self._parameters, self._counters, self._no_record)
        _learn(core, self._watch, inputs, targets, order, results, self._learned)
        self._learned += len(order)
        return results

    def minima(self) -> Iterator[tuple[str, int, Network]]:
        for rows, epoch, best in zip(("train", "test"), self._watch.epoch, self._watch.best, strict=False):
            yield rows, int(epoch), Network(self.shape, best[self._parameter_at])
