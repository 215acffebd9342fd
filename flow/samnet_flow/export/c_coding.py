"""The C that turns a row into codes, and result codes into an answer."""

from samnet.config import Shape
from samnet.data import ClassScaling, RegressionScaling
from samnet.data.coding import Coding
from samnet.data.inputs import Category, Measure, Unused
from samnet_flow.export.generated import Files, render


def coding_files(shape: Shape, coding: Coding) -> Files:
    targets = coding.targets
    columns = [column for column in coding.inputs.columns if not isinstance(column, Unused)]
    values = {
        "shape": shape,
        "columns": columns,
        "inputs": _inputs(columns, coding),
        "ramped": bool(coding.ramps),
        "classifies": isinstance(targets, ClassScaling),
        "output_names": targets.labels if isinstance(targets, ClassScaling) else targets.names,
        "target_ranges": targets.ranges if isinstance(targets, RegressionScaling) else (),
    }
    return {name: render(name, **values) for name in ("samnet_coding.h", "samnet_coding.inc")}


def _inputs(columns: list[Measure | Category], coding: Coding) -> list[tuple[float, ...]]:
    """The rows of the table `inputs` in samnet_coding.inc."""
    scaled: list[tuple[float, ...]] = []
    for number, column in enumerate(columns):
        if isinstance(column, Category):
            scaled += [(number, category, 0, 0) for category in range(len(column.categories))]
        else:
            scaled.append((number, 0, column.low, column.high))
    return [(*scaled[ramp.source], ramp.zero, ramp.full) for ramp in coding.ramps] or scaled
