"""Places and routes the iCEBreaker design with as many lanes as fit."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from samnet.config import Settings
from samnet.errors import SamnetError
from samnet.network import Network
from samnet_flow.board import design
from samnet_flow.board.design import DEVICE, Design
from samnet_flow.export.generated import write_files
from samnet_flow.export.interface import Interface
from samnet_flow.export.wrapper import WRAPPER_FILE, wrapper_files
from samnet_flow.synthesis.routing import DoesNotFit, Routed, route_pins
from samnet_flow.synthesis.yosys import synthesize

_SLOWEST_MHZ = 18  # the PLL's lowest multiple of the baud rate


class Fit(NamedTuple):
    design: Design
    mhz: int
    routed: Routed


def fit(
    network: Network, settings: Settings, choices: Sequence[Design], core: Sequence[Path], folder: Path
) -> Fit:
    """The first choice that really fits, as the estimate behind them can be wrong."""
    for choice in choices:
        write_files(folder, wrapper_files(network, settings, choice.build, Interface()))
        try:
            return _route(choice, design.sources(folder / WRAPPER_FILE, core), folder)
        except DoesNotFit as error:
            print(f"{choice} does not fit: {error}", flush=True)
    raise too_large(network)


def too_large(network: Network) -> SamnetError:
    return SamnetError(
        f"{network.shape} does not fit the iCEBreaker. Train a smaller network with --hidden or --nc, "
        "choose fewer lanes with --variant, or export this one for a larger FPGA"
    )


def _route(choice: Design, sources: Sequence[Path], folder: Path) -> Fit:
    """At a slower clock, if the design misses the usual one."""
    mhz = design.MHZ
    while True:
        print(f"synthesizing {choice} for {mhz} MHz", flush=True)
        netlist = synthesize(
            design.TOP, sources, {"Mhz": mhz, **choice.layout.rtl_parameters()}, DEVICE, folder
        )
        print("placing and routing", flush=True)
        routed = route_pins(netlist, mhz, design.PINS.read_text(encoding="utf-8"))
        if routed.fmax_mhz >= mhz:
            return Fit(choice, mhz, routed)
        mhz = int(routed.fmax_mhz) // 3 * 3
        if mhz < _SLOWEST_MHZ:
            raise SamnetError(
                f"{choice} reaches {routed.fmax_mhz:.1f} MHz, and the board needs {_SLOWEST_MHZ}; "
                f"see {routed.log}"
            )
