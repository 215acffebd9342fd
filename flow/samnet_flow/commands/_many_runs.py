"""The options of the commands that train many networks."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from samnet_flow.commands import _data

if TYPE_CHECKING:
    from samnet_flow.experiments.data_source import DataSource
    from samnet_flow.experiments.grid import Workers

MAX_RUNS = 100_000


def count(text: str, most: int | None = None) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= (most or int(text))):
        end = f"to {most}" if most else "up"
        raise argparse.ArgumentTypeError(f"give a whole number from 1 {end}, not {text!r}")
    return int(text)


def add_arguments(parser: argparse.ArgumentParser, seeds: int) -> argparse._MutuallyExclusiveGroup:
    """Returns the group that holds --overwrite."""
    runs = parser.add_argument_group("runs")
    runs.add_argument(
        "--seeds", metavar="N", type=count, default=seeds, help="seeds 0 to N-1 (default: %(default)s)"
    )
    runs.add_argument("--out", metavar="DIR", type=Path, required=True, help="folder for the results")
    add = runs.add_mutually_exclusive_group().add_argument
    add("--jobs", metavar="N", type=count, help="local processes (default: one a core)")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster, such as tcp://HOST:8786")
    earlier_results = runs.add_mutually_exclusive_group()
    earlier_results.add_argument("--overwrite", action="store_true", help="discard the results in DIR")
    return earlier_results


def workers(args: argparse.Namespace, runs_a_seed: int) -> Workers:
    from samnet.errors import SamnetError
    from samnet_flow.experiments.grid import Workers

    if (runs := runs_a_seed * args.seeds) > MAX_RUNS:
        raise SamnetError(f"that makes {runs:,} runs, and the limit is {MAX_RUNS:,}")
    return Workers(args.scheduler, args.jobs)


def data_source(args: argparse.Namespace) -> DataSource:
    from samnet_flow.experiments.data_source import DataSource

    source, dataset = DataSource.read(args.data, args.test, _data.options(args))
    print(*dataset.notes, sep="\n", flush=True)
    return source
