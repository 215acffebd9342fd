"""`samnet board`, and `--port` on the other commands."""

import json
import signal
import subprocess
import sys

import numpy as np
import pytest
import serial

from samnet.config import Shape
from samnet.hardware.variants import find_variant
from samnet.host.driver import CoreDriver
from samnet.saved import SavedNetwork
from samnet.serial_transport import open_board
from samnet_flow.board.design import designs
from samnet_flow.board.simulated import simulate_board
from samnet_flow.cli import main

OPTIONS = ["xor2", "--epochs=3", "--hidden=6", "--nc=1", "--tc=4"]


def weights(folder):
    return json.loads((folder / "metrics.json").read_text())["weights_sha256"]


def test_a_simulated_board_trains_and_predicts_like_the_model(tmp_path, capsys):
    assert main(["train", *OPTIONS, f"--out={tmp_path / 'model'}"]) == 0
    command = [
        sys.executable,
        "-m",
        "samnet_flow",
        "board",
        tmp_path / "model",
        "--simulate",
        "--variant=tiny",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as board:
        try:
            port = f"--port={board.stdout.readline().split()[-1]}"
            capsys.readouterr()
            # The board powers up blank, so these answers need the weights to be loaded.
            assert main(["predict", str(tmp_path / "model"), "xor2", port]) == 0
            answers = capsys.readouterr().out
            assert main(["predict", str(tmp_path / "model"), "xor2"]) == 0
            assert capsys.readouterr().out == answers

            assert main(["train", *OPTIONS, port, f"--out={tmp_path / 'board'}"]) == 0
            assert weights(tmp_path / "board") == weights(tmp_path / "model")

            assert main(["train", *OPTIONS, "--hidden=7", port, f"--out={tmp_path / 'other'}"]) == 1
            assert "Hidden1 is 6, not 7" in capsys.readouterr().err
        finally:
            board.send_signal(signal.SIGTERM)
    assert board.returncode == 128 + signal.SIGTERM
    assert main(["predict", str(tmp_path / "model"), "xor2", port]) == 1


@pytest.fixture
def board(tmp_path):
    """Of the shape of the run in tmp_path/model."""
    assert main(["train", *OPTIONS, f"--out={tmp_path / 'model'}"]) == 0
    with simulate_board(
        next(designs(SavedNetwork.load(tmp_path / "model").config.shape, find_variant("tiny")))
    ) as board:
        yield board


def teach(board, saved):
    shape = saved.config.shape
    with open_board(board.port, shape) as driver:
        driver.load(saved.network)
        driver.run(np.full((9, shape.inputs), 2), np.zeros((9, shape.outputs), int))
        assert driver.network().sha256 != saved.network.sha256
        return driver.network().sha256


def test_what_a_board_learned_is_guarded_until_it_is_imported(board, tmp_path, capsys):
    run, port = str(tmp_path / "model"), f"--port={board.port}"
    home = ["import", run, port, f"--out={tmp_path / 'home'}"]
    assert main(home) == 1
    assert "holds no network" in capsys.readouterr().err

    learned = teach(board, SavedNetwork.load(run))
    for command in (["predict", run, "xor2"], ["train", *OPTIONS, f"--out={tmp_path / 'again'}"]):
        assert main([*command, port]) == 1
        assert "--replace-learned" in capsys.readouterr().err
    assert main(home) == 0
    assert weights(tmp_path / "home") == SavedNetwork.load(tmp_path / "home").network.sha256 == learned
    assert main(["predict", run, "xor2", port]) == 0

    teach(board, SavedNetwork.load(run))
    assert main(["predict", run, "xor2", port, "--replace-learned"]) == 0
    assert main(["train", *OPTIONS, port, f"--out={tmp_path / 'again'}"]) == 0
    assert main(["predict", run, "xor2", port]) == 0  # training saved what it taught


def test_a_run_resumes_after_its_board_is_unplugged(board, tmp_path, capsys, monkeypatch):
    options = ["train", *OPTIONS, f"--port={board.port}", f"--out={tmp_path / 'board'}"]
    run, runs = CoreDriver.run, []

    def pull_the_plug(*_):
        raise serial.SerialException("device reports readiness to read but returned no data")

    def run_until_the_second_epoch(driver, *arguments):
        runs.append(run(driver, *arguments))
        if sum(map(len, runs)) > 4:
            patch.setattr(serial.Serial, "read", pull_the_plug)
        return runs[-1]

    with monkeypatch.context() as patch:
        patch.setattr(CoreDriver, "run", run_until_the_second_epoch)
        assert main(options) == 1
    assert capsys.readouterr().err.endswith(f"samnet: error: the board on {board.port} was unplugged\n")
    assert main([*options, "--resume"]) == 0
    assert weights(tmp_path / "board") == weights(tmp_path / "model")
    (copy,) = (tmp_path / "board").glob("board-*.samnet")
    assert SavedNetwork.load(copy).network.sha256.startswith(copy.stem.removeprefix("board-"))


def test_the_weights_take_the_store_only_if_they_must():
    small, large = (
        next(designs(Shape(inputs, (80,), 10, 1, 1, 8, 14, 16), find_variant(None))) for inputs in (9, 784)
    )
    assert small.layout.store and not small.build.single_port
    assert large.build.single_port and not large.layout.store and large.layout.request_words > 794 / 2


@pytest.mark.parametrize(
    ("shape", "cause"), [("700:100:10", "does not fit the iCEBreaker"), ("1021:1:1", "1,022 codes a sample")]
)
def test_a_network_too_large_for_the_board_is_refused_without_synthesis(tmp_path, capsys, shape, cause):
    assert main(["board", f"--shape={shape}", f"--out={tmp_path}"]) == 1
    printed = capsys.readouterr()
    assert cause in printed.err and "synthesizing" not in printed.out


def test_a_bitstream_is_not_overwritten(tmp_path, capsys):
    (tmp_path / "icebreaker.bin").write_bytes(b"mine")
    assert main(["board", f"--out={tmp_path}"]) == 1
    assert "already holds icebreaker.bin" in capsys.readouterr().err
    assert (tmp_path / "icebreaker.bin").read_bytes() == b"mine"
