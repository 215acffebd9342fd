"""Places and routes the iCEBreaker design with as many lanes as fit."""

from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from samnet.config import Settings, Shape
from samnet.errors import SamnetError
from samnet.hardware.devices import DEVICES
from samnet.hardware.variants import Variant, find_variant
from samnet.network import Network
from samnet_flow.board import design
from samnet_flow.export.generated import write_files
from samnet_flow.export.wrapper import WRAPPER_FILE, wrapper_files
from samnet_flow.synthesis.routing import DoesNotFit, Routed, place_and_route
from samnet_flow.synthesis.yosys import Netlist, synthesize

DEVICE = DEVICES["up5k"]

_SLOWEST_MHZ = 18  # the PLL's lowest multiple of the baud rate


class Fit(NamedTuple):
    variant: Variant
    mhz: int
    routed: Routed


def lane_choices(shape: Shape) -> list[Variant]:
    """Fastest first, leaving out those that gain nothing over fewer lanes."""
    choices: list[Variant] = []
    for lanes in range(1, 11):
        variant = find_variant(f"folded:{lanes}")
        if not choices or variant.clocks_per_step(shape) < choices[0].clocks_per_step(shape):
            choices.insert(0, variant)
    return choices


def weight_rams(shape: Shape, lanes: int) -> int:
    """The fewest block RAMs that could hold the weights alone."""
    if not lanes:
        return 0
    words = sum(-(-senders // lanes) * neurons for senders, neurons in pairwise(shape.sizes))
    width = DEVICE.family.bram_width
    columns = -(-words * width // DEVICE.family.bram_bits) * lanes * shape.weight_bits
    return -(-columns // width)


def fit(network: Network, settings: Settings, choices: list[Variant], folder: Path) -> Fit:
    """The first choice that fits. Synthesis is slow, so those that are sure not to are passed over."""
    shape, available = network.shape, DEVICE.capacity.bram
    other_rams_a_lane = 0.0  # as the last attempt showed; fewer lanes need more for each
    failure = None
    for variant in choices:
        rams = weight_rams(shape, variant.lanes) + int(other_rams_a_lane * variant.lanes)
        if rams > available:
            failure = DoesNotFit(DEVICE.part, "block RAMs", rams, available, "at least ")
            continue
        write_files(folder, wrapper_files(network, settings, variant))
        try:
            netlist = _synthesize(variant, design.MHZ, folder)
            if (rams := netlist.area.bram) > available:
                other_rams_a_lane = (rams - weight_rams(shape, variant.lanes)) / max(variant.lanes, 1)
                raise DoesNotFit(DEVICE.part, "block RAMs", rams, available)
            return _route(variant, netlist, folder)
        except DoesNotFit as error:
            print(f"{variant.name} does not fit: {error}", flush=True)
            failure = error
    raise SamnetError(
        f"{shape} does not fit the iCEBreaker: as {choices[-1].name}, {failure}. "
        "Train a smaller network with --hidden or --nc, or export this one for a larger FPGA"
    )


def _synthesize(variant: Variant, mhz: int, folder: Path) -> Netlist:
    print(f"synthesizing {variant.name} for {mhz} MHz", flush=True)
    return synthesize(design.TOP, design.sources(folder / WRAPPER_FILE), {"Mhz": mhz}, DEVICE, folder)


def _route(variant: Variant, netlist: Netlist, folder: Path) -> Fit:
    """At a slower clock, if the design misses the usual one."""
    mhz = design.MHZ
    while True:
        print("placing and routing", flush=True)
        routed = place_and_route(netlist, mhz, constraints=design.PINS.read_text(encoding="utf-8"))
        if routed.fmax_mhz >= mhz:
            return Fit(variant, mhz, routed)
        mhz = int(routed.fmax_mhz) // 3 * 3
        if mhz < _SLOWEST_MHZ:
            raise SamnetError(
                f"{variant.name} reaches {routed.fmax_mhz:.1f} MHz, and the board needs {_SLOWEST_MHZ}; "
                f"see {routed.log}"
            )
        netlist = _synthesize(variant, mhz, folder)
