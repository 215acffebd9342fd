import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from samnet.reference import nfr
from samnet_flow.cli import main
from tests.model.reference import equations


@pytest.mark.parametrize(
    ("value", "first_neuron", "second_neuron"),
    [
        ("0.02", "1000010000", "0000000000"),
        ("0.03", "1001001000", "0000000000"),
        ("0.13", "1111111111", "1001001000"),
    ],
)
def test_the_papers_examples(capsys, value, first_neuron, second_neuron):
    assert main(["encode", value, "--nc", "10", "--tc", "10"]) == 0
    window = [f"{first}{second}00000000" for first, second in zip(first_neuron, second_neuron, strict=True)]
    assert capsys.readouterr().out.splitlines() == window * 2


@given(st.integers(1, 8), st.integers(1, 40), st.data())
def test_spikes_follow_the_equations_and_decode_to_the_code(nc, tc, data):
    code = data.draw(st.integers(0, nc * tc))
    spikes = nfr.encode(code, nc, tc)
    assert spikes.tolist() == equations.nfr(code, nc, tc)
    assert spikes[tc:].sum() == code


def test_every_hundredth_is_its_own_code():
    assert nfr.to_codes(np.arange(101) / 100, 100).tolist() == list(range(101))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["1.5"], "from 0 to 1"),
        (["nan"], "from 0 to 1"),
        (["0.5", "--tc", "0"], "tc must"),
        (["1", "--nc=0"], "nc must"),
    ],
)
def test_encode_names_what_is_wrong(capsys, arguments, cause):
    assert main(["encode", *arguments]) == 1
    assert cause in capsys.readouterr().err
