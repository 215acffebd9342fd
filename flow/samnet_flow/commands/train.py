"""Train a network on your data, and write it to a folder with a report."""

import argparse
from contextlib import AbstractContextManager, nullcontext

from samnet_flow.commands import _training


def add_arguments(parser: argparse.ArgumentParser) -> None:
    _training.add_arguments(parser)
    parser.add_argument(
        "--engine",
        choices=("model", "rtl"),
        default="model",
        help="the reference model, or the core compiled by Verilator (default: %(default)s)",
    )


def run(args: argparse.Namespace) -> None:
    from samnet.engine import Engine
    from samnet.trainer import ReferenceTrainer
    from samnet_flow.training_run import run_training

    job = _training.prepare(args)
    engine: AbstractContextManager[Engine]
    if args.engine == "rtl":
        from samnet_flow.engines import open_compiled_core

        engine = open_compiled_core(job.config.shape, variant=args.variant)
    else:
        engine = nullcontext(ReferenceTrainer(job.config.shape))
    run_training(job, args, engine)
