"""Show the NFR spikes for a value: one line a time step, one digit a neuron."""

import argparse

from samnet.config import Shape
from samnet.errors import SamnetError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("value", metavar="VALUE", type=float, help="from 0 to 1")
    parser.add_argument("--nc", type=int, default=10, help="neurons a value (default: %(default)s)")
    parser.add_argument("--tc", type=int, default=10, help="time steps a window (default: %(default)s)")


def run(args: argparse.Namespace) -> None:
    from samnet.reference import nfr

    if not 0 <= args.value <= 1:
        raise SamnetError(f"the value must be from 0 to 1, not {args.value}")
    shape = Shape(inputs=1, hidden=(1,), outputs=1, input_nc=args.nc, output_nc=1, tc=args.tc)
    for spikes in nfr.encode(int(nfr.to_codes(args.value, shape.input_levels)), args.nc, args.tc):
        print("".join(map(str, spikes)))
