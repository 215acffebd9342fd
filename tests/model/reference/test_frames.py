"""The reference trainer's sequences against the equations."""

from dataclasses import replace

import numpy as np
import pytest

from samnet.config import RULES, LayerSettings, Shape
from samnet.network import split_layers
from samnet.reference import learning
from samnet.sequences import Sequences
from tests.model.reference import equations
from tests.model.reference.test_trainer import ONE, trainer_with

SHAPE = Shape(2, (4, 3), 2, 2, 1, 3, frac_bits=20, weight_bits=22, potential_bits=27, settle=2, frames=True)
LAYERS = tuple(LayerSettings(True, 14 + n % 2, 13 + n) for n in range(SHAPE.layers))


def test_held_frames_are_coded_as_a_row_is():
    for code in range(13):
        assert equations.spikes_of_frames([[code]] * 9, 3, 4) == equations.spikes_of([code], 3, 4, 9)


@pytest.mark.parametrize("rule", RULES.values(), ids=RULES)
@pytest.mark.parametrize("ends", [True, False])
def test_sequences_follow_the_equations_in_floating_point(rule, ends):
    """Rounding could flip a comparison that is nearly a tie, so such samples are left out."""
    eta, iota = [2.0**-s.rate for s in LAYERS], [2.0**-s.threshold_rate for s in LAYERS]
    random, unit, lengths, corrections = np.random.default_rng(0), 2.0**-SHAPE.frac_bits, set(), 0
    for _ in range(200):
        start, length, every = random.integers(-(2**20), 2**20, SHAPE.parameters), *random.integers(1, [9, 5])
        frames, targets = random.integers(0, 7, (length, 2)), random.integers(0, 4, 2)
        trainer = trainer_with(SHAPE, start, rule=rule, reset=24, window=40, dither_mask=511, layers=LAYERS)
        record = trainer.run_recorded(frames, targets, int(every), ends)

        real = split_layers(SHAPE, start * unit)
        weights, thresholds = [m[:, :-1].tolist() for m in real], [m[:, -1].tolist() for m in real]
        oracle, states = equations.Network(weights, thresholds, 24 / 64, 40 / 64, eta, iota), [1]
        for _ in range(length):
            states.append(learning.next_dither(states[-1]))
        coded = equations.spikes_of_frames(frames, 2, 3), equations.spikes_of(targets, 1, 3, length)
        spikes = oracle.train(*coded, SHAPE.settle, rule, [state % 512 / 1024 for state in states[1:]], ends)
        if oracle.closest_call < 0.005:
            continue

        lengths.add(length)
        assert record.spikes.tolist() == spikes
        counted = np.array(spikes)[:, -2:] * (np.arange(length) >= SHAPE.settle)[:, None]
        answers = np.add.reduceat(counted, np.arange(0, length, every))
        assert [*record.running.tolist(), record.result.tolist()] == answers.tolist()
        for n, layer in enumerate(split_layers(SHAPE, record.parameters[-1] * unit)):
            slack = np.array(oracle.errors[n])[:, None] * eta[n] * 0.1  # for the trace's rounding
            assert (np.abs(layer[:, :-1] - oracle.W[n]) <= slack).all()
            assert layer[:, -1].tolist() == oracle.theta[n]
        corrections += sum(oracle.errors[0])
    assert lengths == set(range(1, 9)) and corrections >= 10


def test_each_tally_stops_at_its_largest_value_and_an_answer_clears_it():
    shape = Shape(1, (1,), 1, 1, 100, 1, settle=3, frames=True)
    trainer = trainer_with(shape, [0, -ONE] * 101, reset=0)  # every neuron fires at every step
    assert shape.largest_tally == 255
    frames = np.zeros((600, 1), np.uint16)
    assert trainer.run(Sequences.of([frames[:257], frames[:258], frames])).tolist() == [
        [25400],
        [25500],
        [25500],
    ]
    assert trainer.run_stream(frames, 290).tolist() == [[25500], [25500], [2000]]


def test_a_sequence_of_held_frames_is_a_row():
    random = np.random.default_rng(1)
    start = random.integers(-(2**20), 2**20, SHAPE.parameters)
    inputs, targets = random.integers(0, 7, (50, 2)), random.integers(0, 4, (50, 2))
    streams, table = (trainer_with(replace(SHAPE, frames=f), start, layers=LAYERS) for f in (True, False))
    held = Sequences.of([np.tile(row, (SHAPE.steps, 1)) for row in inputs])
    np.testing.assert_array_equal(streams.run(held, targets), table.run(inputs, targets))
    assert streams.network().parameters.tolist() == table.network().parameters.tolist() != start.tolist()
