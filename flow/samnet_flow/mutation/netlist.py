"""Sample mutations of the core, and build one netlist that holds them all behind a select signal."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import samnet_tb
from samnet.hardware.build import Build
from samnet_flow.mutation.graph import Graph
from samnet_flow.proofs import abc
from samnet_flow.simulation.sources import CORE, RTL
from samnet_flow.synthesis.yosys import read_command, run_yosys

HDL = Path(samnet_tb.__file__).with_name("mutation")
ORIGINAL, MUTANTS, GRAPH = "original.il", "mutants.v", "mutants.aag"

# The core as the bench sees it, with its trace port and its assertions. Neither of them is mutated.
_CHECKED = ("-D SAMNET_TRACE", "--no-synthesis-define")
_AS_BUILT = ("chformal -remove", "delete -output o:trace_*", "opt_clean")
_TIDYING = ("opt -nosdff -nodffe", "wreduce", "opt -nosdff -nodffe", "check -assert")

# A fault in a clock, or in a memory's first contents, has no counterpart in the source.
_LEFT_OUT = re.compile(r"-port (CLK|ARST)\b")
# A memory's write port has neither a wire nor a source line of its own, so the memory names it.
_MEMORY_PORT = re.compile(r'cell \$mem\w+ (\S+)\n(?:    .*\n)*?    parameter \\MEMID "\\\\(.+)"')


@dataclass(frozen=True)
class Mutant:
    number: int  # from 1; the select signal's 0 is the original
    command: str  # Yosys's, without the options that only describe
    signal: str
    source: str  # FILE:LINE

    @property
    def change(self) -> str:
        options = _options(self.command)
        other = f" by bit {options.get('ctrlbit')}"
        how = {"inv": "inverted", "const0": "stuck at 0", "const1": "stuck at 1"}
        how |= {"cnot1": f"inverted{other} being 1", "cnot0": f"inverted{other} being 0"}
        return f"{options['port']}[{options['portbit']}] {how[options['mode']]}"


def sample(core: Build, sources: Sequence[Path], count: int, seed: int, folder: Path) -> list[Mutant]:
    """Also writes ORIGINAL: the core at word level, without the logic that nothing uses."""
    reading = read_command(CORE, sources, core.rtl_parameters(), folder, _CHECKED)
    run_yosys([reading, *_TIDYING, f"write_rtlil {ORIGINAL}"], "reading the core", folder)
    lines: list[str] = []
    asked = count
    while len(lines) < count:
        listing = f"mutate -list {asked} -seed {seed} -o mutations.ys t:$meminit_v2 %n"
        run_yosys([f"read_rtlil {ORIGINAL}", *_AS_BUILT, listing], "sampling mutations", folder)
        listed = (folder / "mutations.ys").read_text(encoding="utf-8").splitlines()
        lines = [line for line in listed if not _LEFT_OUT.search(line)]
        if len(listed) < asked:  # there are no more
            break
        asked += count - len(lines)
    memories = dict(_MEMORY_PORT.findall((folder / ORIGINAL).read_text(encoding="utf-8")))
    return [_parse(number, line, memories) for number, line in enumerate(lines, 1)]


def plant(mutants: Sequence[Mutant], folder: Path) -> None:
    """Writes MUTANTS, for the simulator."""
    counter = "$driver$u_native.gen_counter[{0}].u_counter.count_o"
    commands = [
        f"read_rtlil {ORIGINAL}",
        *(f"{mutant.command} -ctrl mutant 16 {mutant.number}" for mutant in mutants),
        *(f"cd {CORE}", *(f"rename {counter.format(n)} counter{n}" for n in range(4))),
        *("expose -evert -sep _ c:counter?", "cd"),
        *(f"rename {CORE} mutants", "opt_clean -purge", f"write_verilog -sv -noattr {MUTANTS}"),
    ]
    run_yosys(commands, "planting mutations", folder)


def as_graph(mutants: Sequence[Mutant], folder: Path) -> Graph:
    """These mutants inside any_host.sv, for the proofs."""
    commands = [
        f"read_rtlil {ORIGINAL}",
        *(f"{mutant.command} -ctrl mutant 16 {mutant.number}" for mutant in mutants),
        *(*_AS_BUILT, f"rename {CORE} mutants"),
        read_command("any_host", [RTL / "samnet_pkg.sv", HDL / "any_host.sv"], {}, folder),
        *("hierarchy -top any_host", "flatten", "memory_collect", "memory_map"),
        "setundef -zero -undriven -init",  # as in an FPGA, and in Verilator
        *abc.TO_GATES,
        f"write_aiger -ascii -symbols -zinit -no-startoffset {GRAPH}",
    ]
    run_yosys(commands, "turning the survivors into gates", folder)
    return Graph.read(folder / GRAPH)


def _options(command: str) -> dict[str, str]:
    return dict(re.findall(r"-(\w+) (\S+)", command))


def _parse(number: int, line: str, memories: dict[str, str]) -> Mutant:
    command = re.split(r" -(?:wire|src) ", line)[0]
    wire = re.search(r"-wire (\S+) -wirebit (\d+)", line)
    cell = _options(command)["cell"]
    signal = (f"{wire[1]}[{wire[2]}]" if wire else memories.get(cell, "")).removeprefix("u_native.")
    source = re.search(r"(\w+\.sv:\d+)", line)
    return Mutant(number, command, signal, source[1] if source else "")
