"""Requests to a board, each carried out exactly once over a line that may damage, lose or repeat frames.

docs/board.md describes the protocol, and rtl/boards/link is its other end.
"""

import re
import secrets
import time
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple, Self

import numpy as np
import serial
from numpy.typing import ArrayLike

from samnet.config import Shape
from samnet.errors import SamnetError
from samnet.reference.nfr import Codes

BAUD = 3_000_000
FLAG = b"\x7e"
HEADER_WORDS = 4
FIRST_NUMBER = 0x02  # what a board expects after reset, and never again

_SLOTS = 2
_OFFSET_BITS = 10  # of a word in the largest slot
_CRC_WORDS = 2
_LONGEST_FRAME = 4100
_QUIET_SECONDS = 0.05  # a USB bridge may hold bytes back for 16 ms
_ESCAPED = re.compile(rb"\x7d(.)", re.DOTALL)


class BoardLost(SamnetError):
    """The board cannot be reached any more, or has forgotten the run."""


class Layout(NamedTuple):
    """A board's memory. Each reply's last word describes it."""

    store: bool = True  # without one, the weights have the large RAMs
    request_bits: int = _OFFSET_BITS
    reply_bits: int = _OFFSET_BITS
    packed: bool = False  # codes travel as bytes
    frames: bool = False  # packets travel in pieces, each of bytes or of words

    @classmethod
    def from_status(cls, word: int) -> Self:
        request_bits, reply_bits = (_OFFSET_BITS - (word >> shift & 0xF) for shift in (4, 8))
        return cls(not word & 2, request_bits, reply_bits, bool(word & 4), bool(word & 8))

    @classmethod
    def streaming(cls, shape: Shape) -> Self:
        """The smallest slots for a sample. 256 words fill a block RAM."""
        packed = max(shape.input_levels, shape.output_levels) <= 0xFF and not shape.frames
        words = 0 if shape.frames else -(-(shape.inputs + shape.outputs) // (1 + packed))
        results = shape.outputs * (1 + shape.frames)  # a last piece may bring a running answer too
        request_bits, reply_bits = (
            max((body + HEADER_WORDS + _CRC_WORDS).bit_length(), 8) for body in (words, results)
        )
        return cls(False, max(request_bits, reply_bits), reply_bits, packed, shape.frames)

    @property
    def request_words(self) -> int:
        """In a request's body."""
        return 2**self.request_bits - HEADER_WORDS - _CRC_WORDS

    @property
    def reply_words(self) -> int:
        return 2**self.reply_bits - HEADER_WORDS - _CRC_WORDS

    def rtl_parameters(self) -> dict[str, int]:
        return {
            "Store": int(self.store),
            "Packed": int(self.packed),
            "Frames": int(self.frames),
            "RequestBits": self.request_bits,
            "ReplyBits": self.reply_bits,
        }


class Op(IntEnum):
    STORE = 0
    RUN = 1
    READ = 2
    WRITE = 3


class Request(NamedTuple):
    op: Op
    items: int
    low: int = 0  # two words of argument
    high: int = 0
    body: ArrayLike = ()

    def payload(self, number: int) -> bytes:
        header = [number | self.op << 8, self.items, self.low, self.high]
        return b"".join(np.asarray(words, "<u2").tobytes() for words in (header, self.body))


def next_number(number: int) -> int:
    return (number + 1) & 0x7F | 0x80


def to_frame(payload: bytes) -> bytes:
    checked = payload + zlib.crc32(payload).to_bytes(4, "little")
    return FLAG + checked.replace(b"\x7d", b"\x7d\x5d").replace(FLAG, b"\x7d\x5e") + FLAG


def from_frame(between_flags: bytes) -> bytes | None:
    """None if it is damaged."""
    checked = _ESCAPED.sub(lambda match: bytes([match[1][0] ^ 0x20]), between_flags)
    payload, crc = checked[:-4], checked[-4:]
    return payload if crc == zlib.crc32(payload).to_bytes(4, "little") else None


@dataclass
class _Sent:
    payload: bytes
    reply: bytes | None = None

    def hear(self, reply: bytes) -> None:
        """A reply starts with its request's header."""
        if reply.startswith(self.payload[: 2 * HEADER_WORDS]):
            self.reply = reply[2 * HEADER_WORDS :]


class Link:
    def __init__(self, port: serial.Serial, patience: float, retry: float) -> None:
        """A request is sent again after `retry` seconds, then ever more slowly, for `patience` seconds."""
        self.resends = 0
        self._port, self.patience, self._retry = port, patience, retry
        self._unfinished = b""
        self._number: int | None = None
        self._layout = Layout()
        port.timeout = min(retry, _QUIET_SECONDS)

    @property
    def layout(self) -> Layout:
        self.call([])  # connects, if need be
        return self._layout

    def call(self, requests: Iterable[Request]) -> list[Codes]:
        """Each reply's words after the header."""
        try:
            return self._call(requests)
        except OSError:
            raise BoardLost(f"the board on {self._port.name} was unplugged") from None

    def _call(self, requests: Iterable[Request]) -> list[Codes]:
        # After an error or Ctrl-C, the board's place in the sequence is unknown.
        number, self._number = self._number, None
        number = number or self._connect()
        replies, window = [], []
        for request in requests:
            window.append(_Sent(request.payload(number)))
            self._port.write(to_frame(window[-1].payload))
            number = next_number(number)
            if len(window) == _SLOTS:
                replies.append(self._finish_oldest(window))
        while window:
            replies.append(self._finish_oldest(window))
        self._number = number
        return replies

    def _finish_oldest(self, window: list[_Sent]) -> Codes:
        began, wait = time.monotonic(), self._retry
        resend_at = began + wait
        while (answer := window[0].reply) is None:
            for reply in self._receive():
                if not reply:
                    raise BoardLost(f"the board on {self._port.name} was reset during the run")
                for sent in window:
                    sent.hear(reply)
            if window[0].reply is None and time.monotonic() > resend_at:
                if time.monotonic() - began > self.patience:
                    raise BoardLost(f"the board on {self._port.name} stopped answering")
                self._port.write(b"".join(to_frame(sent.payload) for sent in window if sent.reply is None))
                self.resends += 1
                wait = min(1.5 * wait, self.patience / 10)
                resend_at = time.monotonic() + wait
        del window[0]
        return np.frombuffer(answer, "<u2", len(answer) // 2)

    def _connect(self) -> int:
        """The number that the board expects. A wrong guess brings an old reply, which shows a better one."""
        deadline, probe = time.monotonic() + self.patience / 3, _probe(FIRST_NUMBER)
        while time.monotonic() < deadline:
            self._port.write(to_frame(probe.payload))
            last, quiet_at = None, time.monotonic() + _QUIET_SECONDS
            while time.monotonic() < min(quiet_at, deadline):
                for last in self._receive():
                    probe.hear(last)
                    quiet_at = time.monotonic() + _QUIET_SECONDS
                if probe.reply:
                    self._layout = Layout.from_status(int.from_bytes(probe.reply, "little"))
                    return next_number(probe.payload[0])
            if last is not None:
                probe = _probe(next_number(last[0]) if last else FIRST_NUMBER)
        raise SamnetError(
            f"no samnet board answers on {self._port.name}. Check that it holds a bitstream from "
            "`samnet board`, and that this is the second of its two ports"
        )

    def _receive(self) -> Iterator[bytes]:
        *frames, rest = (self._unfinished + self._port.read(self._port.in_waiting or 1)).split(FLAG)
        self._unfinished = rest[:_LONGEST_FRAME]
        return (payload for payload in map(from_frame, frames) if payload is not None)


def _probe(number: int) -> _Sent:
    """Stores nothing. Its random header tells its reply from any left by an earlier host."""
    return _Sent(Request(Op.STORE, 0, secrets.randbits(16), secrets.randbits(16)).payload(number))
