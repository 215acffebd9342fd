"""A whole mutation run: sample, test, and look into what survives."""

import os
import shutil
import tomllib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from samnet.config import Shape
from samnet.hardware.variants import Variant
from samnet_flow.experiments.executor import run_tasks
from samnet_flow.mutation import equivalence, judge, netlist
from samnet_flow.mutation.judge import Fate
from samnet_flow.mutation.netlist import Mutant, Subject
from samnet_flow.simulation.sources import rtl_sources

# Small, yet with two hidden layers, rows that end in mid-word, potentials that can saturate, and a window
# long enough for a trace to reach its top bit.
SUBJECTS = (
    Subject(Variant("folded", lanes=3), Shape(2, (5, 4), 2, 2, 2, 9, 16, 18, 20)),
    Subject(Variant("parallel", lanes=0), Shape(2, (3, 2), 2, 2, 1, 9, 16, 18, 20)),
)


@dataclass
class Trial:
    """One build of the core, its mutants, and what has become of them so far."""

    subject: Subject
    folder: Path
    mutants: list[Mutant]
    fates: dict[int, Fate] = field(default_factory=dict)

    @property
    def alive(self) -> list[Mutant]:
        return [m for m in self.mutants if self.fates.get(m.number, Fate("survived")).status == "survived"]


def run_campaign(
    out: Path, count: int, sampling_seed: int, test_seeds: int, jobs: int | None, subjects: Sequence[Subject]
) -> list[Trial]:
    trials = []
    for index, subject in enumerate(subjects):
        folder = out.absolute() / subject.variant.name
        for ours in ("tests", "equivalence"):
            shutil.rmtree(folder / ours, ignore_errors=True)
        share = len(range(index, count, len(subjects)))
        trials.append(
            Trial(subject, folder, netlist.sample(subject, rtl_sources(), share, sampling_seed, folder))
        )
        netlist.build(trials[-1].mutants, folder)
        print(
            f"planted {len(trials[-1].mutants)} mutants in the {subject.variant.name} core, {subject.shape}"
        )

    _test(trials, 0, jobs)
    survivors = [(trial, mutant) for trial in trials for mutant in trial.alive]
    for (trial, mutant), proved in run_tasks(_prove, survivors, jobs=jobs):
        if proved:
            trial.fates[mutant.number] = Fate("equivalent")
    _tell("after the proofs", trials)
    for seed in range(1, test_seeds):
        if any(trial.alive for trial in trials):
            _test(trials, seed, jobs)
    for trial in trials:
        excuse(trial)
    return trials


def excuse(trial: Trial) -> None:
    """Marks the survivors that harmless.toml accounts for."""
    entries = tomllib.loads((netlist.HDL / "harmless.toml").read_text(encoding="utf-8"))["mutant"]
    reasons = {(e["variant"], e["source"], e["signal"], e["change"]): e["reason"] for e in entries}
    for mutant in trial.alive:
        if reason := reasons.get((trial.subject.variant.name, mutant.source, mutant.signal, mutant.change)):
            trial.fates[mutant.number] = Fate("harmless", reason)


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
    return judge.run_tests(trial.subject, trial.folder / netlist.MUTANTS, numbers, seed, run_dir)


def _prove(survivor: tuple[Trial, Mutant]) -> bool:
    trial, mutant = survivor
    return equivalence.is_equivalent(mutant, trial.folder)


def _tell(when: str, trials: Sequence[Trial]) -> None:
    print(f"{when}: {', '.join(f'{n} {status}' for status, n in tally(trials).most_common())}", flush=True)
