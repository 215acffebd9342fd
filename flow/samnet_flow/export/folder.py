"""A trained network as a folder that works without samnet."""

import re
from collections.abc import Sequence
from pathlib import Path

from samnet.config import Shape
from samnet.hardware.variants import Variant, smallest_device
from samnet.host import registers
from samnet.saved import SavedNetwork
from samnet_flow.export.bench import bench_files
from samnet_flow.export.c_code import c_files
from samnet_flow.export.generated import Files, render
from samnet_flow.export.interface import Interface
from samnet_flow.export.naming import renamed
from samnet_flow.export.verilog import plain_verilog
from samnet_flow.export.wrapper import WRAPPER, wrapper_files
from samnet_flow.simulation import hdl_text
from samnet_flow.simulation.agreement import sources_for

# No timescale suits every design, and the core has no delays. Without one it takes that of its neighbours.
_NO_TIMESCALE = b"/* verilator lint_off TIMESCALEMOD */\n"


def exported_files(
    saved: SavedNetwork,
    variant: Variant,
    interface: Interface,
    name: str = WRAPPER,
    *,
    verilog: bool = True,
    replacements: Sequence[Path] = (),
) -> Files:
    network, shape = saved.network, saved.config.shape
    settings, build = saved.config.settings(saved.config.stages - 1), variant.build(shape)
    rtl: dict[str, bytes] = {}
    for number, file in enumerate(sources_for(shape, variant, replacements, saved.provenance)):
        stem = re.sub(r"\W", "_", file.stem, flags=re.ASCII)  # a user's file may have any name
        taken = f"{stem}.sv" in rtl or stem == WRAPPER
        rtl[f"{stem}_{number}.sv" if taken else f"{stem}.sv"] = hdl_text.portable(file)
    rtl |= wrapper_files(network, settings, build, interface)
    folders = {
        "rtl": _without_timescale(rtl),
        "verilog": {f"{WRAPPER}.v": plain_verilog(rtl, WRAPPER, interface)} if verilog else {},
        "c": c_files(saved, build, interface.mailbox),
        "tb": _without_timescale(bench_files(network, settings, build, interface)),
    }
    values = {
        "shape": shape,
        "variant": variant,
        "build": build,
        "interface": interface,
        "sha256": network.sha256,
        "notes": saved.notes(),
        "replacements": [re.sub(r"[^\w.-]", "_", file.name) for file in replacements],
        "window_bytes": 2 ** registers.address_bits(shape),
    }
    files = {file: render(file, **values, **folders) for file in (f"{WRAPPER}.core", "README.md")}
    files |= {f"{folder}/{file}": text for folder, inside in folders.items() for file, text in inside.items()}
    return renamed(files, name)


def describe(shape: Shape, variant: Variant) -> str:
    build, device = variant.build(shape), variant.device or smallest_device(shape, variant)
    core = f"the core has {build.description}" if build.lanes else "the core is parallel"
    if not device or not build.fits(device):
        return f"{core}, and is probably too large for {f'the {device.part}' if device else 'any known FPGA'}"
    if build.single_port:
        return (
            f"{core}, and keeps its weights in the {device.part}'s single-port RAM, which a bitstream cannot "
            "fill. The C driver loads them. For an FPGA with more block RAM, give --device"
        )
    return f"{core}, and should fit the {device.part}"


def _without_timescale(files: Files) -> Files:
    return {name: _NO_TIMESCALE * name.endswith(".sv") + text for name, text in files.items()}
