"""What differs between Icarus and Verilator: cocotb-test's commands for each, adjusted and cached."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

import cocotb
import cocotb_test.simulator
import find_libpython
from cocotb_tools.config import pygpi_entry_point

from samnet.errors import SamnetError
from samnet_flow.tools import cache, process, programs, verilator

WAVES_FILE = "waves.fst"
COVERAGE_FILE = "coverage.dat"
TIMESCALE = "1ns/1ps"
COCOTB_FOLDER = Path(cocotb.__file__).parent
VERILATOR_MAIN = Path(__file__).with_name("verilator_main.cpp")

# What cocotb-test adds to a copy of the caller's environment.
_COCOTB_VARIABLES = (
    "LIBPYTHON_LOC",
    "PYGPI_PYTHON_BIN",
    "PYTHONHOME",
    "COCOTB_TOPLEVEL",
    "COCOTB_TEST_MODULES",
)


@dataclass(frozen=True)
class Design:
    """Everything that decides what is built."""

    toplevel: str
    sources: tuple[Path, ...]  # self-contained, so that their contents are all that the compiler reads
    parameters: Mapping[str, str]
    defines: tuple[str, ...]
    public: tuple[str, ...]
    build_args: tuple[str, ...]
    waves: bool
    coverage: bool


class Simulator(cocotb_test.simulator.Simulator):
    """One design on one simulator. cocotb-test makes the commands, and the launcher runs them."""

    name: ClassVar[str]

    def __init__(self, design: Design) -> None:
        # cocotb-test's own constructor takes over the signals, logging and warnings, and reads $WAVES.
        self.design = design
        self.tool = programs.require(self.name)
        self.toplevel = design.toplevel
        self.verilog_sources = [str(source) for source in design.sources]
        self.parameters, self.defines = design.parameters, design.defines
        self.compile_args = list(design.build_args)
        unused: list[str] = []
        self.vhdl_sources = self.includes = self.python_search = self.plus_args = unused
        self.extra_args = self.verilog_compile_args = unused
        self.lib_dir = str(COCOTB_FOLDER / "libs")
        self.format_input()

    def build(self) -> Path:
        """The folder of the compiled design. A warm call runs no tool."""
        design = self.design
        # Only a coverage build records where its sources are; any other is shared between checkouts.
        placed = design if design.coverage else replace(design, sources=())
        key = [vars(placed), self.tool.path, self.tool.version, COCOTB_FOLDER, cocotb.__version__]
        recipes = [Path(__file__), Path(verilator.__file__), VERILATOR_MAIN]  # with the flags
        name = f"builds/{self.name}-{design.toplevel}"
        return cache.keyed_folder(name, key, self._compile, [*design.sources, *recipes])

    def environment(self, folder: Path, module: str) -> dict[str, str]:
        """The variables with which cocotb finds Python, the design and the bench."""
        if (libpython := find_libpython.find_libpython()) is None:
            raise SamnetError("cocotb needs Python's shared library; install libpython3 or python3-dev")
        self.sim_dir, self.module, self.env = str(folder), module, {"PATH": os.defpath}
        self.set_env()
        ours = {name: self.env[name] for name in _COCOTB_VARIABLES}
        return self.tool.env | ours | {"GPI_USERS": f"{libpython};{pygpi_entry_point()}"}

    def command(self, folder: Path) -> list[str | Path]:
        """The command that simulates the design built in `folder`."""
        raise NotImplementedError

    def _compile(self, folder: Path) -> None:
        raise NotImplementedError

    def _elaborate(self, arguments: Sequence[str], folder: Path) -> list[str]:
        what, log = f"building {self.design.toplevel} with {self.name}", folder / "build.log"
        return process.check([self.tool.path, *arguments], what, cwd=folder, env=self.tool.env, log=log)


class Icarus(Simulator, cocotb_test.simulator.Icarus):
    name = "icarus"
    simulation_args: ClassVar = ["-N"]  # makes $stop a failure, where it would wait at a prompt

    # Icarus reports a misspelt parameter or a malformed value, then builds with the default.
    IGNORED_PARAMETER = re.compile(r"parameter \S+ not found|<command line>: error")

    def command(self, folder: Path) -> list[str | Path]:
        self.sim_file = str(folder / f"{self.design.toplevel}.vvp")
        _, *arguments = self.run_command()
        return [self.tool.path.with_name("vvp"), *arguments, *(["-fst"] if self.design.waves else [])]

    def _compile(self, folder: Path) -> None:
        (folder / "timescale.f").write_text(f"+timescale+{TIMESCALE}\n", encoding="utf-8")
        self.sim_file, self.extra_args = f"{self.design.toplevel}.vvp", ["-f", "timescale.f"]
        if self.design.waves:  # cocotb-test's dump cannot be given a file name
            (folder / "samnet_dump.v").write_text(
                f'module samnet_dump; initial begin $dumpfile("{WAVES_FILE}"); '
                f"$dumpvars(0, {self.design.toplevel}); end endmodule\n",
                encoding="utf-8",
            )
            self.extra_args += ["-s", "samnet_dump", "samnet_dump.v"]
        _, *arguments = self.compile_command()
        for line in self._elaborate(arguments, folder):
            if self.IGNORED_PARAMETER.search(line):
                raise process.ToolError(f"building {self.design.toplevel} with icarus failed: {line}")


class Verilator(Simulator, cocotb_test.simulator.Verilator):
    name = "verilator"

    def environment(self, folder: Path, module: str) -> dict[str, str]:
        # cocotb's own runner sets this for Verilator; without it, clocks fall back from C to Python.
        return super().environment(folder, module) | {"COCOTB_TRUST_INERTIAL_WRITES": "1"}

    def command(self, folder: Path) -> list[str | Path]:
        trace = ["--trace", "--trace-file", WAVES_FILE] if self.design.waves else []
        return [folder / self.design.toplevel, *trace]

    def _compile(self, folder: Path) -> None:
        """Not cocotb-test's command, which makes every signal public, so that none can be optimised."""
        design, top = self.design, self.design.toplevel
        rules = [f'public_flat_rw -module "{name}" -var "*"\n' for name in (top, *design.public)]
        (folder / "public.vlt").write_text("`verilator_config\n" + "".join(rules), encoding="utf-8")
        # make cannot take a path with spaces, and the venv may be in one.
        (folder / "cocotb").symlink_to(COCOTB_FOLDER)
        libraries = folder / "cocotb" / "libs"
        arguments = [
            *("--cc", "--exe", "--vpi", "--timing", "--timescale", TIMESCALE, "-DCOCOTB_SIM=1"),
            *("--top-module", top, "--prefix", "Vtop", "-Mdir", ".", "-o", top),
            *("-LDFLAGS", f"-Wl,-rpath,{libraries} -L{libraries} -lcocotbvpi_verilator"),
            *verilator.FLAGS,
            *verilator.library_flags(self.tool),
            *(["--trace-fst", "--trace-structs"] if design.waves else []),
            *(["--coverage"] if design.coverage else []),
            *self.compile_args,
            *self.get_define_commands(self.defines),
            *self.get_parameter_commands(self.parameters),
            "public.vlt",
            *self.verilog_sources_flat,
        ]
        self._elaborate(arguments, folder)
        verilator.make(self.tool, folder, main=VERILATOR_MAIN)


SIMULATORS = {simulator.name: simulator for simulator in (Verilator, Icarus)}
