"""rtl/samnet.rdl as a C header, and as the manual's page, which `python -m` on this module prints."""

import sys
import tempfile
from pathlib import Path

from peakrdl_cheader.c_standards import CStandard
from peakrdl_cheader.exporter import CHeaderExporter
from systemrdl import RDLCompiler
from systemrdl.node import AddrmapNode

from samnet_flow.export.generated import render
from samnet_flow.simulation.sources import RTL

HEADER = "samnet_registers.h"


def described(**parameters: int) -> AddrmapNode:
    compiler = RDLCompiler()
    compiler.compile_file(str(RTL / "samnet.rdl"))
    return compiler.elaborate(parameters={**parameters}).top


def register_header(parameters: int, mailbox: bool) -> bytes:
    top = described(PARAMETERS=parameters, MAILBOX=mailbox)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, HEADER)
        # Later standards bring in assert.h, which firmware may lack.
        CHeaderExporter().export(top, str(path), std=CStandard.gnu99)
        text = path.read_text(encoding="utf-8")
    # SystemRDL adds the parameters' values to the names.
    name = str(top.type_name)
    text = text.replace(name, "samnet").replace(name.upper(), "SAMNET")
    # For a Cortex-M0, a struct that is only packed is written in bytes, which the core refuses.
    return text.replace("((__packed__))", "((__packed__, __aligned__(4)))").encode()


def register_page() -> bytes:
    always = {child.inst_name for child in described().children()}
    return render("registers.md", top=described(MAILBOX=True), always=always)


if __name__ == "__main__":
    sys.stdout.buffer.write(register_page())
