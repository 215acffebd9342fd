"""What differs between Icarus and Verilator: cocotb-test's commands for each, adjusted and cached."""

import logging
import re
import signal
import threading
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar
from unittest import mock

import cocotb
import cocotb_test.simulator
import find_libpython

from samnet.errors import SamnetError
from samnet_flow.tools import cache, process, programs, verilator

WAVES_FILE = "waves.fst"
COVERAGE_FILE = "coverage.dat"
TIMESCALE = "1ns/1ps"
COCOTB_FOLDER = Path(cocotb.__file__).parent
COCOTB_MAIN = "share/lib/verilator/verilator.cpp"

_one_thread = threading.Lock()


@dataclass(frozen=True)
class Design:
    """Everything that decides what is built."""

    toplevel: str
    sources: tuple[Path, ...]
    includes: tuple[Path, ...]
    parameters: Mapping[str, str]
    defines: tuple[str, ...]
    public: tuple[str, ...]
    build_args: tuple[str, ...]
    waves: bool
    coverage: bool

    @property
    def files(self) -> list[Path]:
        """The sources, and every file that they could include."""
        found = [file for folder in self.includes for file in sorted(folder.rglob("*")) if file.is_file()]
        return [*self.sources, *(file for file in found if file.suffix not in (".py", ".pyc"))]


class Simulator:
    """One design on one simulator."""

    name: ClassVar[str]
    cocotb_test_class: ClassVar[type]

    def __init__(self, design: Design) -> None:
        self.design = design
        self.tool = programs.require(self.name)

    def build(self) -> Path:
        """The folder of the compiled design. A warm call runs no tool."""
        design = self.design
        # Only a coverage build records where its sources are; any other is shared between checkouts.
        placed = design if design.coverage else replace(design, sources=(), includes=())
        key = [vars(placed), self.tool.path, self.tool.version, COCOTB_FOLDER, cocotb.__version__]
        recipes = [Path(__file__), Path(verilator.__file__)]  # the flags are in these
        name = f"builds/{self.name}-{design.toplevel}"
        return cache.keyed_folder(name, key, self._compile, design.files + recipes)

    def environment(self, folder: Path, module: str) -> dict[str, str]:
        """The variables with which cocotb finds Python, the design and the bench."""
        if find_libpython.find_libpython() is None:
            raise SamnetError("cocotb needs Python's shared library; install libpython3 or python3-dev")
        with self._cocotb_test(folder, module=module) as runner:
            runner.set_env()
        return runner.env

    def command(self, folder: Path) -> list[str | Path]:
        """The command that simulates the design built in `folder`."""
        raise NotImplementedError

    def _compile(self, folder: Path) -> None:
        raise NotImplementedError

    def _elaborate(self, command: process.Command, folder: Path) -> list[str]:
        what = f"building {self.design.toplevel} with {self.name}"
        return process.check(command, what, cwd=folder, env=self.tool.env, log=folder / "build.log")

    @contextmanager
    def _cocotb_test(self, folder: Path, module: str = "", **options: Any) -> Iterator[Any]:
        """cocotb-test's runner, shown our environment, with its changes to the whole process undone."""
        design = self.design
        with (
            _one_thread,
            mock.patch.dict("os.environ", self.tool.env, clear=True),
            mock.patch.object(logging, "basicConfig"),
            mock.patch.object(signal, "signal"),
            warnings.catch_warnings(),
        ):
            yield self.cocotb_test_class(
                toplevel=design.toplevel,
                module=module,
                verilog_sources=[str(source) for source in design.sources],
                includes=[str(include) for include in design.includes],
                parameters=dict(design.parameters),
                defines=list(design.defines),
                sim_build=str(folder),
                timescale=TIMESCALE,
                waves=False,  # its dumps cannot be given a file name, so each simulator sets up its own
                **options,
            )


class Icarus(Simulator):
    name = "icarus"
    cocotb_test_class = cocotb_test.simulator.Icarus

    # Icarus reports a misspelt parameter or a malformed value, then builds with the default.
    IGNORED_PARAMETER = re.compile(r"parameter \S+ not found|<command line>: error")

    def command(self, folder: Path) -> list[str | Path]:
        # -N makes $stop a failure, where it would wait at a prompt.
        with self._cocotb_test(folder, sim_args=["-N"]) as runner:
            _, *arguments = runner.run_command()
        return [self.tool.path.with_name("vvp"), *arguments, *(["-fst"] if self.design.waves else [])]

    def _compile(self, folder: Path) -> None:
        flags = list(self.design.build_args)
        dump = folder / "samnet_dump.v"
        if self.design.waves:
            dump.write_text(
                f'module samnet_dump; initial begin $dumpfile("{WAVES_FILE}"); '
                f"$dumpvars(0, {self.design.toplevel}); end endmodule\n",
                encoding="utf-8",
            )
            flags += ["-s", dump.stem, str(dump)]
        with self._cocotb_test(folder, compile_args=flags, compile_only=True, force_compile=True) as runner:
            [[_, *arguments]] = runner.build_command()
        for line in self._elaborate([self.tool.path, *arguments], folder):
            if self.IGNORED_PARAMETER.search(line):
                raise process.ToolError(f"building {self.design.toplevel} with icarus failed: {line}")


class Verilator(Simulator):
    name = "verilator"
    cocotb_test_class = cocotb_test.simulator.Verilator

    def environment(self, folder: Path, module: str) -> dict[str, str]:
        # cocotb's own runner sets this for Verilator; without it, clocks fall back from C to Python.
        return super().environment(folder, module) | {"COCOTB_TRUST_INERTIAL_WRITES": "1"}

    def command(self, folder: Path) -> list[str | Path]:
        trace = ["--trace", "--trace-file", WAVES_FILE] if self.design.waves else []
        return [folder / self.design.toplevel, *trace]

    def _compile(self, folder: Path) -> None:
        design = self.design
        public = folder / "public.vlt"
        rules = [f'public_flat_rw -module "{name}" -var "*"\n' for name in (design.toplevel, *design.public)]
        public.write_text("`verilator_config\n" + "".join(rules), encoding="utf-8")
        flags = [*verilator.FLAGS, "--timing", *verilator.library_flags(self.tool), str(public)]
        flags += ["--trace-fst", "--trace-structs"] if design.waves else []
        flags += ["--coverage"] if design.coverage else []
        with self._cocotb_test(
            folder, compile_args=[*flags, *design.build_args], compile_only=True
        ) as runner:
            [_perl, _verilator, *arguments], _make = runner.build_command()

        # Making every signal public would stop Verilator from optimising any of them.
        arguments.remove("--public-flat-rw")
        arguments.remove(str(COCOTB_FOLDER / COCOTB_MAIN))
        # make cannot take a path with spaces, and the venv may be in one.
        link = folder / "cocotb"
        link.symlink_to(COCOTB_FOLDER)
        arguments = [argument.replace(str(COCOTB_FOLDER), str(link)) for argument in arguments]
        self._elaborate([self.tool.path, *arguments], folder)
        # Compiled on its own, it would spend two seconds on reading the same headers again.
        with (folder / "Vtop.cpp").open("a", encoding="utf-8") as model:
            model.write(f'#include "{link.name}/{COCOTB_MAIN}"\n')
        verilator.make(self.tool, folder)


SIMULATORS = {simulator.name: simulator for simulator in (Verilator, Icarus)}
