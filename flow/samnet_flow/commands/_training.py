"""The options that `train` and `sim` share, and the job that they describe."""

import argparse
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from samnet.config import DEFAULT_RULE, RULES
from samnet_flow.commands import _data

if TYPE_CHECKING:
    from samnet.training.job import Job
    from samnet_flow.runs.training_run import RunRequest


def layer_sizes(text: str) -> tuple[int, ...]:
    try:
        return tuple(int(size) for size in text.split(","))
    except ValueError:
        raise argparse.ArgumentTypeError(f"give sizes such as 40 or 40,20, not {text!r}") from None


def add_data_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "data",
        metavar="DATA",
        help="a .csv, .tsv or .npz file, or poly, xor, xor2, iris, wdbc, wine or digits",
    )
    add = parser.add_argument_group("data").add_argument
    add(
        "--target",
        metavar="COL",
        action="append",
        default=[],
        help="column to predict (default: the last); may be repeated",
    )
    add("--ignore", metavar="COL", action="append", default=[], help="column to leave out; may be repeated")
    add("--test", metavar="FILE", type=Path, help="rows for testing (default: 20%% of DATA)")
    add(
        "--task",
        type=str.lower,
        choices=("regression", "classification"),
        help="default: from the target's values",
    )


def add_arguments(parser: argparse.ArgumentParser) -> None:
    _data.add_arguments(parser)
    add = parser.add_argument_group(
        "network", "Sizes and epochs left out are chosen from the data."
    ).add_argument
    add(
        "--rule",
        type=str.lower,
        choices=RULES,
        default=DEFAULT_RULE,
        help="learning rule (default: %(default)s)",
    )
    add("--hidden", metavar="N[,N]", type=layer_sizes, help="neurons in each of up to three hidden layers")
    add("--nc", metavar="N", type=int, help="neurons a value")
    add("--tc", metavar="N", type=int, help="time steps a window")
    add("--epochs", metavar="N", type=int, help="passes over the training rows")
    add(
        "--seed",
        metavar="N",
        type=int,
        default=0,
        help="for the split, weights and order (default: %(default)s)",
    )
    add("--freeze-hidden", action="store_true", help="train the output layer alone")
    add("--variant", metavar="NAME", help="which build of the core runs; the weights come out the same")

    results = parser.add_argument_group("results")
    results.add_argument(
        "--out", metavar="DIR", type=Path, required=True, help="folder for the network and report"
    )
    results.add_argument(
        "--keep",
        choices=("last", "best"),
        default="last",
        help="the last epoch's weights, or those with the lowest training error (default: %(default)s)",
    )
    add = results.add_mutually_exclusive_group().add_argument
    add("--overwrite", action="store_true", help="replace the network in DIR")
    add("--resume", action="store_true", help="go on with the interrupted run in DIR")


def request(args: argparse.Namespace) -> RunRequest:
    from samnet.training.job import Options
    from samnet_flow.runs.training_run import RunRequest

    options = Options(args.rule, args.hidden, args.nc, args.tc, args.epochs, args.seed, args.freeze_hidden)
    return RunRequest(args.out, options, args.keep, args.overwrite, args.resume)


def prepare(args: argparse.Namespace) -> Job:
    from samnet_flow.runs import training_run

    return training_run.prepare(request(args), partial(_data.load, args, args.seed))
