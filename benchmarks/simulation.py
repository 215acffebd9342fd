"""The speed of checked simulation: `python -m benchmarks.simulation [OTHER_CHECKOUT]`.

Another checkout, with its .venv installed, is measured in turn with this one. Every time is CPU time, of the
command and the simulator together, with the core already built.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

_TIMED_TRAINING = Path(__file__).with_name("timed_training.py")

# Epochs in this checkout, and in the other, which may be much slower. All other settings are the defaults.
_EPOCHS = {"poly": (500, 100), "wdbc": (60, 1), "digits": (10, 1)}


def _output(python: Path, *arguments: object) -> str:
    with TemporaryDirectory() as folder:
        command = [str(word) for word in (python, *arguments, "--out", folder)]
        env = os.environ | {"SAMNET_QUICK_BUILDS": "0"}
        done = subprocess.run(command, check=False, capture_output=True, text=True, env=env, cwd=folder)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout


def _samples_a_second(title: str, python: Path, epochs: int, *arguments: str) -> float:
    output = _output(python, _TIMED_TRAINING, *arguments, "--epochs", epochs)
    shape, steps, rate = json.loads(output.splitlines()[-1]).values()
    print(
        f"  {title:24} {shape:>10}, {steps} steps: {rate:9,.1f} samples/s {rate * steps:9,.0f} steps/s",
        flush=True,
    )
    return rate


def _make_sim_seconds(title: str, python: Path) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    output = _output(python, "-m", "samnet_flow", "sim", "poly", "--quick")
    assert "1,000 epochs" in output and "to be quick" not in output, output
    seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    print(f"  {title:24} {seconds:.1f} s", flush=True)
    return seconds


def main(other_checkout: Path | None = None) -> None:
    ours = Path(sys.executable)
    theirs = other_checkout and other_checkout.absolute() / ".venv" / "bin" / "python"
    for data, (epochs, fewer) in _EPOCHS.items():
        print(f"Training {data} in the folded core")
        rate = _samples_a_second("checked", ours, epochs, "sim", data)
        if theirs:
            print(f"  {rate / _samples_a_second('checked, other checkout', theirs, fewer, 'sim', data):.1f}x")
        if data == "poly":
            _samples_a_second("unchecked (--engine rtl)", ours, epochs, "train", data, "--engine=rtl")
            _samples_a_second("checked, on Icarus", ours, 1, "sim", data, "--simulator=icarus")
    print("The whole of `make sim`")
    seconds = _make_sim_seconds("this checkout", ours)
    if theirs:
        print(f"  {_make_sim_seconds('other checkout', theirs) / seconds:.1f}x")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other_checkout", nargs="?", type=Path)
    main(parser.parse_args().other_checkout)
