"""Prove that no host can tell a mutant from the original.

Two whole cores are too much for PDR. So the mutant keeps only the registers that are known to differ, and
shares the others with the original. The claims are that the pins agree, and that each shared register would
have been given the same value. By induction over the clocks, these prove that the sharing changed nothing.
"""

import re
from functools import reduce
from pathlib import Path

from samnet_flow.mutation.graph import Builder, Graph
from samnet_flow.proofs import abc
from samnet_flow.tools.process import ToolError

_ROUNDS = 8
_SCRIPT = "scleanup; dc2; pdr -yt"
_ABSTRACTED = "scleanup; dc2; orpos; &get; &gla -F {clocks}; &gla_derive; &put; pdr"
_DEPTHS = (32, 64, 128)  # clocks


def is_equivalent(graph: Graph, mutant: int, differing: frozenset[int], folder: Path, seconds: int) -> bool:
    """False means only that no proof was found, in `seconds` of CPU time for each guess.

    `differing` is the first guess, on which the result does not rest.
    """
    folder.mkdir(parents=True, exist_ok=True)
    own = set(differing) | _unobservable(graph)
    for _ in range(_ROUNDS):
        claims = _write_claims(graph, mutant, sorted(own), folder / "claims.aig")
        if not claims:
            return True
        output = abc.run("claims", _SCRIPT, folder, seconds)
        failed = {failure.assertion for failure in abc.failures(output, claims)}
        if "" in failed:
            return False
        if not failed:
            return bool(re.search(abc.PDR_PROVED, output)) or _holds_on_abstraction(folder, seconds)
        own |= {number for number, name in enumerate(graph.register_names) if name in failed}
    return False


def _holds_on_abstraction(folder: Path, seconds: int) -> bool:
    """Keeps only the gates that the claims need in the first clocks, and lets all the others take any value.

    That spares PDR the arithmetic where a claim rests on the schedule. A failure may be a false alarm.
    """
    for clocks in _DEPTHS:
        try:
            output = abc.run("claims", _ABSTRACTED.format(clocks=clocks), folder, seconds)
        except ToolError:  # &gla aborts on a claim that plainly fails
            return False
        if not abc.failures(output, ["any claim"]):
            return bool(re.search(abc.PDR_PROVED, output))
    return False


def _unobservable(graph: Graph) -> set[int]:
    """The registers from which no path leads to the pins."""
    first_register = 1 + graph.inputs
    sources = [*[()] * first_register, *((state,) for state in graph.next_states), *graph.gates]
    reached, waiting = set(), list(graph.outputs)
    while waiting:
        if (variable := waiting.pop() >> 1) not in reached:
            reached.add(variable)
            waiting += sources[variable]
    return {number for number in range(len(graph.next_states)) if first_register + number not in reached}


def _write_claims(graph: Graph, mutant: int, own: list[int], file: Path) -> list[str]:
    """Names each claim that is not plainly true: by its register, or with "" for the pins."""
    registers = len(graph.next_states)
    builder = Builder(graph.inputs, registers + len(own))

    def inputs(select: int) -> list[int]:
        bits = {variable: select >> bit & 1 for bit, variable in enumerate(graph.ports["mutant"])}
        return [bits.get(variable, 2 * variable) for variable in range(1, graph.inputs + 1)]

    places = {number: place for place, number in enumerate(own, registers)}
    states, pins = builder.copy(graph, inputs(0), [builder.register(n) for n in range(registers)])
    mutated_states, mutated_pins = builder.copy(
        graph, inputs(mutant), [builder.register(places.get(n, n)) for n in range(registers)]
    )
    faults = {"": reduce(builder.either, map(builder.differ, pins, mutated_pins, strict=True))}
    for number, name in enumerate(graph.register_names):
        if number not in places:
            differs = builder.differ(states[number], mutated_states[number])
            faults[name] = builder.either(faults.get(name, 0), differs)
    faults = {name: literal for name, literal in faults.items() if literal}
    builder.write(file, [*states, *(mutated_states[number] for number in own)], list(faults.values()))
    return list(faults)
