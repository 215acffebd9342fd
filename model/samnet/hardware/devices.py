"""The FPGAs that a design can be synthesized for, and how their cells are counted."""

from collections.abc import Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import NamedTuple

from samnet.errors import SamnetError

SPRAM_WORDS, SPRAM_BITS = 16384, 16  # in each of the iCE40UP5K's single-port RAMs


class Area(NamedTuple):
    lut4: int  # of the family's own size: six inputs on Xilinx
    ff: int
    bram: int
    dsp: int
    spram: int = 0


@dataclass(frozen=True)
class Family:
    name: str
    synth_command: str  # with DSPs allowed, so that a multiplier would show as one
    costs: Mapping[str, Mapping[str, int]]  # for each field of Area: cell types, and what one of them takes
    lut_name: str
    bram_bits: int
    bram_width: int  # with one read and one write port

    def area(self, cells: Mapping[str, int]) -> Area:
        def used(resource: str) -> int:
            costs = self.costs.get(resource, {}).items()
            return sum(
                n * cost for cell, n in cells.items() for kind, cost in costs if fnmatchcase(cell, kind)
            )

        return Area(*map(used, Area._fields))

    @property
    def resource_names(self) -> tuple[str, ...]:
        """For the fields of Area."""
        return (self.lut_name, "flip-flops", "block RAMs", "DSPs", "single-port RAMs")

    def block_rams(self, depth: int, width: int) -> int:
        """That Yosys takes for a memory. It makes a nearly empty one of flip-flops or LUTs instead."""
        widths = [self.bram_width >> halved for halved in range(4)]
        count = min(-(-width // w) * -(-depth // (self.bram_bits // w)) for w in widths)
        return count if depth * width > count * (64 if self is ICE40 else 2048) else 0


ICE40 = Family(
    "ice40",
    # Yosys assumes 750 ps for a wire, and then saves LUTs by deepening paths that nextpnr finds critical.
    "scratchpad -set synth_ice40.abc9.W 1800; synth_ice40 -device u -dsp",
    {
        "lut4": {"SB_LUT4": 1},
        "ff": {"SB_DFF*": 1},
        "bram": {"SB_RAM40_4K*": 1},
        "dsp": {"SB_MAC16": 1},
        "spram": {"SB_SPRAM256KA": 1},
    },
    "LUT4",
    bram_bits=4096,
    bram_width=16,
)
ECP5 = Family(
    "ecp5",
    "synth_ecp5 -nowidelut",
    {
        "lut4": {"LUT4": 1, "CCU2C": 2, "TRELLIS_DPR16X4": 6},
        "ff": {"TRELLIS_FF": 1},
        "bram": {"DP16KD": 1, "PDPW16KD": 1},
        "dsp": {"MULT18X18D": 1},
    },
    "LUT4",
    bram_bits=18432,
    bram_width=36,
)
XC7 = Family(
    "xc7",
    "synth_xilinx -family xc7 -flatten -noiopad -noclkbuf",
    {
        "lut4": {
            **{"LUT[1-6]": 1, "INV": 1, "SRL*": 1, "RAM[36][24]X1S": 1},
            **{"RAM[36][24]X1D": 2, "RAM128X1S": 2, "RAM[36][24]M": 4, "RAM128X1D": 4, "RAM256X1S": 4},
        },
        "ff": {"FD[RSCP]E*": 1},
        "bram": {"RAMB18E1": 1, "RAMB36E1": 2},
        "dsp": {"DSP48E1": 1},
    },
    "LUT6",
    bram_bits=18432,
    bram_width=36,
)


@dataclass(frozen=True)
class Device:
    name: str
    part: str
    family: Family
    capacity: Area
    nextpnr_flags: tuple[str, ...] = ()  # none where nextpnr does not know the family


# By default the placer spreads a large design's critical path across the chip, which costs 15% of Fmax.
_TIMING_FIRST = ("--placer-heap-timingweight", "40", "--placer-heap-critexp", "4")


def _ecp5(size: int, luts: int, brams: int, dsps: int) -> Device:
    flags = (f"--{size}k", "--package", "CABGA381", "--speed", "6", *_TIMING_FIRST)
    return Device(f"ecp5-{size}k", f"ECP5 LFE5U-{size}F-6", ECP5, Area(luts, luts, brams, dsps), flags)


DEVICES = {
    device.name: device
    for device in (
        Device(
            "up5k",
            "iCE40UP5K",
            ICE40,
            Area(5280, 5280, 30, 8, 4),
            ("--up5k", "--package", "sg48", *_TIMING_FIRST),
        ),
        _ecp5(25, 24288, 56, 28),
        _ecp5(45, 43848, 108, 72),
        _ecp5(85, 83640, 208, 156),
        Device("xc7", "Xilinx XC7A200T", XC7, Area(134600, 269200, 730, 740)),
    )
}
ALIASES = {"ice40": "up5k", "ice40up5k": "up5k", "ecp5": "ecp5-85k", "xilinx": "xc7"}


def find_device(name: str) -> Device:
    if device := DEVICES.get(ALIASES.get(name.lower(), name.lower())):
        return device
    raise SamnetError(f"unknown device '{name}'; choose from {', '.join(DEVICES)}")
