"""`samnet sim` and `--engine rtl` as users run them: the same weights everywhere, and failures that fail."""

import json
import re
import shlex

import numpy as np
import pytest

from samnet.config import Shape
from samnet.errors import SamnetError
from samnet.hardware.variants import VARIANTS
from samnet.host.driver import CoreDriver
from samnet.host.registers import Register
from samnet_flow.cli import main
from samnet_flow.launcher import SimulationError, launch
from samnet_flow.simulation.checked_core import open_bench
from samnet_flow.simulation.compiled_core import open_library
from samnet_flow.simulation.sources import CORE, RTL, rtl_sources

SMALL = ["poly", "--nc=3", "--tc=3", "--epochs=2"]
SHAPE = Shape(1, (4,), 1, 2, 2, 3)


def metrics_of(folder, *command):
    assert main([*command, f"--out={folder}"]) == 0
    return json.loads((folder / "metrics.json").read_text())


def planted(folder, module, old, new):
    """A copy of one module with a fault in it."""
    (source,) = RTL.rglob(f"{module}.sv")
    text = source.read_text(encoding="utf-8")
    assert text.count(old) == 1
    (folder / source.name).write_text(text.replace(old, new), encoding="utf-8")
    return folder / source.name


# No layer divides by ten lanes. Each two of simulator, rule and depth meet in every combination.
@pytest.mark.parametrize(
    ("simulator", "rule", "hidden"),
    [
        ("icarus", "dither", "13"),
        ("icarus", "paper", "11,3,4"),
        ("verilator", "paper", "13"),
        ("verilator", "dither", "11,3,4"),
    ],
)
def test_model_and_rtl_end_on_the_same_weights(tmp_path, simulator, variant, user_rtl, rule, hidden):
    options = [*SMALL, f"--rule={rule}", f"--hidden={hidden}"]
    model = metrics_of(tmp_path / "model", "train", *options)
    core = [f"--simulator={simulator}", f"--variant={variant.name}", *(f"--rtl={file}" for file in user_rtl)]
    rtl = metrics_of(tmp_path / "rtl", "sim", *options, *core)
    for key in ("weights_sha256", "train", "test", "steps", "saturations"):
        assert rtl[key] == model[key]
    assert (rtl["steps_checked"], rtl["mismatches"]) == ((2 * 16 + 61) * 6, 0)
    assert rtl["clocks"] > rtl["steps"] == 2 * 16 * 6
    assert rtl["clocks"] / (2 * 16) == rtl["clocks_per_sample"] > rtl["clocks_per_inference"] > 6
    neurons = sum(map(int, rtl["shape"].split(":")))
    assert 0 < rtl["spikes_per_sample"] < min(6 * neurons, rtl["weights_read_per_sample"])


@pytest.mark.parametrize("data", [["poly", "--epochs=20"], ["iris", "--epochs=2", "--hidden=12"]])
def test_the_compiled_core_ends_on_the_models_weights(tmp_path, data):
    model = metrics_of(tmp_path / "model", "train", *data)
    rtl = metrics_of(tmp_path / "rtl", "train", *data, "--engine=rtl")
    for key in ("weights_sha256", "train", "test"):
        assert rtl[key] == model[key]


def test_the_driver_refuses_another_shape_and_passes_on_refusals():
    with open_library(Shape(1, (40,), 1, 5, 5, 20), VARIANTS["folded"], rtl_sources()) as core:
        with pytest.raises(SamnetError, match="Hidden1 is 40, not 41"):
            CoreDriver(core, Shape(1, (41,), 1, 5, 5, 20))
        with pytest.raises(SamnetError, match="refused a write at 0x0"):
            core.write(Register.ID, np.array([1]))
        with pytest.raises(SamnetError, match="refused a sample"):
            core.exchange(np.array([[101]]), 1)


PLACE = r"epoch 1, sample \d+ \(training row \d+\), step \d+, "
FAULTS = {
    "input spike": (
        ("nfr_encoder", "difference + CountBits'(Tc)", "difference + CountBits'(Tc - 1)"),
        PLACE + r"layer 0, neuron \d, spike: expected \d, actual \d",
    ),
    "potential": (
        ("sam_neuron", "spike_o ? charged -", "spike_o ? charged + 1 -"),
        PLACE + r"layer 1, neuron \d+, potential: expected -?\d+ .*, actual -?\d+",
    ),
    "weight": (
        ("learn_weight_step", " + FineBits'(rounding_i)", ""),
        PLACE + r"layer \d, neuron \d+, synapse \d+, which was -?\d+: expected -?\d+ .*, actual -?\d+",
    ),
    "threshold": (
        ("learn_threshold", "{error_i.too_many, error_i.too_few}", "error_i"),
        PLACE + r"layer \d, neuron \d+, threshold, which was",
    ),
    "result": (
        ("nfr_decoder", "code_q       <= '0", "code_q <= 1"),
        r"epoch 1, sample 1 .*result codes: expected",
    ),
    "hang": (
        ("nfr_decoder", "tvalid_o     <= 1'b1", "tvalid_o <= 1'b0"),
        "epoch 1, sample 1 .*the core hangs",
    ),
    "X inside": (("sam_leak", "assign value_o = ", "assign value_o = 'x | "), PLACE + ".*actual X or Z"),
    "Z at a pin": (("nfr_decoder", "rejected_q ? '1 : BeatBits'(code_q)", "'z"), "X or Z in the result"),
    "assertion": (
        ("nfr_decoder", "endmodule", "always @(posedge clk_i) mine: assert (tvalid_o !== 1); endmodule"),
        r"nfr_decoder.sv:\d+: .ssertion failed in \S+u_decoder(?s:.*)look at: nfr_decoder",
    ),
    "read-back": (
        ("samnet_registers", "32'(parameter_i)", "32'(parameter_i) ^ 1"),
        "read of layer 1, neuron 0, synapse 0: expected",
    ),
}


@pytest.mark.parametrize(
    ("simulator", "fault"),
    [*(("icarus", fault) for fault in FAULTS), ("verilator", "weight"), ("verilator", "hang")],
)
def test_a_fault_fails_the_run_and_is_named(tmp_path, capsys, simulator, fault):
    change, expected = FAULTS[fault]
    options = [
        f"--simulator={simulator}",
        f"--rtl={planted(tmp_path, *change)}",
        f"--out={tmp_path / 'a run'}",
    ]
    assert main(["sim", *SMALL, "--hidden=6", *options]) == 1
    assert re.search(expected, capsys.readouterr().err)
    assert json.loads((tmp_path / "a run" / "metrics.json").read_text())["mismatches"] == 1


def test_a_fault_that_training_never_reaches_is_caught_too(tmp_path, capsys):
    fault = planted(tmp_path, "sam_saturate", "= saturated_o ?", "= 1'b0 ?")
    assert (
        main(["sim", *SMALL, "--hidden=4", "--simulator=icarus", f"--rtl={fault}", f"--out={tmp_path}"]) == 1
    )
    printed = capsys.readouterr()
    assert "training matched the model" in printed.out
    assert re.search(r"at its corners, step \d+.*saturates.*look at: sam_saturate", printed.err, re.DOTALL)
    assert json.loads((tmp_path / "metrics.json").read_text())["mismatches"] == 1


def test_the_printed_command_reproduces_the_mismatch(tmp_path, capsys):
    fault = planted(tmp_path, *FAULTS["weight"][0])
    assert (
        main(["sim", *SMALL, "--simulator=icarus", f"--rtl={fault}", "--out", str(tmp_path / "a run")]) == 1
    )
    first = capsys.readouterr().err
    assert main(shlex.split(re.search("reproduce: (.*)", first)[1])[1:]) == 1
    assert re.search(PLACE + ".*", first)[0] in capsys.readouterr().err


def test_a_run_that_compares_nothing_fails(tmp_path):
    with (
        pytest.raises(SimulationError, match="nothing was compared"),
        open_bench(VARIANTS["tiny"].build(SHAPE), rtl_sources(), tmp_path, "icarus"),
    ):
        pass


ILLEGAL = [
    ({"Hidden1": 0}, "at least 1"),
    ({"Hidden3": 4}, "Hidden3 needs Hidden2"),
    ({"Hidden1": 8193}, "8,192 neurons"),
    ({"Tc": 1025}, "Tc must be"),
    ({"WeightBits": 17}, "WeightBits from"),
    ({"PotentialBits": 19}, "PotentialBits must be"),
    ({"Lanes": -1}, "Lanes must be"),
    ({"Lanes": 3, "Circuits": 2}, "Circuits must be"),
]


@pytest.mark.parametrize(("parameters", "cause"), ILLEGAL)
def test_illegal_parameters_stop_elaboration(tmp_path, simulator, parameters, cause):
    with pytest.raises(SamnetError, match=cause):
        launch(simulator, CORE, rtl_sources(), "unused", parameters=parameters, run_dir=tmp_path)


def test_a_file_that_would_replace_nothing_is_refused(tmp_path, capsys):
    misnamed = tmp_path / "mine.sv"
    misnamed.write_text("// module sam_neuron\nmodule my_neuron; endmodule")
    for options in (
        [f"--rtl={misnamed}"],
        [f"--rtl={RTL / 'engines/folded/folded_lanes.sv'}", "--variant=parallel"],
    ):
        assert main(["sim", *SMALL, *options, f"--out={tmp_path}"]) == 1
        assert "replaces nothing" in capsys.readouterr().err
