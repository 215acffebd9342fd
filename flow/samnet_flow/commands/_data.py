"""The options that say how to read a user's data, for every command that trains on it."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from samnet.data import Dataset


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "data",
        metavar="DATA",
        help="a .csv, .tsv or .npz file, or poly, xor, xor2, iris, wdbc, wine or digits",
    )
    add = parser.add_argument_group("data").add_argument

    def add_repeated(option: str, metavar: str, meaning: str) -> None:
        add(option, metavar=metavar, action="append", default=[], help=f"{meaning}; may be repeated")

    add_repeated("--target", "COL", "column to predict (default: the last)")
    add_repeated("--ignore", "COL", "column to leave out")
    add("--test", metavar="FILE", type=Path, help="rows for testing (default: 20%% of DATA)")
    add(
        "--task",
        type=str.lower,
        choices=("regression", "classification"),
        help="default: from the target's values",
    )


def options(args: argparse.Namespace) -> dict[str, Any]:
    """The keywords of `load_dataset` but for `test` and `seed`, as values that can be hashed and stored."""
    return {"target": tuple(args.target), "ignore": tuple(sorted(args.ignore)), "task": args.task}


def load(args: argparse.Namespace, seed: int) -> Dataset:
    from samnet.data import load_dataset

    return load_dataset(args.data, test=args.test, seed=seed, **options(args))
