"""Runs seeds, merges their coverage, and gives the verdict."""

import shlex
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import NamedTuple

from tqdm import tqdm

from samnet_flow.experiments.executor import run_tasks
from samnet_flow.regress import code_coverage
from samnet_flow.regress.cases import Case
from samnet_flow.regress.code_coverage import CodeCoverage, Point
from samnet_flow.regress.user_tests import UserTests
from samnet_flow.regress.worker import WHOLE_SEED, SeedResult, Sources, run_seed
from samnet_flow.simulation.results import Outcome
from samnet_tb.env.plan import Feature, load_plan

TARGETS = {"line": 100, "branch": 100, "toggle": 95, "functional": 100}  # per cent


class Gate(NamedTuple):
    name: str
    hit: int
    total: int

    @property
    def target(self) -> int:
        return TARGETS[self.name]

    @property
    def met(self) -> bool:
        return self.total > 0 and 100 * self.hit >= self.target * self.total

    @property
    def share(self) -> str:
        """Rounded down, so that 100.0% means all."""
        return f"{1000 * self.hit // self.total / 10:.1f}%" if self.total else "not measured"


class Failure(NamedTuple):
    case: Case
    outcome: Outcome
    command: str


@dataclass
class Regression:
    sources: Sources
    user_rtl: list[str]
    replay_command: Sequence[str]  # lacking only the seed and the test
    gated: bool  # a missed coverage target fails the run
    user_tests: UserTests = field(default_factory=UserTests)
    results: dict[Case, SeedResult] = field(default_factory=dict)
    points: Counter[Point] = field(default_factory=Counter)
    seeds_left_out: int = 0

    def run(self, cases: list[Case], most_failures: int, scheduler: str | None, jobs: int | None) -> None:
        finished = run_tasks(
            partial(run_seed, self.sources, self.user_rtl, self.user_tests),
            cases,
            scheduler=scheduler,
            jobs=jobs,
        )
        with closing(finished), tqdm(total=len(cases), unit="seed", leave=False, disable=None) as bar:
            for case, result in finished:
                self.add(case, result)
                bar.update()
                if len(self.failures) >= most_failures:
                    break
        self.seeds_left_out = len(cases) - len(self.results)

    def replay(self, case: Case, test: str | None, waves: bool) -> None:
        run = partial(run_seed, self.sources, self.user_rtl, self.user_tests, case, keep=True, waves=waves)
        if test is None:
            self.add(case, run())
            return
        result = run(tests=[test])
        if not result.failed:  # it may fail only on what the tests before it leave in the core
            in_turn = run()
            if any(outcome.name == test for outcome in in_turn.failed):
                result = in_turn
        self.add(case, result)

    def add(self, case: Case, result: SeedResult) -> None:
        self.points.update(result.points)
        self.results[case] = replace(result, points=Counter())

    @property
    def outcomes(self) -> list[tuple[Case, Outcome]]:
        in_order = sorted(self.results, key=lambda case: case.seed)
        return [(case, outcome) for case in in_order for outcome in self.results[case].outcomes]

    @property
    def failures(self) -> list[Failure]:
        return [
            Failure(case, outcome, self.command_for(case, outcome.name))
            for case, outcome in self.outcomes
            if outcome in self.results[case].failed
        ]

    def command_for(self, case: Case, test: str) -> str:
        which = [] if test == WHOLE_SEED else ["--test", test]
        return shlex.join([*self.replay_command, "--seed", str(case.seed), *which])

    @cached_property
    def code(self) -> CodeCoverage:
        return code_coverage.judge(self.points, self.sources, code_coverage.load_waivers())

    @cached_property
    def functional(self) -> dict[Feature, dict[tuple[str, str], int]]:
        """For each feature: the hits of its own tests and the user's, by bin and engine."""
        hits: Counter[tuple[str, str, str]] = Counter()
        for case, result in self.results.items():
            for test, bins in result.bins.items():
                hits.update({(test, name, case.variant.engine): count for name, count in bins.items()})
        return {
            feature: {
                (name, engine): sum(
                    hits[test, name, engine] for test in (*feature.tests, *self.user_tests.names)
                )
                for name in feature.bins
                for engine in feature.engines
            }
            for feature in load_plan()
        }

    @cached_property
    def user_bins(self) -> dict[str, Counter[str]]:
        """For each of the user's tests: every bin that it hit, in the plan or not."""
        hits: dict[str, Counter[str]] = {test: Counter() for test in self.user_tests.names}
        for result in self.results.values():
            for test in hits.keys() & result.bins.keys():
                hits[test].update(result.bins[test])
        return hits

    @cached_property
    def gates(self) -> list[Gate]:
        counts = [count for bins in self.functional.values() for count in bins.values()]
        return [
            *(Gate(kind, *self.code.counts(kind)) for kind in code_coverage.KINDS),
            Gate("functional", sum(map(bool, counts)), len(counts)),
        ]

    @property
    def missed_gates(self) -> list[Gate]:
        return [gate for gate in self.gates if self.gated and not gate.met]

    @property
    def passed(self) -> bool:
        return bool(self.results) and not self.failures and not self.missed_gates
