"""Compiling where neither the package nor the home folder can be written."""

import os
import subprocess
import sys

import pytest

PROGRAM = """
from samnet.compiling import cached_njit

@cached_njit
def twice(value):
    return 2 * value

print(twice(21), sum(twice.stats.cache_hits.values()))
"""


@pytest.fixture
def run(tmp_path):
    """Files stand where Numba would make its folders, which stops root too."""
    (tmp_path / "program.py").write_text(PROGRAM)
    (tmp_path / "__pycache__").touch()
    env = {"HOME": str(tmp_path / "program.py"), "TMPDIR": str(tmp_path)}
    return lambda: subprocess.check_output([sys.executable, tmp_path / "program.py"], env=env, text=True)


def test_the_cache_moves_to_a_private_folder(run):
    assert [run(), run()] == ["42 0\n", "42 1\n"]


def test_a_folder_that_others_can_write_is_not_used(run, tmp_path):
    shared = tmp_path / f"samnet-numba-{os.getuid()}"
    shared.mkdir()
    shared.chmod(0o777)
    assert run() == "42 0\n"
    assert not list(shared.iterdir())
