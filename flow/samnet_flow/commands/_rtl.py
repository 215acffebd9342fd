"""The option that swaps a user's modules into the core."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--rtl",
        metavar="FILE",
        type=Path,
        action="append",
        default=[],
        help="use this file's modules in place of the core's own; may be repeated",
    )
