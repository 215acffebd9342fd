"""Yosys: from SystemVerilog to one FPGA family's cells."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from samnet.errors import SamnetError
from samnet.hardware.devices import Area, Device
from samnet_flow.tools import process, programs

_MULTIPLYING_CELLS = ("$mul", "$div", "$mod", "$divfloor", "$modfloor", "$pow")
_UNROLL_LIMIT = 5_000_000  # the loops that clear a RAM at power-up are as long as the RAM

Parameters = Mapping[str, int | str]  # a string is an HDL literal, such as 64'hff or "text" with its quotes


@dataclass(frozen=True)
class Netlist:
    device: Device
    top: str
    path: Path  # Yosys's JSON
    cells: Mapping[str, int]
    multipliers: int  # and dividers, in the design as written

    @property
    def area(self) -> Area:
        return self.device.family.area(self.cells)


def synthesize(
    top: str, sources: Sequence[Path], parameters: Parameters, device: Device, folder: Path
) -> Netlist:
    """Write `folder`/TOP.json and yosys.log. Yosys runs in `folder`, so $readmemh looks there."""
    reading = _read_commands(top, sources, parameters, folder)
    run_yosys([*reading, *_map_commands(top, device), *_write_commands(top)], f"synthesis of {top}", folder)
    return Netlist(device, top, folder / f"{top}.json", _cell_counts(folder), _multipliers(folder))


def enclose(inner: Netlist, top: str, sources: Sequence[Path], folder: Path) -> Netlist:
    """Synthesize `top` around a netlist, whose cells stay exactly as they are."""
    reading = _read_commands(top, sources, {}, folder)
    link = folder / "linked" / inner.path.name
    link.unlink(missing_ok=True)
    link.symlink_to(inner.path.resolve())
    commands = [f"read_json {link.relative_to(folder)}", "design -save inner", f"blackbox {inner.top}"]
    commands += [*reading, *_map_commands(top, inner.device), f"design -copy-from inner {inner.top}"]
    commands += ["flatten", *_write_commands(top)]
    run_yosys(commands, f"synthesis of {top}", folder)
    multipliers = inner.multipliers + _multipliers(folder)
    return Netlist(inner.device, top, folder / f"{top}.json", _cell_counts(folder), multipliers)


def count_multipliers(top: str, sources: Sequence[Path], parameters: Parameters, folder: Path) -> int:
    """As `Netlist.multipliers`, without the time that mapping takes."""
    run_yosys(_read_commands(top, sources, parameters, folder), f"reading {top}", folder)
    return _multipliers(folder)


def _map_commands(top: str, device: Device) -> list[str]:
    # The last stage is left out for its renaming of every cell, which takes long and hides signal names.
    return [f"{device.family.synth_command} -top {top} -run :check", "blackbox =A:whitebox"]


def _write_commands(top: str) -> list[str]:
    return [
        f"hierarchy -check -purge_lib -top {top}",
        "check -assert",
        "tee -q -o cells.json stat -json",
        f"write_json {top}.json",
    ]


def run_yosys(commands: Sequence[str], what: str, folder: Path, name: str = "yosys") -> None:
    tool = programs.require("yosys")
    (folder / f"{name}.ys").write_text("".join(f"{command}\n" for command in commands), encoding="utf-8")
    (folder / f"{name}.log").unlink(missing_ok=True)
    # ABC cannot work in a temporary folder with a space in its path.
    env = tool.env | {"TMPDIR": "."}
    process.check(
        [tool.path, "-Q", "-s", f"{name}.ys"], what, cwd=folder, env=env, log=folder / f"{name}.log"
    )


def _cell_counts(folder: Path, file: str = "cells.json") -> dict[str, int]:
    return json.loads((folder / file).read_bytes())["design"]["num_cells_by_type"]


def _multipliers(folder: Path) -> int:
    cells = _cell_counts(folder, "operators.json")
    return sum(cells.get(kind, 0) for kind in _MULTIPLYING_CELLS)


def _read_commands(top: str, sources: Sequence[Path], parameters: Parameters, folder: Path) -> list[str]:
    return [
        read_command(top, sources, parameters, folder),
        "opt_expr",  # a product of constants, or by a power of two, is only wiring
        "opt_clean",
        "check -assert",
        "tee -q -o operators.json stat -json",
    ]


def read_command(
    top: str, sources: Sequence[Path], parameters: Parameters, folder: Path, options: Sequence[str] = ()
) -> str:
    # Yosys splits paths at spaces and slang expands patterns in them, so both see only plainly named links.
    links = folder / "linked"
    links.mkdir(parents=True, exist_ok=True)
    arguments = [f"--top {top}", "--single-unit", f"--unroll-limit {_UNROLL_LIMIT}"]
    arguments += [
        f"-G {json.dumps(f'{name}={value}', ensure_ascii=False)}" for name, value in parameters.items()
    ]
    for number, source in enumerate(sources):
        if not source.is_file():
            raise SamnetError(f"no such HDL file: {source}")
        name = f"{number}_{re.sub(r'[^A-Za-z0-9]', '_', source.stem)}.sv"
        (links / name).unlink(missing_ok=True)
        (links / name).symlink_to(source.resolve())
        arguments.append(f"{links.name}/{name}")
    (folder / "slang.f").write_text("".join(f"{argument}\n" for argument in arguments), encoding="utf-8")
    return " ".join(["read_slang -j 1 -f slang.f", *options])
