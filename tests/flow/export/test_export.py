"""An exported folder, built in a clean place and held to the model."""

import ctypes
import re
from dataclasses import replace

import numpy as np
import pytest

from samnet.data import load_dataset, read_rows
from samnet.hardware.build import Build
from samnet.hardware.devices import DEVICES
from samnet.hardware.variants import find_variant
from samnet.saved import FILE_NAME, SavedNetwork
from samnet.training.defaults import plan
from samnet.training.job import Options
from samnet.training.progress import loaded_trainer, run_to_end
from samnet_flow.cli import main
from samnet_flow.export.folder import exported_files
from samnet_flow.export.generated import write_files
from samnet_flow.export.interface import Interface
from tests.flow.export.exports import (
    LABELS,
    NAMES,
    assert_passes,
    compiled_c,
    export,
    fusesoc,
    write_csv,
)

# What a processor leaves behind when it restarts in the middle of a packet, and before it has taken a result.
RESTARTS = """
  uint16_t zeros[SAMNET_INPUTS] = {0};
  uint32_t word;
  require(!samnet_bus_write(0x84, 0), "refusing a code before a claim");
  require(samnet_bus_write(0x80, 1) || samnet_bus_write(0x84, 0), "beginning a packet");
  require(!samnet_send(zeros, SAMNET_INPUTS), "refusing to add to that packet");
  require(samnet_check() || samnet_send(zeros, SAMNET_INPUTS), "starting again");
  require(!samnet_bus_write(0x84, 0) || !samnet_bus_read(0x84, &word), "refusing a code too many");
  require(!samnet_bus_write(0x88, 0), "refusing a write to the result");
"""


def test_each_variant_lints_and_passes_its_bench_on_icarus(trained, tmp_path, variant):
    folder = export(trained[0], tmp_path / "first place", "--variant", variant.name).rename(
        tmp_path / "moved"
    )
    assert_passes(fusesoc(folder, "icarus"))
    assert_passes(fusesoc(folder, "icarus", "--flag=plain"))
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


@pytest.mark.parametrize("options", ["--bus=axi", "--bus=wishbone", "--bus=wishbone --streams-only"])
def test_each_bus_lints_and_passes_its_bench(trained, tmp_path, options):
    export(trained[0], tmp_path, "--no-verilog", *options.split())
    assert_passes(fusesoc(tmp_path, "icarus"))
    assert (lint := fusesoc(tmp_path, "lint")).returncode == 0, lint.stdout
    wrapper = (tmp_path / "rtl" / "samnet_network.sv").read_text()
    assert ("mailbox" in wrapper) == ("irq_o" in wrapper) == ("streams-only" not in options)
    assert re.search(r"\[12:0\] (s_axil_awaddr|wb_adr_i)", wrapper)


def export_in_single_port_ram(saved, folder, bus=None):
    """To an UP5K whose block RAM is just too small for the weights."""
    shape, up5k = saved.config.shape, DEVICES["up5k"]
    rams = Build(shape, 2, single_port=True).area(up5k.family).bram
    variant = find_variant("folded:2", replace(up5k, capacity=up5k.capacity._replace(bram=rams)))
    assert variant.build(shape).single_port
    write_files(folder, exported_files(saved, variant, Interface.chosen(shape, bus)))
    return folder


def test_the_bench_loads_single_port_ram(trained, tmp_path):
    export_in_single_port_ram(trained[1], tmp_path)
    assert not list(tmp_path.glob("rtl/*.hex"))
    assert_passes(fusesoc(tmp_path, "icarus"))
    assert_passes(fusesoc(tmp_path, "icarus", "--flag=plain"))
    assert 'ram_style = "huge"' in (tmp_path / "verilog" / "samnet_network.v").read_text()


@pytest.mark.parametrize("bus", [None, "wishbone"], ids=["as exported", "single-port RAM on Wishbone"])
def test_the_c_example_learns_on_the_compiled_core_as_the_model_does(trained, tmp_path, bus):
    run, saved = trained
    config, coding = saved.config, saved.coding
    empty = read_rows(str(write_csv(tmp_path / "empty.csv", [[*NAMES, "id"], ["", "", "", "1"]])), ())
    codes, _ = coding.input_codes(empty, config.shape)
    model = loaded_trainer(config, saved.network)
    before = model.run(codes).argmax()
    taught = (before + 1) % len(LABELS)
    model.run(codes, np.eye(3, dtype=int)[[taught]] * config.shape.output_levels, np.zeros(50, int))
    assert model.run(codes).argmax() == taught

    folder = export_in_single_port_ram(saved, tmp_path / "out", bus) if bus else export(run, tmp_path / "out")
    if bus:
        example = folder / "c" / "example.c"
        example.write_text(
            example.read_text().replace("  require(samnet_check()", RESTARTS + "  require(samnet_check()")
        )
    result = fusesoc(folder, "example")
    old, new = coding.targets.labels[before], coding.targets.labels[taught]
    assert result.returncode == 0, result.stdout
    assert f"at power-up: {old}\nteaching: {new}\nafter learning: {new}\n" in result.stdout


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
    assert main(["export", str(trained[0]), "--out", str(tmp_path), "--overwrite"]) == 1
    (tmp_path / "README.md").unlink()
    export(trained[0], tmp_path, "--bus=axi")
    assert main(["export", str(trained[0]), "--out", str(tmp_path)]) == 1
    export(trained[0], tmp_path, "--overwrite")
    assert not (tmp_path / "c" / "samnet_mailbox.inc").exists()
    assert trained[1].network.sha256 in (tmp_path / "README.md").read_text()
    assert (tmp_path / "notes.txt").read_text() == "mine"
