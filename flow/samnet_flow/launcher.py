"""The one way to run a cocotb bench, for pytest and for `samnet sim`."""

import operator
import os
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import SupportsIndex

from samnet.errors import SamnetError
from samnet_flow.simulation.hdl_text import self_contained
from samnet_flow.simulation.results import Results, SimulationError, read_outcomes
from samnet_flow.simulation.simulators import COVERAGE_FILE, SIMULATORS, WAVES_FILE, Design
from samnet_flow.tools import process, verilator
from samnet_tb import logged_errors

__all__ = ["SIMULATORS", "Results", "SimulationError", "launch"]

LOG_FILE = "sim.log"
RESULTS_FILE = "results.xml"

# A failed assertion or $error in the HDL. Icarus prints it, carries on and exits with 0.
HDL_ERROR = re.compile(r"(ERROR|FATAL): .*:\d+:|(\[\d+\] )?%(Error|Fatal)")
_SCOPE = re.compile(r"Time: \d+ +Scope: (\S+)")  # on Icarus, the next line says where


def launch(
    simulator: str,
    toplevel: str,
    sources: Iterable[str | Path],
    module: str,
    *,
    run_dir: str | Path,
    parameters: Mapping[str, SupportsIndex | str] | None = None,
    defines: Mapping[str, object] | None = None,
    includes: Iterable[str | Path] = (),
    public: Sequence[str] = (),
    build_args: Sequence[str] = (),
    quick_build: bool = False,
    testcase: str | Sequence[str] | None = None,
    seed: int = 0,
    env: Mapping[str, object] | None = None,
    plusargs: Sequence[str] = (),
    python_path: Iterable[str | Path] = (),
    waves: bool = False,
    coverage: bool = False,
    timeout: float | None = 600,
    silence: float | None = None,
    on_line: process.LineHandler | None = None,
    quiet: bool = True,
) -> Results:
    """Build `toplevel`, unless it is cached, and run the cocotb tests of `module` on it in `run_dir`.

    Returns only if at least one test passed and nothing failed. Otherwise raises SimulationError, or
    ToolError for a failed build, or ToolTimeout.

    parameters  integers of any width, or HDL literals such as "64'hff" and '"text"'
    defines     macros; a value of None defines the name alone
    includes    folders in which to seek a header that is not beside the file that includes it
    public      modules besides the top whose signals the bench may touch under Verilator
    build_args  further arguments for iverilog or verilator
    quick_build compile sooner and simulate slower, as SAMNET_QUICK_BUILDS=1 does for every bench
    testcase    exact names of the tests to run, each with all its parametrized cases
    env         variables for the bench, which inherits few others (see tools.INHERITED)
    waves       write run_dir/waves.fst
    coverage    write run_dir/coverage.dat (Verilator only)
    timeout     seconds that the simulation may take, the build apart
    silence     seconds that it may go without printing
    on_line     called with each line of output as it arrives; all of it also goes to run_dir/sim.log
    quiet       False also prints the output
    """
    if simulator not in SIMULATORS:
        raise SamnetError(f"unknown simulator '{simulator}'; choose from {', '.join(SIMULATORS)}")
    if coverage and simulator != "verilator":
        raise SamnetError("only Verilator measures code coverage")
    if simulator == "verilator" and (quick_build or os.environ.get("SAMNET_QUICK_BUILDS") == "1"):
        build_args = (*verilator.QUICK_BUILD, *build_args)
    files, folders = ([Path(path).absolute() for path in paths] for paths in (sources, includes))
    for file in files:
        if not file.is_file():
            raise SamnetError(f"no such HDL file: {file}")
    design = Design(
        toplevel=toplevel,
        sources=tuple(self_contained(file, folders) for file in files),
        parameters={name: _literal(value) for name, value in (parameters or {}).items()},
        defines=tuple(
            name if value is None else f"{name}={value}" for name, value in (defines or {}).items()
        ),
        public=tuple(public),
        build_args=tuple(build_args),
        waves=waves,
        coverage=coverage,
    )

    run_dir = Path(run_dir).absolute()
    run_dir.mkdir(parents=True, exist_ok=True)
    for stale in (LOG_FILE, RESULTS_FILE, WAVES_FILE, COVERAGE_FILE):
        (run_dir / stale).unlink(missing_ok=True)

    engine = SIMULATORS[simulator](design)
    build_dir = engine.build()
    names = [testcase] if isinstance(testcase, str) else list(testcase or ())
    variables = engine.environment(build_dir, module) | _bench_variables(module, names, seed, python_path)
    variables |= {name: str(value) for name, value in (env or {}).items()}
    hdl_errors: list[str] = []

    def watch(line: str) -> None:
        if not hdl_errors and HDL_ERROR.match(line):
            hdl_errors.append(line)
        elif len(hdl_errors) == 1 and hdl_errors[0].endswith(": ") and (scope := _SCOPE.search(line)):
            hdl_errors[0] += f"assertion failed in {scope[1]}"
        if not quiet:
            print(line, flush=True)
        if on_line:
            on_line(line)

    log = run_dir / LOG_FILE
    command = [*engine.command(build_dir), *plusargs]
    status = process.run(
        command, cwd=run_dir, env=variables, log=log, on_line=watch, timeout=timeout, silence=silence
    )
    results = Results(
        tests=read_outcomes(run_dir / RESULTS_FILE),
        run_dir=run_dir,
        build_dir=build_dir,
        log=log,
        waves=run_dir / WAVES_FILE if waves else None,
        coverage=run_dir / COVERAGE_FILE if coverage else None,
    )
    if fault := _fault(results, names, hdl_errors, status):
        raise SimulationError(fault, results)
    return results


def _literal(value: SupportsIndex | str) -> str:
    """A parameter's value in a form that both simulators read whole."""
    if isinstance(value, str):
        return value if value.startswith('"') else value.replace("_", "")  # Icarus rejects separators
    number = operator.index(value)
    if -(2**31) <= number < 2**31:
        return str(int(number))
    if number > 0:
        return f"{number.bit_length()}'h{number:x}"
    width = number.bit_length() + 1
    return f"{width}'sh{number + (1 << width):x}"


def _bench_variables(
    module: str, names: list[str], seed: int, python_path: Iterable[str | Path]
) -> dict[str, str]:
    variables = {
        "PYTHONPATH": os.pathsep.join(str(Path(folder).absolute()) for folder in [*python_path, *sys.path]),
        "PYTHONUNBUFFERED": "1",
        "COCOTB_RANDOM_SEED": str(seed),
        "COCOTB_RESULTS_FILE": RESULTS_FILE,
        "COCOTB_ANSI_OUTPUT": "0",
        # By default cocotb has pytest rewrite every import, NumPy and Numba too, which takes seconds.
        "COCOTB_REWRITE_ASSERTION_FILES": f"{module.rpartition('.')[2]}.py",
        "PYGPI_USERS": ",".join(logged_errors.ENTRY_POINTS),
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    }
    if names:
        variables["COCOTB_TEST_FILTER"] = rf"\.({'|'.join(map(re.escape, names))})(/|$)"
    return variables


def _fault(results: Results, names: list[str], hdl_errors: list[str], status: int) -> str | None:
    """Why the run does not count as a pass."""
    if hdl_errors or results.failed:
        return "\n".join([*hdl_errors, *(f"{test.name} failed: {test.message}" for test in results.failed)])
    if status:
        return f"the simulator exited with status {status}:\n{process.tail(results.log)}"
    if not results.tests:
        return f"no test ran:\n{process.tail(results.log)}"
    if not results.passed:
        return "no test ran: all were skipped"
    for name in names:
        if not any(f"{passed}/".startswith(f"{name}/") for passed in results.passed):
            return f"no test named {name} ran"
    return None
