"""From a network to a bitstream for the iCEBreaker."""

import json
from collections.abc import Sequence
from pathlib import Path

from samnet.config import Settings
from samnet.hardware.variants import Variant
from samnet.network import Network
from samnet.serial_transport import STORE
from samnet_flow.board.design import DEVICE, TOP, designs
from samnet_flow.board.fit import fit, too_large
from samnet_flow.outputs import OutputFolder
from samnet_flow.synthesis.routing import pack_bitstream

BITSTREAM, FIGURES, WORK = f"{TOP}.bin", f"{TOP}.json", f"{TOP}.work"


def build_board(
    network: Network, settings: Settings, variant: Variant, core: Sequence[Path], out: Path, overwrite: bool
) -> None:
    shape, work = network.shape, out / WORK
    if not (choices := list(designs(shape, variant))):
        raise too_large(network)
    folder = OutputFolder(
        out, "board", products=[BITSTREAM], verdicts=[FIGURES], work=[WORK], overwrite=overwrite
    )
    with folder.claimed():
        (build, layout), mhz, routed = fit(network, settings, choices, core, work)
        pack_bitstream(routed, work / BITSTREAM)
        rows = len(STORE) // (shape.inputs + shape.outputs) * (layout.store and not shape.frames)
        figures = {
            "shape": str(shape),
            "variant": build.variant_name,
            "single_port": build.single_port,
            "weights_sha256": None if build.single_port else network.sha256,
            "clock_mhz": mhz,
            "fmax_mhz": routed.fmax_mhz,
            "logic_cells": routed.used["ICESTORM_LC"],
            **routed.netlist.area._asdict(),
            "stored_rows": rows,
        }
        text = f"{json.dumps(figures, indent=2)}\n"
        folder.write({BITSTREAM: (work / BITSTREAM).read_bytes(), FIGURES: text.encode()})
    samples = "takes sequences of any length" if shape.frames else f"stores {rows:,} rows"
    memory = samples if layout.store else "powers up without weights, which --port loads"
    print(
        f"{shape} on {figures['variant']}: "
        f"{figures['logic_cells']:,} of {DEVICE.capacity.lut4:,} logic cells, "
        f"{figures['bram']} of {DEVICE.capacity.bram} block RAMs\n"
        f"it runs at {mhz} MHz (timing allows {routed.fmax_mhz:.1f}) and {memory}\n"
        f"wrote {out / BITSTREAM}; load it with iceprog or openFPGALoader"
    )
