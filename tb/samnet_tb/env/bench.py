"""The Python view of hdl/samnet_bench.sv."""

from pathlib import Path
from typing import Any

import cocotb
from cocotb.simtime import get_sim_time

from samnet.config import Shape

TOPLEVEL = "samnet_bench"
_HDL = Path(__file__).parent.with_name("hdl")
SOURCES = tuple(sorted(_HDL.glob("*.sv"), key=lambda file: (not file.stem.endswith("_pkg"), file)))
# The core gets its trace port, and its RAMs give noise wherever real ones promise nothing.
DEFINES: dict[str, object] = {"SAMNET_TRACE": None, "SAMNET_NOISE": None}
CLOCK_NS = 10


def top() -> Any:
    return cocotb.top


def parameter(name: str) -> int:
    return int(getattr(top(), name).value)


def built_shape() -> Shape:
    """Read from the design, so that a stale build cannot go unnoticed."""
    hidden = tuple(size for layer in "123" if (size := parameter(f"Hidden{layer}")))
    rest = ("Outputs", "InputNc", "OutputNc", "Tc", "FracBits", "WeightBits", "PotentialBits", "Settle")
    return Shape(parameter("Inputs"), hidden, *map(parameter, rest), frames=bool(parameter("Frames")))


def clock_number() -> int:
    return int(get_sim_time("ns")) // CLOCK_NS
