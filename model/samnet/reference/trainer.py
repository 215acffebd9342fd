"""The reference trainer: the scoreboard's predictor and the software trainer."""

from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from samnet.config import SETTING_FRAC_BITS, Settings, Shape
from samnet.engine import Order, Saturations, checked_period, checked_samples
from samnet.hardware.activity import Activity
from samnet.network import Network
from samnet.reference import kernel, signature
from samnet.reference.kernel import Ints
from samnet.reference.nfr import Codes
from samnet.reference.signature import Signer, Sums
from samnet.reference.simd import BLOCK
from samnet.sequences import Inputs, Sequences


class SampleRecord(NamedTuple):
    """One sample in full. Neurons are numbered through all layers, the inputs first."""

    result: Codes
    spikes: Ints  # [step, neuron]
    potentials: Ints  # [step, neuron], V after the step
    parameters: Ints  # [step, parameter], after the step
    signature: int
    running: Codes  # a row for each answer before the result


_NO_SUMS = np.empty(0, np.uint64)
_NO_SIGNER = Signer(_NO_SUMS, _NO_SUMS, _NO_SUMS, np.empty(0, np.int32), _NO_SUMS, _NO_SUMS)


def _aligned_zeros(count: int) -> Ints:
    """A block that straddles two cache lines takes twice as long to load."""
    spare = np.zeros(count + BLOCK, np.int32)
    skip = -spare.ctypes.data // spare.itemsize % BLOCK
    return spare[skip : skip + count]


def _places(senders: int, neurons: int) -> np.ndarray:
    """Where the kernel keeps a layer's parameters, in the host's order."""
    blocks, lanes = np.divmod(np.arange(neurons), BLOCK)
    return np.add.outer(blocks * BLOCK * (senders + 1) + lanes, np.arange(senders + 1) * BLOCK).ravel()


class ReferenceTrainer:
    """An `Engine` in software."""

    def __init__(self, shape: Shape) -> None:
        self.shape = shape
        sizes = np.array(shape.sizes)
        widths = -(-sizes // BLOCK) * BLOCK
        self._start = np.cumsum([0, *widths], dtype=np.int32)
        self._matrix = np.cumsum([0, 0, *((sizes[:-1] + 1) * widths[1:])], dtype=np.int32)
        self._neuron_at = np.concatenate([self._start[n] + np.arange(size) for n, size in enumerate(sizes)])
        self._parameter_at = np.concatenate(
            [self._matrix[n] + _places(*layer) for n, layer in enumerate(pairwise(sizes), 1)]
        )
        self._state = kernel.State(*(_aligned_zeros(self._start[-1]) for _ in kernel.State._fields))
        self._parameters = _aligned_zeros(self._matrix[-1])
        # Padding neurons have no weights, so any positive threshold keeps them silent.
        for layer in range(1, len(sizes)):
            end = self._matrix[layer + 1]
            self._parameters[end - (widths[layer] - sizes[layer]) : end] = 1
        self._counters = np.zeros(kernel.COUNTERS, np.int64)
        self._counters[kernel.DITHER_STATE] = 1
        self._samples = self._steps = 0
        self._no_record = self._record(0)
        self.configure(Settings())

    def load(self, network: Network) -> None:
        self._parameters[self._parameter_at] = network.parameters
        self._counters[kernel.DITHER_STATE] = network.dither_state

    def network(self) -> Network:
        return Network(
            self.shape, self._parameters[self._parameter_at], int(self._counters[kernel.DITHER_STATE])
        )

    def saturations(self) -> Saturations:
        return Saturations(
            *self._counters[[kernel.WEIGHT_SATURATIONS, kernel.POTENTIAL_SATURATIONS]].tolist()
        )

    def activity(self) -> Activity:
        """Over every sample that this trainer has run."""
        means, layers = (self._counters / max(self._samples, 1)).tolist(), len(self.shape.sizes)
        spikes, errors = (tuple(means[first : first + layers]) for first in (kernel.SPIKES, kernel.ERRORS))
        return Activity(spikes, errors, means[kernel.LEARNING_STEPS], self._steps / max(self._samples, 1))

    def configure(self, settings: Settings) -> None:
        shape = self.shape
        layers = [(0, 0, 0), *((s.learn, s.rate, s.threshold_rate) for s in settings.layers[: shape.layers])]
        learn, rate, threshold_rate = np.array(layers, np.int32).T.copy()
        to_potential = shape.frac_bits - SETTING_FRAC_BITS
        self._plan = kernel.Plan(
            size=np.array(shape.sizes, np.int32),
            start=self._start,
            matrix=self._matrix,
            learn=learn,
            rate=rate,
            threshold_rate=threshold_rate,
            input_nc=shape.input_nc,
            output_nc=shape.output_nc,
            tc=shape.tc,
            settle=shape.settle,
            frames=shape.frames,
            largest_tally=shape.largest_tally,
            frac_bits=shape.frac_bits,
            weight_bits=shape.weight_bits,
            potential_bits=shape.potential_bits,
            **settings.rule._asdict(),
            random_rounding=settings.random_rounding,
            reset=settings.reset << to_potential,
            window=settings.window << to_potential,
            dither_mask=settings.dither_mask,
        )

    def run(self, inputs: Inputs, targets: Codes | None = None, order: Order | None = None) -> Codes:
        return self._run(inputs, targets, order, self._no_record)

    def run_stream(self, frames: Codes, every: int, targets: Codes | None = None) -> Codes:
        inputs, learned = Sequences.of([frames]), None if targets is None else targets[None]
        return self._run(inputs, learned, None, self._no_record, checked_period(every))

    def run_signed(self, inputs: Inputs, targets: Codes | None = None) -> tuple[Codes, Sums]:
        """Like `run`, with each sample's signature too."""
        return self._run_signed(inputs, targets, self._no_record)

    def run_recorded(
        self, inputs: Codes, targets: Codes | None = None, every: int = 0, ends: bool = True
    ) -> SampleRecord:
        """Like `run` for a single sample, a row or [frame, input], keeping every step.

        A sequence may have running answers after `every` frames. Unless it `ends`, it was cut short.
        """
        frames = self.shape.frames
        record = self._record(len(inputs) if frames else self.shape.steps)
        answers, (signed,) = self._run_signed(
            Sequences.of([inputs]) if frames else inputs[None],
            None if targets is None else targets[None],
            record,
            every,
            ends,
        )
        return SampleRecord(
            answers[-1],
            record.spike.take(self._neuron_at, axis=1),
            record.potential.take(self._neuron_at, axis=1),
            record.parameters.take(self._parameter_at, axis=1),
            int(signed),
            answers[:-1],
        )

    @cached_property
    def _keys(self) -> tuple[Sums, Sums, Sums]:
        steps, neurons = self.shape.steps, len(self._neuron_at)
        keys = signature.keys(steps + neurons + self.shape.parameters)
        of_neurons, of_parameters = (np.zeros(ends[-1], np.uint64) for ends in (self._start, self._matrix))
        of_neurons[self._neuron_at], of_parameters[self._parameter_at] = np.split(keys[steps:], [neurons])
        return keys[:steps], of_neurons, of_parameters

    def _run_signed(
        self, inputs: Inputs, targets: Codes | None, record: kernel.Record, every: int = 0, ends: bool = True
    ) -> tuple[Codes, Sums]:
        signer = Signer(*self._keys, self._parameters.copy(), *np.zeros((2, len(inputs)), np.uint64))
        at_first = signer.parameter_keys @ self._parameters.astype(np.uint64)
        results = self._run(inputs, targets, None, record._replace(signer=signer), every, ends)
        return results, at_first + (signer.drift.cumsum() - signer.drift) + signer.events

    def _record(self, steps: int) -> kernel.Record:
        columns = (self._start[-1], self._start[-1], self._matrix[-1])
        spike, potential, parameters = (np.empty((steps, count), np.int32) for count in columns)
        return kernel.Record(spike, potential, parameters, _NO_SIGNER)

    def _run(
        self,
        inputs: Inputs,
        targets: Codes | None,
        order: Order | None,
        record: kernel.Record,
        every: int = 0,
        ends: bool = True,
    ) -> Codes:
        inputs, targets, order = checked_samples(self.shape, inputs, targets, order)
        if isinstance(inputs, Sequences):
            samples = kernel.Samples(
                inputs.frames, targets, order, inputs.starts, inputs.lengths, every, ends
            )
            steps = int(inputs.lengths[order].sum())
        else:
            samples = kernel.Samples(inputs, targets, order, order[:0], order[:0], 0, True)
            steps = len(order) * self.shape.steps
        self._samples, self._steps = self._samples + len(order), self._steps + steps
        results = np.empty((-(-steps // every) if every else len(order), self.shape.outputs), np.uint16)
        kernel.run_samples(
            self._plan, self._state, self._parameters, self._counters, samples, results, record
        )
        return results
