"""Run a trained network on new rows, and print its answers as CSV."""

import argparse
import csv
import re
import sys
from pathlib import Path

from samnet_flow.commands import _port

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_HARMLESS = re.compile(r"[-+]|[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "network", metavar="DIR", type=Path, help="the folder of a training run, or its network file"
    )
    parser.add_argument("file", metavar="FILE", help="a .csv, .tsv or .npz file, or built-in data")
    _port.add_arguments(parser, "run on the board on this serial port")


def as_text(cell: str) -> str:
    """A spreadsheet would run a cell such as =A1 as a formula; an apostrophe in front keeps it text."""
    return f"'{cell}" if _FORMULA.match(cell) and not _HARMLESS.fullmatch(cell) else cell


def run(args: argparse.Namespace) -> None:
    import numpy as np

    from samnet.data import ClassScaling, read_rows
    from samnet.saved import SavedNetwork

    saved = SavedNetwork.load(args.network)
    table = read_rows(args.file, saved.coding.targets.names)
    if args.port:
        from samnet.host.serial_transport import open_board

        with open_board(args.port, saved.config.shape, args.replace_learned) as board:
            answers, counts = saved.predict(table, board)
    else:
        answers, counts = saved.predict(table)
    notes = [*table.notes, *counts.notes(table.source)]
    if saved.progress.epoch < saved.config.epochs:
        notes.append(
            f"this network's training stopped at epoch {saved.progress.epoch:,} of {saved.config.epochs:,}"
        )
    for note in notes:
        print(note, file=sys.stderr)

    targets = saved.coding.targets
    if isinstance(targets, ClassScaling):
        cells = np.array([as_text(label) for label in targets.labels], object)[answers, None]
    else:
        values, index = np.unique(answers, return_inverse=True)  # few, so each is spelled once
        cells = np.array([f"{value:.15g}" for value in values], object)[index]
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(map(as_text, targets.names))
    writer.writerows(cells.tolist())
