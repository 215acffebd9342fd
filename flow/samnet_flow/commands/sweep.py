"""Train a network for every combination of settings and seeds, here or on a Dask cluster.

Each option under "grid" takes several values, separated by spaces:

    samnet sweep poly --code 4x25 5x20 --hidden 10 20 40 --seeds 10 --out runs/grid

Runs are saved as they finish. The same command goes on after an interruption, and a larger grid adds to them.
"""

import argparse
import math
from dataclasses import replace
from itertools import product
from typing import Any

from samnet.config import DEFAULT_RULE, RATES, RULES
from samnet.errors import SamnetError
from samnet_flow.commands import _data, _many_runs, _training


def code(text: str) -> tuple[int, int]:
    try:
        nc, tc = map(int, text.lower().split("x"))
    except ValueError:
        raise argparse.ArgumentTypeError(f"give nc and tc as in 5x20, not {text!r}") from None
    return nc, tc


def rate(text: str) -> int:
    if not (text.isdecimal() and int(text) in RATES):
        raise argparse.ArgumentTypeError(
            f"give R from {RATES[0]} to {RATES[-1]} for a rate of 2^-R (13 is about 0.0001), not {text!r}"
        )
    return int(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    _data.add_arguments(parser)
    grid = parser.add_argument_group("grid", "Settings left out are chosen as `samnet train` chooses them.")

    def axis(name: str, metavar: str, kind: Any, text: str) -> None:
        grid.add_argument(name, metavar=metavar, type=kind, nargs="+", action="extend", help=text)

    axis("--rule", "RULE", str.lower, f"{' or '.join(RULES)} (default: {DEFAULT_RULE})")
    axis("--hidden", "N[,N]", _training.layer_sizes, "hidden neurons; 40,20 is one network with two layers")
    axis("--nc", "N", int, "neurons a value")
    axis("--tc", "N", int, "time steps in which the output's spikes are counted")
    axis("--code", "NCxTC", code, "nc and tc in pairs, instead of --nc and --tc")
    axis("--settle", "N", int, "time steps before those")
    axis("--rate", "R", rate, "the output layer's first learning rate, 2^-R")
    axis("--frac-bits", "N", int, "fractional bits of a weight")
    axis("--epochs", "N", int, "passes over the training rows")
    grid.add_argument("--device", metavar="NAME", help="make every network fit this FPGA")
    grid.add_argument("--form", type=str.lower, choices=_training.FORMS, help="of sequences")
    grid.add_argument("--balance", action="store_true", help="train on every class equally often")
    grid.add_argument("--freeze-hidden", action="store_true", help="train the output layer alone")
    grid.add_argument("--lowest", action="store_true", help="also report the lowest error of any epoch")
    _many_runs.add_arguments(parser, seeds=5).add_argument(
        "--resume", action="store_true", help="as by default, but fail if DIR holds no runs"
    )


def run(args: argparse.Namespace) -> None:
    from samnet_flow.experiments import sweep
    from samnet_flow.experiments.grid import Point

    if args.code and (args.nc or args.tc):
        raise SamnetError("give either --code, or --nc and --tc")
    if args.lowest and args.form != "flat" and _data.names_sequences(args):
        raise SamnetError("--lowest does not follow streams of frames; drop it, or add --form flat")
    codes = args.code or list(product(args.nc or [None], args.tc or [None]))
    axes: list[Any] = [
        args.rule or [DEFAULT_RULE],
        codes,
        *(a or [None] for a in (args.settle, args.hidden, args.rate, args.frac_bits, args.epochs)),
    ]
    workers = _many_runs.workers(args, math.prod(map(len, axes)))
    axes.append(range(args.seeds))
    base = Point(freeze_hidden=args.freeze_hidden, device=args.device, balance=args.balance, form=args.form)
    names = ("settle", "hidden", "rate", "frac_bits", "epochs", "seed")
    points = [
        replace(base, rule=rule, nc=nc, tc=tc, **dict(zip(names, rest, strict=True)))
        for rule, (nc, tc), *rest in product(*axes)
    ]
    folder = sweep.folder(args.out, args.overwrite, args.resume)
    folder.check()  # before the slow part
    sweep.run(_many_runs.data_source(args), points, args.lowest, folder, args.overwrite, workers)
