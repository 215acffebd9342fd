"""The pyuvm register model, which PeakRDL generates from the SystemRDL description each time."""

import runpy
import tempfile
from importlib.resources import files
from pathlib import Path
from typing import Any

from peakrdl_pyuvm.exporter import PyUVMExporter
from pyuvm import uvm_access_e, uvm_reg_adapter, uvm_reg_block, uvm_status_e
from systemrdl import RDLCompiler

from samnet_tb.env.agents import BusTransfer
from samnet_tb.env.predictor import OKAY

DESCRIPTION = Path(str(files("samnet_rtl") / "samnet.rdl"))


def build_register_model(description: Path = DESCRIPTION) -> uvm_reg_block:
    compiler = RDLCompiler()
    compiler.compile_file(str(description))
    with tempfile.TemporaryDirectory() as folder:
        generated = f"{folder}/generated.py"
        PyUVMExporter().export(compiler.elaborate(), generated)
        model = runpy.run_path(generated)["samnet"]()
    model.build()
    model.lock_model()
    model.reset()
    return model


class BusAdapter(uvm_reg_adapter):
    def reg2bus(self, operation: Any) -> BusTransfer:
        writes = operation.kind == uvm_access_e.UVM_WRITE
        return BusTransfer(operation.addr, operation.data.to_bytes(4, "little") if writes else None)

    def bus2reg(self, transfer: BusTransfer, operation: Any) -> None:
        operation.data = int.from_bytes(transfer.data or b"", "little")
        operation.status = uvm_status_e.UVM_IS_OK if transfer.response == OKAY else uvm_status_e.UVM_NOT_OK
