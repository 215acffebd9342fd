"""The time and memory of each command and estimator: `python -m benchmarks.commands [OTHER_CHECKOUT]`.

Another checkout, with its .venv installed, is measured in turn with this one, and must give the same answers.
Every time is CPU time on one thread, of the command and all that it starts, with the compiled code cached.
"""

import argparse
import json
import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import NamedTuple

import numpy as np
from benchmarks.generated_inputs import measurements, write_log, write_table

_TIMED_ESTIMATORS = Path(__file__).with_name("timed_estimators.py")
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
_WRITE_BLOCK = """
from pathlib import Path
from samnet.host.block import to_block
from samnet.saved import SavedNetwork
saved = SavedNetwork.load("run")
Path("block.bin").write_bytes(to_block(saved, saved.network))
"""

# A given network and one epoch leave the work on the data in view; benchmarks/software.py times the learning.
_GIVEN = "--hidden 32 --tc 8 --epochs 1"
_WINDOWS = "--window 64 --group run"
_FILES = {
    "small table": (partial(write_table, rows=300, numbers=5, texts=1), ""),
    "middling table": (partial(write_table, rows=20_000, numbers=20, texts=2), ""),
    "long table": (partial(write_table, rows=300_000, numbers=10, texts=3), _GIVEN),
    "wide table": (partial(write_table, rows=2_000, numbers=1_500), _GIVEN),
    "many categories": (partial(write_table, rows=30_000, numbers=2, texts=20, categories=80), _GIVEN),
    "many classes": (partial(write_table, rows=50_000, numbers=20, classes=500), _GIVEN),
    "short log": (partial(write_log, rows=6_000, runs=15), _WINDOWS),
    "long log": (partial(write_log, rows=1_000_000, runs=60), f"{_WINDOWS} --form stream {_GIVEN}"),
}
_EXPORTED = ("small table", "wide table", "short log")
_SIMULATED = ("small table", "short log")
_ARRAYS = {"small arrays": (300, 6, 3), "large arrays": (20_000, 200, 10)}  # rows, columns, classes
_CASES = ("built-in", *_FILES, *_ARRAYS)


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # the peak of the largest process
    output: bytes

    def __str__(self) -> str:
        return f"{self.seconds:6.2f} s {self.megabytes:5,.0f} MB"


class Checkout(NamedTuple):
    python: Path
    folder: Path  # for what it writes

    def run(self, *arguments: object) -> Cost:
        command = [str(word) for word in (self.python, *arguments)]
        with TemporaryFile() as output, TemporaryFile() as errors:
            env = os.environ | _ONE_THREAD
            with subprocess.Popen(command, stdout=output, stderr=errors, cwd=self.folder, env=env) as process:
                _, status, usage = os.wait4(process.pid, 0)
            for file in (output, errors):
                file.seek(0)
            if status:
                sys.exit(f"{' '.join(command)} failed:\n{errors.read().decode()}")
            return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output.read())

    def samnet(self, command: str) -> Cost:
        return self.run("-m", "samnet_flow", *command.split())


def _time(checkouts: list[Checkout], title: str, command: str, warm_up: bool = False) -> None:
    for checkout in checkouts if warm_up else ():
        checkout.samnet(command)
    ours, *others = (checkout.samnet(command) for checkout in checkouts)
    line = f"  {title:26}{ours}"
    for theirs in others:
        line += f"   other: {theirs} {theirs.seconds / ours.seconds:5.1f}x"
        if command.startswith("predict") and theirs.output != ours.output:
            line += "   THE ANSWERS DIFFER"
    print(line, flush=True)


def _built_in(checkouts: list[Checkout]) -> None:
    _time(checkouts, "--help", "--help")
    _time(checkouts, "encode", "encode 0.3")
    for data in ("poly", "iris"):
        _time(checkouts, f"train {data}", f"train {data} --out run --overwrite")
        _time(checkouts, f"predict {data}", f"predict run {data}")


def _file(checkouts: list[Checkout], case: str) -> None:
    options = _FILES[case][1]
    _time(checkouts, "train", f"train ../data.csv {options} --out run --overwrite")
    _time(checkouts, "predict", "predict run ../data.csv")
    if case in _EXPORTED:
        _time(checkouts, "export --no-verilog", "export run --out core --no-verilog --overwrite")
        for checkout in checkouts:
            checkout.run("-c", _WRITE_BLOCK)
        _time(checkouts, "import", "import run block.bin --out learned --overwrite")
    if case in _SIMULATED:
        _time(checkouts, "sim, 5 epochs", "sim ../data.csv --from run --epochs 5 --out sim --overwrite", True)


def _estimators(checkouts: list[Checkout]) -> None:
    runs = [(checkouts[0], "sam"), (checkouts[0], "mlp"), *((other, "sam") for other in checkouts[1:])]
    costs = [checkout.run(_TIMED_ESTIMATORS, kind, "../data.npz") for checkout, kind in runs]
    ours, *others = (json.loads(cost.output) for cost in costs)
    for call, seconds in ours.items():
        beside = (
            f"   {name}: {1000 * theirs[call]:9,.2f} ms {theirs[call] / seconds:5.2f}x"
            for name, theirs in zip(("MLP", "other"), others, strict=False)
        )
        print(f"  {call:26}{1000 * seconds:9,.2f} ms{''.join(beside)}")
    print(
        f"  {'peak MB, in that order':26}{', '.join(f'{cost.megabytes:,.0f}' for cost in costs)}", flush=True
    )


def _generate(folder: Path, case: str, seed: int) -> None:
    if case in _FILES:
        _FILES[case][0](folder / "data.csv", seed)
    elif case in _ARRAYS:
        x, y = measurements(*_ARRAYS[case], seed)
        np.savez(folder / "data.npz", x=x, y=y)


def main(other_checkout: Path | None = None, cases: tuple[str, ...] = _CASES, seed: int = 0) -> None:
    pythons = [Path(sys.executable)]
    pythons += [other_checkout.absolute() / ".venv" / "bin" / "python"] if other_checkout else []
    # The inputs are made elsewhere, since a command's peak memory starts at that of its parent.
    with TemporaryDirectory() as name, ProcessPoolExecutor(1) as generator:
        checkouts = [Checkout(python, Path(name, str(n))) for n, python in enumerate(pythons)]
        for checkout in checkouts:
            checkout.folder.mkdir()
            checkout.samnet("train xor2 --out run")  # compiles the model
        for case in cases:
            print(case)
            generator.submit(_generate, Path(name), case, seed).result()
            if case in _FILES:
                _file(checkouts, case)
            else:
                (_estimators if case in _ARRAYS else _built_in)(checkouts)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other_checkout", nargs="?", type=Path)
    parser.add_argument("--only", action="append", choices=_CASES, help="one case; may be repeated")
    parser.add_argument("--seed", type=int, default=0, help="of the generated inputs")
    args = parser.parse_args()
    main(args.other_checkout, tuple(args.only or _CASES), args.seed)
