"""Runs one seed. What goes in and what comes out is contents, since a worker may be on another machine."""

import json
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from samnet_flow.launcher import HDL_ERROR, SimulationError, launch
from samnet_flow.regress.cases import Case
from samnet_flow.regress.code_coverage import Point, read_points
from samnet_flow.regress.user_tests import UserTests
from samnet_flow.simulation.hdl_text import portable
from samnet_flow.simulation.results import Outcome
from samnet_flow.simulation.simulators import COVERAGE_FILE
from samnet_flow.tools import cache
from samnet_flow.tools.process import ToolTimeout
from samnet_tb.env import bench
from samnet_tb.env.plan import bins_file

WHOLE_SEED = "simulation"  # stands for a test's name in a failure that belongs to none

_UNMEASURED = "`verilator_config\n" + "".join(
    f'coverage_off -file "*/{file.name}"\n' for file in (*bench.SOURCES, *bench.MAILBOX_SOURCES)
)

Sources = dict[str, bytes]  # by relative path, in compilation order


@dataclass(frozen=True)
class SeedResult:
    outcomes: tuple[Outcome, ...]
    bins: dict[str, dict[str, int]]  # of each test that passed
    points: Counter[Point]  # empty unless Verilator ran and every test passed
    files: dict[str, bytes]  # the run's folder, if it failed or was to be kept

    @property
    def failed(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.status in ("failure", "error")]


def pack_sources(files: Sequence[Path]) -> Sources:
    """A numbered folder each, as a user's file may share its name with another."""
    return {f"{number}/{file.name}": portable(file) for number, file in enumerate(files)}


def run_seed(
    sources: Sources,
    user_rtl: Sequence[str],
    user_tests: UserTests,
    case: Case,
    *,
    tests: Sequence[str] = (),
    keep: bool = False,
    waves: bool = False,
) -> SeedResult:
    """A build that fails raises ToolError. All other failures are outcomes.

    `user_rtl` is not read: it goes into a failure's evidence, for `samnet waves`.
    """
    measured = case.simulator == "verilator"
    folder = _unpacked({**sources, "unmeasured.vlt": _UNMEASURED.encode()})
    files = [folder / name for name in ["unmeasured.vlt"] * measured + [*sources]]
    with tempfile.TemporaryDirectory() as name:
        run_dir = Path(name)
        try:
            outcomes = launch(
                case.simulator,
                bench.TOPLEVEL,
                [*files, *bench.sources(case.bus)],
                ",".join([*case.modules(tests), *user_tests.modules]),
                run_dir=run_dir,
                parameters=case.build.rtl_parameters(),
                defines=bench.defines(case.bus),
                build_args=["--no-coverage-expr"] * measured,
                quick_build=True,  # Python takes most of a seed's time
                testcase=tests,
                seed=case.seed,
                env={"SAMNET_USER_RTL": json.dumps(user_rtl)},
                python_path=[_unpacked(user_tests.files)] if user_tests.files else [],
                waves=waves,
                coverage=measured,
            ).tests
        except SimulationError as error:
            outcomes = _blame(error)
        except ToolTimeout as error:
            outcomes = (Outcome(WHOLE_SEED, "error", str(error), 0),)
        ran = {outcome.name.partition("/")[0] for outcome in outcomes}
        if WHOLE_SEED not in ran and not tests:
            missing = (name for name in user_tests.names if name not in ran)
            outcomes += tuple(Outcome(name, "error", "cocotb did not find this test", 0) for name in missing)
        passed = [outcome.name for outcome in outcomes if outcome.status == "passed"]
        clean = all(outcome.status in ("passed", "skipped") for outcome in outcomes)
        bins = {test: bins_file(run_dir, test) for test in passed}
        left = [file for file in run_dir.rglob("*") if file.is_file() and file.name != COVERAGE_FILE]
        return SeedResult(
            outcomes,
            {test: json.loads(file.read_bytes()) for test, file in bins.items() if file.exists()},
            read_points(run_dir / COVERAGE_FILE, folder) if measured and clean else Counter(),
            {str(file.relative_to(run_dir)): file.read_bytes() for file in left if keep or not clean},
        )


def _unpacked(sources: Sources) -> Path:
    """Always at the same path, which is part of a coverage build's key."""

    def unpack(folder: Path) -> None:
        for name, contents in sources.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_bytes(contents)

    return cache.keyed_folder("builds/sources", {name: text.hex() for name, text in sources.items()}, unpack)


def _blame(error: SimulationError) -> tuple[Outcome, ...]:
    """When the simulator stops, cocotb fails every test that is left. Only the first was running."""
    outcomes, stopped = [], False
    hdl_error = error.reason.partition("\n")[0] if HDL_ERROR.match(error.reason) else None
    for outcome in error.results.tests:
        if stopped:
            outcome = replace(outcome, status="skipped", message="the simulator had stopped")
        elif outcome.message.startswith("SimFailure"):
            outcome, stopped = replace(outcome, message=hdl_error or outcome.message), True
        outcomes.append(outcome)
    if not error.results.failed:
        outcomes.append(Outcome(WHOLE_SEED, "error", error.reason, 0))
    return tuple(outcomes)
