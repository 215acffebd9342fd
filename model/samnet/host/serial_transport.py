"""The host driver's transport to a board on a serial port."""

import errno
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import numpy as np
import serial

from samnet.config import Shape
from samnet.engine import Order
from samnet.errors import SamnetError
from samnet.host.driver import CoreDriver, Words
from samnet.host.link import BAUD, BODY_WORDS, HEADER_WORDS, Link, Op, Request
from samnet.reference.nfr import Codes

STORE = range(4096, 65536)  # addresses of the board's memory that hold samples
MAX_PACKET_CODES = BODY_WORDS - 1

_WORDS_A_REQUEST = BODY_WORDS // 2
_CLOCKS_A_REQUEST = 24_000_000  # at worst, so that a long silence can only be a fault


class SerialTransport:
    def __init__(self, link: Link, packets_a_request: int) -> None:
        self.link = link
        self._packets_a_request = packets_a_request
        self._stored: Codes | None = None

    def write(self, address: int, words: Words) -> None:
        halves = np.ascontiguousarray(words, "<u4").view("<u2").reshape(-1, 2)[:, ::-1]
        requests = (
            Request(Op.WRITE, len(part), *_split(address, part), halves[part.start : part.stop])
            for part in _parts(len(words), _WORDS_A_REQUEST)
        )
        self._call(requests, 0, f"a write at {address:#x}")

    def read(self, address: int, count: int) -> Words:
        parts = _parts(count, _WORDS_A_REQUEST)
        requests = (Request(Op.READ, len(part), *_split(address, part)) for part in parts)
        return self._call(requests, 2 * count, f"a read at {address:#x}").view("<u4")

    def exchange(self, packets: Codes, result_beats: int) -> Codes:
        return self._run(packets, np.arange(len(packets)), result_beats, stored=0)

    def replay(self, packets: Codes, order: Order, result_beats: int) -> Codes:
        """As many rows as fit stay in the board's store between calls, and travel as one word each."""
        kept = packets[: len(STORE) // packets.shape[1]]
        if self._stored is None or not np.array_equal(kept, self._stored):
            words = kept.ravel()
            requests = (
                Request(Op.STORE, len(part), STORE[part.start], 0, words[part.start : part.stop])
                for part in _parts(len(words), BODY_WORDS)
            )
            self._call(requests, 0, "samples for its store")
            self._stored = kept.copy()
        return self._run(packets, order, result_beats, stored=len(kept))

    def _run(self, packets: Codes, order: Order, result_beats: int, stored: int) -> Codes:
        if max(packets.shape[1], result_beats) > MAX_PACKET_CODES:
            raise SamnetError(f"a board takes samples of at most {MAX_PACKET_CODES:,} codes")
        most = min(self._packets_a_request, BODY_WORDS // result_beats)
        results = self._call(_runs(packets, order, stored, most), len(order) * result_beats, "a sample")
        if (results > np.iinfo(np.int16).max).any():
            raise SamnetError("the core refused a sample")
        return results.reshape(-1, result_beats)

    def _call(self, requests: Iterable[Request], words: int, what: str) -> Codes:
        stored, self._stored = self._stored, None  # a board that fails may have lost its store
        replies = self.link.call(requests)
        self._stored = stored
        answer = np.concatenate([np.empty(0, "<u2"), *(reply[:-1] for reply in replies)])
        if len(answer) != words or any(reply[-1:].tolist() != [0] for reply in replies):
            raise SamnetError(f"the core refused {what}")
        return answer


def _parts(count: int, most: int) -> Iterator[range]:
    return (range(first, min(first + most, count)) for first in range(0, count, most))


def _split(address: int, part: range) -> tuple[int, int]:
    high, low = divmod(address // 4 + part.start, 1 << 16)
    return low, high


def _runs(packets: Codes, order: Order, stored: int, most: int) -> Iterator[Request]:
    """Each lists its rows by address. A row that is not in the store follows the list."""
    width, first = packets.shape[1], 0
    while first < len(order):
        rows = order[first : first + most]
        rows = rows[np.cumsum(1 + width * (rows >= stored)) <= BODY_WORDS]
        carried = rows >= stored
        addresses = STORE.start + width * rows
        addresses[carried] = HEADER_WORDS + len(rows) + width * np.arange(carried.sum())
        yield Request(Op.RUN, len(rows), 0, width - 1, np.append(addresses, packets[rows[carried]]))
        first += len(rows)


@contextmanager
def open_transport(
    port: str, shape: Shape, patience: float = 10, retry: float = 0.3
) -> Iterator[SerialTransport]:
    try:
        with serial.Serial(port, BAUD, exclusive=True, write_timeout=patience) as line:
            yield SerialTransport(Link(line, patience, retry), max(_CLOCKS_A_REQUEST // shape.clock_limit, 1))
    except serial.SerialException as error:
        cause = os.strerror(error.errno) if error.errno else str(error)
        busy = error.errno == errno.EAGAIN
        raise SamnetError(f"serial port {port}: {'another run is using it' if busy else cause}") from None


@contextmanager
def open_board(port: str, shape: Shape) -> Iterator[CoreDriver]:
    """The board on `port` as an `Engine`. A bitstream of another shape is refused."""
    with open_transport(port, shape) as transport:
        yield CoreDriver(transport, shape)
