"""The core's area and clock targets, and `samnet synth` as users run it."""

import json
import re
from dataclasses import replace

import pytest

from samnet.config import NARROW, Config
from samnet.errors import SamnetError
from samnet.hardware.activity import Activity
from samnet.hardware.devices import DEVICES, ICE40
from samnet.hardware.variants import VARIANTS
from samnet.network import initial_network
from samnet.reference.trainer import ReferenceTrainer
from samnet.training.loop import train
from samnet_flow.cli import main
from samnet_flow.commands._shape import shape_of
from samnet_flow.simulation.sources import CORE, RTL, rtl_sources
from samnet_flow.synthesis.fit import require_fit, what_would_fit
from samnet_flow.synthesis.workload import count_clocks, smooth_task
from samnet_flow.synthesis.yosys import count_multipliers, synthesize

SHAPE = shape_of((10, 40, 5))
UP5K = DEVICES["up5k"]
SMALL = ["--variant", "tiny", "--shape", "2:3:1", "--tc", "4", "--simulator", "icarus"]


def planted(folder, module, old, new):
    text = next(RTL.glob(f"**/{module}.sv")).read_text()
    assert old in text
    (folder / "my module.sv").write_text(text.replace(old, new))
    return folder / "my module.sv"


def synth(out, *options):
    return main(["synth", "--out", str(out), *map(str, options)])


@pytest.mark.parametrize("name", ["tiny", "folded"])
def test_area_and_clock_targets(name, tmp_path):
    variant = VARIANTS[name]
    netlist = synthesize(CORE, rtl_sources(), variant.rtl_parameters(SHAPE), UP5K, tmp_path)
    area = netlist.area
    require_fit(area, UP5K)
    assert (area.dsp, netlist.multipliers) == (0, 0)
    build = variant.build(SHAPE)
    assert build.area(ICE40).lut4 == pytest.approx(area.lut4, rel=0.1)
    assert area.bram <= build.area(ICE40).bram <= area.bram + 2
    assert area.lut4 <= (1597 if name == "tiny" else 3154)
    if name == "folded":
        clocks = count_clocks(Config(SHAPE), variant, rtl_sources())
        assert clocks.average <= 50
        model = ReferenceTrainer(SHAPE)
        list(train(model, Config(SHAPE, epochs=30), *smooth_task(SHAPE, 32)))
        for activity, counted in ((model.activity(), clocks.average), (Activity.worst(SHAPE), clocks.worst)):
            assert build.clocks(activity) / SHAPE.steps == pytest.approx(counted, rel=0.06)


def test_63000_weights_fit_an_up5k_in_its_single_port_rams(tmp_path):
    build = VARIANTS["folded"].fitted(replace(shape_of((784, 80, 10), tc=8), **NARROW), UP5K)
    area = synthesize(CORE, rtl_sources(), build.rtl_parameters(), UP5K, tmp_path).area
    require_fit(area, UP5K)
    assert (build.lanes, area.spram, area.dsp) == (4, 4, 0)
    assert area.bram <= build.area(ICE40).bram


def test_a_trained_network_is_not_advised_to_change_its_shape():
    shape = shape_of((784, 128, 10))
    assert what_would_fit(shape, VARIANTS["folded"], UP5K, trained=True) == ["--device ecp5-45k"]


def test_parallel_takes_at_most_eight_clocks_a_step_and_must_end_with_the_models_weights(monkeypatch):
    # Its schedule does not depend on a layer's width, and 40 hidden neurons take a minute to compile.
    config = Config(shape_of((10, 5, 5)))
    clocks = count_clocks(config, VARIANTS["parallel"], rtl_sources())
    assert clocks.average <= 8
    assert clocks.average < clocks.worst

    monkeypatch.setattr(ReferenceTrainer, "network", lambda _: initial_network(config))
    with pytest.raises(SamnetError, match="does not learn as the model does"):
        count_clocks(config, VARIANTS["parallel"], rtl_sources())


def test_parallel_maps_to_an_ecp5_without_a_dsp(tmp_path):
    parameters = VARIANTS["parallel"].rtl_parameters(shape_of((2, 2, 1)))
    netlist = synthesize(CORE, rtl_sources(), parameters, DEVICES["ecp5-25k"], tmp_path)
    assert (netlist.area.dsp, netlist.multipliers) == (0, 0)


def test_no_multiplier_or_divider_before_mapping(variant, sources, tmp_path):
    parameters = variant.rtl_parameters(shape_of((3, 7, 5, 3), tc=7))  # no power of two to hide one
    assert count_multipliers(CORE, sources, parameters, tmp_path) == 0


def test_a_planted_product_is_seen(variant, tmp_path):
    trace = planted(tmp_path, "sam_trace", "{1'b0, trace_i}", "11'(trace_i * trace_i)")
    parameters = variant.rtl_parameters(shape_of((2, 2, 1)))
    assert count_multipliers(CORE, rtl_sources([trace]), parameters, tmp_path) > 0


def test_a_whole_run_and_then_a_faulty_netlist(tmp_path, capsys):
    out = tmp_path / "my results"
    assert synth(out, *SMALL, "--seeds", 1) == 0
    metrics = json.loads((out / "metrics.json").read_text())
    assert metrics["lut4"] < metrics["placed_with_harness"]["ICESTORM_LC"]
    assert (metrics["dsp"], metrics["steps_checked"]) == (0, 40)
    assert min(metrics["ff"], metrics["fmax_mhz"]) > 20
    seconds = 8 * metrics["clocks_per_step"] / (metrics["fmax_mhz"] * 1e6)
    assert metrics["samples_per_second"] == pytest.approx(1 / seconds)

    # Only synthesis sees this fault, so only the netlist's check can catch it.
    fault = "\n`ifdef SYNTHESIS\n1'b0\n`else\nspike_i\n`endif\n"
    trace = planted(tmp_path, "sam_trace", "(spike_i)", f"({fault})")
    assert synth(out, *SMALL, "--rtl", trace) == 1
    assert "the netlist failed its check" in capsys.readouterr().err
    assert not (out / "metrics.json").exists()


@pytest.mark.parametrize(
    ("options", "cause", "remedy"),
    [
        (
            "--shape 784:128:10",
            "at least 448 block RAMs, and the iCE40UP5K has 30",
            "--device ecp5-45k.*--shape 784:82:10",
        ),
        ("--variant folded:200", "LUT4, and the iCE40UP5K has 5,280", "--variant folded"),
        ("--variant parallel --shape 784:128:10", "LUT4", "--variant folded"),
        ("--shape 1900:1900:10", "block RAMs", "--shape 1900:"),
    ],
)
def test_a_huge_design_is_refused_without_synthesis(tmp_path, capsys, options, cause, remedy):
    assert synth(tmp_path, *options.split()) == 1
    assert re.search(f"{cause}.*should fit.*{remedy}", capsys.readouterr().err, re.DOTALL)
    assert not (tmp_path / "core").exists()


@pytest.mark.parametrize("file", ["network.samnet", "metrics.json"])
def test_another_runs_folder_is_left_alone(tmp_path, capsys, file):
    (tmp_path / file).write_text('{"train": {}}')
    assert synth(tmp_path, "--no-route", "--no-check") == 1
    assert file in capsys.readouterr().err
    assert (tmp_path / file).read_text() == '{"train": {}}'


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--device stratix", "choose from up5k"),
        ("--shape 10:40:5 --nc 3", "--nc must divide"),
        ("--shape 10:0:5", "neurons in layer 1"),
        ("nowhere", "no trained network"),
        ("nowhere --shape 10:40:5", "has its own shape"),
    ],
)
def test_bad_options_name_their_cause(tmp_path, capsys, options, message):
    assert synth(tmp_path / "out", *options.split()) == 1
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
