"""Sample mutations of the core, and build one netlist that holds them all behind a select signal."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import samnet_tb
from samnet.config import Shape
from samnet.hardware.variants import Variant
from samnet_flow.synthesis.yosys import read_command, run_yosys

HDL = Path(samnet_tb.__file__).with_name("mutation")
TAPPED_CORE = HDL / "tapped_core.sv"
ORIGINAL, MUTANTS = "original.il", "mutants.v"

# A fault in a clock, or in a memory's first contents, has no counterpart in the source.
_LEFT_OUT = re.compile(r"-port (CLK|ARST)\b")


@dataclass(frozen=True)
class Subject:
    variant: Variant
    shape: Shape

    @property
    def parameters(self) -> dict[str, int]:
        return self.variant.rtl_parameters(self.shape)


@dataclass(frozen=True)
class Mutant:
    number: int  # from 1; the select signal's 0 is the original
    command: str  # Yosys's, without the options that only describe
    signal: str
    source: str  # FILE:LINE

    @property
    def change(self) -> str:
        options = dict(re.findall(r"-(\w+) (\S+)", self.command))
        other = f" by bit {options.get('ctrlbit')}"
        how = {"inv": "inverted", "const0": "stuck at 0", "const1": "stuck at 1"}
        how |= {"cnot1": f"inverted{other} being 1", "cnot0": f"inverted{other} being 0"}
        return f"{options['port']}[{options['portbit']}] {how[options['mode']]}"


def sample(subject: Subject, sources: Sequence[Path], count: int, seed: int, folder: Path) -> list[Mutant]:
    """Also writes ORIGINAL: the core at word level, without the logic that nothing uses."""
    reading = read_command("tapped_core", [*sources, TAPPED_CORE], subject.parameters, folder)
    tidying = ["opt -nosdff -nodffe", "wreduce", "opt -nosdff -nodffe", "check -assert"]
    run_yosys([reading, *tidying, f"write_rtlil {ORIGINAL}"], "reading the core", folder)
    lines: list[str] = []
    asked = count
    while len(lines) < count:
        listing = f"mutate -list {asked} -seed {seed} -o mutations.ys t:$meminit_v2 %n"
        run_yosys([f"read_rtlil {ORIGINAL}", listing], "sampling mutations", folder)
        listed = (folder / "mutations.ys").read_text(encoding="utf-8").splitlines()
        lines = [line for line in listed if not _LEFT_OUT.search(line)]
        if len(listed) < asked:  # there are no more
            break
        asked += count - len(lines)
    return [_parse(number, line) for number, line in enumerate(lines, 1)]


def build(mutants: Sequence[Mutant], folder: Path) -> Path:
    commands = [
        f"read_rtlil {ORIGINAL}",
        *(f"{mutant.command} -ctrl mutant 16 {mutant.number}" for mutant in mutants),
        "cd tapped_core",
        *(f"rename $driver$u_core.gen_counter[{n}].u_counter.count_o counter{n}" for n in range(4)),
        *("expose -evert -sep _ c:counter?", "cd"),
        *("rename tapped_core mutants", "opt_clean -purge", f"write_verilog -noattr {MUTANTS}"),
    ]
    run_yosys(commands, "planting mutations", folder)
    return folder / MUTANTS


def _parse(number: int, line: str) -> Mutant:
    command = re.split(r" -(?:wire|src) ", line)[0]
    wire = re.search(r"-wire (\S+) -wirebit (\d+)", line)
    signal = f"{wire[1].removeprefix('u_core.')}[{wire[2]}]" if wire else ""
    source = re.search(r"(\w+\.sv:\d+)", line)
    return Mutant(number, command, signal, source[1] if source else "")
