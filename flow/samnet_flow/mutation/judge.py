"""Run the core's tests on mutants, and tell a kill from a tool's error."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from samnet.errors import SamnetError
from samnet.hardware.build import Build
from samnet_flow.launcher import LOG_FILE, RESULTS_FILE, SimulationError, launch
from samnet_flow.mutation.netlist import HDL
from samnet_flow.simulation.results import read_outcomes
from samnet_flow.simulation.sources import RTL
from samnet_tb.env import bench

_MODULES = ("random_tests", "register_tests", "subtle_tests", "directed_tests")
_FRAME_MODULES = ("frame_tests", "long_tests")
_BENCH_ASSERTION = re.compile(r"%(?:Error|Fatal).*Assertion failed in \S*samnet_bench(\S*): (.*)")
# An outcome's message starts with the exception's name, unless that is an assertion.
_CRASH = re.compile(r"(?!Mismatch)[A-Z]\w*(Error|Exception|Failure|Exit)\b")


class Fate(NamedTuple):
    status: str  # killed, survived, equivalent (by proof) or error
    detail: str = ""
    seed: int = 0  # of the last tests that it met


def run_tests(
    core: Build, netlist: Path, mutants: Sequence[int], seed: int, run_dir: Path
) -> dict[int, Fate]:
    """Raises unless the same build, with the same seed, passes every test without a mutation."""
    modules = [*_MODULES, *(_FRAME_MODULES if core.shape.frames else ())]
    try:
        baseline = launch(
            "verilator",
            bench.TOPLEVEL,
            [RTL / "samnet_pkg.sv", netlist, HDL / "mutated_core.sv", *bench.SOURCES],
            ",".join(["samnet_tb.mutation.forks", *(f"samnet_tb.core_tests.{name}" for name in modules)]),
            public=["samnet_counter"],
            run_dir=run_dir,
            parameters=core.rtl_parameters(),
            defines=bench.DEFINES,
            seed=seed,
            env={"SAMNET_MUTANTS": " ".join(map(str, mutants)), "COCOTB_MAX_FAILURES": 1},
            timeout=None,
        )
    except SimulationError as error:
        raise SamnetError(f"the tests fail without any mutation, so there is no score: {error}") from None
    return {mutant: read_fate(run_dir / str(mutant), baseline.passed) for mutant in mutants}


def read_fate(folder: Path, tests: Sequence[str]) -> Fate:
    outcomes = read_outcomes(folder / RESULTS_FILE)
    log = (folder / LOG_FILE).read_text(encoding="utf-8", errors="replace")
    if found := _BENCH_ASSERTION.search(log):
        return Fate(
            "killed", "an assertion in the RTL" if "u_mutants" in found[1] else f"the bench: {found[2]}"
        )
    if [test.name for test in outcomes if test.status == "passed"] == list(tests):
        return Fate("survived")
    first = next((test for test in outcomes if test.status != "passed"), None)
    if first and first.status == "failure" and not _CRASH.match(first.message):
        return Fate("killed", f"{first.name}: {first.message.removeprefix('Mismatch: ')}")
    return Fate("error", f"{first.message if first else 'the simulator died'}; see {folder / LOG_FILE}")
