"""The exported C that codes rows, held to Python's codes."""

import ctypes
import struct
import subprocess
import sys

import numpy as np
import pytest
from unicorn import UC_ARCH_RISCV, UC_HOOK_CODE, UC_MODE_RISCV32, Uc, riscv_const

from samnet.config import Shape
from samnet.data import Table, load_dataset
from samnet.data.coding import Coding
from samnet.data.inputs import Category, Measure
from samnet.data.ramps import input_ramps
from samnet.data.table import Text
from samnet_flow.export.c_coding import coding_files
from samnet_flow.export.readings import LARGEST, MISSING, column_unit, number_unit, row_readings
from tests.flow.export.exports import LABELS, NAMES, write_csv

STRICT = ["-std=c11", "-pedantic", "-Wall", "-Wextra", "-Werror"]
ROWS = 400


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    """A column of every kind, with rare large values in an input and in a target."""
    rng = np.random.default_rng(0)
    faults = np.r_[rng.normal(1, 0.1, ROWS - 16), rng.uniform(10, 40, 15), -1e9].round(3)
    minutes = np.datetime64("2021-03-01T00:00:00") + rng.integers(10**8, size=ROWS)
    columns = {
        NAMES[0]: faults,
        NAMES[1]: rng.exponential(1e-7, ROWS),
        NAMES[2]: rng.choice(LABELS, ROWS),
        "count": rng.integers(4096, size=ROWS),
        "narrow": 1e7 + rng.random(ROWS).round(4),
        "stamp": minutes,
        "born": np.datetime64("1930-01-01") + rng.integers(25_000, size=ROWS),
        "clock": [stamp[-8:] for stamp in minutes.astype(str)],
        "*/ y": 3 * faults,
        "z": rng.normal(size=ROWS),
    }
    path = write_csv(
        tmp_path_factory.mktemp("rows") / "a.csv", [columns, *zip(*columns.values(), strict=True)]
    )
    return load_dataset(path, target=["*/ y", "z"], missing=["-20"])


def coded(dataset, ramps, nc, tc):
    coding = Coding(dataset.inputs, dataset.targets, input_ramps(dataset, 3) if ramps else ())
    return coding, Shape(coding.width, (1,), coding.targets.width, nc, 3, tc)


def compile_coding(folder, coding, shape, *flags):
    for name, contents in coding_files(shape, coding).items():
        (folder / name).write_bytes(contents)
    (folder / "a.c").write_text('#include "samnet_coding.inc"\n')
    subprocess.run(
        [sys.executable, "-m", "ziglang", "cc", *STRICT, *flags, "a.c", "-o", "a"], cwd=folder, check=True
    )
    return folder / "a"


def call_on_rows(function, rows, width, dtype):
    results = np.zeros((len(rows), width), dtype)
    for row, result in zip(np.ascontiguousarray(rows), results, strict=True):
        function(row.ctypes, result.ctypes)
    return results


def python_codes(coding, shape, cells, monkeypatch):
    """For cells as the C takes them. Dates go in as days, in place of their text."""
    columns = [
        Text.of("" if np.isnan(i) else [*column.categories, "new"][int(i)] for i in values)
        if isinstance(column, Category)
        else values
        for column, values in zip(coding.inputs.used, cells.T, strict=True)
    ]
    table = Table(
        "rows", tuple(c.name for c in coding.inputs.used), tuple(columns), np.arange(len(cells)), True
    )
    is_number = {c.name: c.kind == "number" for c in coding.inputs.used if isinstance(c, Measure)}
    given = dict(zip(table.names, columns, strict=True))
    with monkeypatch.context() as patch:
        patch.setattr(Measure, "read", lambda c, t, i: t.numbers(i) if is_number[c.name] else given[c.name])
        return coding.input_codes(table, shape)[0]


def edges(codes, low, high, rng):
    """Pairs of neighbouring rows between which a code changes, found by halving. `codes` takes rows."""
    first, second = (rng.uniform(low, high, (1500, len(low))).astype(low.dtype) for _ in range(2))
    column = np.arange(len(first)) % len(low)
    second = np.where(np.arange(len(low)) == column[:, None], second, first)
    start = codes(first)
    for _ in range(60 if low.dtype.kind == "f" else 32):
        middle = (first + second) / 2 if low.dtype.kind == "f" else (first + second) // 2
        same = (codes(middle) == start).all(axis=1, keepdims=True)
        first, second = np.where(same, middle, first), np.where(same, second, middle)
    return np.concatenate([first, second])


@pytest.mark.parametrize(
    ("ramps", "nc", "tc", "flags"),
    [(True, 1, 8, ["-O3", "-ffast-math", "-march=native"]), (False, 5, 20, ["-O2", "-ffp-contract=fast"])],
)
def test_c_gives_exactly_the_python_codes(dataset, tmp_path, monkeypatch, ramps, nc, tc, flags):
    (coding, shape), rng = coded(dataset, ramps, nc, tc), np.random.default_rng(1)
    library = ctypes.CDLL(str(compile_coding(tmp_path, coding, shape, *flags, "-shared", "-fPIC")))
    used, units = coding.inputs.used, [*map(column_unit, coding.inputs.used)]
    assert used[0].bends and coding.targets.bends and len(used[5].cycles) == 3
    low, high = np.array([(c.low, c.high) if isinstance(c, Measure) else (0, 2.9) for c in used]).T
    low[0] = 0

    def of_values(cells):
        return python_codes(
            coding, shape, np.where([False, False, True] + [False] * 5, cells // 1, cells), monkeypatch
        )

    def of_readings(rows):
        values = np.column_stack([unit.values(column) for unit, column in zip(units, rows.T, strict=True)])
        return of_values(np.where(rows == MISSING, np.nan, values))

    cells = np.concatenate([edges(of_values, low, high, rng), rng.uniform(low, high + 0.5, (500, 8))])
    cells = np.concatenate([cells, np.repeat([[np.nan], [1e30], [-1e30], [-20], [1.05]], 8, axis=1)])
    cells[:, 2] = rng.choice([0, 1, 2, -1, np.nan], len(cells))
    found = call_on_rows(library.samnet_input_codes, cells, shape.inputs, np.uint16)
    np.testing.assert_array_equal(found, of_values(cells))

    ends = [
        np.array([u.readings(np.array(v)) for u, v in zip(units, end, strict=True)], int)
        for end in (low, high)
    ]
    marks = [[unit.readings(np.array(-20)) for unit in units]]
    extremes = np.repeat([[MISSING], [LARGEST], [-LARGEST], [-1]], 8, axis=1)
    rows = np.concatenate(
        [edges(of_readings, *ends, rng), extremes, marks, rng.integers(MISSING, LARGEST, (300, 8))]
    )
    rows[:, 2] = rng.choice([0, 1, 2, -1, MISSING], len(rows))
    found = call_on_rows(library.samnet_input_codes_int, rows.astype(np.int32), shape.inputs, np.uint16)
    np.testing.assert_array_equal(found, of_readings(rows))

    check_targets(library, coding, shape, rng)


def check_targets(library, coding, shape, rng):
    scales = coding.targets.scales
    low, high = np.array(coding.targets.ranges).T
    values = np.concatenate(
        [
            edges(lambda rows: coding.target_codes(rows, shape), low, end, rng)
            for end in (high, np.r_[4, high[1]])
        ]
    )
    codes = call_on_rows(library.samnet_target_codes, values, 2, np.uint16)
    np.testing.assert_array_equal(codes, coding.target_codes(values, shape))
    answers = coding.decode(codes, shape)
    np.testing.assert_array_equal(call_on_rows(library.samnet_decode, codes, 2, float), answers)
    assert library.samnet_target_codes(np.array([1, np.nan]).ctypes, codes.copy().ctypes)

    units = [*map(number_unit, scales)]

    def by_column(method, rows):
        return np.column_stack([getattr(unit, method)(c) for unit, c in zip(units, rows.T, strict=True)])

    readings = by_column("readings", values) + rng.integers(-1, 2, values.shape, np.int32)
    found = call_on_rows(library.samnet_target_codes_int, readings, 2, np.uint16)
    np.testing.assert_array_equal(found, coding.target_codes(by_column("values", readings), shape))
    found = call_on_rows(library.samnet_decode_int, codes, 2, np.int32)
    np.testing.assert_array_equal(found, by_column("readings", answers))
    assert library.samnet_target_codes_int(np.array([1, MISSING], np.int32).ctypes, codes.ctypes)


def test_readings_hold_the_files_own_digits(dataset):
    coding = Coding(dataset.inputs, dataset.targets)
    readings, (_, cells) = row_readings(coding, dataset.train), coding.inputs.cells(dataset.train)
    header = coding_files(Shape(coding.width, (1,), 2, 1, 1, 8), coding)["samnet_coding.h"].decode()
    for line in ('"count": the value\n', '"born": days since 1970-01-01', '"stamp": seconds since 2021-03'):
        assert line in header
    for place in (0, 3, 4, 5, 6, 7):
        unit, ordinary = column_unit(coding.inputs.used[place]), cells[place] > -1e8
        np.testing.assert_array_equal(unit.values(readings[ordinary, place]), cells[place][ordinary])


@pytest.mark.parametrize("level", ["-O2", "-Os"])
@pytest.mark.parametrize(("data", "nc", "tc"), [("wdbc", 1, 8), ("poly", 20, 40), ("every kind", 4, 64)])
def test_rv32i_codes_an_input_in_100_instructions(dataset, tmp_path, level, data, nc, tc):
    dataset = dataset if data == "every kind" else load_dataset(data)
    coding, shape = coded(dataset, not dataset.from_paper, nc, tc)
    target = ["-target", "riscv32-freestanding", "-mcpu=generic_rv32", "-nostdlib", "-fno-sanitize=all"]
    entry = ["-DSAMNET_INTEGER_ONLY", "-Wl,-e,samnet_input_codes_int", "-Wl,--no-gc-sections"]
    elf = compile_coding(tmp_path, coding, shape, level, *target, *entry).read_bytes()
    cpu, row_at, codes_at, end, executed = Uc(UC_ARCH_RISCV, UC_MODE_RISCV32), 0xF0000, 0xF8000, 0xFF000, []
    cpu.mem_map(0, 0x100000)
    start, headers, count = struct.unpack_from("<II12xH", elf, 24)
    for kind, offset, address, size in (
        struct.unpack_from("<III4xI", elf, headers + 32 * n) for n in range(count)
    ):
        if kind == 1:  # a segment to load
            cpu.mem_write(address, elf[offset : offset + size])
    cpu.hook_add(UC_HOOK_CODE, lambda _, address, *__: executed.append(address))
    rows = dataset.train.take(np.arange(10))
    for row, codes in zip(row_readings(coding, rows), coding.input_codes(rows, shape)[0], strict=True):
        executed.clear()
        cpu.mem_write(row_at, row.tobytes())
        for register, value in {"A0": row_at, "A1": codes_at, "RA": end, "SP": row_at}.items():
            cpu.reg_write(getattr(riscv_const, f"UC_RISCV_REG_{register}"), value)
        cpu.emu_start(start, end)
        assert cpu.mem_read(codes_at, codes.nbytes) == codes.tobytes()
        assert len(executed) <= 100 * shape.inputs
    print(f"{data} {level}: {len(executed) / shape.inputs:.0f} instructions an input")
