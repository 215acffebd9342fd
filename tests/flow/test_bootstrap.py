"""The set-up's choice of Python. pip and conda-forge are replaced by stand-ins."""

import ast
import importlib.util
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import rattler

from tests.paths import ROOT

OURS = str(Path(sys._base_executable).resolve())


@pytest.fixture
def bootstrap(tmp_path, monkeypatch):
    (tmp_path / "flow").mkdir()
    for name in ("flow/bootstrap.py", ".python-version", "requirements.txt", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path / name)
    spec = importlib.util.spec_from_file_location("bootstrap", tmp_path / "flow" / "bootstrap.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    return module


def fake_python(path, body="exit 1"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return str(path)


def test_a_suitable_python_on_path_is_used_before_any_is_fetched(bootstrap, tmp_path, monkeypatch):
    monkeypatch.setattr(bootstrap, "fetch_python", lambda: "fetched")
    monkeypatch.setattr(sys, "executable", fake_python(tmp_path / "bin" / "python3"))
    assert bootstrap.find_python() == "fetched"
    (tmp_path / "bin" / "python3.14").symlink_to(OURS)
    assert bootstrap.find_python() == OURS


def test_another_version_is_not_suitable(bootstrap, monkeypatch):
    monkeypatch.setattr(
        bootstrap, "PRINT_IF_SUITABLE", bootstrap.PRINT_IF_SUITABLE.replace('"3.14"', '"3.15"')
    )
    assert bootstrap.suitable(OURS) == ""


@pytest.mark.parametrize(
    ("built_on", "chosen", "rebuilt"),
    [
        ("exit 1", False, True),
        ("echo /other", False, False),
        ("echo /other", True, True),
        (f"echo '{OURS}'", True, False),
    ],
)
def test_a_venv_of_another_python_is_rebuilt(bootstrap, monkeypatch, built_on, chosen, rebuilt):
    fake_python(bootstrap.PYTHON, built_on)
    for name in ("requirements.txt", "pyproject.toml"):
        bootstrap.stamp(name).write_bytes(bootstrap.wanted(name))
    created = []
    monkeypatch.setattr(bootstrap, "create_venv", lambda: created.append(True))
    monkeypatch.setattr(bootstrap, "install", lambda *_: None)
    bootstrap.set_up(chosen)
    assert bool(created) == rebuilt


def test_the_fetched_python_is_one_that_conda_can_name(bootstrap):
    spec = rattler.MatchSpec(bootstrap.CONDA_PACKAGE)
    assert (spec.version, spec.build) == ("3.14.*", "*_cp314")


def test_an_old_python_is_named(bootstrap, monkeypatch):
    monkeypatch.setattr(bootstrap, "sys", SimpleNamespace(version_info=(3, 10)))
    with pytest.raises(SystemExit, match=r"needs Python 3\.11 or later"):
        bootstrap.fetch_python()


def test_a_linked_venv_is_not_emptied(bootstrap, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "package").touch()
    bootstrap.VENV.symlink_to("mine")
    with pytest.raises(SystemExit, match="is a link"):
        bootstrap.set_up(False)
    assert (tmp_path / "mine" / "package").exists()


def test_what_fetches_python_is_written_for_older_ones(bootstrap):
    imports = bootstrap.FETCH.partition("try:")[0]
    listing = (
        "print(*(m.__file__ for name, m in sys.modules.items() if name.startswith('samnet')), sep='\\n')"
    )
    command = [sys.executable, "-I", "-c", imports + listing, ROOT / "model", ROOT / "flow"]
    files = subprocess.check_output(command, text=True).splitlines()
    assert str(ROOT / "flow/samnet_flow/tools/conda.py") in files
    for file in files:
        ast.parse(Path(file).read_text("utf-8"), file, feature_version=bootstrap.OLDEST)
