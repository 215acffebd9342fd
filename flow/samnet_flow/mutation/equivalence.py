"""Prove that no host can tell a mutant from the original."""

import re
from pathlib import Path

from samnet_flow.mutation.netlist import HDL, ORIGINAL, Mutant
from samnet_flow.proofs import abc, plan
from samnet_flow.simulation.sources import RTL
from samnet_flow.synthesis.yosys import read_command, run_yosys

# Merges the registers of the two cores that agree by induction. PDR then has little left to do, or too much.
_SCRIPT = "scleanup; lcorr; pdr -T 1"


def is_equivalent(mutant: Mutant, subject_folder: Path) -> bool:
    """False means only that no proof was found."""
    folder = subject_folder / "equivalence" / str(mutant.number)
    sources = [RTL / "samnet_pkg.sv", plan.FOLDER / "formal_channel.sv", HDL / "same_pins.sv"]
    commands = [
        f"read_rtlil ../../{ORIGINAL}",
        "delete -output tapped_core/taps",
        "copy tapped_core original",
        mutant.command,
        "rename tapped_core mutated",
        read_command("same_pins", sources, {}, folder),
        *("prep -flatten -top same_pins", "async2sync", "chformal -lower", "memory_map"),
        "setundef -zero -undriven -init",  # as in an FPGA, and in Verilator
        *abc.TO_GATES,
        abc.write_command("miter"),
    ]
    run_yosys(commands, "comparing a mutant with the original", folder)
    output = abc.run("miter", _SCRIPT, folder)
    return bool(re.search(abc.PDR_PROVED, output)) and not abc.failures(output, ["same"])
