"""Train the RTL in a simulator, with every spike and weight checked against the model."""

import argparse

from samnet_flow.commands import _rtl, _training


def add_arguments(parser: argparse.ArgumentParser) -> None:
    _training.add_arguments(parser)
    group = parser.add_argument_group("simulation")
    group.add_argument(
        "--simulator",
        type=str.lower,
        choices=("verilator", "icarus"),
        default="verilator",
        help="default: %(default)s",
    )
    group.add_argument("--waves", action="store_true", help="write waves.fst in DIR")
    group.add_argument(
        "--quick",
        action="store_true",
        help="without --epochs, run only as many epochs as fit in a few minutes",
    )
    _rtl.add_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from samnet.hardware.variants import find_variant
    from samnet_flow.simulation.checked_run import SimRequest, run_checked
    from samnet_flow.simulation.sources import rtl_sources

    rtl_sources(args.rtl, find_variant(args.variant))  # refuses a useless file before the data is read
    request = SimRequest(_training.request(args), args.simulator, args.waves, args.quick, args.command_line)
    run_checked(_training.prepare(args), request)
