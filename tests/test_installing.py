"""The wheel, used away from the checkout."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from tests.paths import ROOT

PACKAGES = {
    "samnet": "model/samnet",
    "samnet_tb": "tb/samnet_tb",
    "samnet_flow": "flow/samnet_flow",
    "samnet_rtl": "rtl",
}


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a wheel")
    for name in ("model", "tb", "flow", "rtl"):
        shutil.copytree(ROOT / name, folder / "source" / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder / "source")
    build = "from setuptools import build_meta; build_meta.build_wheel('..')"
    subprocess.run([sys.executable, "-c", build], cwd=folder / "source", check=True, capture_output=True)
    (wheel,) = folder.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder / "site packages")
    return folder / "site packages"


def start(installed, folder, code, **variables):
    names = ", ".join(PACKAGES)
    check = f"import {names}; assert all('site packages' in m.__file__ for m in ({names}))"
    env = os.environ | {"PYTHONPATH": str(installed), **variables}
    return subprocess.Popen(
        [sys.executable, "-c", f"{check}\nfrom samnet_flow.cli import main\n{code}"], cwd=folder, env=env
    )


def test_the_wheel_holds_every_file_of_the_packages(installed):
    def files(folder):
        return {
            f.relative_to(folder) for f in folder.rglob("*") if f.is_file() and "__pycache__" not in f.parts
        }

    for package, source in PACKAGES.items():
        assert files(installed / package) == files(ROOT / source)


def test_it_trains_without_a_simulator_and_runs_two_simulations_at_once(installed, tmp_path):
    options = ["poly", "--epochs=1", "--hidden=4", "--tc=3"]
    software = f"""
import sys
assert main({["train", *options, "--out=model"]}) == 0
assert not {{"torch", "cocotb", "rattler"}} & set(sys.modules)
"""
    assert start(installed, tmp_path, software, PATH="", SAMNET_CACHE=str(tmp_path / "cache")).wait() == 0
    assert not (tmp_path / "cache").exists()

    commands = [["sim", *options, "--simulator=icarus", "--variant=tiny", f"--out=run {n}"] for n in (1, 2)]
    runs = [start(installed, tmp_path, f"raise SystemExit(main({command}))") for command in commands]
    assert [run.wait() for run in runs] == [0, 0]
    digests = [json.loads(file.read_text())["weights_sha256"] for file in tmp_path.glob("*/metrics.json")]
    assert digests == digests[:1] * 3
