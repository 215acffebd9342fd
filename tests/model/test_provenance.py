"""A network answers only with the equations that trained it, wherever its model file takes them from."""

import subprocess
import sys

import pytest

from samnet.provenance import Provenance, SourceFile
from samnet.reference.user_model import UserModel, use_model

MODEL = """
from pathlib import Path
import numpy as np
from parts import shifts
from samnet.reference import neuron

TABLE = np.loadtxt(Path(__file__).with_name("table.txt"), int)

def leak(value):
    return shifts.shifted(value) * TABLE[0] // TABLE[1]
"""
FILES = {
    "mine.py": MODEL,
    "table.txt": "29 32",
    "parts/__init__.py": "",
    "parts/shifts.py": "from .sizes import SHIFT\ndef shifted(value):\n return value >> SHIFT",
    "parts/sizes.py": "SHIFT = 0",
}
PROGRAM = """
from samnet import use_model
from samnet.provenance import Provenance
with use_model("mine.py"):
    print(Provenance.now().model.sha256)
"""


def sha256(folder, files):
    """In a new process, as Python imports a module only once."""
    (folder / "parts").mkdir(parents=True)
    for name, text in files.items():
        (folder / name).write_text(text)
    return subprocess.check_output([sys.executable, "-c", PROGRAM], cwd=folder, text=True)


def test_the_hash_covers_imported_modules_and_named_files(tmp_path):
    changes = [{}, {}, {"parts/sizes.py": "SHIFT = 1"}, {"table.txt": "28 32"}]
    first, moved, *edited = (sha256(tmp_path / str(n), FILES | change) for n, change in enumerate(changes))
    assert first == moved and first not in edited


@pytest.mark.parametrize("imported", ["numpy", "samnet.reference.neuron", "math", "tests.paths"])
def test_a_network_that_recorded_the_model_file_alone_still_runs(imported):
    model = UserModel("mine.py", f"import {imported}\ndef leak(value):\n return value >> 1")
    with use_model(model):
        Provenance(SourceFile("mine.py", model.sha256)).require_model()
        is_library = imported != "tests.paths"
        assert (Provenance.now().model.sha256 == model.sha256) == is_library
