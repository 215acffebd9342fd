"""The exported C on a real processor."""

import runpy

from samnet.saved import SavedNetwork
from samnet_flow.cli import main
from tests.paths import ROOT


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
