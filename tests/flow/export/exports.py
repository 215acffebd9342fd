"""Small trained networks with awkward names, their exports, and their C as a library."""

import csv
import ctypes
import os
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np

from samnet.data import load_dataset
from samnet.saved import FILE_NAME, SavedNetwork
from samnet.training.defaults import plan
from samnet.training.job import Job, Options
from samnet.training.progress import run_to_end
from samnet_flow.cli import main
from samnet_flow.tools import programs

NAMES = ['a*/ "b" %s %n', "c??/\\", "größe {{ 1 }}\n#error `x"]
LABELS = ['"); abort(); //', "%s\\", "é7"]

REJECTING = """
#include "samnet_network.h"
int samnet_bus_read(uint32_t a, uint32_t *w) { *w = a; return 0; }
int samnet_bus_write(uint32_t a, uint32_t w) { return a == w; }
int samnet_exchange(const uint16_t *p, size_t n, uint16_t *r) { *r = 0xffff; return !p || !n; }
"""


def train(data, folder, ramps=True, **options):
    job = plan(load_dataset(str(data)), Options(hidden=(7,), tc=8, epochs=20, **options))
    if not ramps:
        coding = replace(job.coding, ramps=())
        shape = replace(job.config.shape, inputs=coding.width)
        job = Job.of(job.dataset, coding, replace(job.config, shape=shape))
    saved = SavedNetwork(job.config, job.coding, run_to_end(job), job.codes_sha256)
    saved.save(folder / FILE_NAME)
    return saved


def write_csv(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def messy_table(folder, classes):
    rng = np.random.default_rng(0)
    kinds = rng.integers(3, size=90)
    targets = [LABELS[kind] for kind in kinds] if classes else kinds * 1.7 + rng.normal(size=90)
    columns = rng.normal(kinds, 0.3), rng.exponential(1e-7, 90), rng.choice(LABELS, 90), targets
    return write_csv(folder / "data.csv", [[*NAMES, "*/ y"], *zip(*columns, strict=True)])


def export(run, out, *options):
    assert main(["export", str(run), "--out", str(out), *options]) == 0
    return out


def fusesoc(folder, target, *options, name="samnet_network"):
    """With nothing of samnet's in reach."""
    tool = programs.require("icarus" if target == "icarus" else "verilator")
    quick = "OPT_FAST=-O0 OPT_GLOBAL=-O0"
    command = [sys.executable, "-I", "-m", "fusesoc.main", "--cores-root", ".", "run", "--target", target]
    return subprocess.run(
        [*command, *options, name],
        cwd=folder,
        env={"PATH": tool.env["PATH"], "HOME": str(folder), "MAKEFLAGS": quick},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=600,
        check=False,
    )


def assert_passes(result):
    assert result.returncode == 0 and "PASS" in result.stdout, result.stdout


def c_compiler():
    tool = programs.require("verilator")
    return shutil.which("cc", path=tool.env["PATH"]) or next(tool.path.parent.glob("*-gcc")), tool.env


def compiled_c(folder, platform=REJECTING):
    """Strict C, optimised for this processor, which may fuse a multiplication with an addition."""
    (folder / "platform.c").write_text(platform)
    compiler, env = c_compiler()
    flags = [
        "-std=c11",
        "-pedantic",
        "-Wall",
        "-Wextra",
        "-Werror",
        "-O2",
        "-march=native",
        "-ffp-contract=fast",
        "-shared",
        "-fPIC",
    ]
    sources = ["samnet_network.c", "example.c", "platform.c"]
    subprocess.run([compiler, *flags, *sources, "-o", "network.so"], cwd=folder, env=env, check=True)
    return ctypes.CDLL(os.fspath(folder / "network.so"))
