"""All of `samnet synth` for one core: area, clocks, the netlist's check and the clock rate."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

from samnet.config import Config
from samnet.errors import SamnetError
from samnet.hardware.devices import Device
from samnet.hardware.variants import Variant
from samnet.network import Network, initial_network
from samnet_flow.outputs import METRICS, OutputFolder
from samnet_flow.simulation.sources import CORE, RTL
from samnet_flow.synthesis import fit
from samnet_flow.synthesis.check import HDL, MODELS, check_netlist
from samnet_flow.synthesis.nextpnr import require_nextpnr
from samnet_flow.synthesis.routing import DoesNotFit, route_seeds
from samnet_flow.synthesis.workload import count_clocks
from samnet_flow.synthesis.yosys import Netlist, enclose, synthesize
from samnet_flow.tools import programs

HARNESS = "samnet_harness"
TARGET_MHZ = {"ice40": 36, "ecp5": 50}  # what the placer aims at

Metrics = dict[str, Any]


@dataclass(frozen=True)
class Request:
    config: Config
    variant: Variant
    sources: Sequence[Path]
    device: Device
    network: Network | None = None  # for the netlist's check; by default, the untrained one
    simulator: str | None = "verilator"  # None skips that check
    seeds: int = 3  # 0 skips place and route
    jobs: int | None = None  # by default, all seeds at once


def run_synthesis(request: Request, out: Path) -> Metrics:
    """Print the figures as they come and write metrics.json. A core too large to route keeps its area."""
    shape, variant, device = request.config.shape, request.variant, request.device
    metrics: Metrics = {}
    folder = OutputFolder(out, "synth", verdicts=[METRICS], work=["core", "check", "routed"], overwrite=True)
    with folder.claimed():
        lanes = f" with {variant.build(shape).description}" if variant.or_fewer else ""
        print(
            f"{variant.name} core{lanes}, {shape} ({shape.synapses:,} synapses), on the {device.part}",
            flush=True,
        )
        try:
            fit.refuse_hopeless(shape, variant, device)
            netlist = synthesize(CORE, request.sources, variant.rtl_parameters(shape), device, out / "core")
            metrics |= _area(request, netlist)
            metrics |= _clocks(request, netlist)
            fit.require_fit(netlist.area, device)
            metrics |= _checked(request, netlist, out / "check")
            metrics |= _clock_rate(request, netlist, metrics["clocks_per_step"], out / "routed")
        except DoesNotFit as error:
            message = f"{shape} as {variant.name} does not fit: {error}."
            if metrics:
                _write(folder, metrics | {"fits": False})
            if options := fit.what_would_fit(shape, variant, device, request.network is not None):
                message += "".join(["\nThese should fit:", *(f"\n  {option}" for option in options)])
            raise SamnetError(message) from None
        _write(folder, metrics)
    return metrics


def _area(request: Request, netlist: Netlist) -> Metrics:
    shape, device, area = request.config.shape, request.device, netlist.area
    for label, used, available in zip(device.family.resource_names, area, device.capacity, strict=True):
        if available:
            _show(label, f"{used:,} of {available:,}")
    if netlist.multipliers:
        _show("multipliers", f"{netlist.multipliers:,}, dividers included")
    return {
        "variant": request.variant.name,
        "lanes": request.variant.build(shape).lanes,
        "circuits": request.variant.build(shape).circuits,
        "shape": str(shape),
        "weight_bits": shape.weight_bits,
        "settle": shape.settle,
        "tc": shape.tc,
        "device": device.name,
        **area._asdict(),
        "multipliers": netlist.multipliers,
        "fits": True,
        "fmax_mhz": None,
        "samples_per_second": None,
        "steps_checked": 0,
        "cells": netlist.cells,
        "yosys": programs.require("yosys").version,
    }


def _clocks(request: Request, netlist: Netlist) -> Metrics:
    clocks = count_clocks(request.config, request.variant, request.sources)
    density = request.config.shape.synapses / clocks.average / (netlist.area.lut4 / 1000)
    _show(
        "clocks a step",
        f"{clocks.average:,.1f} over {clocks.samples:,} made-up training samples; "
        f"{clocks.worst:,.1f} at worst",
    )
    _show("synapses a clock", f"{density:.2f} per 1,000 {request.device.family.lut_name}")
    return {
        "clocks_per_step": clocks.average,
        "worst_clocks_per_step": clocks.worst,
        "synapses_per_clock_per_klut": density,
    }


def _checked(request: Request, netlist: Netlist, folder: Path) -> Metrics:
    if not request.simulator or request.device.family.name not in MODELS:
        _show("netlist", "not simulated")
        return {}
    network = request.network or initial_network(request.config)
    steps = check_netlist(netlist, request.config, network, request.variant, folder, request.simulator)
    _show("netlist", f"{steps:,} steps checked, 0 mismatches")
    return {"steps_checked": steps}


def _clock_rate(request: Request, netlist: Netlist, clocks_per_step: float, folder: Path) -> Metrics:
    family = request.device.family.name
    if not request.seeds or not request.device.nextpnr_flags:
        _show("Fmax", "not routed")
        return {}
    harness = enclose(netlist, HARNESS, [RTL / "samnet_pkg.sv", HDL / f"{HARNESS}.sv"], folder)
    for stale in folder.glob("nextpnr-*"):
        stale.unlink()
    print(f"placing and routing, which takes minutes; the logs are in {folder}", flush=True)
    seeds = range(1, request.seeds + 1)
    runs = route_seeds(harness, TARGET_MHZ[family], seeds, request.jobs or request.seeds)
    by_seed = {run.seed: run.fmax_mhz for run in runs}
    rates = list(by_seed.values())
    samples = median(rates) * 1e6 / (clocks_per_step * request.config.shape.steps)
    each = f", the median of {', '.join(f'{rate:.1f}' for rate in rates)}" if len(rates) > 1 else ""
    _show("Fmax", f"{median(rates):.1f} MHz{each}")
    _show("training", f"{samples:,.0f} samples a second")
    return {
        "fmax_mhz": median(rates),
        "fmax_mhz_by_seed": [by_seed.get(seed) for seed in seeds],
        "samples_per_second": samples,
        "placed_with_harness": {name: used for name, used in runs[0].used.items() if used},
        "nextpnr": require_nextpnr(family).version,
    }


def _write(out: OutputFolder, metrics: Metrics) -> None:
    out.write_json(METRICS, metrics)
    print(f"wrote {out.path / METRICS}")


def _show(label: str, figure: str) -> None:
    print(f"  {label:<17} {figure}", flush=True)
