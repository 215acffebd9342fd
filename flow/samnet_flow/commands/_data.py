"""The options that say how to read a user's data, for every command that trains on it."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from samnet.data import Dataset
    from samnet.data.coding import Coding

_OF_SEQUENCES = ("sequence", "window", "hop", "group", "time")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "data",
        metavar="DATA",
        help="a .csv, .tsv, .txt, .arff, .npz or .ts file, or poly, xor, xor2, iris, wdbc, wine or digits",
    )
    add = parser.add_argument_group("data").add_argument

    def add_repeated(option: str, metavar: str, meaning: str) -> None:
        add(option, metavar=metavar, action="append", default=[], help=f"{meaning}; may be repeated")

    add_repeated("--target", "COL", "column to predict (default: the last)")
    add_repeated("--ignore", "COL", "column to leave out")
    add_repeated("--use", "COL", "column to keep, though it looks like a row counter or a name")
    add_repeated("--missing", "TEXT", "mark of a missing cell, such as -9999")
    add("--skip-rows", metavar="N", type=int, default=0, help="lines to leave out at the top of DATA")
    add("--test", metavar="FILE", type=Path, help="rows for testing (default: 20%% of DATA)")
    add(
        "--task",
        type=str.lower,
        choices=("regression", "classification"),
        help="default: from the target's values",
    )
    group = parser.add_argument_group("sequences")
    group.add_argument(
        "--sequence",
        action="store_true",
        default=None,
        help="DATA holds samples × channels × time (.npz or .ts)",
    )
    group.add_argument("--window", metavar="N", type=int, help="cut a log into samples of N rows")
    add_cutting(group, "half a window")


def add_cutting(group: argparse._ArgumentGroup, hop: str) -> None:
    group.add_argument(
        "--hop", metavar="N", type=int, help=f"rows from one window to the next (default: {hop})"
    )
    group.add_argument(
        "--group", metavar="COL", help="column that tells recordings, machines or people apart"
    )
    group.add_argument("--time", metavar="COL", help="column that shows gaps in time, if it is not found")


def options(args: argparse.Namespace) -> dict[str, Any]:
    """The keywords of `load_dataset` but for `test` and `seed`, as values that can be hashed and stored."""
    lists = {name: tuple(sorted(getattr(args, name))) for name in ("ignore", "use", "missing")}
    timed = {name: value for name in _OF_SEQUENCES if (value := getattr(args, name)) is not None}
    return {"target": tuple(args.target), **lists, "skip_rows": args.skip_rows, "task": args.task, **timed}


def names_sequences(args: argparse.Namespace) -> bool:
    return bool(args.sequence or args.window or args.data.lower().endswith(".ts"))


def load(args: argparse.Namespace, seed: int, coding: Coding | None = None) -> Dataset:
    """With a trained network's `coding`, the rows are read and scaled as its own were."""
    from samnet.data import load_dataset

    return load_dataset(args.data, test=args.test, seed=seed, coding=coding, **options(args))
