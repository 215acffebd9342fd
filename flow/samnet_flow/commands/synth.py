"""Synthesize, place and route the core, and report its area, clocks and speed."""

import argparse
from pathlib import Path

from samnet.config import Config, Shape
from samnet.errors import SamnetError
from samnet_flow.commands import _rtl
from samnet_flow.synthesis_devices import DEVICES, find_device

SHAPE = (10, 40, 5)
PARALLEL_SHAPE = (10, 10, 5)  # routes in a few minutes
TC = 20


def layer_sizes(text: str) -> tuple[int, ...]:
    sizes = text.replace(",", ":").split(":")
    if len(sizes) < 3 or not all(size.strip().isdecimal() for size in sizes):
        raise argparse.ArgumentTypeError(f"give each layer's neurons, as in 10:40:5, not {text!r}")
    return tuple(map(int, sizes))


def count(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= 99):
        raise argparse.ArgumentTypeError(f"give a number from 1 to 99, not {text!r}")
    return int(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "network", metavar="DIR", type=Path, nargs="?", help="a trained network, to size the core"
    )
    parser.add_argument("--out", metavar="DIR", type=Path, required=True, help="folder for figures and logs")
    _rtl.add_arguments(parser)
    add = parser.add_argument_group("core").add_argument
    add("--variant", metavar="NAME", help="folded (default), tiny, parallel, or folded:N for N lanes")
    add("--shape", type=layer_sizes, help="neurons in each layer (default: 10:40:5; 10:10:5 for parallel)")
    add(
        "--nc", metavar="N", type=int, help="neurons a value (default: 10 or 5 if it divides both ends, or 1)"
    )
    add("--tc", metavar="N", type=int, help=f"time steps a window (default: {TC})")
    add = parser.add_argument_group("flow").add_argument
    add("--device", metavar="NAME", help=f"{', '.join(DEVICES)} (default: up5k; ecp5-85k for parallel)")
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


def shape_of(sizes: tuple[int, ...], nc: int | None = None, tc: int | None = None) -> Shape:
    inputs, *hidden, outputs = sizes
    if nc is None:
        nc = next(nc for nc in (10, 5, 1) if inputs % nc == outputs % nc == 0)
    if nc < 1 or inputs % nc or outputs % nc:
        raise SamnetError(f"--nc must divide the {inputs} input and the {outputs} output neurons")
    return Shape(inputs // nc, tuple(hidden), outputs // nc, nc, nc, TC if tc is None else tc)


def run(args: argparse.Namespace) -> None:
    from samnet.saved import SavedNetwork
    from samnet_flow.sources import rtl_sources
    from samnet_flow.synthesis_run import Request, run_synthesis
    from samnet_flow.variants import find_variant

    variant = find_variant(args.variant)
    device = find_device(args.device or ("up5k" if variant.lanes else "ecp5"))
    sources = rtl_sources(args.rtl, variant)
    if args.network:
        if (args.shape, args.nc, args.tc) != (None, None, None):
            raise SamnetError("a trained network has its own shape; drop --shape, --nc and --tc, or drop DIR")
        saved = SavedNetwork.load(args.network)
        config, network = saved.config, saved.network
    else:
        sizes = args.shape or (SHAPE if variant.lanes else PARALLEL_SHAPE)
        config, network = Config(shape_of(sizes, args.nc, args.tc)), None
    simulator = None if args.no_check else args.simulator
    seeds = 0 if args.no_route else args.seeds
    request = Request(config, variant, sources, device, network, simulator, seeds, args.jobs)
    run_synthesis(request, args.out)
