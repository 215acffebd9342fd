"""The options that size a core: a trained network, or a bare shape."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from samnet.config import NARROW, Config, Shape
from samnet.errors import SamnetError
from samnet.hardware.devices import DEVICES, Device

if TYPE_CHECKING:
    from samnet.saved import SavedNetwork

SIZES = (10, 40, 5)
TC = 20


def layer_sizes(text: str) -> tuple[int, ...]:
    sizes = text.replace(",", ":").split(":")
    if len(sizes) < 3 or not all(size.strip().isdecimal() for size in sizes):
        raise argparse.ArgumentTypeError(f"give each layer's neurons, as in 10:40:5, not {text!r}")
    return tuple(map(int, sizes))


def add_arguments(parser: argparse.ArgumentParser, default: str) -> None:
    parser.add_argument("network", metavar="DIR", type=Path, nargs="?", help="a trained network")
    add = parser.add_argument_group("a shape, in place of DIR").add_argument
    add("--shape", type=layer_sizes, help=f"neurons in each layer (default: {default})")
    add(
        "--nc", metavar="N", type=int, help="neurons a value (default: 10 or 5 if it divides both ends, or 1)"
    )
    add("--tc", metavar="N", type=int, help=f"time steps a window (default: {TC})")
    add("--settle", metavar="N", type=int, help="time steps before the window that counts (default: --tc)")


def shape_of(
    sizes: tuple[int, ...], nc: int | None = None, tc: int | None = None, settle: int | None = None
) -> Shape:
    inputs, *hidden, outputs = sizes
    if nc is None:
        nc = next(nc for nc in (10, 5, 1) if inputs % nc == outputs % nc == 0)
    if nc < 1 or inputs % nc or outputs % nc:
        raise SamnetError(f"--nc must divide the {inputs} input and the {outputs} output neurons")
    shape = Shape(inputs // nc, tuple(hidden), outputs // nc, nc, nc, TC if tc is None else tc)
    return shape if settle is None else replace(shape, settle=settle)


def chosen(
    args: argparse.Namespace, sizes: tuple[int, ...] = SIZES, device: Device = DEVICES["up5k"]
) -> tuple[Config, SavedNetwork | None]:
    """A bare shape gets 16-bit weights if only those fit `device`."""
    from samnet.hardware.variants import find_variant
    from samnet.saved import SavedNetwork

    if args.network:
        if (args.shape, args.nc, args.tc, args.settle) != (None,) * 4:
            raise SamnetError(
                "a trained network has its own shape; drop --shape, --nc, --tc and --settle, or drop DIR"
            )
        saved = SavedNetwork.load(args.network)
        return saved.config, saved
    shape, variant = shape_of(args.shape or sizes, args.nc, args.tc, args.settle), find_variant(args.variant)
    if not variant.fitted(shape, device) and variant.fitted(narrow := replace(shape, **NARROW), device):
        print(f"using {narrow.weight_bits}-bit weights, as wider ones do not fit the {device.part}")
        return Config(narrow, random_rounding=True), None
    return Config(shape), None
