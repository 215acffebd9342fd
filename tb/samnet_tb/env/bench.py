"""The Python view of hdl/samnet_bench.sv."""

from pathlib import Path
from typing import Any

import cocotb
from cocotb.simtime import get_sim_time

from samnet.config import Shape
from samnet.host.registers import Mailbox

TOPLEVEL = "samnet_bench"
_HDL = Path(__file__).parent.with_name("hdl")
SOURCES = tuple(sorted(_HDL.glob("*.sv"), key=lambda file: (not file.stem.endswith("_pkg"), file)))
# The core gets its trace port, and its RAMs give noise wherever real ones promise nothing.
DEFINES: dict[str, object] = {"SAMNET_TRACE": None, "SAMNET_NOISE": None}
CLOCK_NS = 10

# For the core behind the mailbox: further sources, and for each bus the module that the agents drive.
MAILBOX_SOURCES = tuple(sorted(_HDL.glob("peripheral/*.sv")))
_PORTS = {"axi": "samnet_axil_port", "wishbone": "axil_over_wishbone"}
BUSES = (None, *_PORTS)


def sources(bus: str | None) -> tuple[Path, ...]:
    return SOURCES + MAILBOX_SOURCES if bus else SOURCES


def defines(bus: str | None) -> dict[str, object]:
    return DEFINES | {"SAMNET_MAILBOX": BUSES.index(bus), "SAMNET_PORT": _PORTS[bus]} if bus else DEFINES


def top() -> Any:
    return cocotb.top


def parameter(name: str) -> int:
    return int(getattr(top(), name).value)


def built_shape() -> Shape:
    """Read from the design, so that a stale build cannot go unnoticed."""
    hidden = tuple(size for layer in "123" if (size := parameter(f"Hidden{layer}")))
    rest = ("Outputs", "InputNc", "OutputNc", "Tc", "FracBits", "WeightBits", "PotentialBits", "Settle")
    return Shape(parameter("Inputs"), hidden, *map(parameter, rest), frames=bool(parameter("Frames")))


def built_bus() -> str | None:
    """None for a core without the mailbox."""
    return BUSES[parameter("Mailbox")]


def in_mailbox(address: int) -> bool:
    return address & ~3 in Mailbox and built_bus() is not None


def clock_number() -> int:
    return int(get_sim_time("ns")) // CLOCK_NS
