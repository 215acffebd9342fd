"""Runs firmware on a PicoRV32 beside an exported classifier, and holds it to the model.

The system is powered up twice. Only its flash carries what was learned from the first day to the second.
"""

import argparse
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
import pythondata_cpu_picorv32

from samnet.data import ClassScaling, read_rows
from samnet.errors import SamnetError
from samnet.host import block, registers
from samnet.saved import SavedNetwork
from samnet.training.progress import loaded_trainer
from samnet_flow import cli
from samnet_flow.export.readings import row_readings
from samnet_flow.tools import process, programs, verilator

HERE = Path(__file__).resolve().parent
BASE = 0x2000_0000


def write_rows(readings: np.ndarray, labels: np.ndarray, path: Path) -> None:
    rows = "".join(f"    {{{', '.join(map(str, row))}}},\n" for row in readings.tolist())
    targets = ", ".join(f"{{{label}}}" for label in labels.tolist())
    path.write_text(
        f'#include "samnet_network.h"\n#define ROWS {len(labels)}\n'
        f"static const int32_t readings[ROWS][SAMNET_COLUMNS] = {{\n{rows}}};\n"
        f"static const samnet_answer_int_t targets[ROWS] = {{{targets}}};\n"
    )


def write_words(image: bytes, path: Path) -> None:
    words = np.frombuffer(image + bytes(-len(image) % 4), "<u4")
    path.write_text("@0\n" + "".join(f"{word:08x}\n" for word in words))


def build_firmware(export: Path, out: Path) -> None:
    zig = [sys.executable, "-m", "ziglang"]
    flags = ["-target", "riscv32-freestanding-none", "-mcpu=generic_rv32", "-O2", "-Wall", "-Werror", "-g0"]
    flags += ["-ffreestanding", "-nostdlib", "-flto", f"-Wl,-T,{HERE / 'link.ld'}"]
    flags += [f"-DSAMNET_BASE={BASE:#x}", "-DSAMNET_INTEGER_ONLY"]
    # With relative paths, Zig's cache would take another folder's headers for these.
    flags += [f"-I{out}", f"-I{export / 'c'}"]
    sources = [str(HERE / "firmware.c"), str(export / "c/samnet_network.c")]
    subprocess.run([*zig, "cc", *flags, *sources, "-o", "firmware.elf"], cwd=out, check=True)
    subprocess.run([*zig, "objcopy", "-O", "binary", "firmware.elf", "firmware.bin"], cwd=out, check=True)
    write_words((out / "firmware.bin").read_bytes(), out / "firmware.hex")


def build_system(export: Path, out: Path, simulator: str, bus: str, address_bits: int) -> process.Command:
    """Returns the command that powers it up."""
    tool = programs.require(simulator)
    cpu = pythondata_cpu_picorv32.data_file("picorv32.v")
    command: list[str | Path]
    sources: list[str | Path] = [
        f"-D{bus.upper()}",
        HERE / "soc.sv",
        cpu,
        export / "verilog/samnet_network.v",
    ]
    if simulator == "icarus":
        command = [tool.path, "-g2012", "-s", "soc", f"-Psoc.AddressBits={address_bits}", "-o", "soc.vvp"]
        process.check([*command, *sources], "compiling", cwd=out, env=tool.env, log=out / "build.log")
        return [tool.path.with_name("vvp"), "-n", "soc.vvp"]
    command = [tool.path, *verilator.FLAGS, "--main", "--exe", "--timing", "--top-module", "soc"]
    command += [f"-GAddressBits={address_bits}", "--prefix", "Vsoc", *verilator.QUICK_BUILD]
    process.check([*command, *sources], "compiling", cwd=out, env=tool.env, log=out / "build.log")
    verilator.make(tool, out / "obj_dir", "Vsoc")
    return [out / "obj_dir" / "Vsoc"]


def power_up(command: process.Command, out: Path) -> dict[str, list[int]]:
    """What the firmware printed."""
    printed = defaultdict(list)
    for line in process.check(command, "the simulation", cwd=out, env={}, log=out / "simulation.log"):
        if found := re.fullmatch(r"(\w+) ([0-9a-f]{8})", line):
            printed[found[1]].append(int(found[2], 16))
    return printed


def read_flash(path: Path, size: int) -> bytes:
    words = re.findall(r"^\w{8}$", path.read_text(), re.MULTILINE)[: -(-size // 4)]
    return np.array([int(word, 16) for word in words], "<u4").tobytes()[:size]


def run(args: argparse.Namespace) -> None:
    saved, out = SavedNetwork.load(args.network), args.out.resolve()
    config, coding, shape = saved.config, saved.coding, saved.config.shape
    if not isinstance(coding.targets, ClassScaling):
        raise SamnetError("this example's firmware is for a classifier")
    table = read_rows(args.data, coding)
    inputs, targets = coding.input_codes(table, shape)[0], coding.target_codes(table, shape)
    rows = np.random.default_rng(0).permutation(len(inputs))[: args.rows]
    inputs, targets = inputs[rows], targets[rows]

    export = args.export.resolve() if args.export else out / "export"
    command = ["export", str(args.network), f"--bus={args.bus}", f"--out={export}", "--overwrite"]
    if not args.export and cli.main(command):
        raise SamnetError("the export failed")
    if not (export / "verilog/samnet_network.v").exists():
        raise SamnetError(f"{export} has no verilog/samnet_network.v; export without --name and --no-verilog")
    out.mkdir(parents=True, exist_ok=True)
    write_rows(row_readings(coding, table)[rows], targets.argmax(axis=1), out / "rows.h")
    build_firmware(export, out)
    system = build_system(export, out, args.simulator, args.bus, registers.address_bits(shape))
    write_words(b"\xff" * (block.block_bytes(shape) + 3), out / "flash.hex")

    model = loaded_trainer(config, saved.network)
    for day in (1, 2):
        printed = power_up(system, out)
        labels = model.run(inputs).argmax(axis=1).tolist()
        model.run(inputs, targets)
        flash = read_flash(out / "flash.hex", block.block_bytes(shape))
        if (printed["restored"], printed["label"]) != ([day - 1], labels):
            raise SamnetError(f"day {day}: the firmware's answers are not the model's")
        if flash != block.to_block(saved, model.network()):
            raise SamnetError(f"day {day}: the saved weights are not the model's")
        clocks = ", ".join(
            f"{part} {printed[part][0] / len(rows):,.0f}" for part in ("coding", "bus", "core")
        )
        right = np.sum(targets.argmax(axis=1) == labels)
        print(f"day {day}: {right} of {len(rows)} rows right; the answers and the weights match the model")
        print(f"  clocks a training sample: {clocks}")
    (out / "learned.bin").write_bytes(flash)
    print(f"wrote {out / 'learned.bin'}, for samnet import; weights_sha256 {model.network().sha256}")


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("network", metavar="RUN", type=Path, help="the folder of a training run")
    parser.add_argument("data", metavar="FILE", help="rows with labels: a file, or built-in data")
    parser.add_argument("--out", metavar="DIR", type=Path, required=True, help="folder to build in")
    parser.add_argument("--bus", choices=("axi", "wishbone"), default="axi")
    parser.add_argument(
        "--export", metavar="DIR", type=Path, help="an export of RUN for that bus (default: a new one)"
    )
    parser.add_argument("--simulator", choices=("verilator", "icarus"), default="verilator")
    parser.add_argument("--rows", metavar="N", type=int, default=50, help="how many to use (default: 50)")
    args = parser.parse_args(argv)
    return cli.exit_status(lambda: run(args))


if __name__ == "__main__":
    sys.exit(main())
