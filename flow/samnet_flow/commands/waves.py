"""Open a simulation's waveforms, with the model's values beside the RTL's.

If the run in DIR recorded none, its last sample is replayed with waves first.
"""

import argparse
from pathlib import Path

from samnet_flow.commands import _rtl


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="the --out folder of samnet sim")
    parser.add_argument(
        "--viewer",
        type=str.lower,
        choices=("gtkwave", "surfer", "none"),
        help="none only writes the files (default: Surfer if it is on PATH, else GTKWave)",
    )
    parser.add_argument(
        "--replay", action="store_true", help="run the last sample again, on the RTL as it is now"
    )
    _rtl.add_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from samnet_flow.debugging.viewer import find_waves, open_waves
    from samnet_flow.simulation.simulators import WAVES_FILE

    folder = find_waves(args.folder, args.replay, args.rtl)
    if args.viewer == "none":
        print(f"waves: {folder / WAVES_FILE}")
    else:
        open_waves(folder, args.viewer)
