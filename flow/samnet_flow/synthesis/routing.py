"""nextpnr: place and route a netlist, and pack the result into a bitstream."""

import json
import re
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from threading import Event

from samnet.atomic import write_atomically
from samnet.errors import SamnetError
from samnet_flow.synthesis.nextpnr import require_nextpnr, require_packer
from samnet_flow.synthesis.yosys import Netlist
from samnet_flow.tools import cpu_limit, process

# For each family: the option and suffix of its pin constraints, and of its routed configuration.
_CONSTRAINTS = {"ice40": ("--pcf", "pcf"), "ecp5": ("--lpf", "lpf")}
_CONFIGURATION = {"ice40": ("--asc", "asc"), "ecp5": ("--textcfg", "config")}
_USAGE = re.compile(r"Info:\s+(\w+):\s+(\d+)/\s*(\d+)\s+\d+%")
_RESOURCES = {"ICESTORM_LC": "logic cells", "TRELLIS_COMB": "LUT4", "TRELLIS_FF": "flip-flops"}

# The router reports its iterations and the arcs that remain. A whole run takes about two iterations an arc.
_PROGRESS = re.compile(r"Info: +(\d+) \|[ \d]+\|[ \d]+\| *(\d+)\|")
_LEAST_PATIENCE, _PATIENCE_AN_ARC = 100_000, 10  # iterations without progress
_CPU_SECONDS, _CELLS_A_SECOND = 600, 5  # for a loop that prints nothing; over ten times what a run takes


class DoesNotFit(SamnetError):
    """A design needs more of one resource than its device has."""

    def __init__(self, part: str, resource: str, needed: int, available: int, bound: str = "") -> None:
        super().__init__(f"it needs {bound}{needed:,} {resource}, and the {part} has {available:,}")


class Stuck(SamnetError):
    """nextpnr would not finish from this seed's placement. Another seed may do."""


class _RouterWatch:
    def __init__(self) -> None:
        self._fewest = self._deadline = float("inf")
        self._patience = _LEAST_PATIENCE

    def stalls(self, line: str) -> bool:
        if not (progress := _PROGRESS.match(line)):
            return False
        iterations, remaining = map(int, progress.groups())
        self._patience = max(self._patience, _PATIENCE_AN_ARC * remaining)
        if remaining < self._fewest:
            self._fewest, self._deadline = remaining, iterations + self._patience
        return iterations > self._deadline


@dataclass(frozen=True)
class Routed:
    netlist: Netlist
    seed: int
    fmax_mhz: float  # of the slowest clock
    used: Mapping[str, int]  # by nextpnr's names, such as ICESTORM_LC
    configuration: Path | None  # written only when the pins are constrained
    log: Path  # holds the critical path


def place_and_route(
    netlist: Netlist, mhz: float, seed: int = 1, constraints: str | None = None, stop: Event | None = None
) -> Routed:
    """Work beside the netlist, aiming at `mhz`. A miss is no error: compare with `fmax_mhz`.

    `constraints` is the text of a .pcf or .lpf file. Without it, nextpnr chooses the pins.
    """
    device, folder = netlist.device, netlist.path.parent
    if not device.nextpnr_flags:
        raise SamnetError(f"nextpnr cannot place and route the {device.part}")
    tool = require_nextpnr(device.family.name)
    log, report = folder / f"nextpnr-{seed}.log", folder / f"nextpnr-{seed}.json"
    log.unlink(missing_ok=True)
    # The WebAssembly build has a /tmp of its own, so every path is relative.
    command: list[str | Path] = [tool.path, *device.nextpnr_flags, "--json", netlist.path.name]
    command += ["--freq", str(mhz), "--timing-allow-fail", "--seed", str(seed), "--report", report.name]
    configuration = None
    if constraints is not None:
        option, suffix = _CONSTRAINTS[device.family.name]
        write_atomically(folder / f"pins.{suffix}", constraints.encode())
        command += [option, f"pins.{suffix}"]
        option, suffix = _CONFIGURATION[device.family.name]
        configuration = folder / f"routed-{seed}.{suffix}"
        command += [option, configuration.name]

    router, seconds = _RouterWatch(), _CPU_SECONDS + sum(netlist.cells.values()) // _CELLS_A_SECOND

    def watch(line: str) -> None:
        if stop and stop.is_set():
            raise InterruptedError
        if (usage := _USAGE.match(line)) and int(usage[2]) > int(usage[3]):
            raise DoesNotFit(device.part, _RESOURCES.get(usage[1], usage[1]), int(usage[2]), int(usage[3]))
        if router.stalls(line):
            raise Stuck(f"seed {seed}: the router stopped making progress; see {log}")

    status = process.run(
        cpu_limit.limited(command, seconds), cwd=folder, env=tool.env, log=log, on_line=watch
    )
    if status == cpu_limit.EXCEEDED:
        raise Stuck(f"seed {seed}: nextpnr was stopped after {seconds:,} s of CPU time; see {log}")
    if status:
        raise process.ToolError(f"place and route failed (see {log}):\n{process.tail(log, 5)}")
    figures = json.loads(report.read_bytes())
    fmax = min((clock["achieved"] for clock in figures["fmax"].values()), default=float("inf"))
    used = {name: usage["used"] for name, usage in figures["utilization"].items()}
    return Routed(netlist, seed, fmax, used, configuration, log)


def route_seeds(netlist: Netlist, mhz: float, seeds: Sequence[int], jobs: int) -> list[Routed]:
    """One run for each seed, `jobs` of them side by side. Those that get stuck are reported and left out."""
    require_nextpnr(netlist.device.family.name)
    stop = Event()
    with ThreadPoolExecutor(jobs) as pool:
        try:
            runs = list(
                filter(None, pool.map(lambda seed: _unless_stuck(netlist, mhz, seed, stop=stop), seeds))
            )
        finally:
            stop.set()
    if not runs:
        raise SamnetError("nextpnr got stuck on every seed; try more --seeds, or a larger --device")
    return runs


def route_pins(netlist: Netlist, mhz: float, constraints: str) -> Routed:
    """With the first seed that does not get stuck."""
    for seed in (1, 2, 3):
        if routed := _unless_stuck(netlist, mhz, seed, constraints):
            return routed
    raise SamnetError("nextpnr got stuck on every seed; try a smaller network")


def _unless_stuck(
    netlist: Netlist, mhz: float, seed: int, constraints: str | None = None, stop: Event | None = None
) -> Routed | None:
    try:
        return place_and_route(netlist, mhz, seed, constraints, stop)
    except Stuck as error:
        print(f"gave up {error}", flush=True)
        return None


def pack_bitstream(routed: Routed, bitstream: Path) -> None:
    if routed.configuration is None:
        raise SamnetError("a bitstream needs pin constraints")
    tool = require_packer(routed.netlist.device.family.name)
    packed = routed.configuration.with_suffix(".packed")
    command: process.Command = [tool.path, routed.configuration.name, packed.name]
    process.check(command, "packing the bitstream", cwd=packed.parent, env=tool.env, log=routed.log)
    write_atomically(bitstream, packed.read_bytes())
    packed.unlink()
