"""Which lanes and neuron circuits a variant's name gives."""

import pytest

from samnet.config import NARROW, Shape
from samnet.errors import SamnetError
from samnet.hardware.devices import DEVICES
from samnet.hardware.variants import find_variant

WIDE_HIDDEN = Shape(2, (40,), 1, 5, 5, 20)
WIDE_INPUT = Shape(61, (16,), 2, 1, 1, 8, **NARROW)


@pytest.mark.parametrize("name", ["folded:7", "folded:10", "folded:10x2", "parallel"])
def test_a_build_names_the_variant_that_gives_it(name):
    assert find_variant(name.upper()).build(WIDE_HIDDEN).variant_name == name


@pytest.mark.parametrize(
    "name", ["folded:0", "folded:257", "folded:3x2", "folded:6x3", "folded:x2", "tiny:2"]
)
def test_impossible_counts_are_refused(name):
    with pytest.raises(SamnetError, match="folded:Nx2 for an even N"):
        find_variant(name)


def test_a_second_circuit_is_built_only_where_hidden_neurons_set_the_pace():
    folded = find_variant(None, DEVICES["up5k"])
    assert (folded.build(WIDE_HIDDEN).circuits, folded.build(WIDE_INPUT).circuits) == (2, 1)
