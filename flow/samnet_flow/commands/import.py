"""Make a run of the weights that a core has learned, from a saved block or from a board."""

import argparse
from pathlib import Path

from samnet.errors import SamnetError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("network", metavar="RUN", type=Path, help="the run that the core was exported or loaded from")
    add("file", metavar="FILE", type=Path, nargs="?", help="a block that the C function samnet_save wrote")
    add("--port", metavar="PORT", help="read the board on this serial port, in place of FILE")
    add("--out", metavar="DIR", type=Path, required=True, help="folder for the network and report")
    add("--overwrite", action="store_true", help="replace the network in DIR")


def run(args: argparse.Namespace) -> None:
    from samnet.saved import SavedNetwork
    from samnet_flow.export.importing import import_block, import_board

    if bool(args.file) == bool(args.port):
        raise SamnetError("give either FILE or --port PORT, to say where the learned weights are")
    origin = SavedNetwork.load(args.network)
    origin.provenance.require_model()
    for note in origin.notes():
        print(note)
    if args.out.resolve() == (args.network if args.network.is_dir() else args.network.parent).resolve():
        raise SamnetError("--out is RUN's own folder. Choose another: later imports from this core need RUN")
    if args.port:
        import_board(origin, args.port, args.out, args.overwrite)
    else:
        import_block(origin, args.file, args.out, args.overwrite)
