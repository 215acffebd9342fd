"""The example of docs/sequences.md, with a smaller network and a shorter second log."""

import re
import runpy
import shutil
import subprocess
from pathlib import Path

from samnet_flow import cli
from tests.flow.export.exports import fusesoc
from tests.paths import ROOT

EXAMPLE = ROOT / "examples" / "vibration"


def test_the_exported_core_learns_the_repaired_pump(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_log = runpy.run_path(str(EXAMPLE / "logs.py"))["write_log"]
    write_log(Path("pump.csv"), 12, False, 0)
    write_log(Path("repaired.csv"), 16, True, 1)
    train = "train pump.csv --window 128 --group run --form stream --hidden 16 --epochs 20 --out pump"
    assert cli.main(train.split()) == 0
    assert cli.main(["export", "pump", "--out", "core", "--no-verilog"]) == 0
    shutil.copy(EXAMPLE / "monitor.c", "core/c/example.c")
    built = fusesoc(tmp_path / "core", "example", "--build")
    assert built.returncode == 0, built.stdout
    (program,) = tmp_path.glob("core/build/*/example/Vsamnet_network")
    printed = subprocess.check_output([program], input=Path("repaired.csv").read_bytes(), cwd=program.parent)
    at_first, later = map(int, re.findall(rb"(\d+) of 64 windows right", printed))
    assert later >= at_first + 10
