"""From a network to a bitstream for the iCEBreaker."""

import json
from pathlib import Path

from filelock import FileLock, Timeout

from samnet.config import Settings
from samnet.errors import SamnetError
from samnet.hardware.variants import Variant
from samnet.host.serial_transport import MAX_PACKET_CODES, STORE
from samnet.network import Network
from samnet_flow.board.design import TOP
from samnet_flow.board.fit import DEVICE, fit
from samnet_flow.export.generated import check_free, write_files
from samnet_flow.synthesis.routing import pack_bitstream

BITSTREAM = f"{TOP}.bin"
FIGURES = f"{TOP}.json"


def build_board(
    network: Network, settings: Settings, choices: list[Variant], out: Path, overwrite: bool
) -> None:
    shape, work = network.shape, out / f"{TOP}.work"
    if (codes := shape.inputs + shape.outputs) > MAX_PACKET_CODES:
        raise SamnetError(f"{shape} has {codes:,} codes a sample, and a board takes {MAX_PACKET_CODES:,}")
    check_free(out, [BITSTREAM, FIGURES], overwrite)
    work.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(work / ".lock").acquire(blocking=False)
    except Timeout:
        raise SamnetError(f"another run is writing to {out}; choose another --out") from None
    with held:
        variant, mhz, routed = fit(network, settings, choices, work)
        pack_bitstream(routed, out / BITSTREAM)
        figures = {
            "shape": str(shape),
            "variant": variant.name,
            "weights_sha256": network.sha256,
            "clock_mhz": mhz,
            "fmax_mhz": routed.fmax_mhz,
            "logic_cells": routed.used["ICESTORM_LC"],
            **routed.netlist.area._asdict(),
            "spram": routed.used["ICESTORM_SPRAM"],
            "stored_rows": len(STORE) // codes,
        }
        write_files(out, {FIGURES: f"{json.dumps(figures, indent=2)}\n".encode()})
    print(
        f"{shape} on {variant.name}: {figures['logic_cells']:,} of {DEVICE.capacity.lut4:,} logic cells, "
        f"{figures['bram']} of {DEVICE.capacity.bram} block RAMs\n"
        f"it runs at {mhz} MHz (timing allows {routed.fmax_mhz:.1f}) "
        f"and stores {figures['stored_rows']:,} rows\n"
        f"wrote {out / BITSTREAM}; load it with iceprog or openFPGALoader"
    )
