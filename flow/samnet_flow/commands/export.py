"""Write a trained network as RTL, C and a bench, in a folder that works without samnet."""

import argparse
from pathlib import Path

from samnet_flow.commands import _rtl


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("network", metavar="DIR", type=Path, help="the folder of a training run, or its network file")
    add("--out", metavar="DIR", type=Path, required=True, help="folder to write")
    add("--overwrite", action="store_true", help="replace an earlier export")
    add("--name", default="samnet_network", help="of the top module, and the prefix of the others and the C")
    add(
        "--bus",
        type=str.lower,
        choices=("axi", "wishbone"),
        help="a port for a processor, which then also takes samples through its registers, with an interrupt",
    )
    add("--streams-only", action="store_true", help="with --bus: leave out those registers and the interrupt")
    add("--variant", metavar="NAME", help="folded (the default), folded:N for N lanes, tiny or parallel")
    add("--device", metavar="NAME", help="the FPGA to fit (default: the run's, or the smallest that will do)")
    add("--no-verilog", action="store_true", help="leave out the plain Verilog file, which needs Yosys")
    _rtl.add_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from samnet.hardware.devices import find_device
    from samnet.hardware.variants import find_variant
    from samnet.saved import SavedNetwork
    from samnet_flow.export.folder import describe, exported_files
    from samnet_flow.export.interface import Interface
    from samnet_flow.export.naming import check_name
    from samnet_flow.outputs import OutputFolder

    check_name(args.name)
    saved = SavedNetwork.load(args.network)
    variant = find_variant(args.variant, find_device(args.device) if args.device else saved.device)
    interface = Interface.chosen(saved.config.shape, args.bus, args.streams_only)
    files = exported_files(
        saved, variant, interface, args.name, verilog=not args.no_verilog, replacements=args.rtl
    )
    with OutputFolder(args.out, "export", products=list(files), overwrite=args.overwrite).claimed() as out:
        out.write_only(files)
    print(f"wrote {saved.config.shape} to {args.out}; start with its README.md")
    print(describe(saved.config.shape, variant), *saved.notes(), sep="\n")
