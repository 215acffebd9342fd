"""What the monitor sees, in the order in which it takes effect in the core."""

from dataclasses import dataclass
from typing import NamedTuple

from samnet.host.driver import Words
from samnet.host.registers import Mailbox


@dataclass(frozen=True)
class Event:
    clock: int


@dataclass(frozen=True)
class Reset(Event):
    in_packet: bool = False  # some of its beats have been taken, but not the last
    in_result: bool = False


@dataclass(frozen=True)
class WriteAccepted(Event):
    address: int
    data: int
    strobes: int


@dataclass(frozen=True)
class WriteCutShort(Event):
    """A reset came while it was on offer."""

    address: int
    data: int
    strobes: int


@dataclass(frozen=True)
class ReadAccepted(Event):
    address: int


@dataclass(frozen=True)
class WriteAnswered(Event):
    response: int


@dataclass(frozen=True)
class ReadAnswered(Event):
    response: int
    data: int


@dataclass(frozen=True)
class BeatAccepted(Event):
    """By a core with frames, which acts on a packet before its last beat."""

    beat: int


@dataclass(frozen=True)
class PacketAccepted(Event):
    first_clock: int
    beats: list[int]


@dataclass(frozen=True)
class SampleRan(Event):
    signature: int | None  # None if it holds an X or a Z


@dataclass(frozen=True)
class ResultTaken(Event):
    beats: list[int]


@dataclass(frozen=True)
class MailboxAccessed(Event):
    """In place of WriteAccepted or ReadAccepted. It has its answer, which says whether a code moved."""

    register: Mailbox
    word: int | None  # None for a read
    strobes: int
    refused: bool
    data: int


@dataclass(frozen=True)
class InterruptChanged(Event):
    level: bool


@dataclass(frozen=True)
class StreamsUsed(Event):
    """A handshake on either stream of a core with the mailbox."""

    finished: bool  # with the last beat of a packet's result


type MailboxEvent = MailboxAccessed | InterruptChanged | StreamsUsed


@dataclass(frozen=True)
class BurstPlayed(Event):
    """The answers end early if the core hung."""

    address: int
    count: int
    words: Words | None  # None for a read
    answers: list[tuple[int, int]]  # a response and a word each


class Answer(NamedTuple):
    """To one packet of a batch."""

    beats: list[int]  # of every running answer too
    runs: int  # of a sample, by the trace port
    signature: int | None
    clocks: int  # from the packet's first beat to the result's last; 0 if the player gave up waiting


@dataclass(frozen=True)
class BatchPlayed(Event):
    answers: list[Answer]
