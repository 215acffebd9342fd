"""Finding and fetching tools, and the cache that holds them. Nothing here uses the network."""

import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import rattler

from samnet.errors import SamnetError
from samnet_flow.tools import cache, programs


@pytest.fixture(autouse=True)
def empty_machine(tmp_path, monkeypatch):
    monkeypatch.setenv("SAMNET_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PATH", str(tmp_path / "nothing"))


@pytest.fixture
def fetches(monkeypatch):
    """Stands in for conda-forge, and lists what was installed. Set `fail` to cut an installation short."""

    class Fetches(list):
        fail = False

    done = Fetches()

    async def solve(channels, packages, **_):
        return packages

    async def install(packages, prefix, **_):
        assert not list(prefix.iterdir())
        icarus(prefix / "bin", "13.0")
        if done.fail:
            raise ConnectionError("connection reset")
        done.append(packages)

    monkeypatch.setattr(rattler, "solve", solve)
    monkeypatch.setattr(rattler, "install", install)
    return done


def script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def icarus(folder, version):
    script(folder / "vvp", "")
    return script(folder / "iverilog", f"echo 'Icarus Verilog version {version} (stable)'")


def test_old_and_broken_tools_are_passed_over(tmp_path, monkeypatch, fetches):
    old = icarus(tmp_path / "old", "9.7")
    broken = script(tmp_path / "broken" / "iverilog", "echo 13.0; exit 1")
    partial = script(tmp_path / "partial" / "iverilog", "echo 13.0")
    good = icarus(tmp_path / "good one", "14.0")
    monkeypatch.setenv("PATH", os.pathsep.join(str(p.parent) for p in (old, broken, partial, good)))
    tool = programs.require("icarus")
    assert (tool.path, tool.version, fetches) == (good, "14.0", [])
    assert tool.env["PATH"].split(os.pathsep)[:2] == [str(Path(sys.executable).parent), str(good.parent)]


def test_a_verilator_without_its_compiler_is_passed_over(tmp_path, monkeypatch):
    for name in ("without", "with"):
        prefix = tmp_path / name
        script(prefix / "include" / "verilated.mk", f"CXX = {name}-c++")
        script(prefix / "bin" / "make", "")
        program = script(
            prefix / "bin" / "verilator", f"[ $1 = --version ] && echo Verilator 5.040 || echo '{prefix}'"
        )
    script(tmp_path / "with" / "bin" / "with-c++", "")
    monkeypatch.setenv("PATH", f"{tmp_path}/without/bin{os.pathsep}{tmp_path}/with/bin")
    assert programs.require("verilator").path == program


def test_an_interrupted_fetch_recovers_and_then_is_kept(tmp_path, monkeypatch, fetches):
    fetches.fail = True
    with pytest.raises(SamnetError, match="could not fetch icarus from conda-forge: connection reset"):
        programs.require("icarus")
    fetches.fail = False
    tool = programs.require("icarus")
    assert tool.path.is_relative_to(tmp_path / "cache")
    monkeypatch.setenv("PATH", str(icarus(tmp_path / "old", "11.0").parent))
    assert programs.require("icarus") == tool
    assert len(fetches) == 1


def test_runs_at_once_build_once():
    built = []

    def build(folder):
        built.append(folder)
        time.sleep(0.1)
        (folder / "product").touch()

    def use(_):
        return (cache.keyed_folder("builds/shared", "key", build) / "product").exists()

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(use, range(4)))
    assert len(built) == 1


def test_a_file_saved_during_a_build_does_not_poison_the_cache(tmp_path):
    source = tmp_path / "source"
    edits = ["new"]

    def build(folder):
        if edits:
            source.write_text(edits.pop())
        (folder / "product").write_text(source.read_text())

    for expected in ("new", "old"):
        source.write_text("old")
        assert (
            cache.keyed_folder("builds/edited", "key", build, [source]) / "product"
        ).read_text() == expected


def test_a_cache_path_with_a_space_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("SAMNET_CACHE", str(tmp_path / "my cache"))
    with pytest.raises(SamnetError, match="set SAMNET_CACHE"):
        cache.root()
