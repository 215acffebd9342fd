"""`samnet board`, and `--port` on the other commands."""

import json
import signal
import subprocess
import sys

import pytest

from samnet.config import Shape
from samnet_flow.board.fit import lane_choices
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


def test_lanes_that_gain_nothing_are_not_tried():
    assert [variant.lanes for variant in lane_choices(Shape(1, (6,), 1, 4, 1, 4))] == [6, 4, 3, 2, 1]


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
    assert "--overwrite" in capsys.readouterr().err
    assert (tmp_path / "icebreaker.bin").read_bytes() == b"mine"
