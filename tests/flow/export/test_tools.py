"""An export in other people's designs and tools."""

import json
import re
import subprocess
import sys

import pytest

from samnet_flow.cli import main
from samnet_flow.export.interface import Interface
from samnet_flow.simulation.sources import RTL
from samnet_flow.synthesis.yosys import run_yosys
from samnet_flow.tools import process, programs
from tests.flow.export.exports import assert_passes, c_compiler, export, fusesoc, train, write_csv


def run_tool(name, folder, *arguments):
    tool = programs.require(name)
    return process.check([tool.path, *arguments], name, cwd=folder, env=tool.env, log=folder / "tool.log")


def rtl_of(folder):
    return sorted(folder.glob("rtl/*.sv"), key=lambda file: not file.stem.endswith("_pkg"))


def zig_cc(folder, *arguments):
    """Naming the folder keeps Zig's cache from using another folder's headers."""
    subprocess.run(
        [sys.executable, "-m", "ziglang", "cc", "-O2", f"-I{folder}", *arguments], cwd=folder, check=True
    )


def test_without_a_bus_named_the_ports_are_the_cores():
    header = (RTL / "bus" / "samnet_core.sv").read_text().partition("`ifdef")[0]
    bits = {"": 1, "BeatBits-1": 16, "AddressBits-1": 24}
    ports = re.findall(r"(input|output)\s+logic\s+(?:\[\s*(\S+):0\]\s+)?(\w+)", header)
    assert Interface().ports() == [(way, name, bits.get(top) or int(top) + 1) for way, top, name in ports]


def test_two_networks_live_in_one_design_and_one_program(trained, tmp_path):
    rows = [["samnet_x", "SAMNET_Y"], *([n, ["samnet_t", "sam_neuron"][n % 2]] for n in range(20))]
    train(write_csv(tmp_path / "other.csv", rows), tmp_path)
    first = export(trained[0], tmp_path / "first", "--name=pid", "--bus=wishbone")
    second = export(tmp_path, tmp_path / "second", "--name=Core_2", "--variant=tiny")
    assert not {file.name for file in first.glob("[crv]*/*")} & {
        file.name for file in second.glob("[crv]*/*")
    } - {"example.c"}

    run_tool("icarus", tmp_path, "-g2012", "-spid", "-sCore_2", *rtl_of(first), *rtl_of(second))
    assert_passes(fusesoc(first, "icarus", name="pid"))
    assert_passes(fusesoc(second, "icarus", "--flag=plain", name="Core_2"))

    (tmp_path / "main.c").write_text(
        "#include <stdio.h>\n#include <stdlib.h>\n"
        + "".join(
            f'#include "{path}.h"\n#include "{path}_registers.h"\n'
            for path in ("first/c/pid", "second/c/Core_2")
        )
        + "int Core_2_exchange(const uint16_t *p, size_t n, uint16_t *r) { return p + n == r; }\n"
        'int main(void) { printf("%s %s %s %d", Core_2_columns[0].name, Core_2_output_names[0],\n'
        "  Core_2_output_names[1], PID_OUTPUTS); }\n"
    )
    sources = ["main.c", "first/c/pid.c", "second/c/Core_2.c"]
    compiler, env = c_compiler()
    subprocess.run(
        [compiler, "-DPID_BASE=0x1000", "-DCORE_2_BASE=0x9000", *sources], cwd=tmp_path, env=env, check=True
    )
    assert subprocess.check_output(tmp_path / "a.out") == b"samnet_x sam_neuron samnet_t 3"


@pytest.mark.parametrize(
    "name", ["", "2fast", "a-b", "a b", "x;$finish", "größe", "wire", "Math", "example", "n" * 65]
)
def test_a_name_that_would_not_compile_is_refused(trained, tmp_path, capsys, name):
    assert (
        main(["export", str(trained[0]), f"--out={tmp_path / 'out'}", f"--name={name}", "--no-verilog"]) == 1
    )
    assert "--name" in capsys.readouterr().err and not (tmp_path / "out").exists()


def test_yosys_reads_the_plain_verilog_and_infers_its_rams(trained, tmp_path):
    export(trained[0], tmp_path, "--variant=tiny", "--bus=axi")
    commands = [
        "read_verilog verilog/samnet_network.v",
        "synth_ice40 -run :map_ffram",
        "tee -o cells.json stat -json",
    ]
    run_yosys(commands, "reading it", tmp_path)
    assert (
        json.loads((tmp_path / "cells.json").read_bytes())["design"]["num_cells_by_type"]["SB_RAM40_4K"] >= 2
    )
    run_tool("icarus", tmp_path, "-g2005", "verilog/samnet_network.v")


@pytest.mark.parametrize("timescale", ["", "`timescale 1ns / 1ps\n"], ids=["without", "with"])
def test_a_top_level_may_have_a_timescale(trained, tmp_path, timescale):
    export(trained[0], tmp_path)
    (tmp_path / "top.sv").write_text(f"{timescale}module top;\n  samnet_network u ();\nendmodule\n")
    for design in (rtl_of(tmp_path), ["verilog/samnet_network.v"]):
        run_tool(
            "verilator", tmp_path, "--lint-only", "-Wno-PINMISSING", "--top-module", "top", *design, "top.sv"
        )


def test_a_cortex_m0_writes_whole_words_and_needs_no_library(trained, tmp_path):
    folder = export(trained[0], tmp_path, "--bus=axi", "--no-verilog") / "c"
    target = [
        "-target",
        "thumb-freestanding-eabi",
        "-mcpu=cortex_m0",
        "-ffreestanding",
        "-Wall",
        "-g0",
    ]
    (folder / "poke.c").write_text(
        '#include "samnet_registers.h"\n'
        '_Static_assert(sizeof(samnet_t) <= 8192, "");\n'
        "void poke(volatile samnet_t *core, uint32_t w) { core->rule = w; core->parameters.mem[1] = w; }\n"
    )
    zig_cc(folder, *target, "-S", "poke.c", "-o", "poke.s")
    assert re.findall(r"\bstr\w*", (folder / "poke.s").read_text()) == ["str", "str"]
    zig_cc(
        folder,
        *target,
        "-S",
        "-DSAMNET_INTEGER_ONLY",
        "-DSAMNET_BASE=0x40000000",
        "samnet_network.c",
        "-o",
        "all.s",
    )
    assert "__aeabi_" not in (folder / "all.s").read_text().replace("__aeabi_unwind", "")
