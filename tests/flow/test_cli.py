"""The command line's frame, and what the Makefile hands to it."""

import os
import shutil
import signal
import subprocess
import sys

import numpy as np
import pytest

from samnet import SAMClassifier
from samnet_flow.cli import OUT_OF_MEMORY
from tests.paths import ROOT

COMMAND = '''"""Try 100% of something.

The details.
"""
import time
from samnet.errors import SamnetError

def add_arguments(parser):
    parser.add_argument("action")

def run(args):
    if args.action == "refuse":
        raise SamnetError("that will not do")
    if args.action == "read":
        open("missing.csv")
    if args.action == "allocate":
        import numpy
        numpy.ones(2**58, "u1")
    while args.action == "flood":
        print("line")
    if args.action == "wait":
        try:
            print("waiting", flush=True)
            while True:  # a signal just before one long sleep would wait for its end
                time.sleep(0.01)
        finally:
            print("cleaned up")
    return 3 if args.action == "three" else None
'''


@pytest.fixture
def samnet(tmp_path):
    """Starts `samnet` with one more module among its commands."""
    (tmp_path / "attempt.py").write_text(COMMAND)
    program = (
        "import sys; from samnet_flow import cli, commands; commands.__path__[:] = [sys.argv[1]];"
        "sys.exit(cli.main(sys.argv[2:]))"
    )
    return lambda *arguments: subprocess.Popen(
        [sys.executable, "-c", program, tmp_path, *arguments],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def test_help_imports_nothing_slow():
    command = [sys.executable, "-X", "importtime", "-m", "samnet_flow", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.stdout.startswith("usage: samnet")
    assert "argparse" in imported
    assert not imported & {"numpy", "numba", "sklearn", "scipy", "matplotlib", "cocotb", "rattler"}


def test_a_new_module_is_a_command(samnet):
    listing, _ = samnet("--help").communicate()
    assert "attempt" in listing and "Try 100% of something." in listing and "The details" not in listing
    assert "The details" in samnet("attempt", "--help").communicate()[0]


@pytest.mark.parametrize(
    ("action", "status", "message"),
    [
        ("nothing", 0, ""),
        ("three", 3, ""),
        ("refuse", 1, "samnet: error: that will not do\n"),
        ("read", 1, "samnet: error: missing.csv: No such file or directory\n"),
        ("allocate", 1, f"samnet: error: {OUT_OF_MEMORY}\n"),
    ],
)
def test_exit_status_and_message(samnet, action, status, message):
    child = samnet("attempt", action)
    assert (child.communicate()[1], child.returncode) == (message, status)


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_signals_unwind_the_command(samnet, number, status):
    child = samnet("attempt", "wait")
    child.stdout.readline()
    child.send_signal(number)
    out, err = child.communicate()
    assert (out, child.returncode) == ("cleaned up\n", status)
    assert "Traceback" not in err


def test_a_closed_pipe_is_quiet(samnet):
    with samnet("attempt", "flood") as child:
        child.stdout.close()
        assert child.stderr.read() == ""
    assert child.returncode == 141


AWKWARD = """-it's "a" $(shell touch ran) `touch ran` $HOME;#,.csv"""


@pytest.mark.parametrize(
    ("variables", "options", "data"),
    [
        (["WAVES=0", "EPOCHS="], [], "poly"),
        ([f"DATA={AWKWARD}", f"VARIANT={AWKWARD}"], [f"--variant={AWKWARD}"], AWKWARD),
        (["RTL=my neuron.sv"], ["--rtl=my neuron.sv"], "poly"),
        (
            ["DATA=xor", "RULE=paper", "EPOCHS=2", "SEED=0", "SIM=icarus", "RTL=a.sv b.sv", "WAVES=1"],
            [
                "--rule=paper",
                "--epochs=2",
                "--seed=0",
                "--simulator=icarus",
                "--rtl=a.sv",
                "--rtl=b.sv",
                "--waves",
            ],
            "xor",
        ),
    ],
)
def test_make_sim_passes_its_variables_as_typed(tmp_path, variables, options, data):
    shutil.copy(ROOT / "Makefile", tmp_path)
    (tmp_path / "my neuron.sv").touch()
    echo = tmp_path / ".venv" / "bin" / "samnet"
    echo.parent.mkdir(parents=True)
    echo.write_text('#!/bin/sh\nprintf "%s\\n" "$@"\n')
    echo.chmod(0o755)
    command = ["make", "sim", "PYTHON=true", *variables]
    out = subprocess.check_output(command, cwd=tmp_path, env={"PATH": os.environ["PATH"]}, text=True)
    assert out.splitlines() == ["sim", *options, "--quick", "--out", "build/sim", "--overwrite", "--", data]
    assert not (tmp_path / "ran").exists()


def test_predict_imports_no_library_that_it_does_not_use(tmp_path):
    SAMClassifier(4, tc=4, epochs=1).fit(np.eye(4), [0, 0, 1, 1]).save(tmp_path)
    program = "import sys; from samnet_flow.cli import main; assert not main(); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", program, "predict", tmp_path, "iris"], text=True)
    assert not {"sklearn", "scipy.linalg", "matplotlib"} & set(modules.split())


def test_answers_are_utf8_in_any_locale(tmp_path):
    SAMClassifier(4, tc=4, epochs=1).fit(np.eye(4), ["41 ℃", "41 ℃", "Zoë", "Zoë"]).save(tmp_path)
    command = [sys.executable, "-m", "samnet_flow", "predict", tmp_path, "iris", "--scores"]
    output = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert "score_41 ℃,score_Zoë" in output.decode()
