"""The reference trainer against the equations."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from samnet.config import RULES, Config, LayerSettings, Rule, Settings, Shape
from samnet.errors import SamnetError
from samnet.network import Network, describe_parameter, initial_network, split_layers
from samnet.reference import learning
from samnet.reference.trainer import ReferenceTrainer
from samnet.training.loop import train
from tests.model.reference import equations

ONE = 1 << 16
CHAIN = Shape(inputs=1, hidden=(1,), outputs=1, input_nc=1, output_nc=1, tc=1)


def trainer_with(shape, parameters, **settings):
    trainer = ReferenceTrainer(shape)
    trainer.load(Network(shape, np.array(parameters, np.int32)))
    trainer.configure(Settings(**settings))
    return trainer


def test_two_steps_of_the_papers_rule_worked_out():
    rates = (LayerSettings(True, 10, 12),) * 2  # η = 64 and ι = 16, in units of 2^-16
    start = [ONE // 2, ONE // 2, ONE * 3 // 4, ONE // 2]  # W and θ of the hidden neuron, then of the output
    record = trainer_with(CHAIN, start, rule=RULES["paper"], window=8, layers=rates).run_recorded(
        np.array([1]), np.array([0])
    )
    # Step 1. The hidden potential is exactly at its threshold, so it fires and drops by p = 0.5 to 0.
    # The output gets 0.75, fires against its teacher, and drops to 0.25. Its error of +1 comes back as
    # 0.75 > 0.5, inside the window. Both traces are 1, so each weight loses η and each threshold gains ι.
    assert record.spikes[0].tolist() == [1, 1, 1]
    assert record.potentials[0].tolist() == [0, 0, ONE // 4]
    assert record.parameters[0].tolist() == [32768 - 64, 32768 + 16, 49152 - 64, 32768 + 16]
    # Step 2. The hidden neuron now falls short. The output only leaks, so nothing errs or changes.
    assert record.spikes[1].tolist() == [1, 0, 0]
    assert record.potentials[1].tolist() == [0, 32704, 16384 * 29 // 32]
    assert record.parameters[1].tolist() == record.parameters[0].tolist()
    assert record.result.tolist() == [0]


def test_the_dither_rule_worked_out():
    rates = (LayerSettings(True, 10, 12),) * 2
    start = [ONE // 2, ONE // 2, ONE // 8, ONE]
    trainer = trainer_with(replace(CHAIN, tc=2, settle=2), start, dither_mask=0, layers=rates)
    record = trainer.run_recorded(np.array([2]), np.array([2]))
    # The hidden neuron fires at every step and the output never. The first window does not learn, and step 3
    # is only one spike short. Step 4 is two short: the error is -1, and so is the hidden one, as |d| > 0.
    assert record.spikes.tolist() == [[1, 1, 0]] * 4
    assert record.parameters[:3].tolist() == [start] * 3
    # In units of 1/64 both traces went 64, 122, 174, 221, and η·H is 221 in units of 2^-16.
    assert (record.parameters[3] - start).tolist() == [221, -16, 221, -16]


def test_random_rounding_is_right_on_average_where_the_nearest_step_is_zero():
    """A step of about 3/16 of the last place is taken for three of the sixteen random fractions."""
    shape = replace(CHAIN, frac_bits=14, weight_bits=16, settle=1)
    start, rates = [1 << 14, 0, 0, 1 << 14], (LayerSettings(False), LayerSettings(True, 17, 31))

    def moved(dither_state, random_rounding):
        trainer = trainer_with(shape, start, layers=rates, random_rounding=random_rounding)
        trainer.load(replace(trainer.network(), dither_state=dither_state))
        trainer.run(np.array([[1]]), np.array([[1]]))
        return int(trainer.network().parameters[2]), trainer.network().dither_state >> 12

    # The one error comes in step 2, when the trace is 122/64, so η·H is 122/64/8 = 3.8/16 of the last place.
    assert {moved(state, False)[0] for state in range(1, 2**16, 997)} == {0}
    by_fraction = {
        fraction: move for move, fraction in (moved(state, True) for state in range(1, 2**16, 499))
    }
    assert [by_fraction[fraction] for fraction in range(16)] == [0] * 13 + [1] * 3


@pytest.mark.parametrize(
    ("rule", "hidden", "settle"),
    [
        *product(RULES.values(), [(5,), (18,), (4, 3), (3, 4, 3)], [3]),
        *product(RULES.values(), [(5,)], [0, 1, 4]),
        *product([Rule(*flags) for flags in product((False, True), repeat=3)][1:-1], [(4, 3)], [2]),
    ],
    ids=str,
)
def test_it_follows_the_equations_in_floating_point(rule, hidden, settle):
    """Rounding could flip a comparison that is nearly a tie, so such samples are left out."""
    shape = Shape(2, hidden, 2, 2, 1, tc=3, frac_bits=20, weight_bits=22, potential_bits=27, settle=settle)
    layers = tuple(LayerSettings(True, 14 + n % 2, 13 + n) for n in range(shape.layers))
    eta, iota = [2.0**-s.rate for s in layers], [2.0**-s.threshold_rate for s in layers]
    random, unit = np.random.default_rng(0), 2.0**-shape.frac_bits
    compared, corrections = 0, np.zeros(shape.layers)
    for _ in range(300):
        start = random.integers(-(2**20), 2**20, shape.parameters)
        inputs, targets = random.integers(0, 7, 2), random.integers(0, 4, 2)
        trainer = trainer_with(shape, start, rule=rule, reset=24, window=40, dither_mask=511, layers=layers)
        record = trainer.run_recorded(inputs, targets)

        real = split_layers(shape, start * unit)
        weights, thresholds = [m[:, :-1].tolist() for m in real], [m[:, -1].tolist() for m in real]
        oracle = equations.Network(weights, thresholds, 24 / 64, 40 / 64, eta, iota)
        states = [1]
        for _ in range(shape.steps):
            states.append(learning.next_dither(states[-1]))
        levels = [state % 512 / 1024 for state in states[1:]]
        coded = [equations.spikes_of(codes, nc, 3, settle + 3) for codes, nc in ((inputs, 2), (targets, 1))]
        spikes = oracle.train(*coded, settle, rule, levels)
        if oracle.closest_call < 0.005:
            continue

        compared += 1
        assert record.spikes.tolist() == spikes
        assert record.result.tolist() == np.sum(spikes[settle:], axis=0)[-2:].tolist()
        for n, layer in enumerate(split_layers(shape, record.parameters[-1] * unit)):
            # Each correction may be off by the trace's rounding, which stays below 0.1 in seven steps.
            slack = np.array(oracle.errors[n])[:, None] * eta[n] * 0.1
            assert (np.abs(layer[:, :-1] - oracle.W[n]) <= slack).all()
            assert layer[:, -1].tolist() == oracle.theta[n]
            corrections[n] += sum(oracle.errors[n])
    assert compared >= 100
    assert corrections.min() >= 10


def test_the_dither_visits_every_state_but_zero():
    state, period = learning.next_dither(1), 1
    while state != 1:
        state, period = learning.next_dither(state), period + 1
    assert period == 2**16 - 1


def test_values_saturate_and_the_steps_are_counted():
    shape, top = replace(CHAIN, tc=8, settle=8, potential_bits=20), 2 * ONE - 1
    trainer = trainer_with(shape, [-2 * ONE, ONE, 0, top], rule=RULES["paper"], layers=(LayerSettings(),) * 2)
    record = trainer.run_recorded(np.array([8]), np.array([0]))
    # -2 a step passes -8 in step 5: -2, -3.8, -5.5, -6.9, -8.3.
    assert record.potentials[4:, 1].tolist() == [-8 * ONE] * 12
    assert trainer.saturations() == (0, 12)

    trainer = trainer_with(shape, [ONE // 2, 0, -2 * ONE, -2 * ONE], rule=RULES["paper"], window=0)
    record = trainer.run_recorded(np.array([8]), np.array([0]))
    assert record.parameters[0, 2] == -2 * ONE  # the output fired wrongly, but its weight can fall no further
    assert trainer.saturations().weights == 1


def test_inference_and_frozen_layers_change_nothing():
    shape = Shape(2, (20, 6), 1, 3, 3, 5)
    config = Config(shape, epochs=5, freeze_hidden=True)
    codes = np.random.default_rng(0).integers(0, 16, (20, 3))
    trainer = ReferenceTrainer(shape)
    first, *_, last = train(trainer, config, codes[:, :2], codes[:, 2:])
    changed = [(a != b).any() for a, b in zip(first.network.layers, last.network.layers, strict=True)]
    assert changed == [False, False, True]
    trainer.run(codes[:, :2])
    assert (trainer.network().sha256, trainer.network().dither_state) == (
        last.network.sha256,
        last.network.dither_state,
    )


def test_checkpoints_do_not_change_the_result():
    config = Config(Shape(2, (9,), 1, 3, 3, 5), epochs=23)
    codes = np.random.default_rng(0).integers(0, 16, (7, 3))

    def run(**options):
        return list(train(ReferenceTrainer(config.shape), config, codes[:, :2], codes[:, 2:], **options))

    each = run(every=1)
    assert {run(every=23)[-1].network.sha256, run(start=each[10])[-1].network.sha256} == {
        each[-1].network.sha256
    }
    assert each[-1].network.sha256 != initial_network(config).sha256


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([[2]],), "from 0 to 1"),
        (([[-1]],), "from 0 to 1"),
        (([[0.5]],), "integers"),
        (([[1, 1]],), "shape"),
        (([[1]], [[1], [1]]), "shape"),
        (([[1]], None, [1]), "outside"),
    ],
)
def test_codes_that_would_read_out_of_bounds_are_refused(arguments, cause):
    with pytest.raises(SamnetError, match=cause):
        ReferenceTrainer(CHAIN).run(*arguments)


def test_parameters_are_named_by_their_place():
    shape = Shape(1, (3,), 1, 2, 2, 4)
    assert describe_parameter(shape, 2) == "layer 1, neuron 0, threshold"
    assert describe_parameter(shape, 14) == "layer 2, neuron 1, synapse 1"
