"""Train a network on your data, and write it to a folder with a report."""

import argparse
from contextlib import AbstractContextManager, nullcontext

from samnet.errors import SamnetError
from samnet_flow.commands import _port, _rtl, _training


def add_arguments(parser: argparse.ArgumentParser) -> None:
    _training.add_arguments(parser)
    group = parser.add_argument_group("what trains").add_mutually_exclusive_group()
    group.add_argument(
        "--engine", choices=("model", "rtl"), help="the reference model (default), or the compiled core"
    )
    _port.add_arguments(parser, "the board on this serial port", group)
    _rtl.add_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from samnet.engine import Engine
    from samnet.hardware.variants import find_variant
    from samnet.reference.trainer import ReferenceTrainer
    from samnet_flow.runs.training_run import run_training
    from samnet_flow.simulation.sources import rtl_sources

    find_variant(args.variant)  # a misspelling is named as one, whatever the engine
    if args.engine == "rtl":
        rtl_sources(args.rtl, find_variant(args.variant))  # refuses a useless file before the data is read
    elif args.variant or args.rtl:
        instead = "a board runs the core in its bitstream" if args.port else "the reference model runs no RTL"
        raise SamnetError(
            f"{'--variant' if args.variant else '--rtl'} needs --engine rtl, or samnet sim: {instead}"
        )
    job = _training.prepare(args)
    engine: AbstractContextManager[Engine]
    if args.port:
        from samnet_flow.board.training import training_board

        engine = training_board(
            args.port, job.config.shape, args.replace_learned, args.out if args.resume else None
        )
    elif args.engine == "rtl":
        from samnet_flow.engines import open_compiled_core

        engine = open_compiled_core(job.config.shape, args.variant, args.rtl, job.device)
    else:
        engine = nullcontext(ReferenceTrainer(job.config.shape))
    run_training(job, _training.request(args), engine)
