"""The refractory example, through the commands that take --model and --rtl."""

import json
import shutil

import pytest

from samnet.saved import SavedNetwork
from samnet_flow.cli import main
from samnet_flow.regress.cases import case_for
from tests.paths import ROOT

EXAMPLE = ROOT / "examples/refractory"
MODEL, RTL = f"--model={EXAMPLE / 'neuron.py'}", f"--rtl={EXAMPLE / 'neuron.sv'}"
TRAIN = ["train", "iris", "--hidden=6", "--tc=4", "--epochs=3"]


def refusal(capsys, *arguments):
    assert main(list(map(str, arguments))) == 1
    return capsys.readouterr().err


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Trained on the compiled RTL."""
    folder = tmp_path_factory.mktemp("run")
    assert main([*TRAIN, "--engine=rtl", MODEL, RTL, f"--out={folder}"]) == 0
    return folder


def test_both_sides_train_the_same_new_weights(run, tmp_path):
    hashes = []
    for options in ([MODEL], []):
        assert main([*TRAIN, *options, f"--out={tmp_path}", "--overwrite"]) == 0
        hashes.append(json.loads((tmp_path / "metrics.json").read_text())["weights_sha256"])
    assert SavedNetwork.load(run).network.sha256 == hashes[0] != hashes[1]


def test_unchecked_rtl_must_agree_with_the_model(run, tmp_path, capsys):
    error = refusal(capsys, *TRAIN, "--engine=rtl", RTL, f"--out={tmp_path}")
    assert "the built-in model differ. Give the same equations in Python with --model" in error


def test_a_network_runs_only_with_its_own_files(run, tmp_path, capsys):
    copies = shutil.copytree(EXAMPLE, tmp_path / "copies")
    model, rtl = f"--model={copies / 'neuron.py'}", f"--rtl={copies / 'neuron.sv'}"
    export = ["export", str(run), "--no-verilog", f"--out={tmp_path / 'export'}"]
    assert main(["predict", str(run), "iris", model]) == 0
    assert main([*export, model, rtl]) == 0
    assert any("refractory" in file.read_text() for file in (tmp_path / "export/rtl").glob("*.sv"))
    assert "name that file with --model" in refusal(capsys, "predict", run, "iris")
    assert "name that file with --model" in refusal(capsys, *export, "--overwrite", rtl)
    assert "name each file with --rtl" in refusal(capsys, *export, "--overwrite", model)
    assert "name each file with --rtl" in refusal(capsys, "synth", run, model, f"--out={tmp_path / 'synth'}")

    for file in (copies / "neuron.py", copies / "neuron.sv"):
        file.write_text(file.read_text().replace(" = 1", " = 2", 1))
    assert "differs from it" in refusal(capsys, "predict", run, "iris", model)
    assert "differs from it" in refusal(capsys, *export, "--overwrite", MODEL, rtl)


def test_opening_a_network_runs_no_code(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text("open('ran', 'w').close()\ndef leak(value):\n return value >> 1")
    assert main([*TRAIN, "--model=mine.py", "--out=run"]) == 0
    (tmp_path / "ran").unlink()
    assert SavedNetwork.load("run").provenance.model.name == "mine.py"
    assert main(["predict", "run", "iris"]) == 1
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("engine", ["folded", "parallel"])
def test_the_pair_passes_a_seed_and_the_stock_core_fails_its_test(engine, tmp_path):
    assert case_for(45).simulator == "icarus"
    regress = ["regress", "--seed=45", f"--variant={engine}", f"--tests={EXAMPLE / 'tests.py'}"]
    assert main([*regress, MODEL, RTL, f"--out={tmp_path}"]) == 0
    if engine == "folded":
        assert main([*regress, "--test=RestTest", f"--out={tmp_path}"]) == 1
