"""Run Verilator's -Wall lint on every variant of the core, at several shapes, and on the board."""

import argparse
from collections.abc import Iterable
from pathlib import Path

from samnet_flow.commands import _rtl


def add_arguments(parser: argparse.ArgumentParser) -> None:
    _rtl.add_arguments(parser)


def run(args: argparse.Namespace) -> None:
    import subprocess

    from samnet.config import Shape
    from samnet.errors import SamnetError
    from samnet.hardware.variants import VARIANTS, find_variant
    from samnet_flow.board import design
    from samnet_flow.simulation.sources import CORE, rtl_sources
    from samnet_flow.tools import programs

    shapes = [
        Shape(2, (40,), 1, 5, 5, 20),
        Shape(1, (1,), 1, 1, 1, 1, frac_bits=12, weight_bits=14, potential_bits=16),
        Shape(3, (7, 16, 2), 2, 3, 4, 8, frac_bits=20, weight_bits=22, potential_bits=27),
        Shape(5, (9, 3), 12, 1, 1, 64, frac_bits=14, weight_bits=16, settle=0, frames=True),
    ]
    tool = programs.require("verilator")
    # A user's file may hold several modules, under any name.
    flags = [
        "--lint-only",
        "--quiet",
        "-Wall",
        *(["-Wno-DECLFILENAME"] if args.rtl else []),
    ]
    sources = rtl_sources(args.rtl)

    def lint(top: str, arguments: Iterable[str | Path], what: str) -> None:
        command: list[str | Path] = [tool.path, *flags, "--top-module", top, *arguments]
        if subprocess.run(command, env=tool.env, check=False).returncode:
            raise SamnetError(f"lint failed for {what}")

    variants = [*VARIANTS.values(), find_variant("folded:2x2")]
    for variant in variants:
        for shape in shapes:
            parameters = [f"-G{name}={value}" for name, value in variant.rtl_parameters(shape).items()]
            lint(CORE, [*parameters, *sources], f"the {variant.name} variant at {shape}")
        board = design.blank_sources(variant.build(shapes[0]), sources)
        lint(design.TOP, board, f"the {variant.name} variant on the board")
    print(f"lint passed: {len(variants)} variants, {len(shapes)} shapes each, and the board")
