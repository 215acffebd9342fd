"""What a packet asks of the core, by the documented formats."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from samnet.config import Shape
from samnet.host.packets import Header, Packets
from samnet.reference.nfr import Codes
from samnet.sequences import Inputs, Sequences

OPEN = "open"  # stands for the fault of a sequence whose last beat has not come


class Contents(NamedTuple):
    inputs: Codes  # the row, or the whole frames before any fault
    targets: Codes | None = None
    fault: str | None = None  # the first, named as in testplan.toml
    steps: int = 0  # that run
    every: int = 0
    answered_at: range = range(0)  # beats that have been taken at each running answer


def read_packet(shape: Shape, beats: Sequence[int] | Codes, ended: bool = True) -> Contents:
    codes = np.asarray(beats, np.uint16)
    return _sequence(shape, codes, ended) if shape.frames else _row(shape, codes)


def _row(shape: Shape, codes: Codes) -> Contents:
    inputs, targets, extra = codes[: shape.inputs], codes[shape.inputs :], len(codes) - shape.inputs
    if extra not in (0, shape.outputs):
        fault = "few_inputs" if extra < 0 else "few_targets" if extra < shape.outputs else "long"
        return Contents(inputs, fault=fault)
    excess = _excess("input", inputs, shape.input_levels) or _excess("target", targets, shape.output_levels)
    return Contents(inputs, targets if extra else None, excess, 0 if excess else shape.steps)


def _sequence(shape: Shape, codes: Codes, ended: bool) -> Contents:
    header = Header.from_beat(codes[0])
    first = header.first_frame_at(shape)
    targets, body = codes[1:first] if header.learns else None, codes[first:]
    fault = None if targets is None else _excess("target", targets, shape.output_levels)
    if fault or not len(body):
        short = "header_only" if len(codes) == 1 else "few_targets" if len(codes) < first else "no_frame"
        return Contents(body[:0], targets, fault or (short if ended else OPEN))

    wrong = np.flatnonzero(body > shape.input_levels)[:1]
    steps = int(wrong[0] if len(wrong) else len(body)) // shape.inputs
    fault = _excess("input", body[wrong], shape.input_levels)
    fault = fault or (OPEN if not ended else "part_frame" if len(body) % shape.inputs else None)
    # The answer that falls on a sound sequence's last frame is its final one.
    span, last = header.every * shape.inputs, first + steps * shape.inputs - (fault is None)
    answered_at = range(first + span, last + 1, span) if span else range(0)
    frames = body[: steps * shape.inputs].reshape(steps, shape.inputs)
    return Contents(frames, targets, fault, steps, header.every, answered_at)


def _excess(kind: str, codes: Codes, levels: int) -> str | None:
    excess = int(codes.max(initial=0)) - levels
    return None if excess <= 0 else f"{kind}_{'one' if excess == 1 else 'far'}_over"


def sound_samples(shape: Shape, packets: Packets) -> tuple[Inputs, Codes | None] | None:
    """The packets as one run of an `Engine`, if they make one. Only the last may have running answers."""
    if shape.frames:
        read = [read_packet(shape, packet) for packet in packets]
        taught = [contents.targets for contents in read if contents.targets is not None]
        if any(c.fault for c in read) or any(c.every for c in read[:-1]) or 0 < len(taught) < len(read):
            return None
        return Sequences.of([contents.inputs for contents in read]), np.array(taught) if taught else None
    rows = np.asarray(packets)
    if _row(shape, rows.max(axis=0)).fault:
        return None
    inputs, targets = np.hsplit(rows, [shape.inputs])
    return inputs, targets if targets.shape[1] else None
