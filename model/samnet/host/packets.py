"""The packets of a core with frames: a header, the targets if it learns, and then the frames."""

from typing import NamedTuple, Self

import numpy as np

from samnet.config import Shape
from samnet.reference.nfr import Codes

type Packets = Codes | list[Codes]  # the rows of an array, or packets of any lengths


class Header(NamedTuple):
    learns: bool
    every: int = 0  # frames between running answers; with 0 only the packet's end is answered

    @classmethod
    def from_beat(cls, beat: int) -> Self:
        return cls(bool(beat & 1), int(beat) >> 1)

    @property
    def beat(self) -> int:
        return self.every << 1 | self.learns

    def first_frame_at(self, shape: Shape) -> int:
        return 1 + self.learns * shape.outputs


def sequence_packet(frames: Codes, targets: Codes | None = None, every: int = 0) -> Codes:
    header = np.array([Header(targets is not None, every).beat], np.uint16)
    return np.concatenate([header, header[:0] if targets is None else targets, frames.ravel()])


def running_answers(shape: Shape, packet: Codes) -> range:
    """The places of the beats that the core takes only once it has been relieved of a running answer."""
    header = Header.from_beat(packet[0])
    span = header.every * shape.inputs
    return range(header.first_frame_at(shape) + span, len(packet), span) if span else range(0)


def answer_count(shape: Shape, packets: Packets) -> int:
    """If they are all sound."""
    return len(packets) + (sum(len(running_answers(shape, p)) for p in packets) if shape.frames else 0)
