"""From SystemVerilog to an and-inverter graph, and ABC's answers about it."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from samnet_flow.tools import cpu_limit, process, programs

LOG = "abc.log"
# The second is what PDR prints when simplification has left it only constants. A failure must be ruled out.
PDR_PROVED = "Property proved|All outputs solved"

# Undefined values become free inputs, and so do the first values of registers that have none.
TO_GATES = (
    "memory_map",
    "opt -keepdc -fast",
    "techmap",
    "opt -keepdc -fast",
    "dffunmap",
    "setundef -anyseq",
    "aigmap",
    "opt_clean",
)


class Failure(NamedTuple):
    assertion: str
    clock: int


def write_command(name: str) -> str:
    return f"write_aiger -I -B -zinit -no-startoffset -ywmap {name}.json -map {name}.map {name}.aig"


def run(name: str, script: str, folder: Path, seconds: int) -> str:
    """What ABC prints for a script on the graph `name`, with its assumptions applied.

    It is stopped after `seconds` of CPU time. ABC's own limits count the time on the wall.
    """
    yosys = programs.require("yosys")
    script = f"read_aiger {name}.aig; fold; strash; {script}"
    command: process.Command = [yosys.path.with_name("yosys-abc"), "-s", "-c", script]
    lines: list[str] = []
    log, command = folder / LOG, cpu_limit.limited(command, seconds)
    status = process.run(command, cwd=folder, env=yosys.env, log=log, on_line=lines.append)
    if status not in (0, cpu_limit.EXCEEDED):
        raise process.ToolError(f"proving failed (see {log}):\n{process.tail(log)}")
    return "\n".join(lines)


def assertions(name: str, folder: Path) -> list[str]:
    paths = json.loads((folder / f"{name}.json").read_bytes())["asserts"]
    return [".".join(part.removeprefix("\\") for part in path) for path in paths]


def failures(output: str, names: Sequence[str]) -> list[Failure]:
    found = re.findall(r"Output +(\d+)(?: of miter \S+)? was (?:trivially )?asserted in frame +(\d+)", output)
    return list(dict.fromkeys(Failure(names[int(number)], int(clock)) for number, clock in found))
