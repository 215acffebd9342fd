"""A user's equations in place of the reference's own."""

import subprocess
import sys
import threading

import numpy as np
import pytest

from samnet import use_model
from samnet.config import RULES, Config, LayerSettings, Settings, Shape
from samnet.errors import SamnetError
from samnet.network import initial_network
from samnet.provenance import Provenance
from samnet.reference import contracts, neuron
from samnet.reference.replacing import REPLACEABLE, Rebuilt
from samnet.reference.trainer import ReferenceTrainer
from samnet.reference.user_model import UserModel, model_in_use
from tests.paths import ROOT

SHAPE = Shape(2, (17, 5), 2, 2, 3, 6)
REFRACTORY = ROOT / "examples/refractory/neuron.py"

# The built-in equations again, in the ways that people write them.
SAME = """
import numpy as np
import samnet.reference.learning
from samnet.reference import neuron
from samnet.reference.neuron import next_trace

SIGNS = np.array([1, 0, -1])

def clip(value, bits):
    top = 2 ** (bits - 1)
    if -top <= value < top:
        return value, False
    return (top - 1 if value > 0 else -top), True

def scaling(factor):
    def scaled(value):
        return value * factor // 32
    return scaled

leak = scaling(29)

def fire(potential, drive, threshold, reset, bits):
    return neuron.fire(potential, drive, threshold, reset, bits)

def next_weight(weight, error, step, bits):
    return clip(weight + SIGNS[error + 1] * step, bits)

def count_error(surplus, spike, teacher, last_step):
    surplus += spike - teacher
    if abs(surplus) <= (0 if last_step else 1):
        return 0, surplus
    return (1, surplus - 1) if surplus > 0 else (-1, surplus + 1)

def next_dither(state):
    return samnet.reference.learning.next_dither(state)
"""

# Every neuron fires in step 2 alone and claims to saturate if its threshold is 1, as padding's is.
CLOCKWORK = """
def cell(potential, state, drive, threshold, reset, bits, frac_bits):
    return state == 2, 0, 0, state + 0x10001, threshold == 1
"""

DECAY = """
def weight_step(trace, rate, frac_bits, rounding):
    return 0

def next_weight(weight, error, step, bits):
    return max(weight - abs(error), -2 ** (bits - 1)), 0
"""


def model(text):
    return UserModel("mine.py", text)


def trained(rule="dither", samples=40):
    random, trainer = np.random.default_rng(0), ReferenceTrainer(SHAPE)
    trainer.load(initial_network(Config(SHAPE)))
    trainer.configure(Settings(RULES[rule], layers=(LayerSettings(True, 9, 10),) * 4))
    inputs, targets = (random.integers(13, size=(samples, 2)) for _ in range(2))
    trainer.run(inputs, targets)
    return trainer, trainer.run_recorded(inputs[0].astype(np.uint16))


@pytest.mark.parametrize("rule", RULES)
def test_the_same_equations_in_plain_python_give_the_same_bits(rule):
    with use_model(model(SAME)):
        ours, _ = trained(rule)
    built_in, _ = trained(rule)
    assert ours.network().sha256 == built_in.network().sha256 != initial_network(Config(SHAPE)).sha256
    assert (ours.saturations(), ours.activity()) == (built_in.saturations(), built_in.activity())


def test_a_rule_reaches_the_weights_of_silent_senders_too():
    with use_model(model(DECAY)):
        layers = trained()[0].network().layers
    for ours, first in zip(layers, initial_network(Config(SHAPE)).layers, strict=True):
        decays = (first - ours)[:, :-1]
        assert decays.any()
        assert (decays == decays[:, :1]).all()


def test_a_refractory_neuron_rests_and_the_choice_ends_with_its_block():
    def fires_twice_running():
        spikes = trained()[1].spikes[:, SHAPE.sizes[0] :]
        return (spikes[1:] & spikes[:-1]).any()

    with use_model(REFRACTORY):
        assert not fires_twice_running()
        with use_model(None):
            assert fires_twice_running()
        assert model_in_use()
    assert fires_twice_running()


def test_state_has_16_bits_starts_at_zero_and_padding_stays_silent():
    with use_model(model(CLOCKWORK)):
        trainer, record = trained(samples=3)
    spikes = record.spikes[:, SHAPE.sizes[0] :]
    assert spikes[2].all()
    assert spikes.sum() == spikes.shape[1]
    assert trainer.activity().spikes[1:] == SHAPE.sizes[1:]
    assert trainer.saturations().potentials == 0


def test_python_callers_follow_the_model_on_numbers_and_arrays():
    with use_model(model("def leak(value):\n return value // 2 if value > 0 else 0")):
        assert neuron.leak(np.array([[-8, 8]])).tolist() == [[0, 4]]
        assert neuron.fire(100, 1, 50, 7, 24) == (1, 1, 44, 0)
    assert neuron.leak(32) == 29


def test_cached_code_is_keyed_on_values_from_outside_the_file(monkeypatch):
    text = "import os\nSHIFT = int(os.environ['SHIFT'])\ndef leak(value):\n return value >> SHIFT"
    keys = []
    for shift in "121":
        monkeypatch.setenv("SHIFT", shift)
        keys.append(Rebuilt(model(text))._key.digest())
    assert keys[0] == keys[2] != keys[1]


def test_threads_with_different_models_take_turns():
    first, second, seen = model(SAME), model(CLOCKWORK), []

    def other():
        with use_model(second):
            seen.append(model_in_use())

    with use_model(first):
        (thread := threading.Thread(target=other)).start()
        thread.join(0.2)
        seen.append(model_in_use())
    thread.join()
    assert (seen, model_in_use()) == ([first, second], None)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "replaces nothing in the model; define one or more of .*leak"),
        ("from samnet.reference.neuron import leak", "replaces nothing"),
        ("def leak(v): return v\ndef next_weights(): pass", "is it next_weight"),
        ("def leak(v, a): return v", r"must take \(value\), not \(v, a\)"),
        ("def leak(v): return v * 0.9", "return whole numbers"),
        ("def leak(v):\n if v: return v", "returns None"),
        ("def leak(v:", "mine.py, line 1"),
        ("\nimport absent", "mine.py, line 2: ModuleNotFoundError"),
        ("def leak(v):\n return 1 // v", "line 2: ZeroDivisionError"),
        ("def fire(v, d, t, r, b): return 0, 0, 0", "a tuple of 4"),
        ("def fire(v, d, t, r, b): return 2, 0, 0, 0", "outside the range"),
        ("def next_weight(w, e, s, b): return w - e * s, 0", "outside the range"),
        ("def next_weight(w, e, s, b): return w - (w >> 10), 0", "a change where there is no error"),
        ("def next_threshold(t, e, s, b): return max(t - 1, 0), 0", "a change where there is no error"),
        ("def hidden_error(f, l, x, m, w, b): return x", "where the layer above has none"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(SamnetError, match=message), use_model(model(text)):
        pass
    assert model_in_use() is None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "from fractions import Fraction\ndef leak(v): return int(v * Fraction(29, 32))",
            "cannot be compiled",
        ),
        ("def leak(v): return v if v != 123457 else 0.5", "can return float64"),
    ],
)
def test_what_numba_refuses_is_named_in_one_line(text, message):
    with pytest.raises(SamnetError, match=f"^leak in mine.py {message}[^\n]*$"), use_model(model(text)):
        trained()


def test_the_built_in_equations_keep_the_contracts():
    assert contracts._SIGNATURES.keys() == REPLACEABLE.keys()
    contracts.check(model(""), REPLACEABLE)


def test_a_record_takes_only_the_file_that_it_names(tmp_path):
    (tmp_path / "copy.py").write_bytes(b"\xef\xbb\xbf" + REFRACTORY.read_bytes().replace(b"\n", b"\r\n"))
    with use_model(REFRACTORY):
        record = Provenance.from_dict(Provenance.now().to_dict())
        with pytest.raises(SamnetError, match="drop --model"):
            Provenance().require_model()
    with use_model(tmp_path / "copy.py"):
        record.require_model()
    with pytest.raises(SamnetError, match=r"neuron\.py .* name that file with --model"):
        record.require_model()
    with use_model(model(SAME)), pytest.raises(SamnetError, match=r"mine\.py .* differs"):
        record.require_model()


def test_a_fresh_process_finds_every_equation_that_a_model_replaces(tmp_path):
    model = tmp_path / "model.py"
    model.write_text(
        "def leak(value): return value >> 1\ndef weight_step(trace, rate, frac_bits, rounding): return 0\n"
    )
    program = (
        "import samnet, sys\n"
        "with samnet.use_model(sys.argv[1]):\n"
        "    from samnet.reference import learning, neuron\n"
        "    print(neuron.leak(64), learning.weight_step(64, 8, 14, 8))"
    )
    assert subprocess.check_output([sys.executable, "-c", program, model], text=True).split() == ["32", "0"]
