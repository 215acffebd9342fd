"""The Wishbone port under the core's random tests, and the exported C on a real processor."""

import runpy
from pathlib import Path

from samnet.hardware.variants import find_variant
from samnet.saved import SavedNetwork
from samnet_flow.cli import main
from samnet_flow.simulation.sources import rtl_sources
from tests.paths import ROOT
from tests.tb import test_core_random

BRIDGE = Path(__file__).with_name("axil_over_wishbone.sv")


def test_the_random_tests_pass_over_wishbone(user_rtl, tmp_path):
    sources = rtl_sources([*user_rtl, BRIDGE])
    test_core_random.run(
        "icarus", find_variant("tiny").build(test_core_random.SMALLEST), sources, tmp_path, seed=4
    )


def test_picorv32_learns_saves_and_restores_as_the_model_does(tmp_path, capsys):
    """Over AXI. The tutorial runs it over Wishbone."""
    run, out = str(tmp_path / "run"), tmp_path / "system"
    assert main(["train", "iris", "--epochs=1", "--hidden=2", "--tc=4", f"--out={run}"]) == 0
    example = runpy.run_path(str(ROOT / "examples/picorv32/run.py"))["main"]
    assert example([run, "iris", f"--out={out}", "--simulator=icarus", "--rows=3"]) == 0
    sha256 = capsys.readouterr().out.split()[-1]
    assert main(["import", run, str(out / "learned.bin"), f"--out={tmp_path / 'home'}"]) == 0
    assert (
        SavedNetwork.load(tmp_path / "home").network.sha256 == sha256 != SavedNetwork.load(run).network.sha256
    )
