"""A kill is a failed check and nothing else, and a mutant that a host can see is never proved equivalent."""

import json

import pytest

from samnet.config import Shape
from samnet.hardware.build import Build
from samnet_flow.cli import main
from samnet_flow.mutation import campaign, equivalence, judge, netlist
from samnet_flow.mutation.divergence import diverge
from samnet_flow.mutation.graph import Builder, Graph
from samnet_flow.mutation.judge import Fate
from samnet_flow.simulation.sources import rtl_sources

TINY = Build(Shape(1, (2,), 1, 1, 1, 2, 12, 14, 16), lanes=1)


def test_a_small_campaign(tmp_path):
    (trial,) = campaign.run_campaign(tmp_path, 4, 1, 1, 1, {"tiny": TINY})
    killed = [mutant for mutant in trial.mutants if trial.fates[mutant.number].status == "killed"]
    assert killed and not campaign.tally([trial])["error"]

    graph = netlist.as_graph(killed, trial.folder)
    seen = diverge(graph, TINY.shape, [0, *(mutant.number for mutant in killed)])
    assert seen[0] == (False, set())
    visible = next(number for number, found in seen.items() if found.at_pins)
    assert not equivalence.is_equivalent(graph, visible, seen[visible].registers, tmp_path, 30)


def test_a_mutant_of_a_memorys_port_is_named(tmp_path):
    mutants = netlist.sample(TINY, rtl_sources(), 6000, 1, tmp_path)
    enables = [mutant for mutant in mutants if mutant.change.startswith("EN") and not mutant.source]
    assert enables and all(mutant.signal for mutant in enables)


def pipeline(shows_only_valid_data):
    """`data` is loaded with `valid`, or in every clock by mutant 1."""
    mutant, valid, value, valid_q, data_q, loads_not, new, old, next_not, shown = range(2, 22, 2)
    gates = [(mutant ^ 1, valid ^ 1), (loads_not ^ 1, value), (loads_not, data_q), (new ^ 1, old ^ 1)]
    gates.append((data_q, valid_q if shows_only_valid_data else 1))
    return Graph({"mutant": [1]}, 3, [valid, next_not ^ 1], ["valid", "data"], gates, [shown])


@pytest.mark.parametrize("guess", [set(), {1}, {0, 1}])
@pytest.mark.parametrize("hidden", [False, True])
def test_a_proof_does_not_rest_on_the_guess_of_what_differs(tmp_path, guess, hidden):
    assert equivalence.is_equivalent(pipeline(hidden), 1, frozenset(guess), tmp_path, 30) == hidden


def counter(bits, wraps=True):
    """Mutant 1 shows only when the counter is full. One that does not wrap stays in its lower half."""
    builder, carry, states = Builder(1, bits), 1, []
    for bit in map(builder.register, range(bits)):
        states.append(
            builder.differ(bit, carry) if wraps or len(states) < bits - 1 else builder.both(bit, carry)
        )
        carry = builder.both(bit, carry)
    shown = builder.both(carry, 2)
    return Graph({"mutant": [1]}, 1, states, ["count"] * bits, list(builder._gates), [shown])


def test_a_search_that_runs_out_of_time_proves_nothing(tmp_path):
    assert not equivalence.is_equivalent(counter(48), 1, frozenset(), tmp_path, 1)


@pytest.mark.parametrize("bits", [3, 6, 9])
@pytest.mark.parametrize("wraps", [False, True])
def test_an_abstraction_proves_only_what_holds_beyond_its_clocks(tmp_path, monkeypatch, bits, wraps):
    monkeypatch.setattr(equivalence, "_SCRIPT", "print_stats")  # as if the whole proof had run out of time
    assert equivalence.is_equivalent(counter(bits, wraps), 1, frozenset(), tmp_path, 30) != wraps


@pytest.mark.parametrize(
    ("second_test", "status"),
    [
        ('<testcase name="B"/>', "survived"),
        ('<testcase name="B"><failure type="Mismatch" message="weight"/></testcase>', "killed"),
        ('<testcase name="B"><failure type="KeyError" message="3"/></testcase>', "error"),
        ('<testcase name="B"><failure type="SimFailure" message="ended"/></testcase>', "error"),
        ("", "error"),
    ],
)
def test_only_a_failed_check_is_a_kill(tmp_path, second_test, status):
    (tmp_path / "sim.log").touch()
    (tmp_path / "results.xml").write_text(f'<testsuite><testcase name="A"/>{second_test}</testsuite>')
    assert judge.read_fate(tmp_path, ["A", "B"]).status == status


@pytest.mark.parametrize(
    ("others", "score", "exit_status"),
    [(["equivalent", "survived"], 0.99, 0), (["error", "survived"], 99 / 101, 1)],
)
def test_only_a_proof_excuses_a_mutant(tmp_path, monkeypatch, others, score, exit_status):
    fates = dict(enumerate(map(Fate, ["killed"] * 99 + others)))
    mutants = [netlist.Mutant(number, "mutate -mode inv -port Y -portbit 0", "", "") for number in fates]
    trial = campaign.Trial("tiny", TINY, tmp_path, mutants, fates)
    monkeypatch.setattr(campaign, "run_campaign", lambda *_: [trial])
    assert main(["mutate", f"--out={tmp_path}"]) == exit_status
    assert json.loads((tmp_path / "mutants.json").read_text())["scores"]["not_equivalent"] == score
