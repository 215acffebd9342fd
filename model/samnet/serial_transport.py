"""The host driver's transport to a board on a serial port."""

import errno
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

import numpy as np
import serial

from samnet.config import Shape
from samnet.engine import Order
from samnet.errors import SamnetError
from samnet.host.driver import CoreDriver, Refused, Words
from samnet.host.link import BAUD, HEADER_WORDS, Layout, Link, Op, Request
from samnet.host.packets import Packets, answer_count
from samnet.host.pieces import piece_requests
from samnet.host.registers import BUSY, REJECTED_RESULT, Register
from samnet.reference.nfr import Codes

STORE = range(4096, 65536)  # addresses of the board's memory that hold samples
MAX_PACKET_CODES = Layout().request_words - 1

_CLOCKS_A_REQUEST = 24_000_000  # at worst, so that a long silence can only be a fault


class SerialTransport:
    def __init__(self, link: Link, shape: Shape) -> None:
        self.link, self._shape = link, shape
        self._packets_a_request = max(_CLOCKS_A_REQUEST // shape.clock_limit, 1)
        self._stored: Codes | None = None

    def write(self, address: int, words: Words) -> None:
        halves = np.ascontiguousarray(words, "<u4").view("<u2").reshape(-1, 2)[:, ::-1]
        requests = (
            Request(Op.WRITE, len(part), *_split(address, part), halves[part.start : part.stop])
            for part in _parts(len(words), self.link.layout.request_words // 2)
        )
        self._call(requests, 0, f"a write at {address:#x}")

    def read(self, address: int, count: int) -> Words:
        parts = _parts(count, self.link.layout.reply_words // 2)
        requests = (Request(Op.READ, len(part), *_split(address, part)) for part in parts)
        return self._call(requests, 2 * count, f"a read at {address:#x}").view("<u4")

    def exchange(self, packets: Packets, result_beats: int) -> Codes:
        shape = self._shape
        if not shape.frames:
            return self._run(np.asarray(packets), np.arange(len(packets)), result_beats, stored=0)
        beats_a_request = self._packets_a_request * shape.steps * shape.inputs
        requests = piece_requests(shape, packets, self.link.layout, beats_a_request)
        return self._answers(requests, answer_count(shape, packets), result_beats)

    def end_open_packet(self) -> None:
        """A host that went away in mid-sequence leaves a core that refuses writes until the packet ends."""
        if self._shape.frames and self.read(Register.STATUS, 1)[0] & BUSY:
            with suppress(Refused):
                self.exchange([np.array([REJECTED_RESULT], np.uint16)], self._shape.outputs)

    def replay(self, packets: Codes, order: Order, result_beats: int) -> Codes:
        """As many rows as fit stay in the board's store between calls, and travel as one word each."""
        layout = self.link.layout
        kept = packets[: len(STORE) // packets.shape[1] if layout.store else 0]
        if self._stored is None or not np.array_equal(kept, self._stored):
            words = kept.ravel()
            requests = (
                Request(Op.STORE, len(part), STORE[part.start], 0, words[part.start : part.stop])
                for part in _parts(len(words), layout.request_words)
            )
            self._call(requests, 0, "samples for its store")
            self._stored = kept.copy()
        return self._run(packets, order, result_beats, stored=len(kept))

    def _run(self, packets: Codes, order: Order, result_beats: int, stored: int) -> Codes:
        layout = self.link.layout
        codes = packets.shape[1]
        if layout.packed:
            packets = np.pad(packets, ((0, 0), (0, codes % 2))).astype(np.uint8, order="C").view("<u2")
        if codes > MAX_PACKET_CODES or packets.shape[1] >= layout.request_words:
            raise SamnetError(f"this board has no room for a sample of {codes:,} codes")
        most = min(self._packets_a_request, layout.reply_words // result_beats)
        requests = _runs(packets, codes, order, stored, most, layout.request_words)
        return self._answers(requests, len(order), result_beats)

    def _answers(self, requests: Iterable[Request], count: int, result_beats: int) -> Codes:
        results = self._call(requests, count * result_beats, "a sample")
        if (results > np.iinfo(np.int16).max).any():
            raise Refused("the core refused a sample")
        return results.reshape(-1, result_beats)

    def _call(self, requests: Iterable[Request], words: int, what: str) -> Codes:
        stored, self._stored = self._stored, None  # a board that fails may have lost its store
        replies = self.link.call(requests)
        self._stored = stored
        answer = np.concatenate([np.empty(0, "<u2"), *(reply[:-1] for reply in replies)])
        if len(answer) != words or any(reply[-1] & 1 for reply in replies):
            raise Refused(f"the core refused {what}")
        return answer


def _parts(count: int, most: int) -> Iterator[range]:
    return (range(first, min(first + most, count)) for first in range(0, count, most))


def _split(address: int, part: range) -> tuple[int, int]:
    high, low = divmod(address // 4 + part.start, 1 << 16)
    return low, high


def _runs(packets: Codes, codes: int, order: Order, stored: int, most: int, room: int) -> Iterator[Request]:
    """Each lists its rows by address. A row that is not in the store follows the list."""
    width, first = packets.shape[1], 0
    while first < len(order):
        rows = order[first : first + most]
        rows = rows[np.cumsum(1 + width * (rows >= stored)) <= room]
        carried = rows >= stored
        addresses = STORE.start + width * rows
        addresses[carried] = HEADER_WORDS + len(rows) + width * np.arange(carried.sum())
        yield Request(Op.RUN, len(rows), 0, codes - 1, np.append(addresses, packets[rows[carried]]))
        first += len(rows)


@contextmanager
def open_transport(
    port: str, shape: Shape, patience: float = 10, retry: float = 0.3
) -> Iterator[SerialTransport]:
    try:
        with serial.Serial(port, BAUD, exclusive=True, write_timeout=patience) as line:
            yield SerialTransport(Link(line, patience, retry), shape)
    except serial.SerialException as error:
        cause = os.strerror(error.errno) if error.errno else str(error)
        busy = error.errno == errno.EAGAIN
        raise SamnetError(f"serial port {port}: {'another run is using it' if busy else cause}") from None


@contextmanager
def open_board(port: str, shape: Shape, replace: bool = False) -> Iterator[CoreDriver]:
    """The board on `port` as an `Engine`. See `CoreDriver` for what it refuses."""
    with open_transport(port, shape) as transport:
        driver = CoreDriver(transport, shape, replace)
        transport.end_open_packet()
        yield driver
