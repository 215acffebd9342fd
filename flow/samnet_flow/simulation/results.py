"""Read cocotb's results file, where anything short of a test that ran and passed is a failure."""

from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from samnet_flow.tools.process import ToolError


@dataclass(frozen=True)
class Outcome:
    """How one cocotb test ended."""

    name: str
    status: str  # passed, failure, error or skipped
    message: str
    seconds: float


@dataclass(frozen=True)
class Results:
    """What a simulation left behind."""

    tests: tuple[Outcome, ...]
    run_dir: Path
    build_dir: Path
    log: Path
    waves: Path | None
    coverage: Path | None

    @property
    def passed(self) -> list[str]:
        return [test.name for test in self.tests if test.status == "passed"]

    @property
    def failed(self) -> list[Outcome]:
        return [test for test in self.tests if test.status in ("failure", "error")]


class SimulationError(ToolError):
    """A simulation did not pass. `results` holds what it left behind."""

    def __init__(self, reason: str, results: Results) -> None:
        super().__init__(reason, results)  # both, so that it can cross a process pool
        self.reason = reason
        self.results = results

    def __str__(self) -> str:
        return f"{self.reason}\nLog: {self.results.log}"


def read_outcomes(file: Path) -> tuple[Outcome, ...]:
    """The tests in a results file; none if the simulator died before it wrote a whole one."""
    try:
        return tuple(_outcome(case) for case in ElementTree.parse(file).iter("testcase"))
    except FileNotFoundError, ElementTree.ParseError:
        return ()


def _outcome(case: ElementTree.Element) -> Outcome:
    name, seconds = case.get("name", ""), float(case.get("time", 0))
    for status in ("failure", "error", "skipped"):
        if (element := case.find(status)) is not None:
            kind, message = element.get("type", ""), element.get("message", "")
            # An assertion's message stands alone; a KeyError's means nothing without its type.
            parts = [message] if kind == "AssertionError" and message else [kind, message]
            return Outcome(name, status, ": ".join(filter(None, parts)), seconds)
    return Outcome(name, "passed", "", seconds)
