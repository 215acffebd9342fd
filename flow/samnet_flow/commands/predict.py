"""Run a trained network on new rows, and print its answers as CSV."""

import argparse
import csv
import re
import sys
from pathlib import Path

from samnet_flow.commands import _data, _port

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_HARMLESS = re.compile(r"[-+]|[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "network", metavar="DIR", type=Path, help="the folder of a training run, or its network file"
    )
    parser.add_argument(
        "file", metavar="FILE", help="a .csv, .tsv, .txt, .arff, .npz or .ts file, or built-in data"
    )
    parser.add_argument("--scores", action="store_true", help="add each class's firing rate, from 0 to 1")
    parser.add_argument(
        "--with",
        dest="carried",
        metavar="COL",
        action="append",
        default=[],
        help="column of FILE to copy in front of the answers; may be repeated",
    )
    parser.add_argument(
        "--skip-rows", metavar="N", type=int, default=0, help="lines to leave out at the top of FILE"
    )
    _data.add_cutting(parser.add_argument_group("for a network trained with --window"), "as in training")
    _port.add_arguments(parser, "run on the board on this serial port")


def as_text(cell: str) -> str:
    """A spreadsheet would run a cell such as =A1 as a formula; an apostrophe in front keeps it text."""
    return f"'{cell}" if _FORMULA.match(cell) and not _HARMLESS.fullmatch(cell) else cell


def run(args: argparse.Namespace) -> None:
    import numpy as np

    from samnet.data import ClassScaling, read_rows
    from samnet.data.recordings.windows import Windows, with_places
    from samnet.errors import SamnetError
    from samnet.saved import SavedNetwork

    saved = SavedNetwork.load(args.network)
    coding, shape, targets = saved.coding, saved.config.shape, saved.coding.targets
    if args.scores and not isinstance(targets, ClassScaling):
        raise SamnetError("--scores is for classes, and this network predicts numbers")
    windows = Windows(hop=args.hop, group=args.group, time=args.time)
    table = read_rows(args.file, coding, args.carried, args.skip_rows, windows)
    table, places = with_places(table)
    carried = table.find(dict.fromkeys([*places, *args.carried]) if places else args.carried)
    if args.port:
        from samnet.serial_transport import open_board

        with open_board(args.port, shape, args.replace_learned) as board:
            results, counts = saved.results(table, board)
    else:
        results, counts = saved.results(table)
    for note in (*table.notes, *counts.notes(table.source), *saved.notes()):
        print(note, file=sys.stderr)

    def spelled(numbers: np.ndarray, form: str) -> np.ndarray:
        values, index = np.unique(numbers, return_inverse=True)  # few, so each is spelled once
        return np.array([format(value, form) for value in values], object)[index]

    names = [*(table.names[i] for i in carried), *targets.names]
    columns = [np.array([as_text(cell) for cell in table.spellings(i)], object) for i in carried]
    answers = coding.decode(results, shape)
    if isinstance(targets, ClassScaling):
        columns.append(np.array([as_text(label) for label in targets.labels], object)[answers])
        if args.scores:
            names += [f"score_{label}" for label in targets.labels]
            columns.append(spelled(results / shape.output_levels, ".6g"))
    else:
        columns.append(spelled(answers, ".15g"))
    for n, name in enumerate(names[: len(carried)]):
        if name in targets.names:  # the true answers, beside the network's
            names[n] = f"given_{name}"
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(map(as_text, names))
    writer.writerows(np.column_stack(columns).tolist())
