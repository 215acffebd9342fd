"""Train SAM, SpikeProp and SpikeLM on the same splits and seeds, and set them side by side."""

import argparse

from samnet.config import DEFAULT_RULE, RULES
from samnet.errors import SamnetError
from samnet_flow.commands import _data, _many_runs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    _data.add_arguments(parser)
    add = parser.add_argument_group("methods", "Each otherwise runs with its own defaults.").add_argument
    add(
        "--goal",
        metavar="SHARE",
        type=float,
        default=0.1,
        help="converged means a training error of at most this share of the best constant answer's "
        "(default: %(default)s)",
    )
    add("--epochs", metavar="N", type=_many_runs.count, help="SAM's epochs, and the most for the others")
    add(
        "--rule",
        type=str.lower,
        choices=RULES,
        default=DEFAULT_RULE,
        help="SAM's rule (default: %(default)s)",
    )
    add(
        "--setup",
        type=str.lower,
        choices=("silva", "bohte"),
        default="silva",
        help="the network of SpikeProp and SpikeLM (default: %(default)s)",
    )
    add("--tol", metavar="SHARE", type=float, help="the relative loss at which SpikeProp and SpikeLM stop")
    _many_runs.add_arguments(parser, seeds=10)


def run(args: argparse.Namespace) -> None:
    from samnet_flow.experiments.comparison import METHODS, Terms
    from samnet_flow.experiments.comparison_report import compare, folder

    for name in ("goal", "tol"):
        if not 0 <= (share := getattr(args, name) or 0) <= 1:
            raise SamnetError(f"--{name} must be from 0 to 1, not {share:g}")
    if _data.names_sequences(args):
        raise SamnetError("compare takes only tables, as SpikeProp and SpikeLM have no form for sequences")
    workers = _many_runs.workers(args, len(METHODS))
    out = folder(args.out, args.overwrite)
    out.check()  # before the slow part
    terms = Terms(args.goal, args.rule, args.setup, args.tol, args.epochs)
    compare(_many_runs.data_source(args), terms, args.seeds, out, workers)
