"""The core as its documentation describes it, with the reference trainer inside."""

import copy
from collections.abc import Container, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress, product
from typing import NamedTuple

import numpy as np

from samnet.config import Settings, Shape
from samnet.hardware.activity import Activity
from samnet.host import registers
from samnet.host.packets import Packets
from samnet.host.registers import Register
from samnet.network import Network, Parameters
from samnet.reference import learning
from samnet.reference.nfr import Codes
from samnet.reference.signature import Sums
from samnet.reference.trainer import ReferenceTrainer, SampleRecord
from samnet.sequences import Inputs, total_steps
from samnet_tb.env.contents import Contents, read_packet, sound_samples

OKAY, SLVERR = 0, 2

_LARGEST_COUNT = 2**32 - 1
_COUNTERS = (Register.SAMPLES, Register.REJECTED, Register.WEIGHT_SATURATIONS, Register.POTENTIAL_SATURATIONS)


@dataclass(frozen=True)
class Prediction:
    packet: list[int]
    result: list[int]
    before: Network
    settings: Settings
    record: SampleRecord | None  # None if no step runs
    running: list[list[int]] = field(default_factory=list)  # the answers before the result

    @cached_property
    def contents(self) -> Contents:
        return read_packet(self.before.shape, self.packet)

    @property
    def rejected(self) -> bool:
        return self.result == [registers.REJECTED_RESULT]

    @property
    def trains(self) -> bool:
        return self.record is not None and self.contents.targets is not None


class Forecast(NamedTuple):
    """What sound packets will give, if they are sent next and in order."""

    packets: Packets
    inputs: Inputs
    targets: Codes | None
    results: Codes
    signatures: Sums


def predict(
    trainer: ReferenceTrainer, settings: Settings, beats: list[int], ended: bool = True
) -> Prediction:
    """Runs the packet on a trainer that has those settings."""
    before, contents, rejected = (
        trainer.network(),
        read_packet(trainer.shape, beats, ended),
        [registers.REJECTED_RESULT],
    )
    if not contents.steps:
        return Prediction(beats, rejected, before, settings, None)
    record = trainer.run_recorded(contents.inputs, contents.targets, contents.every, ends=not contents.fault)
    answers = [*record.running.tolist(), record.result.tolist()]
    result = rejected if contents.fault else answers[-1]
    return Prediction(beats, result, before, settings, record, answers[: len(contents.answered_at)])


def _signed(word: int) -> int:
    return (word ^ 2**31) - 2**31


@dataclass(frozen=True)
class _Words:
    """The bus words of some signed values."""

    values: range | set[int]

    def __contains__(self, word: object) -> bool:
        return isinstance(word, int) and _signed(word) in self.values

    def __str__(self) -> str:
        return str({value % 2**32 for value in self.values} if isinstance(self.values, set) else self.values)


class CorePredictor:
    """Fed only with what the monitor saw going into the core."""

    def __init__(self, shape: Shape, single_port: bool = False) -> None:
        self.shape = shape
        # Apart, so that the first one's activity is that of training alone.
        self._learner, self._inferrer, self._forecaster = (ReferenceTrainer(shape) for _ in range(3))
        self._parameters: Parameters = np.zeros(shape.parameters, np.int32)
        self._weight_range = range(-(2 ** (shape.weight_bits - 1)), 2 ** (shape.weight_bits - 1))
        # After a reset in mid-training or mid-write: the values that a parameter may have been left with.
        self.undecided: dict[int, range | set[int]] = {}
        # Whether the core waits for its last parameter. After an earlier test, both are possible.
        self.unloaded = {single_port}
        self._learned = self._learned_before = {False}  # likewise, the status bit of that name
        if single_port:  # such RAM powers up with any contents
            self.undecided = dict.fromkeys(range(shape.parameters), self._weight_range)
        self._constants: dict[int, int] = {Register.ID: registers.MAGIC} | dict(
            zip(registers.SHAPES, registers.shape_words(shape), strict=True)
        )
        self.reset()

    def reset(self, interrupted: Prediction | None = None) -> None:
        self._settings = Settings()
        self._words = registers.settings_words(self._settings)  # several words can spell one setting
        self._dither_state = 1
        self._counters = dict.fromkeys(map(int, _COUNTERS), 0)
        self._counters_before = self._counters
        self._dither_before = 1
        self.open_packet: list[int] = []  # the beats that a core with frames has taken, until the last
        if interrupted and interrupted.record:
            self._learned = self._learned | self._learned_before
            history = np.vstack([interrupted.before.parameters, interrupted.record.parameters])
            for index in np.flatnonzero(np.ptp(history, axis=0)).tolist():
                self._permit(index, history[:, index].tolist())

    def forget_parameters(self) -> None:
        """For a core that is not fresh from power-up."""
        self.undecided = dict.fromkeys(range(self.shape.parameters), self._weight_range)
        self.unloaded.add(False)
        self._learned = {False, True}

    def preset_counters(self, counts: list[int]) -> None:
        """For a test that sets them from inside, since no run could count through 32 bits."""
        self._counters = self._counters_before = dict(zip(map(int, _COUNTERS), counts, strict=True))

    def cut_write(self, address: int, data: int, strobes: int) -> None:
        """A write that a reset cuts short is done whole or not at all."""
        index = self.parameter_index(address)
        if self.open_packet:
            return
        if index is not None and strobes == 0xF and _signed(data) in self._weight_range:
            self._permit(index, [_signed(data)])
            if index == self.shape.parameters - 1:
                self.unloaded.add(False)
                self._learned = self._learned | {False}
        elif address & ~3 == Register.SAVED and strobes == 0xF:
            self._learned = self._learned | {not data & 1}

    def write(self, address: int, data: int, strobes: int) -> int:
        """Returns the response."""
        address &= ~3
        index, value = self.parameter_index(address), _signed(data)
        if strobes != 0xF or self.open_packet:
            return SLVERR
        if index is not None and value in self._weight_range:
            self._parameters[index] = value
            self.undecided.pop(index, None)
            if index == self.shape.parameters - 1:
                self.unloaded, self._learned = {False}, {False}
        elif address == Register.SAVED:
            self._learned = {not data & 1}
        elif address == Register.DITHER_STATE:
            self._dither_state = data & 0xFFFF
        elif address in self._words:
            self._words[address] = data & registers.SETTING_BITS[address]
            self._settings = registers.settings_from_words(self._words)
        else:
            return SLVERR
        return OKAY

    def read(self, address: int, sample_in_flight: bool) -> tuple[int, Container[int]]:
        """The response, and the words that may come with it."""
        address &= ~3
        if self.open_packet:
            return self._read_in_sequence(address)
        if (index := self.parameter_index(address)) is not None:
            return OKAY, _Words(self._possible(index))
        if address in self._counters:
            first = (self._counters_before if sample_in_flight else self._counters)[address]
            return OKAY, range(min(first, _LARGEST_COUNT), min(self._counters[address], _LARGEST_COUNT) + 1)
        if address == Register.DITHER_STATE:
            return OKAY, self._dither_states() if sample_in_flight else {self._dither_state}
        learned = self._learned | self._learned_before if sample_in_flight else self._learned
        if address == Register.SAVED:
            return OKAY, {int(not value) for value in learned}
        if address == Register.STATUS:
            bits = (registers.BUSY, registers.UNLOADED, registers.LEARNED)
            states = product({False, sample_in_flight}, self.unloaded, learned)
            return OKAY, {sum(compress(bits, state)) for state in states}
        word = self._words.get(address, self._constants.get(address))
        return (SLVERR, {0}) if word is None else (OKAY, {word})

    def _read_in_sequence(self, address: int) -> tuple[int, Container[int]]:
        """The core is anywhere between the packet's start and the last whole frame that it has taken."""
        if self.parameter_index(address) is not None:
            return SLVERR, {0}
        ahead = copy.copy(self)
        ahead.packet(self.open_packet, ended=False)
        response, words = ahead.read(address, sample_in_flight=True)
        if address == Register.STATUS:
            words = {word for word in range(8) if word in words and word & registers.BUSY}
        return response, words

    def confirm_read(self, address: int, data: int) -> None:
        """A permitted value read after a reset settles where that parameter's training stopped."""
        index = self.parameter_index(address & ~3)
        if index is not None and index in self.undecided:
            del self.undecided[index]
            self._parameters[index] = _signed(data)

    def packet(self, beats: list[int], ended: bool = True) -> Prediction:
        """Unless it has `ended`, these are the first beats of a sequence, and all their frames have run."""
        self._counters_before, self._counters = self._counters, dict(self._counters)
        self._dither_before, self._learned_before, self.open_packet = self._dither_state, self._learned, []
        contents = read_packet(self.shape, beats, ended)
        if contents.steps and self.unloaded != {True}:
            with self._running(contents.targets is not None) as trainer:
                prediction = predict(trainer, self._settings, beats, ended)
        else:
            prediction = Prediction(beats, [registers.REJECTED_RESULT], self._network(), self._settings, None)
        self._counters[Register.REJECTED if prediction.rejected else Register.SAMPLES] += ended
        return prediction

    def preview(self, beats: list[int]) -> SampleRecord | None:
        """The record that `packet` will give."""
        if self.unloaded == {True}:
            return None
        return predict(self._loaded(self._forecaster), self._settings, beats).record

    def foresee(self, packets: Packets) -> Forecast | None:
        """None unless the core runs them all. Nothing changes until they are given to `packet` or `skip`."""
        if self.unloaded == {True} or not (samples := sound_samples(self.shape, packets)):
            return None
        return Forecast(packets, *samples, *self._loaded(self._forecaster).run_signed(*samples))

    def skip(self, forecast: Forecast, count: int) -> int:
        """Like `packet` for the first `count`, without the cost of predictions. Returns their steps."""
        inputs, targets = forecast.inputs[:count], forecast.targets
        if count:
            with self._running(targets is not None) as trainer:
                trainer.run(inputs, None if targets is None else targets[:count])
        self._counters[Register.SAMPLES] += count
        return total_steps(inputs, self.shape)

    def training_activity(self) -> Activity:
        return self._learner.activity()

    def _network(self) -> Network:
        return Network(self.shape, self._parameters.copy(), self._dither_state)

    def _loaded(self, trainer: ReferenceTrainer) -> ReferenceTrainer:
        assert not self.undecided, "read or write each weight that a reset left undecided before going on"
        assert self.unloaded == {False}, "write the last parameter, so that the core is known to be loaded"
        trainer.load(self._network())
        trainer.configure(self._settings)
        return trainer

    @contextmanager
    def _running(self, learns: bool) -> Iterator[ReferenceTrainer]:
        """Gives the trainer for a sample, and afterwards takes over its state."""
        trainer = self._loaded(self._learner if learns else self._inferrer)
        if learns:
            self._learned = {True}
        saturations = trainer.saturations()
        yield trainer
        after = trainer.network()
        self._parameters, self._dither_state = after.parameters, after.dither_state
        for counter, was, now in zip(_COUNTERS[2:], saturations, trainer.saturations(), strict=True):
            self._counters[counter] += now - was

    def parameter_index(self, address: int) -> int | None:
        index = (address - Register.PARAMETERS) // 4
        return index if 0 <= index < self.shape.parameters else None

    def _possible(self, index: int) -> range | set[int]:
        return self.undecided.get(index, {int(self._parameters[index])})

    def _permit(self, index: int, values: list[int]) -> None:
        if isinstance(possible := self._possible(index), set):
            self.undecided[index] = possible.union(values)

    def _dither_states(self) -> set[int]:
        states = [self._dither_before]
        while states[-1] != self._dither_state:
            states.append(learning.next_dither(states[-1]))
        return set(states)
