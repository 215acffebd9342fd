"""What the monitor sees, in the order in which it takes effect in the core."""

from dataclasses import dataclass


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
class PacketAccepted(Event):
    first_clock: int
    beats: list[int]


@dataclass(frozen=True)
class SampleRan(Event):
    signature: int | None  # None if it holds an X or a Z


@dataclass(frozen=True)
class ResultTaken(Event):
    beats: list[int]
