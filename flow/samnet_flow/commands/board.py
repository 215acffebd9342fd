"""Build a bitstream for the iCEBreaker board, or simulate the board on a pseudo-terminal.

`samnet train` and `samnet predict` reach either with --port. The design has run in simulation only.
"""

import argparse
import signal
from pathlib import Path

from samnet_flow.commands import _rtl, _shape


def add_arguments(parser: argparse.ArgumentParser) -> None:
    _shape.add_arguments(parser, "10:40:5")
    parser.add_argument("--variant", metavar="NAME", help="default: folded, with lanes that fit the board")
    add = parser.add_mutually_exclusive_group(required=True).add_argument
    add("--out", metavar="DIR", type=Path, help="folder for the bitstream, its figures and logs")
    add("--simulate", action="store_true", help="serve a model of the board until Ctrl-C")
    parser.add_argument("--overwrite", action="store_true", help="replace the bitstream in DIR")
    _rtl.add_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from samnet.hardware.variants import find_variant
    from samnet.host.link import Layout
    from samnet_flow.board.bitstream import build_board
    from samnet_flow.board.design import Design, blank_network, designs
    from samnet_flow.board.simulated import simulate_board
    from samnet_flow.simulation.agreement import sources_for

    config, saved = _shape.chosen(args)
    shape, variant = config.shape, find_variant(args.variant)
    core = sources_for(shape, variant, args.rtl, saved.provenance if saved else None)
    if args.simulate:
        # A simulation need not fit.
        chosen = next(designs(shape, variant), None) or Design(
            variant.build(shape), Layout(frames=shape.frames)
        )
        with simulate_board(chosen, core) as board:
            print(f"a simulated {shape} board is waiting for --port {board.port}", flush=True)
            signal.pause()
        return
    for note in saved.notes() if saved else ():
        print(note)
    network = saved.network if saved else blank_network(shape)
    build_board(network, config.settings(config.stages - 1), variant, core, args.out, args.overwrite)
