"""The C side of an exported network: the register header, the scaling, the driver and an example."""

import tempfile
from pathlib import Path

from peakrdl_cheader.c_standards import CStandard
from peakrdl_cheader.exporter import CHeaderExporter
from systemrdl import RDLCompiler

from samnet.config import Config
from samnet.data import ClassScaling, RegressionScaling
from samnet.data.coding import Coding
from samnet.data.inputs import Category, Measure, Unused
from samnet.host import registers
from samnet_flow.export.generated import Files, render
from samnet_flow.simulation.sources import RTL

_HEADER = "samnet_registers.h"


def c_files(config: Config, coding: Coding) -> Files:
    shape, targets = config.shape, coding.targets
    columns = [column for column in coding.inputs.columns if not isinstance(column, Unused)]
    stages = (registers.settings_words(config.settings(stage)) for stage in range(config.stages))
    values = {
        "shape": shape,
        "shape_words": registers.shape_words(shape),
        "stages": [[words[address] for address in registers.LAYERS[: shape.layers]] for words in stages],
        "columns": columns,
        "inputs": _inputs(columns, coding),
        "ramped": bool(coding.ramps),
        "classifies": isinstance(targets, ClassScaling),
        "output_names": targets.labels if isinstance(targets, ClassScaling) else targets.names,
        "target_ranges": targets.ranges if isinstance(targets, RegressionScaling) else (),
    }
    names = ("samnet_network.h", "samnet_network.c", "example.c")
    return {_HEADER: _register_header(), **{name: render(name, **values) for name in names}}


def _inputs(columns: list[Measure | Category], coding: Coding) -> list[tuple[float, ...]]:
    """The rows of the table `inputs` in samnet_network.c."""
    scaled: list[tuple[float, ...]] = []
    for number, column in enumerate(columns):
        if isinstance(column, Category):
            scaled += [(number, category, 0, 0) for category in range(len(column.categories))]
        else:
            scaled.append((number, 0, column.low, column.high))
    return [(*scaled[ramp.source], ramp.zero, ramp.full) for ramp in coding.ramps] or scaled


def _register_header() -> bytes:
    compiler = RDLCompiler()
    compiler.compile_file(str(RTL / "samnet.rdl"))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, _HEADER)
        CHeaderExporter().export(compiler.elaborate().top, str(path), std=CStandard.gnu11)
        return path.read_bytes()
