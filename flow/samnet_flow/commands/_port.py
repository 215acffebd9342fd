"""The options that reach a board."""

import argparse


def add_arguments(
    parser: argparse.ArgumentParser, purpose: str, group: argparse._ActionsContainer | None = None
) -> None:
    (group or parser).add_argument("--port", metavar="PORT", help=f"{purpose}; see samnet board")
    parser.add_argument(
        "--replace-learned",
        action="store_true",
        help="with --port: load the board even if it holds learning that was never saved",
    )
