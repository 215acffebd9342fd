"""Run one proof and its covers."""

import os
import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from samnet_flow.proofs import abc
from samnet_flow.proofs.plan import FOLDER, HARNESSES, Proof
from samnet_flow.synthesis.yosys import read_command, run_yosys

COUNTEREXAMPLE = "counterexample.fst"
SECONDS = 1800  # of CPU, for one search; far beyond what our own RTL takes

# For each method: ABC's script, and what it must print.
_METHODS = {
    "pdr": ("scorr; dc2; pdr -yt; {save}", [abc.PDR_PROVED]),
    "k-induction": (
        "bmc3 -F {depth}; {save}; orpos; ind -F {depth} -C 10000000",
        ["No output asserted in {depth} frames", "Networks are equivalent"],
    ),
    "unrolling": ("dc2; bmc3 -F {depth}; {save}", ["No output asserted in {depth} frames"]),
}


@dataclass(frozen=True)
class Verdict:
    status: str  # proved, failed, undecided or vacuous
    detail: str
    assertions: int
    covers: int
    seconds: float  # of CPU


def prove(proof: Proof, sources: Sequence[Path], out: Path) -> Verdict:
    began, folder = _cpu_seconds(), out / proof.name
    folder.mkdir(parents=True)

    def verdict(status: str, detail: str = "", covers: int = 0) -> Verdict:
        return Verdict(status, detail, len(names), covers, _cpu_seconds() - began)

    names = _write_graph("proof", proof, sources, folder)
    script, signs = _METHODS[proof.method]
    values = {"depth": proof.depth, "save": "write_cex -a trace.aiw"}
    output = abc.run("proof", script.format(**values), folder, SECONDS)
    closed = all(re.search(sign.format(**values), output) for sign in signs)
    if proof.method == "k-induction" and not closed and not abc.failures(output, names):
        # A failed step starts from any state. Look for a way there from power-up.
        output = abc.run(
            "proof", _METHODS["unrolling"][0].format(**values | {"depth": proof.cover_depth}), folder, SECONDS
        )
    if failures := abc.failures(output, names):
        _draw_counterexample(folder)
        assertion, clock = failures[0]
        return verdict("failed", f"{assertion} fails at clock {clock}; see {folder / COUNTEREXAMPLE}")
    if not names or not closed:
        return verdict("undecided", f"see {folder / abc.LOG}")

    covers = _write_graph("covers", proof, sources, folder)
    # Without -x, ABC can crash when two covers are reached in one clock.
    output = abc.run("covers", f"dc2; bmc3 -a -x -F {proof.cover_depth}", folder, SECONDS)
    missed = set(covers) - {reached.assertion for reached in abc.failures(output, covers)}
    if missed or not covers:
        return verdict("vacuous", f"never reached: {', '.join(sorted(missed))}", len(covers) - len(missed))
    return verdict("proved", covers=len(covers))


def _cpu_seconds() -> float:
    times = os.times()
    return times.user + times.system + times.children_user + times.children_system


def _write_graph(name: str, proof: Proof, sources: Sequence[Path], folder: Path) -> list[str]:
    """Returns the names of its assertions. Covers must be reached with every module in place."""
    if name == "covers":
        shutil.copy(FOLDER / "cover_to_assert.sv", folder)
        options, choose = (
            ["-D SAMNET_COVERS"],
            ["chformal -assert -remove", "techmap -map cover_to_assert.sv"],
        )
        # Any one way to reach a cover will do, and in the whole core this one is far quicker to find.
        choose += ["setundef -zero -init"] if proof.freed else []
    else:
        # Without that macro, the RTL's own assertions are read too.
        options = ["--no-synthesis-define", *(f"--blackboxed-module {module}" for module in proof.freed)]
        choose = ["chformal -cover -remove"]
    commands = [
        read_command(proof.top, [*sources, *HARNESSES], proof.parameters, folder, options),
        *("cutpoint -blackbox", f"prep -flatten -top {proof.top}", "check -assert", "async2sync"),
        *("chformal -lower", *choose, *abc.TO_GATES),
        # As inputs, the free values are in the map from which a counterexample is drawn.
        *("rename -witness", "expose -input t:$anyseq %co:+[Y] w:* %i", "delete t:$anyseq", "opt_clean"),
        *(f"write_rtlil {name}.il", abc.write_command(name)),
    ]
    run_yosys(commands, f"reading {proof.name}", folder)
    return abc.assertions(name, folder)


def _draw_counterexample(folder: Path) -> None:
    # ABC's first line lists the registers that it kept, and Yosys wants them all. Each starts at zero.
    registers = int((folder / "proof.aig").read_bytes().split(maxsplit=4)[3])
    _, *inputs = (folder / "trace.aiw").read_text(encoding="ascii").splitlines(keepends=True)
    (folder / "trace.aiw").write_text("".join(["0" * registers, "\n", *inputs]), encoding="ascii")
    replay = f"sim -q -hdlname -clock clk_i -r trace.aiw -map proof.map -fst {COUNTEREXAMPLE}"
    run_yosys(["read_rtlil proof.il", replay], "drawing the counterexample", folder)
