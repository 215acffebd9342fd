"""What each seed runs: a simulator, a shape and a variant, which the seed alone decides."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace

from samnet.config import MAX_HIDDEN_LAYERS, Shape
from samnet.hardware.build import Build
from samnet.hardware.devices import DEVICES, SPRAM_BITS
from samnet.hardware.variants import Variant, find_variant

# Even seeds take turns on these, under Verilator, where a build takes longer than a seed.
MEASURED_BUILDS = (  # the shape, the variant, whether it has single-port RAM, and its mailbox's bus
    (Shape(2, (11,), 1, 2, 3, 7), "folded:8x2", False, None),
    (Shape(2, (3, 2, 3), 2, 2, 1, 7, 12, 14, 16, settle=2), "parallel", False, None),
    (Shape(3, (4, 5, 3), 2, 1, 2, 4, 12, 14, 16, settle=1), "folded:3", True, None),
    (Shape(2, (4, 3), 3, 2, 1, 3, 20, 22, 27, settle=5), "tiny", False, "wishbone"),
    (Shape(1, (4,), 1, 3, 3, 15, 20, 22, 27), "parallel", False, None),
    (Shape(2, (4, 3), 2, 2, 2, 4, 14, 16, 22, settle=2, frames=True), "folded:4x2", True, None),
    (Shape(1, (3,), 2, 2, 3, 3, settle=0, frames=True), "parallel", False, "axi"),
)
_SINGLE_PORT_LANES = DEVICES["up5k"].capacity.spram  # the most, as each lane takes one RAM
_MOST_PARAMETERS = 90  # Icarus is slow, and small shapes have the most corners for their size
_MOST_WORK = 700  # parameters × time steps
_FRAMES_EVERY = 7  # odd seeds, two of which have frames; it shares no factor with the number of variants
_BUSES = (None, "axi", None, "wishbone", None)  # of odd seeds in turn; five shares no factor either
_REGISTER_TEST_EVERY = 11  # seeds; it is not random, so it needs only a few builds


@dataclass(frozen=True)
class Case:
    seed: int
    simulator: str
    shape: Shape
    variant: Variant
    single_port: bool = False  # where the lanes and widths allow it
    bus: str | None = None  # in front of the mailbox; None for a core without one

    @property
    def build(self) -> Build:
        build = self.variant.build(self.shape)
        allowed = 0 < build.lanes <= _SINGLE_PORT_LANES and self.shape.weight_bits <= SPRAM_BITS
        return replace(build, single_port=self.single_port and allowed)

    def modules(self, tests: Sequence[str]) -> list[str]:
        registers = self.seed % _REGISTER_TEST_EVERY == 0 or "RegisterTest" in tests
        first_turn = self.simulator == "verilator" and self.seed <= 2 * len(MEASURED_BUILDS)
        wanted = {
            "random_tests": True,
            "frame_tests": self.shape.frames,
            "long_tests": self.shape.frames and (first_turn or "LongSequencesTest" in tests),
            "mailbox_tests": self.bus,
            "register_tests": registers,
        }
        return [f"samnet_tb.core_tests.{name}" for name, runs in wanted.items() if runs]

    def __str__(self) -> str:
        shape = self.shape
        widths = f"{shape.frac_bits}/{shape.weight_bits}/{shape.potential_bits}"
        core = self.variant.name + " with single-port RAM" * self.build.single_port
        core += f", mailbox on {self.bus}" if self.bus else ""
        steps = f"tc {shape.tc}, settle {shape.settle}" + ", frames" * shape.frames
        return f"{shape}, {steps}, {widths} bits, {core}, {self.simulator}"


def case_for(seed: int, variant: Variant | None = None) -> Case:
    """Odd seeds each get a shape of their own, under Icarus, which builds at once and sees X."""
    turn = seed // 2
    if seed % 2 == 0:
        shape, name, single_port, bus = MEASURED_BUILDS[turn % len(MEASURED_BUILDS)]
        return Case(seed, "verilator", shape, variant or find_variant(name), single_port, bus)
    draw = random.Random(seed)
    few, many = draw.randint(2, 5), draw.randint(2, 17)
    any_lanes = f"folded:{many + many % 2}x2" if many % 4 != 1 else f"folded:{many}"
    names = ("parallel", "folded", f"folded:{few}", "parallel", "tiny", any_lanes)
    variant = variant or find_variant(names[turn % len(names)])
    shape = replace(_random_shape(draw), frames=turn % _FRAMES_EVERY in (2, 5))
    return Case(seed, "icarus", shape, variant, draw.random() < 0.6, _BUSES[turn % len(_BUSES)])


def _random_shape(draw: random.Random) -> Shape:
    frac_bits = draw.randint(12, 20)
    weight_bits = draw.randint(frac_bits + 2, min(frac_bits + 4, 22))
    any_widths = (frac_bits, weight_bits, draw.choice([weight_bits + 2, draw.randint(weight_bits + 2, 27)]))
    widths = draw.choice([(), (12, 14, 16), (14, 16, 22), (20, 22, 27), any_widths, any_widths])
    depth, tc = draw.randint(1, MAX_HIDDEN_LAYERS), draw.choice([1, 1, 2, 3, 4, 5, 6, 8, 11, 16, 20])
    settle = draw.choice([0, 1, tc // 2, tc, tc, tc + 2])
    while True:
        inputs, outputs, input_nc, output_nc = draw.choices([1, 1, 1, 2, 2, 3, 4, 5], k=4)
        hidden = tuple(draw.choices([1, 2, 3, 4, 5, 6, 8, 9, 12, 17], k=depth))
        shape = Shape(inputs, hidden, outputs, input_nc, output_nc, tc, *widths)
        shape = replace(shape, settle=settle)
        if shape.parameters <= min(_MOST_PARAMETERS, _MOST_WORK // shape.steps + 10):
            return shape
