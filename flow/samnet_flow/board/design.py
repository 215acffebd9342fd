"""The iCEBreaker design: what a network leaves room for, and its sources."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from samnet.config import Settings, Shape
from samnet.errors import SamnetError
from samnet.hardware.build import Build
from samnet.hardware.devices import DEVICES, Device
from samnet.hardware.variants import Variant
from samnet.host.link import Layout
from samnet.network import Network
from samnet.serial_transport import MAX_PACKET_CODES
from samnet_flow.export.generated import write_files
from samnet_flow.export.interface import Interface
from samnet_flow.export.wrapper import WRAPPER_FILE, wrapper_files
from samnet_flow.simulation.sources import BOARD, rtl_sources
from samnet_flow.tools import cache

TOP = "icebreaker"
PINS = BOARD / TOP / f"{TOP}.pcf"
DEVICE = DEVICES["up5k"]
MHZ = 24

_LINK_CELLS = 800


class Design(NamedTuple):
    build: Build
    layout: Layout = Layout()

    def __str__(self) -> str:
        return self.build.variant_name + " in single-port RAM" * self.build.single_port


def designs(shape: Shape, variant: Variant) -> Iterator[Design]:
    """Those that should fit, best first. The weights take the sample store's RAMs only if they must."""
    if (codes := 2 * shape.outputs if shape.frames else shape.inputs + shape.outputs) > MAX_PACKET_CODES:
        raise SamnetError(f"{shape} has {codes:,} codes a sample, and a board takes {MAX_PACKET_CODES:,}")
    for layout in (Layout(frames=shape.frames), Layout.streaming(shape)):
        allowed, room = variant, _room(layout)
        while build := allowed.fitted(shape, room):
            if build.single_port != layout.store:
                yield Design(build, layout)
            if not variant.or_fewer or build.lanes == 1:
                break
            allowed = replace(variant, lanes=build.lanes - 1)


def _room(layout: Layout) -> Device:
    """What the link leaves of the FPGA."""
    whole = DEVICE.capacity
    if layout.store:
        left = whole._replace(spram=0)
    else:
        words = 2 * (2**layout.request_bits + 2**layout.reply_bits)
        left = whole._replace(bram=whole.bram - DEVICE.family.block_rams(words, 16))
    return replace(DEVICE, capacity=left._replace(lut4=whole.lut4 - _LINK_CELLS))


def sources(wrapper: Path, core: Sequence[Path] = ()) -> list[Path]:
    package = BOARD / "link" / "board_pkg.sv"
    return [*(core or rtl_sources()), wrapper, package, *sorted(set(BOARD.glob("*/*.sv")) - {package})]


def blank_network(shape: Shape) -> Network:
    return Network(shape, np.zeros(shape.parameters, np.int32))


def blank_sources(build: Build, core: Sequence[Path] = ()) -> list[Path]:
    """With weights of zero. The wrapper is kept in the cache."""
    arguments = blank_network(build.shape), Settings(), build, Interface()
    key = [contents.decode() for contents in wrapper_files(*arguments).values()]

    def write(folder: Path) -> None:
        write_files(folder, wrapper_files(*arguments, f"{folder}/"))

    return sources(cache.keyed_folder("builds/wrapper", key, write) / WRAPPER_FILE, core)
