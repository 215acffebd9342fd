"""The exported design as one file of plain Verilog, for tools that take little SystemVerilog."""

import re
import tempfile
from pathlib import Path

from samnet_flow.export.generated import Files, render, write_files
from samnet_flow.export.interface import Interface
from samnet_flow.synthesis.yosys import read_command, run_yosys

# Memories stay whole and keep their read registers, so that the next tool infers RAMs from them.
# Enables stay enables, as a multiplexer would turn a weight to X in the clock before the first reset.
_COMMANDS = (
    *("proc", "opt -nosdff", "memory -nomap", "opt_clean -purge"),
    *("setattr -unset src -unset hdlname -unset full_case", "setattr -mod -unset src -unset top"),
    "write_verilog -noparallelcase plain.v",
)


def plain_verilog(rtl: Files, top: str, interface: Interface) -> bytes:
    """`rtl` is in compilation order, and includes the memories' contents."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        write_files(folder, rtl)
        reading = read_command(top, [folder / name for name in rtl if not name.endswith(".hex")], {}, folder)
        run_yosys([reading, *_COMMANDS], "writing plain Verilog", folder)
        text = (folder / "plain.v").read_text(encoding="utf-8")
    module = text[text.index(f"module {top}") :]
    for port, attributes in interface.vivado_attributes().items():
        module = re.sub(rf"(?m)^  (?=(input|output) {port};)", f"  (* {attributes} *)\n  ", module)
    return render("samnet_network.v", module=module)
