"""A whole mutation run: sample, test, and look into what survives."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from samnet.config import Shape
from samnet.hardware.build import Build
from samnet_flow.experiments.executor import run_tasks
from samnet_flow.mutation import equivalence, judge, netlist
from samnet_flow.mutation.divergence import Divergence, diverge
from samnet_flow.mutation.graph import Graph
from samnet_flow.mutation.judge import Fate
from samnet_flow.mutation.netlist import Mutant
from samnet_flow.simulation.sources import rtl_sources

# Small, yet with layers that end in mid-block, potentials that can saturate, and samples long enough for a
# trace to reach its top bit.
CORES = {
    "folded": Build(Shape(2, (5,), 2, 3, 2, 7, 14, 16, 18, settle=9), lanes=2, single_port=True),
    "folded-deep": Build(Shape(2, (7, 5), 2, 3, 2, 9, 16, 18, 20), lanes=3),
    "folded-frames": Build(
        Shape(3, (5,), 3, 1, 1, 5, 14, 16, 18, settle=3, frames=True), lanes=4, circuits=2
    ),
    "parallel": Build(Shape(2, (3, 2), 2, 2, 1, 9, 16, 18, 20), lanes=0),
}
# CPU seconds. Most proofs take under one, and a mutant that more tests would kill should not cost a long one.
_QUICK_PROOF, _LONG_PROOF = 8, 90


@dataclass
class Trial:
    """One build of the core, its mutants, and what has become of them so far."""

    name: str
    core: Build
    folder: Path
    mutants: list[Mutant]
    fates: dict[int, Fate] = field(default_factory=dict)

    @property
    def alive(self) -> list[Mutant]:
        return [m for m in self.mutants if self.fates.get(m.number, Fate("survived")).status == "survived"]


def run_campaign(
    out: Path, count: int, sampling_seed: int, test_seeds: int, jobs: int | None, cores: Mapping[str, Build]
) -> list[Trial]:
    trials = []
    for index, (name, core) in enumerate(cores.items()):
        folder, share = out.absolute() / name, len(range(index, count, len(cores)))
        mutants = netlist.sample(core, rtl_sources(), share, sampling_seed, folder)
        netlist.plant(mutants, folder)
        trials.append(Trial(name, core, folder, mutants))
        print(f"planted {len(mutants)} mutants in the {name} core, {core.shape}", flush=True)

    _test(trials, 0, jobs)
    _prove(trials, _QUICK_PROOF, jobs)
    for seed in range(1, test_seeds):
        if any(trial.alive for trial in trials):
            _test(trials, seed, jobs)
    if any(trial.alive for trial in trials):
        _prove(trials, _LONG_PROOF, jobs)
    return trials


def tally(trials: Sequence[Trial]) -> Counter[str]:
    return Counter(fate.status for trial in trials for fate in trial.fates.values())


def _test(trials: Sequence[Trial], seed: int, jobs: int | None) -> None:
    batches = []
    for trial in trials:
        numbers = [mutant.number for mutant in trial.alive]
        parts = min(jobs or os.cpu_count() or 1, -(-len(numbers) // 16))  # each part pays for a baseline
        batches += [(trial, numbers[part::parts], seed) for part in range(parts)]
    for (trial, *_), fates in run_tasks(_run_batch, batches, jobs=jobs):
        trial.fates |= {number: fate._replace(seed=seed) for number, fate in fates.items()}
    _tell(f"after test seed {seed}", trials)


def _run_batch(batch: tuple[Trial, list[int], int]) -> dict[int, Fate]:
    trial, numbers, seed = batch
    run_dir = trial.folder / "tests" / f"seed{seed}-from{numbers[0]}"
    return judge.run_tests(trial.core, trial.folder / netlist.MUTANTS, numbers, seed, run_dir)


def _prove(trials: Sequence[Trial], seconds: int, jobs: int | None) -> None:
    for trial in filter(lambda trial: trial.alive, trials):
        graph = netlist.as_graph(trial.alive, trial.folder)
        seen = diverge(graph, trial.core.shape, [mutant.number for mutant in trial.alive])
        prove = partial(_prove_one, graph, trial.folder, seconds)
        for (number, _), fate in run_tasks(prove, seen.items(), jobs=jobs):
            trial.fates[number] = fate._replace(seed=trial.fates[number].seed)
    _tell(f"after proofs of up to {seconds} s", trials)


def _prove_one(graph: Graph, folder: Path, seconds: int, survivor: tuple[int, Divergence]) -> Fate:
    number, seen = survivor
    if seen.at_pins:
        return Fate("survived", "(a random host sees it at the pins, so a test is missing)")
    if equivalence.is_equivalent(
        graph, number, seen.registers, folder / "equivalence" / str(number), seconds
    ):
        return Fate("equivalent")
    return Fate("survived", "(a random host sees no difference, but it was not proved equivalent)")


def _tell(when: str, trials: Sequence[Trial]) -> None:
    print(f"{when}: {', '.join(f'{n} {status}' for status, n in tally(trials).most_common())}", flush=True)
