"""Sequences on the compiled core and in the checked bench."""

import re

import numpy as np
import pytest

from samnet.errors import SamnetError
from samnet.hardware.build import Build
from samnet.host import driver
from samnet.host.driver import CoreDriver
from samnet_flow.debugging import replay
from samnet_flow.launcher import SimulationError
from samnet_flow.simulation import compiled_core
from samnet_flow.simulation.checked_core import open_bench
from samnet_flow.simulation.compiled_core import open_library
from samnet_flow.simulation.sources import rtl_sources
from samnet_tb.env.evidence import Evidence
from tests import frames
from tests.flow.simulation.test_sim import metrics_of, planted
from tests.frames import SHAPE


def test_the_compiled_core_runs_sequences_as_the_model_does(variant, sources, monkeypatch):
    monkeypatch.setattr(compiled_core, "_CLOCKS_A_CALL", 1000)  # so that packets take several calls
    monkeypatch.setattr(driver, "_CODES_AT_ONCE", 100)
    with open_library(SHAPE, variant, sources) as transport:
        core = CoreDriver(transport, SHAPE)
        with pytest.raises(SamnetError, match="refused a sample"):
            transport.exchange([np.array([0, 1, 1], np.uint16)], SHAPE.outputs)
        with pytest.raises(SamnetError, match="takes sequences, not rows"):
            core.run(np.zeros((1, SHAPE.inputs), np.uint16))
        with pytest.raises(SamnetError, match="every 1 to 32,767 frames"):
            core.run_stream(np.zeros((1, SHAPE.inputs), np.uint16), 32768)
        frames.assert_like_the_model(core)


@pytest.mark.parametrize("waves", [False, True])
def test_the_bench_checks_every_step_of_sequences_and_streams(sources, tmp_path, waves):
    """With waves the packets go through the agents, and otherwise through the player."""
    with open_bench(Build(SHAPE, 3), sources, tmp_path, "icarus", waves=waves) as bench:
        frames.assert_like_the_model(CoreDriver(bench, SHAPE), count=3, longest=7, periods=(1, 4))
    assert bench.totals["inferences"] == 3 + 1
    assert bench.totals["steps"] - bench.totals["training_steps"] == 1 + 4 + 7 + 14
    assert Evidence.load(tmp_path).differed_ns == 0


def test_sim_ends_on_the_weights_of_train(tmp_path):
    random = np.random.default_rng(0)
    labels, lengths = np.arange(10) % 2, random.integers(6, 10, size=10)
    np.savez(tmp_path / "a.npz", X=random.normal(labels, 1, (9, 1, 10)).T, y=labels, lengths=lengths)
    options = [str(tmp_path / "a.npz"), "--sequence", "--form=stream", "--hidden=3", "--tc=3", "--epochs=1"]
    model = metrics_of(tmp_path / "model", "train", *options)
    rtl = metrics_of(tmp_path / "rtl", "sim", *options, "--simulator=icarus")
    for key in ("weights_sha256", "train", "test", "steps"):
        assert rtl[key] == model[key]
    assert rtl["steps_checked"] > rtl["steps"] == pytest.approx(rtl["clocks"] / rtl["clocks_per_step"])


FAULTS = {
    "no last step": (
        (
            "samnet_frames",
            "has_last_frame_q <= !receiving_o;",
            "has_last_frame_q <= !receiving_o && !train_o;",
        ),
        r"answered without running the sample",
    ),
    "a late running answer": (
        ("samnet_frames", "default: begin\n        frames_q <= 1;", "default: begin\n        frames_q <= 0;"),
        r"running answers: number \d+, expected",
    ),
    "a step that is not counted": (
        ("samnet_frames", ".Settle(Settle))", ".Settle(Settle + 1))"),
        r"step \d+, layer \d|result codes",
    ),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_in_a_sequence_is_found_and_replayed(tmp_path, fault):
    change, message = FAULTS[fault]
    sources = rtl_sources([planted(tmp_path, *change)])
    with (
        pytest.raises(SimulationError) as caught,
        open_bench(Build(SHAPE, 3), sources, tmp_path, "icarus") as bench,
    ):
        frames.assert_like_the_model(CoreDriver(bench, SHAPE), count=3, longest=9, periods=(2,))
    reason = replay.plain_reason(caught.value)
    assert re.search(message, reason)
    lines = replay.explain(tmp_path, reason)
    assert any(line.startswith("waves:") for line in lines)
    assert "passes on its own" not in lines[-1]
