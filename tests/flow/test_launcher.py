"""The launcher: every way in which a simulation could pass without checking anything is a failure."""

import json
import os
import pickle
import shutil
import signal

import pytest
import pywellen

from samnet.errors import SamnetError
from samnet_flow.launcher import SimulationError, launch
from samnet_flow.tools import process
from samnet_flow.tools.process import ToolError, ToolTimeout
from tests.paths import FIXTURES

PARAMETERS = {"Step": 3, "Wide": "96'hdead_beef_0123_4567_89ab_cdef", "Negative": -(2**40)}


@pytest.fixture
def folder(tmp_path):
    """A copy of the design and its bench, in a path with spaces."""
    return shutil.copytree(
        FIXTURES,
        tmp_path / "my design",
        ignore=lambda _, names: [n for n in names if not n.startswith("probe")],
    )


@pytest.fixture
def probe(folder):
    def run(simulator="icarus", testcase="report", module="probe_bench", **options):
        options = {"parameters": PARAMETERS, "run_dir": folder.parent / "my run", **options}
        return launch(
            simulator,
            "probe",
            [folder / "probe.sv"],
            module,
            includes=[folder],
            python_path=[folder],
            testcase=testcase,
            **options,
        )

    return run


def seen(results):
    return json.loads((results.run_dir / "seen.json").read_text())


def test_parameters_arrive_whole(probe, simulator):
    results = probe(simulator, plusargs=["+mode=fast"])
    assert results.passed == ["report"]  # and not report_mismatch, whose name starts alike
    report = seen(results)
    assert report["simulator"].lower().startswith(simulator)
    assert (report["step"], report["count"]) == (3, 30)
    assert (report["wide"], report["negative"]) == (0xDEADBEEF0123456789ABCDEF, -(2**40))
    assert report["plusargs"] == {"mode": "fast"}
    assert report["rewritten"] == ["probe_bench"]
    assert report["sees_inside"] == (simulator == "icarus")


def test_the_callers_environment_does_not_leak(probe, simulator, monkeypatch):
    leaks = {
        "SIM": "questa",
        "WAVES": "yes",
        "SEED": "9",
        "MAKEFLAGS": "-n",
        "PYTHONOPTIMIZE": "1",
        "COCOTB_RESOLVE_X": "zeros",
        "COCOTB_RESULTS_FILE": "elsewhere.xml",
        "COCOTB_RANDOM_SEED": "9",
        "GPI_USERS": "nothing",
        "MINE": "outer",
    }
    for name, value in leaks.items():
        monkeypatch.setenv(name, value)
    before = dict(os.environ), signal.getsignal(signal.SIGINT)
    env = seen(probe(simulator, seed=5, env={"MINE": "inner"}))["env"]
    assert not leaks.items() & env.items()
    assert (env["MINE"], env["COCOTB_RANDOM_SEED"]) == ("inner", "5")
    assert (dict(os.environ), signal.getsignal(signal.SIGINT)) == before


def test_a_failure_carries_its_message(probe, simulator):
    with pytest.raises(
        SimulationError, match=r"report_mismatch failed: the count is wrong\s+assert 60 == 255"
    ) as caught:
        probe(simulator, ["report", "report_mismatch"])
    error = pickle.loads(pickle.dumps(caught.value))
    assert error.results.passed == ["report"]
    assert "the count is wrong" in error.results.log.read_text()


def test_a_failed_hdl_assertion_fails_the_run(probe, simulator):
    with pytest.raises(SimulationError, match=r"probe\.sv.*tripped"):
        probe(simulator, "trips_assertion")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"testcase": "misspelt"}, "no test ran"),
        ({"testcase": ["report", "misspelt"]}, "no test named misspelt"),
        ({"testcase": "skips"}, "all were skipped"),
        ({"testcase": ["report", "cannot_start"]}, "cannot_start failed"),
        ({"testcase": "dies"}, "dies failed: KeyError: 'STATUS'"),
        ({"module": "no_such_bench"}, "No module named 'no_such_bench'"),
        ({"testcase": "dies", "env": {"STATUS": 3}}, "status 3"),
    ],
)
def test_a_run_that_checks_nothing_fails(probe, options, message):
    with pytest.raises(SimulationError, match=message):
        probe(**options)


def test_an_earlier_pass_does_not_cover_a_crash(probe):
    probe()
    with pytest.raises(SimulationError, match="no test ran"):
        probe(testcase="dies", env={"STATUS": 0})


def test_a_warm_run_builds_nothing(probe, simulator, monkeypatch):
    first = probe(simulator)
    monkeypatch.setattr(process, "check", lambda command, *_, **__: pytest.fail(f"ran {command}"))
    assert probe(simulator).build_dir == first.build_dir


def test_no_build_is_stale(probe, folder):
    def edit(name, old, new):
        file = folder / name
        times = file.stat()
        file.write_text(file.read_text().replace(old, new))
        os.utime(file, ns=(times.st_atime_ns, times.st_mtime_ns))

    assert seen(probe())["included"] == 7
    report = seen(probe(parameters={"Step": 2, "Wide": 2**95 + 1}))
    assert (report["count"], report["wide"]) == (20, 2**95 + 1)
    edit("probe.svh", "d7", "d8")
    assert seen(probe())["included"] == 8
    edit("probe.sv", "= Included", "= `VALUE")
    assert [seen(probe(defines={"VALUE": value}))["included"] for value in (1, 2)] == [1, 2]


@pytest.mark.parametrize(
    ("parameters", "message"),
    [({"Step": 0}, "must not be zero"), ({"Stpe": 1}, "Stpe"), ({"Step": "8'hzq"}, "build")],
)
def test_bad_parameters_stop_the_build(probe, simulator, parameters, message):
    with pytest.raises(ToolError, match=message) as caught:
        probe(simulator, parameters=parameters)
    assert not isinstance(caught.value, SimulationError)


def test_waves_hold_the_inner_signals(probe, simulator):
    results = probe(simulator, waves=True)
    assert results.waves.parent == results.run_dir
    waves = pywellen.Waveform(str(results.waves))
    [count] = [var for var in waves.all_vars() if var.full_name.endswith("probe.counter.count_q")]
    assert [value for _, value in count.signal][:4] == [0, 3, 6, 9]
    assert probe(simulator).waves is None
    assert not results.waves.exists()


@pytest.mark.parametrize("limit", ["timeout", "silence"])
def test_a_hung_simulator_is_stopped(probe, limit):
    with pytest.raises(ToolTimeout, match=r"0\.5 s"):
        probe(testcase="hangs", **{limit: 0.5})


def test_ctrl_c_stops_the_simulator(probe, simulator):
    lines = []

    def interrupt(line):
        if line.startswith("pid "):
            lines.append(line)
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        probe(simulator, "hangs", on_line=interrupt, timeout=60)
    with pytest.raises(ProcessLookupError):
        os.kill(int(lines[0].split()[1]), 0)


def test_bad_requests_are_named(probe, folder):
    with pytest.raises(SamnetError, match="unknown simulator 'questa'"):
        probe("questa")
    with pytest.raises(SamnetError, match="only Verilator"):
        probe(coverage=True)
    (folder / "probe.sv").unlink()
    with pytest.raises(SamnetError, match=r"no such HDL file: .*probe\.sv"):
        probe()
