"""A user's RTL as people save it: with headers, packages and their editor's encoding."""

import subprocess

import pytest

from samnet.errors import SamnetError
from samnet_flow.simulation.hdl_text import portable
from samnet_flow.simulation.sources import RTL, rtl_files, rtl_sources
from samnet_flow.synthesis.yosys import read_command, run_yosys
from samnet_flow.tools import cache, programs
from samnet_flow.tools.process import ToolError

LEAK = (RTL / "neuron/sam_leak.sv").read_text()


def leak(before="", value="7"):
    """The stock module, which stops elaborating unless `value` is 7."""
    check = f"if ({value} != 7) begin : g_wrong\n no_such_module wrong ();\n end\nendmodule"
    return f"{before}\n{LEAK.replace('endmodule', check)}"


def saved(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return [folder / name for name in files if name.endswith(".sv")]


def complaints(tool, sources, folder):
    """What the tool says if it refuses the design. It runs in another folder than the user's."""
    folder.mkdir(exist_ok=True)
    if tool == "yosys":
        try:
            run_yosys([read_command("sam_leak", sources, {}, folder)], "reading", folder)
        except ToolError as error:
            return str(error)
        return ""
    found = programs.require(tool)
    flags = ["-g2012", "-s"] if tool == "icarus" else ["--lint-only", "-Wno-fatal", "--top-module"]
    command = [found.path, *flags, "sam_leak", *sources]
    done = subprocess.run(command, cwd=folder, env=found.env, capture_output=True, text=True)
    return done.stdout + done.stderr if done.returncode else ""


GUARDED = '`ifndef A\n`define A\n`include "inc/b.svh"\n`endif'
COMMENTED = leak("// Leck für das Potential, ≤ 1\n/* α */")
DESIGNS = {
    "headers": {
        "leak.sv": leak('`include "a.svh" // `include "leak.sv"\n`define B "a.svh"\n`include `B', "`VALUE"),
        "a.svh": GUARDED,
        "inc/b.svh": '`include "../a.svh"\n`include "c.svh"\n`ifdef NEVER\n`include "absent.svh"\n`endif\n',
        "inc/c.svh": "\ufeff`define VALUE 7",
    },
    "packages": {
        "leak.sv": leak(value="outer::Value"),
        "outer.sv": "package outer; localparam int Value = inner::Value; endpackage",
        "inner.sv": "package inner; import samnet_pkg::*; localparam int Value = 7; endpackage",
    },
    **{name: {"leak.sv": COMMENTED.encode(name, "replace")} for name in ("utf-8-sig", "cp1252", "utf-16")},
    "utf-8": {"leak.sv": COMMENTED},
}


@pytest.mark.parametrize("tool", ["icarus", "verilator", "yosys"])
@pytest.mark.parametrize("design", DESIGNS)
def test_every_tool_reads_it(design, tool, tmp_path):
    sources = rtl_sources(saved(tmp_path / "my rtl", DESIGNS[design]))
    assert RTL / "neuron/sam_leak.sv" not in sources
    assert complaints(tool, sources, tmp_path / "work") == ""


@pytest.mark.parametrize("tool", ["icarus", "verilator", "yosys"])
def test_an_edited_header_is_a_new_source_and_errors_name_the_real_line(tool, tmp_path):
    files = saved(tmp_path, DESIGNS["headers"])
    before = cache.digest(None, rtl_sources(files)), rtl_files(files)
    saved(tmp_path, {"inc/c.svh": "`define VALUE 8"})
    assert cache.digest(None, rtl_sources(files)) != before[0]
    assert rtl_files(files) != before[1]
    line = files[0].read_text().splitlines().index(" no_such_module wrong ();") + 1
    assert f"leak.sv:{line}:" in complaints(tool, rtl_sources(files), tmp_path / "work")


def test_a_copy_elsewhere_is_the_same_design(tmp_path):
    here, there = (saved(tmp_path / name, DESIGNS["headers"]) for name in ("here", "there"))
    there[0].write_bytes(there[0].read_bytes().replace(b"\n", b"\r\n"))
    assert rtl_files(here) == rtl_files(there)
    assert list(map(portable, rtl_sources(here))) == list(map(portable, rtl_sources(there)))


def test_a_header_that_is_also_named_is_read_once(tmp_path):
    files = saved(tmp_path, {"top.sv": '`include "leak.sv"', "leak.sv": LEAK})
    assert complaints("icarus", rtl_sources(files), tmp_path / "work") == ""


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.sv": LEAK, "b.sv": LEAK}, "defined in both"),
        ({"a.sv": leak("`include `UNKNOWN")}, "write the name in the `include"),
        ({"a.sv": "// module sam_leak"}, "defines no module"),
    ],
)
def test_refusals(files, message, tmp_path):
    with pytest.raises(SamnetError, match=message):
        rtl_sources(saved(tmp_path, files))


@pytest.mark.parametrize(
    "reading",
    [
        'initial $readmemh("/data/table", lut);',
        'localparam Table = "table.mem";\ninitial $readmemb(Table, lut);',
    ],
)
def test_a_memory_file_is_refused_as_no_hash_or_export_would_hold_it(reading, tmp_path):
    text = LEAK.replace("endmodule", f"logic [7:0] lut[4];\n{reading}\nendmodule")
    with pytest.raises(SamnetError, match=r"leak\.sv names the memory file .*table.*`include"):
        rtl_sources(saved(tmp_path, {"leak.sv": text}))


def test_the_weights_file_may_still_be_read(tmp_path):
    ram = '// as in "weights.hex"\n' + (RTL / "engines/folded/folded_ram.sv").read_text()
    assert tmp_path / "ram.sv" in rtl_sources(saved(tmp_path, {"ram.sv": ram}))
