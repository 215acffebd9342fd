"""The test plan of testplan.toml: each feature, its tests, and the bins that those tests must fill."""

import re
import tomllib
from dataclasses import dataclass
from itertools import product
from pathlib import Path

ENGINES = ("folded", "parallel")


@dataclass(frozen=True)
class Feature:
    name: str
    requirement: str
    tests: tuple[str, ...]
    benches: tuple[str, ...]
    bins: tuple[str, ...]
    engines: tuple[str, ...]  # each must fill every bin
    frames: bool = False  # only a core with frames has it
    mailbox: bool = False  # only a core behind the mailbox has it


def load_plan() -> list[Feature]:
    plan = tomllib.loads(Path(__file__).parent.with_name("testplan.toml").read_text(encoding="utf-8"))
    return [
        Feature(
            entry["name"],
            entry["requirement"],
            tuple(entry["tests"]),
            tuple(entry.get("benches", ())),
            tuple(expand(*entry["bins"])),
            tuple(entry.get("engines", ENGINES)),
            entry.get("frames", False),
            entry.get("mailbox", False),
        )
        for entry in plan["feature"]
    ]


def planned_bins(feature: str) -> tuple[str, ...]:
    return next(entry.bins for entry in load_plan() if entry.name == feature)


def expand(*patterns: str) -> list[str]:
    """As a shell does: a.{b,c} is a.b and a.c, and {1..3} is 1, 2 and 3."""

    def choices(group: str) -> list[str]:
        first, dots, last = group.partition("..")
        return list(map(str, range(int(first), int(last) + 1))) if dots else group.split(",")

    parts = ([choices(group) for group in re.split("[{}]", pattern)] for pattern in patterns)
    return ["".join(words) for groups in parts for words in product(*groups)]


def bins_file(run_dir: Path, test: str) -> Path:
    """Where a test that has passed leaves its counts."""
    return run_dir / f"{test}.bins.json"
