"""A failed run explains itself, and its waves open with the model's values beside the RTL's."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest
import pywellen

from samnet.config import Config, Shape
from samnet.network import initial_network
from samnet.reference.trainer import ReferenceTrainer
from samnet_flow.cli import main
from samnet_flow.simulation.sources import RTL
from samnet_tb.env import record
from samnet_tb.env.diagnosis import diagnose
from samnet_tb.env.evidence import Evidence, Sample

SMALL = ["xor2", "--hidden", "3", "--nc", "2", "--tc", "4", "--epochs", "2"]

# Right in the first sample, so that the replay must start from learned weights to fail as the run did.
LATE_OFF_BY_ONE = """
module sam_leak #(parameter int Bits = 24) (
    input logic signed [Bits-1:0] value_i, output logic signed [Bits-1:0] value_o);
  assign value_o = Bits'((64'(value_i) * 29) >>> 5) + Bits'(Bits > 16 && value_i == %d);
endmodule
"""


def sim(folder, *options):
    return main(["sim", *SMALL, "--out", str(folder), "--overwrite", *map(str, options)])


def signals(folder):
    """What the GTKWave layout names, as (time, value) changes. A name that the file lacks is a KeyError."""
    waves = pywellen.Waveform(str(folder / "waves.fst"))
    found = {variable.full_name.replace(".[", "["): variable for variable in waves.all_vars()}
    names = re.findall(r"^\+\{.*\} (\S+?)(?:\[\d+:0\])?$", (folder / "waves.gtkw").read_text(), re.MULTILINE)
    assert set(re.findall(r"variable_add (\S+)", (folder / "waves.sucl").read_text())) <= set(names)
    return {name.removeprefix("samnet_bench."): list(found[name].signal) for name in names}


def at(changes, time):
    return [value for since, value in changes if since <= time][-1]


def model_record(evidence):
    trainer, inputs = ReferenceTrainer(evidence.shape), evidence.shape.inputs
    trainer.load(evidence.sample.before)
    trainer.configure(evidence.sample.settings)
    packet = np.array(evidence.sample.packet)
    return trainer.run_recorded(packet[:inputs], packet[inputs:] if len(packet) > inputs else None)


def test_a_passing_run_has_waves_with_equal_real_values(tmp_path, simulator, capsys):
    assert sim(tmp_path, "--simulator", simulator, "--waves") == 0
    assert main(["waves", str(tmp_path), "--viewer", "none"]) == 0
    assert "replaying" not in capsys.readouterr().out
    seen = signals(tmp_path)
    assert [value for _, value in seen["view.differs"]] == [0]
    pairs = [(name, name.replace("model_", "")) for name in seen if "model_" in name]
    assert len(pairs) > 30 and all(seen[model] == seen[rtl] for model, rtl in pairs)
    last = model_record(Evidence.load(tmp_path))
    output = "view.layer[2].neuron[1].values"
    assert seen[f"{output}.potential"][-1][1] == last.potentials[-1, -1] / 2**16 != 0
    assert seen[f"{output}.threshold"][-1][1] == last.parameters[-1, -1] / 2**16 != 0
    assert seen[f"{output}.synapse[2].weight"][-1][1] == last.parameters[-1, -2] / 2**16 != 0


def test_a_late_failure_is_replayed_alone_and_a_fix_is_seen(tmp_path, capsys, monkeypatch):
    out, fault = tmp_path / "run", tmp_path / "my leak.sv"
    assert sim(out, "--simulator", "icarus") == 0
    assert not list(out.rglob("*.fst"))
    fault.write_text(LATE_OFF_BY_ONE % model_record(Evidence.load(out)).potentials[3, -1])

    assert sim(out, "--simulator", "icarus", "--rtl", fault) == 1
    report = capsys.readouterr().err
    step, layer, neuron = map(
        int, re.search(r"step (\d), layer (\d), neuron (\d), potential", report).groups()
    )
    assert json.loads((out / "metrics.json").read_text())["steps_checked"] >= 16
    assert re.search(r"look at: sam_leak in .*my leak.sv \(yours\)\n +sam_neuron", report)
    assert "on its own" not in report
    assert re.search(
        rf"\n +{step - 1} +(\S+ \S+) +\1\n +{step} .* \+1\n", (out / "replay" / "values.txt").read_text()
    )
    assert (out / "replay" / "rasters.png").read_bytes().startswith(b"\x89PNG")

    seen = signals(out / "replay")
    cursor = int(re.search(r"^\*\S+ (\d+)", (out / "replay" / "waves.gtkw").read_text(), re.MULTILINE)[1])
    assert seen["view.differs"][-1] == (cursor, 1) and at(seen["view.step"], cursor) == step
    neuron = f"view.layer[{layer}].neuron[{neuron}].values"
    assert at(seen[f"{neuron}.potential"], cursor) - at(seen[f"{neuron}.model_potential"], cursor) == 2**-16
    assert [value for _, value in seen["u_core.m_axis_tvalid"]].count(1) <= 1

    fault.write_text((RTL / "neuron" / "sam_leak.sv").read_text())
    for variable in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(variable, raising=False)
    assert main(["waves", str(out), "--replay", "--viewer", "gtkwave"]) == 1
    printed = capsys.readouterr()
    assert "it passes" in printed.out
    assert re.search(r"no display.*run: gtkwave \S+replay/waves.fst --save \S+waves.gtkw", printed.err)


def test_a_run_without_waves_is_replayed_and_opened_in_surfer(tmp_path, monkeypatch):
    assert sim(tmp_path, "--simulator", "icarus", "--variant", "parallel") == 0
    surfer = tmp_path / "surfer"
    surfer.write_text('#!/bin/sh\necho "$@" > "$0.arguments"\n')
    surfer.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    monkeypatch.setenv("DISPLAY", "unused")
    assert main(["waves", str(tmp_path)]) == 0
    replay = tmp_path / "replay"
    arguments = surfer.with_suffix(".arguments").read_text().split()
    assert arguments == [str(replay / "waves.fst"), "--command-file", str(replay / "waves.sucl")]
    assert signals(replay)["view.step"][-1][1] == 8


@pytest.mark.parametrize(("contents", "message"), [(None, "holds no simulation"), (b"PK", "is damaged")])
def test_a_folder_without_a_run_is_refused(tmp_path, capsys, contents, message):
    if contents:
        (tmp_path / "last_sample.npz").write_bytes(contents)
    assert main(["waves", str(tmp_path)]) == 1
    assert message in capsys.readouterr().err


SHAPE = Shape(2, (6,), 1, 2, 3, 6)
CONFIG = Config(SHAPE, dither_bits=0)
SETTINGS = CONFIG.settings()


def with_layers(**changes):
    return replace(SETTINGS, layers=tuple(replace(layer, **changes) for layer in SETTINGS.layers))


def table(network, settings=SETTINGS, packet=(5, 9, 18)):
    trainer = ReferenceTrainer(network.shape)
    trainer.load(network)
    trainer.configure(settings)
    return record.as_table(trainer.run_recorded(np.array(packet[:2]), np.array(packet[2:])))


def lead(network, actual):
    comparison = record.Comparison(network.shape, network.parameters, table(network), actual)
    sample = Sample([5, 9, 18], network, SETTINGS)
    return diagnose("", Evidence(network.shape, 10, True, "icarus", [], sample, comparison))


@pytest.mark.parametrize(
    ("other", "module"),
    [
        ({"packet": (6, 9, 18)}, "nfr_encoder"),
        ({"packet": (5, 9, 0)}, "learn_output_error"),
        ({"settings": replace(SETTINGS, reset=31)}, "sam_neuron"),
        ({"settings": replace(SETTINGS, window=255)}, "learn_gate"),
        ({"settings": replace(SETTINGS, dither_mask=4095)}, "learn_feedback_sign"),
        ({"settings": with_layers(rate=15)}, "learn_weight_step"),
        ({"settings": with_layers(threshold_rate=5)}, "learn_threshold"),
    ],
)
def test_the_kind_of_difference_names_the_block(other, module):
    """The model with one thing changed stands in for a core with a fault in that thing."""
    network = initial_network(CONFIG)
    assert lead(network, table(network, **other)).modules[0] == module


def test_a_missing_saturation_is_recognised():
    narrow = replace(SHAPE, potential_bits=20)
    network = replace(initial_network(CONFIG), parameters=np.full(SHAPE.parameters, -(2**17), np.int32))
    assert lead(replace(network, shape=narrow), table(network)) == (
        "the model's potential saturates here",
        ["sam_saturate", "sam_neuron", "sam_cell"],
    )


def test_every_module_that_a_lead_names_exists():
    source = (RTL.resolve().parent / "tb" / "samnet_tb" / "env" / "diagnosis.py").read_text()
    named = set(re.findall(r"(?<=[\" ])(?:sam|samnet|learn|nfr|folded|parallel)_[a-z_]+(?=[\" ])", source))
    assert len(named) > 20 and named - {"samnet_tb"} <= {file.stem for file in RTL.rglob("*.sv")}
