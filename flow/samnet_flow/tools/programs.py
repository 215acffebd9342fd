"""Find the simulators and other programs on PATH, or fetch them from conda-forge into the cache."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path

from samnet.errors import SamnetError
from samnet.reference.user_model import HANDOVER_VARIABLE, model_in_use
from samnet_flow.tools import cache, conda

# Tools see these variables and no others. `make sim SIM=... WAVES=1` exports its arguments, and these, like
# MAKEFLAGS, CXXFLAGS, COCOTB_* or PYTHONOPTIMIZE, would silently change what is built or checked.
INHERITED = (
    *("HOME", "USER", "TMPDIR", "TZ", "TERM", "LANG", "LC_*", "XDG_*", "*DISPLAY", "XAUTHORITY"),
    *("LD_LIBRARY_PATH", "DYLD_*", "NIX_*", "SDKROOT"),
    *("SAMNET_CACHE", "COCOTB_LOG_LEVEL", "NUMBA_CACHE_DIR", "*_NUM_THREADS", "PYTHONPYCACHEPREFIX"),
)


@dataclass(frozen=True)
class Tool:
    """A program that is ready to run."""

    name: str
    path: Path
    version: str

    @property
    def prefix(self) -> Path:
        """The installation that holds the program's bin, include and lib folders."""
        return self.path.parent.parent

    @property
    def env(self) -> dict[str, str]:
        """The environment to run it in."""
        env = {k: v for k, v in os.environ.items() if any(fnmatchcase(k, pattern) for pattern in INHERITED)}
        return env | {"PATH": search_path(self)} | _model_handover()

    @property
    def cflags(self) -> list[str]:
        """Compiler flags that find the headers installed with the tool, such as lz4.h for FST."""
        return [f"-I{self.prefix / 'include'}"] if self._has_own_libraries else []

    @property
    def ldflags(self) -> list[str]:
        """Linker flags that find those headers' libraries, when linking and when running."""
        lib = self.prefix / "lib"
        return [f"-L{lib}", f"-Wl,-rpath,{lib}"] if self._has_own_libraries else []

    @property
    def _has_own_libraries(self) -> bool:
        return self.prefix != Path("/usr") and (self.prefix / "include" / "lz4.h").exists()

    def ask(self, *arguments: str) -> str:
        """What the program prints for a quick question, such as its version."""
        return subprocess.run(
            [self.path, *arguments],
            env=self.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=60,
            check=True,
        ).stdout.strip()


def search_path(*tools: Tool) -> str:
    """A PATH that has the tools and their compilers. Our Python comes first, as a conda tool has its own."""
    programs = [Path(sys.executable), *(tool.path for tool in tools)]
    return os.pathsep.join([*(str(program.parent) for program in programs), *os.get_exec_path()])


def _model_handover() -> dict[str, str]:
    """A simulator's Python must follow the equations that this one does."""
    if not (model := model_in_use()):
        return {}
    text, name = model.to_json(), "model.json"

    def write(folder: Path) -> None:
        (folder / name).write_text(text, encoding="ascii")

    return {HANDOVER_VARIABLE: str(cache.keyed_folder("builds/model", text, write) / name)}


@dataclass(frozen=True)
class Recipe:
    """How to recognise a suitable copy of a tool, and what to fetch when there is none."""

    program: str
    oldest: str
    packages: tuple[str, ...]
    version_flag: str = "--version"
    is_whole: Callable[[Tool], bool] = lambda tool: True


def _verilator_can_build(tool: Tool) -> bool:
    makefile = Path(tool.ask("--getenv", "VERILATOR_ROOT")) / "include" / "verilated.mk"
    compilers = re.findall(r"^CXX\s*=\s*(\S+)", makefile.read_text(encoding="utf-8"), re.MULTILINE)
    return all(shutil.which(program, path=tool.env["PATH"]) for program in ["make", *compilers])


def _icarus_can_run(tool: Tool) -> bool:
    return tool.path.with_name("vvp").exists()


# One line here adds a tool. Each gets its own environment, so that none is fetched before it is needed.
RECIPES = {
    "icarus": Recipe("iverilog", "13.0", ("iverilog 13.*",), "-V", _icarus_can_run),
    "verilator": Recipe(
        "verilator", "5.036", ("verilator 5.052.*", "lz4-c", "zlib"), is_whole=_verilator_can_build
    ),
    "yosys": Recipe("yosys", "0.69", ("yosys 0.69.*",), "-V"),
    "gtkwave": Recipe("gtkwave", "3.3", ("gtkwave 3.3.*",)),
    "actionlint": Recipe("actionlint", "1.7", ("actionlint 1.7.*",)),
}


def require(name: str) -> Tool:
    """The first suitable copy of a tool on PATH, or else the cached one, which is fetched on first use."""
    if name not in RECIPES:
        raise SamnetError(f"unknown tool '{name}'; choose from {', '.join(RECIPES)}")
    return _require(name, tuple(os.get_exec_path()), cache.root())


@lru_cache
def _require(name: str, folders: tuple[str, ...], cache_root: Path) -> Tool:
    recipe = RECIPES[name]
    for folder in folders:
        if tool := _suitable(name, Path(folder) / recipe.program):
            return tool
    otherwise = f"put {recipe.program} {recipe.oldest} or later on PATH"
    prefix = conda.environment(name, recipe.packages, otherwise)
    if tool := _suitable(name, prefix / "bin" / recipe.program):
        return tool
    raise SamnetError(
        f"the {name} in {prefix} does not run; delete that folder to fetch it again, or {otherwise}"
    )


def _suitable(name: str, program: Path) -> Tool | None:
    recipe = RECIPES[name]
    try:
        program = program.resolve(strict=True)
        found = re.search(r"\d+(\.\d+)+", Tool(name, program, "").ask(recipe.version_flag))
        if not found or _numbers(found[0]) < _numbers(recipe.oldest):
            return None
        tool = Tool(name, program, found[0])
        return tool if recipe.is_whole(tool) else None
    except OSError, subprocess.SubprocessError:
        return None


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".")]
