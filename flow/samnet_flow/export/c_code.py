"""The C side of an exported network: the register header, the coding, the driver and an example."""

import tempfile
from pathlib import Path

from peakrdl_cheader.c_standards import CStandard
from peakrdl_cheader.exporter import CHeaderExporter
from systemrdl import RDLCompiler

from samnet.config import Config
from samnet.data import ClassScaling, RegressionScaling
from samnet.data.coding import Coding
from samnet.host import registers
from samnet_flow.export.c_coding import coding_files
from samnet_flow.export.generated import Files, render
from samnet_flow.simulation.sources import RTL

_HEADER = "samnet_registers.h"


def c_files(config: Config, coding: Coding) -> Files:
    shape, targets = config.shape, coding.targets
    stages = (registers.settings_words(config.settings(stage)) for stage in range(config.stages))
    values = {
        "shape": shape,
        "shape_words": registers.shape_words(shape),
        "stages": [[words[address] for address in registers.LAYERS[: shape.layers]] for words in stages],
        "classifies": isinstance(targets, ClassScaling),
        "target_ranges": targets.ranges if isinstance(targets, RegressionScaling) else (),
    }
    driver = {name: render(name, **values) for name in ("samnet_network.h", "samnet_network.c", "example.c")}
    return {_HEADER: _register_header(), **coding_files(shape, coding), **driver}


def _register_header() -> bytes:
    compiler = RDLCompiler()
    compiler.compile_file(str(RTL / "samnet.rdl"))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, _HEADER)
        CHeaderExporter().export(compiler.elaborate().top, str(path), std=CStandard.gnu11)
        return path.read_bytes()
