"""The host driver: an `Engine` that is a core, at the other end of any transport."""

from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from samnet.config import Settings, Shape
from samnet.engine import Order, Saturations, checked_period, checked_samples
from samnet.errors import SamnetError
from samnet.host import registers
from samnet.host.packets import Packets, sequence_packet
from samnet.host.registers import Register
from samnet.network import Network
from samnet.reference.nfr import Codes
from samnet.sequences import Inputs, Sequences

Words = NDArray[np.uint32]

_CODES_AT_ONCE = 1 << 20  # bounds the memory that packets take


class Refused(SamnetError):
    """The core answered with an error."""


class Transport(Protocol):
    """Each call raises SamnetError if the core refuses it or does not answer."""

    def write(self, address: int, words: Words) -> None:
        """To consecutive addresses."""

    def read(self, address: int, count: int) -> Words: ...

    def exchange(self, packets: Packets, result_beats: int) -> Codes:
        """Send each packet, and return a row for each answer."""


@runtime_checkable
class StoringTransport(Transport, Protocol):
    """To a core with a sample store beside it."""

    def replay(self, packets: Codes, order: Order, result_beats: int) -> Codes:
        """`exchange` of `packets[order]`, for packets that are likely to come again."""


class CoreDriver:
    def __init__(self, transport: Transport, shape: Shape, replace: bool = False) -> None:
        """Refuses a core that was built for another shape.

        Unless `replace` is set, `load` refuses to wipe what the core had learned before, and never saved.
        """
        self.shape = shape
        self._transport = transport
        magic = self._read(Register.ID)
        if magic != registers.MAGIC:
            raise SamnetError(f"this is not a samnet core: its id register reads {magic:#010x}")
        try:
            self._read(Register.SAVED)
        except Refused:
            raise SamnetError("the core was built by an earlier samnet; build it again") from None
        words = [self._read(address) for address in registers.SHAPES]
        built, wanted = registers.shape_from_words(words).rtl_parameters(), shape.rtl_parameters()
        if differences := [f"{n} is {built[n]}, not {wanted[n]}" for n in wanted if built[n] != wanted[n]]:
            raise SamnetError(f"the core was built for another network: {'; '.join(differences)}")
        self._settings: dict[int, int] = {}
        self._saturations_before = self._read_saturations()
        self._guarded = not replace and self.has_learned()

    def has_learned(self) -> bool:
        """Since the weights were last loaded or saved."""
        return bool(self._read(Register.STATUS) & registers.LEARNED)

    def mark_saved(self) -> None:
        """Call this once `network()` is safely stored."""
        self._write(Register.SAVED, 1)
        self._guarded = False

    def require_nothing_unsaved(self) -> None:
        if self._guarded:
            raise SamnetError(
                "the board has learned since its weights were last loaded or saved. Keep that with "
                "`samnet import RUN --port PORT --out DIR`, or add --replace-learned to discard it"
            )

    def load(self, network: Network) -> None:
        if self._guarded and self.network().sha256 != network.sha256:
            self.require_nothing_unsaved()
        self._guarded = False
        self._transport.write(Register.PARAMETERS, network.parameters.astype(np.uint32))
        self._write(Register.DITHER_STATE, network.dither_state)

    def configure(self, settings: Settings) -> None:
        for address, word in registers.settings_words(settings).items():
            if self._settings.get(address) != word:
                self._write(address, word)
                self._settings[address] = word

    def run(self, inputs: Inputs, targets: Codes | None = None, order: Order | None = None) -> Codes:
        inputs, targets, order = checked_samples(self.shape, inputs, targets, order)
        if isinstance(inputs, Sequences):
            return self._run_sequences(inputs, targets, order)
        if len(targets) and isinstance(self._transport, StoringTransport):
            return self._transport.replay(np.hstack([inputs, targets]), order, self.shape.outputs)
        results = np.empty((len(order), self.shape.outputs), np.uint16)
        stride = max(_CODES_AT_ONCE // self.shape.inputs, 1)
        for first in range(0, len(order), stride):
            rows = order[first : first + stride]
            packets = np.hstack([inputs[rows], targets[rows]]) if len(targets) else inputs[rows]
            results[first : first + stride] = self._transport.exchange(packets, self.shape.outputs)
        return results

    def run_stream(self, frames: Codes, every: int, targets: Codes | None = None) -> Codes:
        learned = None if targets is None else targets[None]
        inputs, learned, _ = checked_samples(self.shape, Sequences.of([frames]), learned, None)
        packet = sequence_packet(inputs.frames, learned[0] if len(learned) else None, checked_period(every))
        return self._transport.exchange([packet], self.shape.outputs)

    def _run_sequences(self, inputs: Sequences, targets: Codes, order: Order) -> Codes:
        batch_of = np.cumsum(inputs.lengths[order] * self.shape.inputs) // _CODES_AT_ONCE
        results = []
        for rows in np.split(order, np.flatnonzero(np.diff(batch_of)) + 1):
            packets = [sequence_packet(inputs.sample(n), targets[n] if len(targets) else None) for n in rows]
            results.append(self._transport.exchange(packets, self.shape.outputs))
        return np.concatenate(results)

    def network(self) -> Network:
        if self._read(Register.STATUS) & registers.UNLOADED:
            raise SamnetError("the core holds no weights: none have been loaded since it was powered up")
        parameters = self._transport.read(Register.PARAMETERS, self.shape.parameters).astype(np.int32)
        return Network(self.shape, parameters, self._read(Register.DITHER_STATE))

    def saturations(self) -> Saturations:
        return Saturations(*(self._read_saturations() - self._saturations_before).tolist())

    def _read_saturations(self) -> Words:
        return self._transport.read(Register.WEIGHT_SATURATIONS, len(Saturations._fields))

    def _read(self, address: int) -> int:
        return int(self._transport.read(address, 1)[0])

    def _write(self, address: int, word: int) -> None:
        self._transport.write(address, np.array([word], np.uint32))
