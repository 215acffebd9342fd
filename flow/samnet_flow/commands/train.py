"""Train a network on your data, and write it to a folder with a report."""

import argparse
from contextlib import AbstractContextManager, nullcontext

from samnet_flow.commands import _training


def add_arguments(parser: argparse.ArgumentParser) -> None:
    _training.add_arguments(parser)
    add = parser.add_argument_group("what trains").add_mutually_exclusive_group().add_argument
    add("--engine", choices=("model", "rtl"), help="the reference model (default), or the compiled core")
    add("--port", metavar="PORT", help="the board on this serial port; see samnet board")


def run(args: argparse.Namespace) -> None:
    from samnet.engine import Engine
    from samnet.reference.trainer import ReferenceTrainer
    from samnet_flow.runs.training_run import run_training

    job = _training.prepare(args)
    engine: AbstractContextManager[Engine]
    if args.port:
        from samnet.host.serial_transport import open_board

        engine = open_board(args.port, job.config.shape)
    elif args.engine == "rtl":
        from samnet_flow.engines import open_compiled_core

        engine = open_compiled_core(job.config.shape, variant=args.variant)
    else:
        engine = nullcontext(ReferenceTrainer(job.config.shape))
    run_training(job, _training.request(args), engine)
