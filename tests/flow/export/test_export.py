"""An exported folder, built in a clean place and held to the model."""

import csv
import ctypes
import os
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from samnet.data import load_dataset, read_rows
from samnet.saved import FILE_NAME, SavedNetwork
from samnet.training.defaults import plan
from samnet.training.job import Job, Options
from samnet.training.progress import loaded_trainer, run_to_end
from samnet_flow.cli import main
from samnet_flow.tools import programs

NAMES = ['a*/ "b" %s %n', "c??/\\", "größe {{ 1 }}\n#error `x"]
LABELS = ['"); abort(); //', "%s\\", "é7"]


def train(data, folder, ramps=True, **options):
    job = plan(load_dataset(str(data)), Options(hidden=(7,), tc=8, epochs=20, **options))
    if not ramps:
        coding = replace(job.coding, ramps=())
        shape = replace(job.config.shape, inputs=coding.width)
        job = Job.of(job.dataset, coding, replace(job.config, shape=shape))
    saved = SavedNetwork(job.config, job.coding, run_to_end(job), job.codes_sha256)
    saved.save(folder / FILE_NAME)
    return saved


def write_csv(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def messy_table(folder, classes):
    rng = np.random.default_rng(0)
    kinds = rng.integers(3, size=90)
    targets = [LABELS[kind] for kind in kinds] if classes else kinds * 1.7 + rng.normal(size=90)
    columns = rng.normal(kinds, 0.3), rng.exponential(1e-7, 90), rng.choice(LABELS, 90), targets
    return write_csv(folder / "data.csv", [[*NAMES, "*/ y"], *zip(*columns, strict=True)])


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a run")
    return folder, train(messy_table(folder, classes=True), folder)


def export(run, out, *options):
    assert main(["export", str(run), "--out", str(out), *options]) == 0
    return out


def fusesoc(folder, target):
    """With nothing of samnet's in reach."""
    tool = programs.require("icarus" if target == "icarus" else "verilator")
    quick = "OPT_FAST=-O0 OPT_GLOBAL=-O0"
    command = [sys.executable, "-I", "-m", "fusesoc.main", "--cores-root", ".", "run", "--target", target]
    return subprocess.run(
        [*command, "samnet_network"],
        cwd=folder,
        env={"PATH": tool.env["PATH"], "HOME": str(folder), "MAKEFLAGS": quick},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=600,
        check=False,
    )


def assert_passes(result):
    assert result.returncode == 0 and "PASS" in result.stdout, result.stdout


def test_each_variant_lints_and_passes_its_bench_on_icarus(trained, tmp_path, variant):
    folder = export(trained[0], tmp_path / "first place", "--variant", variant.name).rename(
        tmp_path / "moved"
    )
    assert_passes(fusesoc(folder, "icarus"))
    assert (lint := fusesoc(folder, "lint")).returncode == 0, lint.stdout


def test_the_bench_passes_on_verilator(trained, tmp_path):
    assert_passes(fusesoc(export(trained[0], tmp_path), "verilator"))


def test_three_hidden_layers_and_the_papers_rule_power_up_too(tmp_path):
    job = plan(load_dataset("poly"), Options("paper", (4, 7, 3), nc=2, tc=4, epochs=2, freeze_hidden=True))
    SavedNetwork(job.config, job.coding, run_to_end(job), "").save(tmp_path / FILE_NAME)
    assert_passes(fusesoc(export(tmp_path, tmp_path / "out", "--variant", "folded:3"), "icarus"))


@pytest.mark.parametrize("name", ["rtl/samnet_network_weights.hex", "tb/samnet_network_vectors.hex"])
def test_the_bench_fails_on_one_wrong_bit(trained, tmp_path, name):
    path = export(trained[0], tmp_path) / name
    *lines, last = path.read_text().splitlines()
    path.write_text("\n".join([*lines, f"{int(last, 16) ^ 1:x}\n"]))
    result = fusesoc(tmp_path, "icarus")
    assert result.returncode and "FAIL" in result.stdout


def test_the_c_example_learns_on_the_compiled_core_as_the_model_does(trained, tmp_path):
    run, saved = trained
    config, coding = saved.config, saved.coding
    empty = read_rows(str(write_csv(tmp_path / "empty.csv", [[*NAMES, "id"], ["", "", "", "1"]])), ())
    codes, _ = coding.input_codes(empty, config.shape)
    model = loaded_trainer(config, saved.network)
    before = model.run(codes).argmax()
    taught = (before + 1) % len(LABELS)
    model.run(codes, np.eye(3, dtype=int)[[taught]] * config.shape.output_levels, np.zeros(50, int))
    assert model.run(codes).argmax() == taught

    result = fusesoc(export(run, tmp_path / "out"), "example")
    old, new = coding.targets.labels[before], coding.targets.labels[taught]
    assert result.returncode == 0, result.stdout
    assert f"at power-up: {old}\nteaching: {new}\nafter learning: {new}\n" in result.stdout


def compiled_c(folder):
    """Strict C, optimised for this processor, which may fuse a multiplication with an addition."""
    (folder / "platform.c").write_text(
        '#include "samnet_network.h"\n'
        "int samnet_bus_read(uint32_t a, uint32_t *w) { *w = a; return 0; }\n"
        "int samnet_bus_write(uint32_t a, uint32_t w) { return a == w; }\n"
        "int samnet_exchange(const uint16_t *p, size_t n, uint16_t *r) { *r = 0xffff; return !p || !n; }\n"
    )
    env = programs.require("verilator").env
    compiler = shutil.which("cc", path=env["PATH"]) or next(
        programs.require("verilator").path.parent.glob("*-gcc")
    )
    flags = [
        "-std=c11",
        "-pedantic",
        "-Wall",
        "-Wextra",
        "-Werror",
        "-O2",
        "-march=native",
        "-ffp-contract=fast",
        "-shared",
        "-fPIC",
    ]
    sources = ["samnet_network.c", "example.c", "platform.c"]
    subprocess.run([compiler, *flags, *sources, "-o", "network.so"], cwd=folder, env=env, check=True)
    return ctypes.CDLL(os.fspath(folder / "network.so"))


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


def test_users_text_stays_text_and_errors_are_returned(trained, tmp_path):
    run, saved = trained
    library = compiled_c(export(run, tmp_path) / "c")

    class Column(ctypes.Structure):
        _fields_ = (
            ("name", ctypes.c_char_p),
            ("typical", ctypes.c_double),
            ("count", ctypes.c_int),
            ("categories", ctypes.POINTER(ctypes.c_char_p)),
        )

    columns = (Column * 3).in_dll(library, "samnet_columns")
    labels = (ctypes.c_char_p * 3).in_dll(library, "samnet_output_names")
    assert [column.name.decode() for column in columns] == [c.name for c in saved.coding.inputs.columns[:3]]
    assert {text.decode() for text in columns[2].categories[:3]} == {*LABELS} == {x.decode() for x in labels}
    assert not any(b"abort" in path.read_bytes() for path in tmp_path.glob("[rt]*/*"))

    row, label = np.zeros(3), np.array([3], np.intc)
    assert library.samnet_check() and library.samnet_set_stage(saved.config.stages)
    assert library.samnet_predict(row.ctypes, label.ctypes)  # the platform above rejects every packet
    assert library.samnet_target_codes(label.ctypes, row.ctypes)


def test_nothing_is_overwritten_unasked(trained, tmp_path, capsys):
    (tmp_path / "README.md").write_text("mine")
    assert main(["export", str(trained[0]), "--out", str(tmp_path)]) == 1
    assert "already holds README.md" in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
    (tmp_path / "notes.txt").write_text("mine")
    export(trained[0], tmp_path, "--overwrite")
    assert trained[1].network.sha256 in (tmp_path / "README.md").read_text()
    assert (tmp_path / "notes.txt").read_text() == "mine"
