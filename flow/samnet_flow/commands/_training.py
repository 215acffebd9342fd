"""The options that `train` and `sim` share, and the job that they describe."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from samnet.config import DEFAULT_RULE, RULES
from samnet.hardware.devices import DEVICES
from samnet_flow.commands import _data

if TYPE_CHECKING:
    from samnet.training.job import Job
    from samnet_flow.runs.training_run import RunRequest

FORMS = ("stream", "flat")

_PASSED_ON = ("hidden", "nc", "tc", "settle", "epochs", "freeze_hidden", "device", "balance", "form")


def layer_sizes(text: str) -> tuple[int, ...]:
    try:
        return tuple(int(size) for size in text.split(","))
    except ValueError:
        raise argparse.ArgumentTypeError(f"give sizes such as 40 or 40,20, not {text!r}") from None


def add_arguments(parser: argparse.ArgumentParser) -> None:
    _data.add_arguments(parser)
    add = parser.add_argument_group(
        "network", "Sizes and epochs left out are chosen from the data."
    ).add_argument
    add("--device", metavar="NAME", help=f"make the network fit this FPGA: {', '.join(DEVICES)}")
    add("--from", dest="origin", metavar="RUN", type=Path, help="start from RUN's weights, shape and scaling")
    add("--form", type=str.lower, choices=FORMS, help="of sequences: frame by frame, or as one short row")
    add("--rule", type=str.lower, choices=RULES, help=f"learning rule (default: {DEFAULT_RULE})")
    add("--hidden", metavar="N[,N]", type=layer_sizes, help="neurons in each of up to three hidden layers")
    add("--nc", metavar="N", type=int, help="neurons a value")
    add("--tc", metavar="N", type=int, help="time steps in which the output's spikes are counted")
    add(
        "--settle", metavar="N", type=int, help="time steps before those (default, if --tc is given: as many)"
    )
    add("--epochs", metavar="N", type=int, help="passes over the training rows")
    add("--seed", metavar="N", type=int, help="for the split, weights and order (default: 0)")
    add("--balance", action="store_true", help="train on every class equally often, for rare classes")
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
    from samnet.saved import SavedNetwork
    from samnet.training.job import Options
    from samnet_flow.runs.training_run import RunRequest

    origin = SavedNetwork.load(args.origin) if args.origin else None
    # The origin's seed holds out the same rows again, where another would test on rows that it has learned.
    inherited = origin.config if origin else Options()
    options = Options(
        rule=args.rule or inherited.rule,
        seed=inherited.seed if args.seed is None else args.seed,
        **{name: getattr(args, name) for name in _PASSED_ON},
    )
    is_sim = "engine" not in args
    rtl = args.rtl if is_sim or args.engine == "rtl" else None
    return RunRequest(
        args.out, options, args.keep, args.overwrite, args.resume, origin, args.variant, rtl, is_sim
    )


def prepare(args: argparse.Namespace) -> Job:
    from samnet_flow.runs import training_run

    run = request(args)
    return training_run.prepare(run, lambda coding: _data.load(args, run.options.seed, coding))
