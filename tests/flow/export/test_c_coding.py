"""The exported C that codes rows, held to Python's codes."""

import numpy as np
import pytest

from samnet.data import read_rows
from tests.flow.export.exports import NAMES, compiled_c, export, messy_table, train, write_csv


def call_on_rows(function, rows, width, dtype):
    results = np.zeros((len(rows), width), dtype)
    for row, result in zip(np.ascontiguousarray(rows), results, strict=True):
        function(row.ctypes, result.ctypes)
    return results


def around_each_step(low, high, levels):
    """The values at which a code changes, and their neighbours as doubles and as floats."""
    steps = low + (np.arange(-2, levels + 2) + 0.5) / levels * (high - low)
    return np.concatenate([steps + abs(steps) * nudge for nudge in (0, 2e-16, -2e-16, 1e-8, -1e-8)])


@pytest.mark.parametrize("ramps", [True, False])
def test_c_gives_exactly_the_python_codes(tmp_path, ramps):
    saved = train(messy_table(tmp_path, classes=False), tmp_path, ramps)
    coding, shape, rng = saved.coding, saved.config.shape, np.random.default_rng(1)
    library = compiled_c(export(tmp_path, tmp_path / "out") / "c")
    *measures, category, _ = coding.inputs.columns

    cells = []
    for number, column in enumerate(measures):
        spans = [(ramp.zero, ramp.full) for ramp in coding.ramps if ramp.source == number] or [(0, 1)]
        ends = column.low + np.array(spans) * (column.high - column.low)
        edges = [around_each_step(*pair, shape.input_levels) for pair in ends]
        cells.append(rng.choice(np.concatenate([*edges, [np.nan, 1e30, -1e30] * 5]), 3000))
    cells.append(rng.choice([0, 1, 2, -1, np.nan], 3000))
    texts = ["" if np.isnan(index) else [*category.categories, "new"][int(index)] for index in cells[-1]]
    numbers = (["" if np.isnan(cell) else repr(cell) for cell in column.tolist()] for column in cells[:2])
    rows = [[*NAMES, "id"], *zip(*numbers, texts, range(3000), strict=True)]
    expected, _ = coding.input_codes(read_rows(str(write_csv(tmp_path / "rows.csv", rows)), ()), shape)
    codes = call_on_rows(library.samnet_input_codes, np.column_stack(cells), shape.inputs, np.uint16)
    np.testing.assert_array_equal(codes, expected)

    values = around_each_step(*coding.targets.ranges[0], shape.output_levels)[:, None]
    codes = call_on_rows(library.samnet_target_codes, values, 1, np.uint16)
    np.testing.assert_array_equal(codes, coding.target_codes(values, shape))
    np.testing.assert_array_equal(
        call_on_rows(library.samnet_decode, codes, 1, float), coding.decode(codes, shape)
    )
    assert library.samnet_target_codes(np.array([np.nan]).ctypes, codes.ctypes)
