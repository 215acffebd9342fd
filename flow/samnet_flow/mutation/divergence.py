"""Run mutants beside the original under a random host, and see which registers and pins ever differ.

Each bit of a machine word is one mutant. This only guides the proofs: it never decides a mutant's fate.
"""

from collections.abc import Sequence
from itertools import batched
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samnet.compiling import cached_njit
from samnet.config import Shape
from samnet.host.registers import Register
from samnet_flow.mutation.graph import Graph

_CLOCKS = 100_000
_SPELL = 1000  # clocks for which the host keeps one mood
_LANES = 64  # lane 0 is the original

type Words = NDArray[np.uint64]


class Divergence(NamedTuple):
    at_pins: bool
    registers: frozenset[int]


def diverge(graph: Graph, shape: Shape, mutants: Sequence[int]) -> dict[int, Divergence]:
    wishes = np.zeros((_CLOCKS, graph.inputs), np.bool_)
    for name, values in _host(shape).items():
        for bit, variable in enumerate(graph.ports[name]):
            wishes[:, variable - 1] = values >> bit & 1
    gates, ends = np.array(graph.gates, np.uint32), np.array(graph.next_states + graph.outputs, np.uint32)
    found, registers = {}, len(graph.next_states)
    for batch in batched(mutants, _LANES - 1, strict=False):
        selects = np.zeros(graph.inputs, np.uint64)
        for bit, variable in enumerate(graph.ports["mutant"]):
            selects[variable - 1] = sum((mutant >> bit & 1) << lane for lane, mutant in enumerate(batch, 1))
        differences = _simulate(wishes, selects, gates, ends, registers)
        for lane, mutant in enumerate(batch, 1):
            differs = differences >> np.uint64(lane) & np.uint64(1)
            found[mutant] = Divergence(
                bool(differs[registers:].any()), frozenset(np.flatnonzero(differs[:registers]).tolist())
            )
    return found


def _host(shape: Shape) -> dict[str, NDArray[np.int64]]:
    """The inputs of any_host.sv in each clock. Most of what they ask for is sound."""
    random = np.random.default_rng(0)

    def numbers(end: int) -> NDArray[np.int64]:
        return random.integers(end, size=_CLOCKS)

    def often(*shares: float) -> NDArray[np.int64]:
        spells = random.choice(shares, _CLOCKS // _SPELL)
        return (random.random(_CLOCKS) < spells.repeat(_SPELL)).astype(np.int64)

    def addresses() -> NDArray[np.int64]:
        words = np.where(often(0.5, 1), Register.PARAMETERS // 4 + numbers(shape.parameters), numbers(24))
        return np.where(often(0.02), numbers(2**24), 4 * words)

    levels = np.where(often(0.5), shape.input_levels, shape.output_levels)
    weights = (numbers(2**shape.weight_bits) - 2 ** (shape.weight_bits - 1)) >> often(0, 1)
    return {
        "reset": often(0, 0, 0.001, 0.02),
        "code": np.where(often(0.02), numbers(2**16), numbers(2**16) % (levels + 1)),
        "last": often(1 / (shape.inputs + shape.outputs)),
        "write_address": addresses(),
        "read_address": addresses(),
        "data": np.where(often(0.05), numbers(2**32), weights),
        "strobes": np.where(often(0.02), numbers(16), 15),
        "sends": often(0, 0.1, 1),
        "reads": often(0, 0, 0.05),
        **dict.fromkeys(["offers_address", "offers_data"], often(0, 0.1, 1)),
        **{name: often(0.2, 1) for name in ("m_axis_tready", "s_axil_bready", "s_axil_rready")},
    }


@cached_njit
def _simulate(
    wishes: NDArray[np.bool_],
    selects: Words,
    gates: NDArray[np.uint32],
    ends: NDArray[np.uint32],
    states: int,
) -> Words:
    """For each next state and output in `ends`, the lanes in which it ever differs from lane 0."""
    inputs, zero, one = len(selects), np.uint64(0), np.uint64(1)
    first_gate = 1 + inputs + states
    values = np.zeros(2 * (first_gate + len(gates)), np.uint64)  # by literal
    values[1::2] = ~zero
    latest, differences = np.zeros(len(ends), np.uint64), np.zeros(len(ends), np.uint64)
    for wish in wishes:
        for number in range(inputs + states):
            value = (
                latest[number - inputs] if number >= inputs else ~zero if wish[number] else selects[number]
            )
            values[2 * number + 2], values[2 * number + 3] = value, ~value
        for number in range(len(gates)):
            value = values[gates[number, 0]] & values[gates[number, 1]]
            literal = np.uint64(2 * (first_gate + number))
            values[literal], values[literal + one] = value, ~value
        for number in range(len(ends)):
            latest[number] = value = values[ends[number]]
            differences[number] |= value ^ (zero - (value & one))
    return differences
