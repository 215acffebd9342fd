"""Build a bitstream for the iCEBreaker board, or simulate the board on a pseudo-terminal.

`samnet train` and `samnet predict` reach either with --port. The design has run in simulation only.
"""

import argparse
import signal
from pathlib import Path

from samnet_flow.commands import _shape


def add_arguments(parser: argparse.ArgumentParser) -> None:
    _shape.add_arguments(parser, "10:40:5")
    parser.add_argument("--variant", metavar="NAME", help="default: the fastest folded:N that fits")
    add = parser.add_mutually_exclusive_group(required=True).add_argument
    add("--out", metavar="DIR", type=Path, help="folder for the bitstream, its figures and logs")
    add("--simulate", action="store_true", help="serve a model of the board until Ctrl-C")
    parser.add_argument("--overwrite", action="store_true", help="replace the bitstream in DIR")


def run(args: argparse.Namespace) -> None:
    from samnet.hardware.variants import find_variant
    from samnet_flow.board.bitstream import build_board
    from samnet_flow.board.design import blank_network
    from samnet_flow.board.fit import lane_choices
    from samnet_flow.board.simulated import simulate_board

    config, saved = _shape.chosen(args)
    if args.simulate:
        with simulate_board(config.shape, find_variant(args.variant)) as board:
            print(f"a simulated {config.shape} board is waiting for --port {board.port}", flush=True)
            signal.pause()
        return
    choices = [find_variant(args.variant)] if args.variant else lane_choices(config.shape)
    network = saved.network if saved else blank_network(config.shape)
    build_board(network, config.settings(config.stages - 1), choices, args.out, args.overwrite)
