"""Find nextpnr and the bitstream packers, which conda-forge lacks, or fetch their WebAssembly builds."""

import os
import re
import subprocess
import sys
import venv
from functools import lru_cache
from pathlib import Path

from samnet.errors import SamnetError
from samnet_flow.tools import cache, process
from samnet_flow.tools.programs import Tool

OLDEST = (0, 7)
YOWASP_VERSION = "0.11.1.*"
PACKERS = {"ice40": "icepack", "ecp5": "ecppack"}


def require_nextpnr(family: str) -> Tool:
    """A native nextpnr on PATH, or else YoWASP's: installed, or fetched into the cache on first use."""
    return _nextpnr(family, _search_path(), cache.root())


def require_packer(family: str) -> Tool:
    name = PACKERS[family]
    found = _candidates(name, _search_path())
    return Tool(name, found[0] if found else _fetched(family) / f"yowasp-{name}", "")


def _search_path() -> tuple[str, ...]:
    return (*os.get_exec_path(), str(Path(sys.executable).parent))


def _candidates(name: str, search_path: tuple[str, ...]) -> list[Path]:
    programs = (
        Path(folder, prefix + name).absolute() for prefix in ("", "yowasp-") for folder in search_path
    )
    return [program for program in programs if os.access(program, os.X_OK)]


@lru_cache
def _nextpnr(family: str, search_path: tuple[str, ...], cache_root: Path) -> Tool:
    name = f"nextpnr-{family}"
    for program in _candidates(name, search_path):
        try:
            found = re.search(r"Version \D*((\d+)\.(\d+)[.\d]*)", Tool(name, program, "").ask("--version"))
        except OSError, subprocess.SubprocessError:
            continue
        if found and (int(found[2]), int(found[3])) >= OLDEST:
            return Tool(name, program, found[1])
    return Tool(name, _fetched(family) / f"yowasp-{name}", YOWASP_VERSION.removesuffix(".*"))


def _fetched(family: str) -> Path:
    name = f"nextpnr-{family}"
    requirement = f"yowasp-{name}=={YOWASP_VERSION}"

    def install(folder: Path) -> None:
        print(f"Fetching {name} with pip into {folder} (first use only)", file=sys.stderr)
        venv.create(folder, symlinks=True, with_pip=True)
        # The first run compiles the WebAssembly, which runs side by side would each do again.
        steps: list[process.Command] = [
            [folder / "bin/python", "-I", "-m", "pip", "install", "--quiet", requirement],
            [folder / f"bin/yowasp-{name}", "--version"],
        ]
        try:
            for step in steps:
                process.check(
                    step, f"fetching {name}", cwd=folder, env=os.environ, log=folder / "install.log"
                )
        except process.ToolError as error:
            oldest = ".".join(map(str, OLDEST))
            raise SamnetError(
                f"{error}\nCheck the network and run again, or put {name} {oldest} or later on PATH."
            ) from None

    return cache.keyed_folder(f"tools/{name}", [requirement, sys.base_prefix, sys.version], install) / "bin"
