"""Write a trained network as RTL, C and a bench, in a folder that works without samnet."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("network", metavar="DIR", type=Path, help="the folder of a training run, or its network file")
    add("--out", metavar="DIR", type=Path, required=True, help="folder to write")
    add("--variant", metavar="NAME", help="folded (the default), folded:N for N lanes, tiny or parallel")
    add("--overwrite", action="store_true", help="replace files that are already there")


def run(args: argparse.Namespace) -> None:
    from samnet.hardware.variants import find_variant
    from samnet.saved import SavedNetwork
    from samnet_flow.export.folder import exported_files
    from samnet_flow.export.generated import check_free, write_files

    variant, saved = find_variant(args.variant), SavedNetwork.load(args.network)
    files = exported_files(saved, variant)
    check_free(args.out, list(files), args.overwrite)
    write_files(args.out, files)
    print(f"wrote {saved.config.shape} on the {variant.name} core to {args.out}; start with its README.md")
