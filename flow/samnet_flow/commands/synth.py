"""Synthesize, place and route the core, and report its area, clocks and speed."""

import argparse
from functools import partial
from pathlib import Path

from samnet.hardware.devices import DEVICES, find_device
from samnet_flow.commands import _many_runs, _rtl, _shape

PARALLEL_SIZES = (10, 10, 5)  # routes in a few minutes


def add_arguments(parser: argparse.ArgumentParser) -> None:
    _shape.add_arguments(parser, "10:40:5; 10:10:5 for parallel")
    parser.add_argument("--out", metavar="DIR", type=Path, required=True, help="folder for figures and logs")
    _rtl.add_arguments(parser)
    parser.add_argument("--variant", metavar="NAME", help="folded (default), tiny, parallel or folded:N")
    add = parser.add_argument_group("flow").add_argument
    count = partial(_many_runs.count, most=99)
    default = "the network's own, or up5k; ecp5-85k for parallel"
    add("--device", metavar="NAME", help=f"{', '.join(DEVICES)} (default: {default})")
    add("--seeds", metavar="N", type=count, default=3, help="placements, for a median (default: %(default)s)")
    add("--jobs", metavar="N", type=count, help="placements at once (default: all)")
    add(
        "--simulator",
        type=str.lower,
        choices=("verilator", "icarus"),
        default="verilator",
        help="for the netlist's check (default: %(default)s)",
    )
    add("--no-route", action="store_true", help="skip place and route")
    add("--no-check", action="store_true", help="skip the netlist's simulation")


def run(args: argparse.Namespace) -> None:
    from samnet.hardware.variants import find_variant
    from samnet_flow.simulation.sources import rtl_files, rtl_sources
    from samnet_flow.synthesis.run import Request, run_synthesis

    variant = find_variant(args.variant)
    device = find_device(args.device or ("up5k" if variant.lanes else "ecp5"))
    config, saved = _shape.chosen(args, _shape.SIZES if variant.lanes else PARALLEL_SIZES, device)
    if saved:
        saved.provenance.require_model()
        saved.provenance.require_rtl(rtl_files(args.rtl))
        for note in saved.notes():
            print(note)
        if saved.device and variant.lanes and not args.device:
            device = saved.device
    variant = find_variant(args.variant, device)
    sources = rtl_sources(args.rtl, variant)
    network = saved.network if saved else None
    simulator = None if args.no_check else args.simulator
    seeds = 0 if args.no_route else args.seeds
    request = Request(config, variant, sources, device, network, simulator, seeds, args.jobs)
    run_synthesis(request, args.out)
