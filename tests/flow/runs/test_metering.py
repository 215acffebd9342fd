from types import SimpleNamespace

import numpy as np

from samnet_flow.runs import metering


def test_a_log_shows_the_time_left_within_seconds_and_results_keep_their_order(monkeypatch, capsys):
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(metering, "time", SimpleNamespace(monotonic=lambda: clock.now))

    def run(inputs, targets, order):
        clock.now += len(order) / 100
        return inputs[order]

    inputs, order = np.arange(60_000)[:, None], np.arange(60_000)[::-1]
    with metering.metered(SimpleNamespace(run=run), "training", 60_000) as engine:
        assert np.array_equal(engine.run(inputs, None, order), inputs[order])
        assert engine.run(inputs[:0]).shape == (0, 1)
    lines = capsys.readouterr().err.splitlines()
    assert lines[0] == "training: 0%, 255 of 60,000 samples in 00:02, about 09:57 left"
    assert lines[-1].startswith("training: 100%") and len(lines) < 40
