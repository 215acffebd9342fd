"""The host driver: an `Engine` that is a core, at the other end of any transport."""

from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from samnet.config import Settings, Shape
from samnet.engine import Order, Saturations, checked_samples
from samnet.errors import SamnetError
from samnet.host import registers
from samnet.host.registers import Register
from samnet.network import Network
from samnet.reference.nfr import Codes

Words = NDArray[np.uint32]

_CODES_AT_ONCE = 1 << 20  # bounds the memory that packets take


class Transport(Protocol):
    """Each call raises SamnetError if the core refuses it or does not answer."""

    def write(self, address: int, words: Words) -> None:
        """To consecutive addresses."""

    def read(self, address: int, count: int) -> Words: ...

    def exchange(self, packets: Codes, result_beats: int) -> Codes:
        """Send each row as one packet, and return a row for each result."""


@runtime_checkable
class StoringTransport(Transport, Protocol):
    """To a core with a sample store beside it."""

    def replay(self, packets: Codes, order: Order, result_beats: int) -> Codes:
        """`exchange` of `packets[order]`, for packets that are likely to come again."""


class CoreDriver:
    def __init__(self, transport: Transport, shape: Shape) -> None:
        """Refuses a core that was built for another shape."""
        self.shape = shape
        self._transport = transport
        magic = int(transport.read(Register.ID, 1)[0])
        if magic != registers.MAGIC:
            raise SamnetError(f"this is not a samnet core: its id register reads {magic:#010x}")
        words = [int(transport.read(address, 1)[0]) for address in registers.SHAPES]
        built, wanted = registers.shape_from_words(words).rtl_parameters(), shape.rtl_parameters()
        if differences := [f"{n} is {built[n]}, not {wanted[n]}" for n in wanted if built[n] != wanted[n]]:
            raise SamnetError(f"the core was built for another network: {'; '.join(differences)}")
        self._settings: dict[int, int] = {}
        self._saturations_before = self._read_saturations()

    def load(self, network: Network) -> None:
        self._transport.write(Register.PARAMETERS, network.parameters.astype(np.uint32))
        self._write(Register.DITHER_STATE, network.dither_state)

    def configure(self, settings: Settings) -> None:
        for address, word in registers.settings_words(settings).items():
            if self._settings.get(address) != word:
                self._write(address, word)
                self._settings[address] = word

    def run(self, inputs: Codes, targets: Codes | None = None, order: Order | None = None) -> Codes:
        inputs, targets, order = checked_samples(self.shape, inputs, targets, order)
        if len(targets) and isinstance(self._transport, StoringTransport):
            return self._transport.replay(np.hstack([inputs, targets]), order, self.shape.outputs)
        results = np.empty((len(order), self.shape.outputs), np.uint16)
        stride = max(_CODES_AT_ONCE // self.shape.inputs, 1)
        for first in range(0, len(order), stride):
            rows = order[first : first + stride]
            packets = np.hstack([inputs[rows], targets[rows]]) if len(targets) else inputs[rows]
            results[first : first + stride] = self._transport.exchange(packets, self.shape.outputs)
        return results

    def network(self) -> Network:
        parameters = self._transport.read(Register.PARAMETERS, self.shape.parameters).astype(np.int32)
        return Network(self.shape, parameters, int(self._transport.read(Register.DITHER_STATE, 1)[0]))

    def saturations(self) -> Saturations:
        return Saturations(*(self._read_saturations() - self._saturations_before).tolist())

    def _read_saturations(self) -> Words:
        return self._transport.read(Register.WEIGHT_SATURATIONS, len(Saturations._fields))

    def _write(self, address: int, word: int) -> None:
        self._transport.write(address, np.array([word], np.uint32))
