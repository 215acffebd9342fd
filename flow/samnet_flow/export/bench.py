"""The exported bench with its vectors, and the C example's link to Verilator."""

from itertools import pairwise

import numpy as np

from samnet.config import Settings
from samnet.hardware.activity import Activity
from samnet.hardware.build import Build
from samnet.host import registers
from samnet.host.packets import running_answers, sequence_packet
from samnet.network import Network
from samnet.reference.nfr import Codes
from samnet.reference.trainer import ReferenceTrainer
from samnet_flow.export.generated import Files, render
from samnet_flow.export.interface import Interface
from samnet_flow.export.wrapper import WRAPPER, hex_lines

_CLOCKS = 30_000  # a few seconds on Icarus
_ANSWERS = registers.LAST << 1  # marks a beat that the core sends


def bench_files(network: Network, settings: Settings, build: Build, interface: Interface) -> Files:
    """Random codes, so that none of the user's rows leaves with the folder."""
    shape, random = network.shape, np.random.default_rng(0)
    count = min(max(int(_CLOCKS / (3 * build.clocks(Activity.typical(shape)))), 1), 8)
    trainer = ReferenceTrainer(shape)
    trainer.load(network)
    trainer.configure(settings)
    beats = []
    for learns in (False, True, False):
        for number in range(count):
            targets = random.integers(shape.output_levels + 1, size=shape.outputs, dtype=np.uint16)
            beats += _sample_beats(trainer, random, targets if learns else None, number)
    values = {
        "shape": shape,
        "samples": 3 * count,
        "beats": len(beats),
        "interface": interface,
        "loads": build.single_port,
        "registers": registers,
    }
    initial = {f"{WRAPPER}_initial.hex": hex_lines(network.parameters.tolist(), 32)}
    return {
        **{name: render(name, **values) for name in (f"{WRAPPER}_tb.sv", "simulated_platform.cpp")},
        **(initial if build.single_port else {}),
        f"{WRAPPER}_vectors.hex": hex_lines(beats, 20),
        f"{WRAPPER}_learned.hex": hex_lines(trainer.network().parameters.tolist(), 32),
    }


def _sample_beats(
    trainer: ReferenceTrainer, random: np.random.Generator, targets: Codes | None, number: int
) -> list[int]:
    """Of one packet and its answers, in the order in which they pass the ports."""
    shape = trainer.shape
    inputs = random.integers(
        shape.input_levels + 1, size=(shape.steps + number, shape.inputs), dtype=np.uint16
    )
    if shape.frames:
        every = shape.settle + shape.tc // 2 + 1 if number % 3 < 2 else len(inputs)
        packet, answers = sequence_packet(inputs, targets, every), trainer.run_stream(inputs, every, targets)
    else:
        packet = inputs[0] if targets is None else np.append(inputs[0], targets)
        answers = trainer.run(inputs[:1], None if targets is None else targets[None])
    sent, beats = _with_last(packet), []
    edges = [0, *(running_answers(shape, packet) if shape.frames else ()), len(packet)]
    for (first, end), answer in zip(pairwise(edges), answers, strict=True):
        beats += [*sent[first:end], *(beat | _ANSWERS for beat in _with_last(answer))]
    return beats


def _with_last(codes: Codes) -> list[int]:
    *most, last = codes.tolist()
    return [*most, last | registers.LAST]
