"""The C that turns a row into codes, and result codes into an answer.

Its calls on doubles repeat Python's arithmetic. Its calls on integers search tables of thresholds, which
are found here by asking Python's own coding.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from samnet.config import Shape
from samnet.data import ClassScaling, RegressionScaling
from samnet.data.cells.dates import DAY, spell_date
from samnet.data.coding import Coding, Ramp
from samnet.data.cycles import FARTHEST, PERIODS, Wave
from samnet.data.inputs import Category, Measure
from samnet.data.ranges import Range, corners, interpolate
from samnet.data.recordings.forms import FINE
from samnet.reference.nfr import to_codes
from samnet_flow.export.c_recordings import recording_values
from samnet_flow.export.generated import Files, c_string, render
from samnet_flow.export.readings import MISSING, Unit, column_unit, number_unit, thresholds

_TIME_UNITS = {(DAY, 0): "days", (60, 0): "minutes", (1, 0): "seconds", (1, 3): "milliseconds"}


class _Input(NamedTuple):
    column: int
    part: int | Wave | None  # a category, a wave of a date, or the column's own value
    ramp: Ramp | None


def coding_files(shape: Shape, coding: Coding) -> Files:
    columns, targets = coding.inputs.used, coding.targets
    sources = [(place, part) for place, _, part in coding.inputs.sources()]
    # A moment of a recording is coded as a row with no ramps and fine levels. Its ramps come after the form.
    ramps, levels = ((), FINE) if coding.form else (coding.ramps, shape.input_levels)
    inputs = [_Input(*sources[ramp.source], ramp) for ramp in ramps]
    inputs = inputs or [_Input(*source, None) for source in sources]
    scales = targets.scales if isinstance(targets, RegressionScaling) else []
    units, target_units = [*map(column_unit, columns)], [*map(number_unit, scales)]
    marks = np.array(coding.inputs.format.missing_values)
    values = {
        "shape": shape,
        "levels": levels,
        "channels": len(inputs),
        "coder": "samnet_levels" if coding.form else "samnet_input_codes",
        "coded_count": "SAMNET_CHANNELS" if coding.form else "SAMNET_INPUTS",
        "columns": columns,
        "units": units,
        "target_units": target_units,
        "meanings": [_meaning(c.name, unit, c) for c, unit in zip(columns, units, strict=True)],
        "target_meanings": [_meaning(*pair) for pair in zip(targets.names, target_units, strict=False)],
        "classifies": isinstance(targets, ClassScaling),
        "output_names": targets.labels if isinstance(targets, ClassScaling) else targets.names,
        "waves": list(dict.fromkeys((i.column, i.part) for i in inputs if isinstance(i.part, Wave))),
        "marks": marks[np.isfinite(marks)].tolist(),
    }
    values |= _for_doubles(columns, inputs, scales) | {"ramped": bool(ramps), "farthest": FARTHEST}
    values |= _for_integers(levels, columns, inputs, values["waves"], marks) | recording_values(shape, coding)
    if isinstance(targets, RegressionScaling):
        values |= _for_integer_targets(shape.output_levels, targets)
    return {name: render(name, **values) for name in ("samnet_coding.h", "samnet_coding.inc")}


def _meaning(name: str, unit: Unit, column: Measure | Category | None = None) -> str:
    """A line for a comment, which the name must not close."""
    if isinstance(column, Category):
        meaning = "the index of its category"
    elif column and unit.seconds:
        start = spell_date(unit.values(np.array(0)).item()) if column.kind == "date" else "midnight"
        meaning = f"{_TIME_UNITS[unit.seconds, unit.decimals]} since {start}"
    else:
        meaning = "the value" + (f" * 1e{unit.decimals}" if unit.decimals else "")
        meaning += f" {'-' if unit.offset > 0 else '+'} {abs(unit.offset)}" if unit.offset else ""
    return c_string(name).replace("*", "\\052") + f": {meaning}"


def _for_doubles(
    columns: list[Measure | Category], inputs: list[_Input], scales: list[Range]
) -> dict[str, Any]:
    points: list[list[float]] = []

    def span(scale: Range) -> tuple[int, int]:
        """The scale's first and last place among the points."""
        first = len(points)
        points.extend(np.column_stack(corners(scale)).tolist())
        return first, len(points) - 1

    return {
        "column_spans": [span(c.scale if isinstance(c, Measure) else Range(0, 0)) for c in columns],
        "target_spans": [*map(span, scales)],
        "points": points,
        "inputs": inputs,
    }


def _for_integers(
    levels: int,
    columns: list[Measure | Category],
    inputs: list[_Input],
    waves: list[tuple[int, Wave]],
    marks: np.ndarray,
) -> dict[str, Any]:
    units = [*map(column_unit, columns)]
    tables: dict[tuple[int, ...], int] = {}

    def code(unit: np.ndarray, ramp: Ramp | None) -> np.ndarray:
        return ramp.codes(unit.astype(np.float32), levels) if ramp else to_codes(unit, levels)

    @cache  # pixels share their scale
    def table(shape_of: tuple[Range, Unit] | Wave | None, ramp: Ramp | None, sign: int) -> int:
        points = corners(shape_of[0]) if shape_of and not isinstance(shape_of, Wave) else ()

        def height(x: np.ndarray) -> np.ndarray:
            if shape_of is None:
                return (x > 0).astype(np.float64)
            if isinstance(shape_of, Wave):
                return shape_of.height(x)
            return interpolate(shape_of[1].values(x), *points)

        return tables.setdefault(thresholds(lambda x: code(height(sign * x), ramp), levels), len(tables))

    rows = []
    for place, part, ramp in inputs:
        column, ramp = columns[place], ramp and ramp._replace(source=0)
        sign, source, category = -1 if ramp and ramp.full < ramp.zero else 1, place, -1
        if isinstance(column, Category):
            category, steps, typical = part, table(None, ramp, sign), np.array(float(part == 0))  # type: ignore[assignment]
        elif isinstance(part, Wave):
            sign, source = -sign, len(columns) + waves.index((place, part))
            steps, typical = table(part, ramp, sign), part.height(part.distance(np.array(column.fill)))
        else:
            steps = table((column.scale, units[place]), ramp, sign)
            typical = interpolate(np.array([column.fill]), *corners(column.scale))
        rows.append((steps, source, category, int(sign < 0), code(typical, ramp).item()))
    cycles = list(dict.fromkeys((place, wave.cycle) for place, wave in waves))
    return {
        "input_tables": list(tables),
        "integer_inputs": rows,
        "cycles": cycles,
        "phase_tables": [_phase_table(units[place], PERIODS[cycle]) for place, cycle in cycles],
        "typical_readings": [
            unit.readings(np.array(getattr(column, "fill", 0))).item()
            for column, unit in zip(columns, units, strict=True)
        ],
        "mark_readings": [_mark_readings(*pair, marks) for pair in zip(columns, units, strict=True)],
    }


def _mark_readings(column: Measure | Category, unit: Unit, marks: np.ndarray) -> list[int]:
    marks = marks[np.isfinite(marks)]
    readings = unit.readings(marks)
    is_numbers = isinstance(column, Measure) and column.kind == "number"
    return np.where(is_numbers & (unit.values(readings) == marks), readings, MISSING).tolist()


def _phase_table(unit: Unit, period: int) -> list[list[int]]:
    """What each of a reading's eight hexadecimal digits adds to its phase. The last digit holds the sign."""
    digits = [range(16)] * 7 + [[*range(8), *range(-8, 0)]]
    return [
        [(digit * 16**place + (0 if place else unit.offset)) * unit.seconds % period for digit in values]
        for place, values in enumerate(digits)
    ]


def _for_integer_targets(levels: int, targets: RegressionScaling) -> dict[str, Any]:
    answers = targets.inverse(np.repeat(np.arange(levels + 1)[:, None] / levels, targets.width, axis=1))

    def table(scale: Range) -> tuple[int, ...]:
        unit = number_unit(scale)
        return thresholds(lambda x: to_codes(interpolate(unit.values(x), *corners(scale)), levels), levels)

    pairs = zip(targets.scales, answers.T, strict=True)
    return {
        "target_tables": [*map(table, targets.scales)],
        "answer_tables": [number_unit(scale).readings(values).tolist() for scale, values in pairs],
    }
