"""Yosys and nextpnr on small designs of the tests' own."""

import subprocess
from types import SimpleNamespace

import pytest

from samnet.errors import SamnetError
from samnet.hardware.devices import DEVICES, ECP5, find_device
from samnet_flow.synthesis import nextpnr, routing
from samnet_flow.synthesis.check import simulation_sources
from samnet_flow.synthesis.routing import DoesNotFit, pack_bitstream, place_and_route
from samnet_flow.synthesis.yosys import count_multipliers, synthesize
from samnet_flow.tools import programs

UP5K = DEVICES["up5k"]

BLINK = """
`include "width.svh"
module blink #(parameter int Extra = 0, parameter File = "") (input logic clk, output logic led);
  logic [`WIDTH+Extra-1:0] count;
  logic [3:0] strides[4];
  initial $readmemh(File, strides);
  always_ff @(posedge clk) count <= count + strides[count[`WIDTH+:2]];
  assign led = count[`WIDTH+Extra-1];
endmodule
"""

# Each geometry makes Yosys choose another width of the ECP5's block RAM.
RAMS = """
module NAME #(parameter Unused = 0) (input logic clk, input logic [63:0] noise, output logic [179:0] data);
  for (genvar n = 0; n < 5; n++) begin : gen_ram
    localparam int Width = 36 >> n, Depth = 512 << n, Slice = n == 0 ? 9 : Width;
    localparam logic [12:0] Mask = (Depth - 1) & 13'h1f1b;  // few enough addresses to be read again
    (* no_rw_check, ram_style = "block" *) logic [Width-1:0] words[Depth];
    logic [Width-1:0] word = '0;
    initial for (int i = 0; i < Depth; i++) words[i] = '0;
    always @(posedge clk) begin
      for (int s = 0; s < Width / Slice; s++)
        if (noise[63] && noise[s+49]) words[noise[48:36]&Mask][s*Slice+:Slice] <= noise[s*Slice+:Slice];
      if (!noise[63]) word <= words[noise[12:0]&Mask];
    end
    assign data[36*n+:36] = 36'(word);
  end
endmodule
"""

RAM_BENCH = """
module bench;
  logic clk = 0;
  logic [63:0] noise = 0;
  logic [179:0] expected, actual;
  int wrong = 0, busy = 0;
  written u_written (clk, noise, expected);
  mapped u_mapped (.clk, .noise, .data(actual));
  initial begin
    repeat (3000) begin
      #1 clk = 1;
      #1 clk = 0;
      noise = {$random, $random};
      wrong += actual !== expected;
      busy += expected[179:144] != 0;
    end
    $display("%0d %0d", wrong, busy);
  end
endmodule
"""


def write(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    return path


def test_any_design_reaches_a_bitstream_under_awkward_names(tmp_path):
    folder = tmp_path / "my design [1]"
    write(folder / "width.svh", "`define WIDTH 12\n")
    write(folder / "the strides.hex", "1\n3\n5\n7\n")
    source = write(folder / "top $HOME *.sv", BLINK)
    parameters = {"Extra": 8, "File": '"../the strides.hex"'}
    netlist = synthesize("blink", [source], parameters, UP5K, folder / "out put")
    assert netlist.area.ff == 20
    routed = place_and_route(netlist, 12, constraints="set_io clk 35\nset_io led 11\n")
    assert 12 < routed.fmax_mhz < 300
    pack_bitstream(routed, folder / "blink.bin")
    assert b"\x7e\xaa\x99\x7e" in (folder / "blink.bin").read_bytes()[:64]  # the iCE40's preamble


def test_the_placer_names_what_does_not_fit(tmp_path):
    text = "module wide (input logic [199:0] a, output logic y); assign y = ^a; endmodule"
    netlist = synthesize("wide", [write(tmp_path / "wide.sv", text)], {}, UP5K, tmp_path)
    with pytest.raises(DoesNotFit, match="needs 201 SB_IO"):
        place_and_route(netlist, 12)


@pytest.mark.parametrize(
    ("expression", "count"), [("a * b", 1), ("a * 29", 1), ("a / b", 1), ("a % 3", 1), ("a * 4 + 3 * 5", 0)]
)
def test_multipliers_and_dividers_are_counted(tmp_path, expression, count):
    text = f"module m (input logic [7:0] a, b, output logic [15:0] y); assign y = {expression}; endmodule"
    assert count_multipliers("m", [write(tmp_path / "m.sv", text)], {}, tmp_path) == count


@pytest.mark.parametrize("device", ["up5k", "ecp5", "xc7"])
def test_a_product_shows_as_a_dsp(tmp_path, device):
    text = "module m (input logic [14:0] a, b, output logic [29:0] y); assign y = a * b; endmodule"
    netlist = synthesize("m", [write(tmp_path / "m.sv", text)], {}, find_device(device), tmp_path)
    assert (netlist.area.dsp, netlist.multipliers) == (1, 1)


def test_a_syntax_error_names_the_users_file(tmp_path):
    source = write(tmp_path / "my neuron.sv", "module m;\n  assign = 1;\nendmodule\n")
    with pytest.raises(SamnetError, match=r"my neuron\.sv:2"):
        synthesize("m", [source], {}, UP5K, tmp_path / "out")


def test_an_ecp5_carry_cell_counts_as_two_luts():
    assert ECP5.area({"LUT4": 5, "CCU2C": 3, "TRELLIS_FF": 7, "DP16KD": 1}) == (11, 7, 1, 0, 0)


def test_the_ecp5_ram_model_does_what_was_written(tmp_path):
    source = write(tmp_path / "mapped.sv", RAMS.replace("NAME", "mapped"))
    netlist = synthesize("mapped", [source], {}, find_device("ecp5"), tmp_path)
    assert netlist.area.bram == 5
    written = write(tmp_path / "written.sv", RAMS.replace("NAME", "written") + RAM_BENCH)
    icarus = programs.require("icarus")
    icarus.ask(
        *("-g2012", "-s", "bench", "-o", tmp_path / "bench"),
        *simulation_sources(netlist, ["Unused"]),
        written,
    )
    output = subprocess.check_output([icarus.path.with_name("vvp"), tmp_path / "bench"], env=icarus.env)
    wrong, busy = map(int, output.split())
    assert wrong == 0
    assert busy > 500


@pytest.mark.parametrize(("version", "preferred"), [("nextpnr-0.9-12-gabc", True), ("0.4-1+b1", False)])
def test_a_native_nextpnr_is_preferred_if_new_enough(tmp_path, monkeypatch, version, preferred):
    native = write(tmp_path / "nextpnr-ice40", f"#!/bin/sh\necho 'Place and Route (Version {version})'\n")
    native.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert (nextpnr.require_nextpnr("ice40").path == native) == preferred


# Seed N gives N MHz, unless it is one of those that loop: 2 while it prints, and 4 in silence.
MOCK_NEXTPNR = """#!/bin/sh
[ "$1" = --version ] && echo 'Place and Route (Version 0.9)' && exit
while [ "$1" != --seed ]; do shift; done
[ $2 = 4 ] && while :; do :; done
n=0
while [ $2 = 2 ] || [ $n -lt 300 ]; do
  n=$((n + 1))
  left=$(($2 == 2 ? 7 + n % 3 : 9 - n / 90))
  echo "Info: ${n}000 |     3530       9903 |  274   725 |       $left|       0.66       9.37|"
done
echo '{"fmax": {"clk": {"achieved": '$2'}}, "utilization": {}}' > $4
"""


def test_a_seed_that_loops_is_left_out_and_a_slow_one_is_not(tmp_path, monkeypatch, capsys):
    write(tmp_path / "nextpnr-ice40", MOCK_NEXTPNR).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(routing, "_CPU_SECONDS", 1)
    netlist = SimpleNamespace(device=UP5K, path=tmp_path / "netlist.json", cells={})
    assert [run.fmax_mhz for run in routing.route_seeds(netlist, 12, [1, 2, 3, 4], 2)] == [1, 3]
    printed = capsys.readouterr().out
    assert "seed 2: the router stopped making progress" in printed
    assert "seed 4: nextpnr was stopped after 1 s of CPU time" in printed
    with pytest.raises(SamnetError, match="stuck on every seed"):
        routing.route_seeds(netlist, 12, [2], 1)

    write(tmp_path / "nextpnr-ice40", MOCK_NEXTPNR.replace("= 2", "= 1"))
    assert routing.route_pins(netlist, 12, "").seed == 2
