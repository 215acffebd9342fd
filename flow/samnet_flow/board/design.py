"""The sources of the iCEBreaker design."""

from pathlib import Path

import numpy as np

from samnet.config import Settings, Shape
from samnet.hardware.variants import Variant
from samnet.network import Network
from samnet_flow.export.generated import write_files
from samnet_flow.export.wrapper import WRAPPER_FILE, wrapper_files
from samnet_flow.simulation.sources import BOARD, rtl_sources
from samnet_flow.tools import cache

TOP = "icebreaker"
PINS = BOARD / TOP / f"{TOP}.pcf"
MHZ = 24


def sources(wrapper: Path, core: list[Path] | None = None) -> list[Path]:
    package = BOARD / "link" / "board_pkg.sv"
    return [*(core or rtl_sources()), wrapper, package, *sorted(set(BOARD.glob("*/*.sv")) - {package})]


def blank_network(shape: Shape) -> Network:
    return Network(shape, np.zeros(shape.parameters, np.int32))


def blank_sources(shape: Shape, variant: Variant, core: list[Path] | None = None) -> list[Path]:
    """With weights of zero. The wrapper is kept in the cache."""
    network = blank_network(shape)
    key = [contents.decode() for contents in wrapper_files(network, Settings(), variant).values()]

    def write(folder: Path) -> None:
        write_files(folder, wrapper_files(network, Settings(), variant, f"{folder}/"))

    return sources(cache.keyed_folder("builds/wrapper", key, write) / WRAPPER_FILE, core)
