"""`samnet regress`: its verdict, its reports and its replay commands."""

import json
import re
import shlex
import subprocess
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import pytest

from samnet.hardware.variants import find_variant
from samnet_flow.cli import main
from samnet_flow.regress import reports
from samnet_flow.regress.cases import case_for
from samnet_flow.regress.code_coverage import Point, Waiver, judge, load_waivers, read_points
from samnet_flow.regress.regression import Gate, Regression
from samnet_flow.regress.worker import SeedResult
from samnet_flow.simulation.results import Outcome
from samnet_flow.simulation.sources import RTL
from samnet_flow.tools import programs
from samnet_tb import blocks
from samnet_tb.env.plan import expand, load_plan
from tests.paths import ROOT

SOURCES = {"0/block.sv": b"module block;\n  if (ready) go();\nendmodule\n"}
LINE, BRANCH, TOGGLE = (
    Point("0/block.sv", 2, 3, kind, name)
    for kind, name in (("line", "block"), ("branch", "else"), ("toggle", "count[31]:0->1"))
)


def planted(folder, file, old, new):
    text = (RTL / file).read_text()
    assert old in text
    copy = folder / f"my {Path(file).name}"
    copy.write_text(text.replace(old, new))
    return copy


def verdicts(out):
    cases = ElementTree.parse(out / "junit.xml").iter("testcase")
    return {(case.get("classname"), case.get("name")): [child.tag for child in case] for case in cases}


def test_a_sound_core_passes(tmp_path, capsys):
    assert main(["regress", "--seeds=1", "--first-seed=45", f"--out={tmp_path}"]) == 0
    assert "12 tests passed, 0 failed, on 1 seed" in capsys.readouterr().out
    assert list(verdicts(tmp_path).values()) == [[]] * 12
    functional = json.loads((tmp_path / "metrics.json").read_text())["coverage"]["functional"]
    assert 0 < functional["hit"] < functional["total"] / 2  # one engine fills half at most
    assert not list(tmp_path.glob("seed-*"))


def test_a_failure_comes_with_a_command_that_repeats_it(tmp_path, capsys):
    rtl = planted(tmp_path, "learning/learn_dither.sv", ">> 9", ">> 8")
    out = tmp_path / "out"
    options = ["--seeds=9", "--first-seed=45", "--max-failures=1", "--jobs=1", f"--rtl={rtl}", f"--out={out}"]
    assert main(["regress", *options]) == 1
    printed = capsys.readouterr().out
    assert "stopped with 8 seeds to go" in printed
    assert verdicts(out)["TrainingTest", "seed 45"] == ["failure"]
    assert (out / "seed-45/sim.log").exists()

    report, _, rest = printed[printed.index("FAILED TrainingTest") :].partition("  replay: ")
    command = rest.splitlines()[0]
    assert main([*shlex.split(command)[1:], "--waves"]) == 1
    assert capsys.readouterr().out.startswith(f"{report}  replay: {command}\n0 tests passed, 1 failed")
    assert (out / "replay/seed-45/waves.fst").stat().st_size
    assert "TrainingTest, seed 45" in (out / "report.html").read_text()


def test_a_simulator_that_stops_fails_one_test_and_skips_the_rest(tmp_path, capsys):
    stop = 'initial #100 $fatal(1, "<b>gave up</b>");\nendmodule'
    rtl = planted(tmp_path, "learning/learn_dither.sv", "endmodule", stop)
    assert main(["regress", "--seed=45", f"--rtl={rtl}", f"--out={tmp_path / 'out'}"]) == 1
    printed = capsys.readouterr().out
    assert "<b>gave up</b>" in printed and "0 tests passed, 1 failed, 11 did not run" in printed
    assert "&lt;b&gt;gave up" in (tmp_path / "out/report.html").read_text()


OWN_TESTS = """
import cocotb
import pyuvm
from my_sequences import OneSample
from samnet_tb.env.coverage import CoveredTest

@pyuvm.test()
class MineTest(CoveredTest):
    sequence = OneSample

    def extract_phase(self):
        self.coverage.hits["my.<bin>"] += 1

@cocotb.test()
async def plain(dut):
    pass

@cocotb.test()
async def wrong(dut):
    assert cocotb.RANDOM_SEED is None, "my message"
"""
OWN_SEQUENCES = """
from samnet_tb.core_tests.sequences import RandomSequence

class OneSample(RandomSequence):
    async def body(self):
        await self.play(self.stimulus.lively())
"""


def test_a_users_tests_join_ours(tmp_path, capsys):
    (tmp_path / "my tests.py").write_text(OWN_TESTS)
    (tmp_path / "my_sequences.py").write_text(OWN_SEQUENCES)
    options = ["--seeds=1", "--first-seed=45", f"--tests={tmp_path / 'my tests.py'}", f"--out={tmp_path}"]
    assert main(["regress", *options]) == 1
    found = {name: tags for (name, _), tags in verdicts(tmp_path).items()}
    assert [found[name] for name in ("TrainingTest", "MineTest", "plain", "wrong")] == [
        [],
        [],
        [],
        ["failure"],
    ]
    assert all(name in (tmp_path / "report.html").read_text() for name in ("MineTest", "my.&lt;bin&gt;"))
    command = capsys.readouterr().out.partition("  replay: ")[2].splitlines()[0]
    assert main(shlex.split(command)[1:]) == 1
    assert "my message" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("class MineTest: pass", "holds no test"),
        ("@pyuvm.test()\nclass EdgesTest: pass", "already a test named EdgesTest"),
        ("\nclass (", "mine.py, line 2"),
    ],
)
def test_a_file_that_adds_no_test_is_refused(text, message, tmp_path, capsys):
    (tmp_path / "mine.py").write_text(text)
    assert main(["regress", f"--tests={tmp_path / 'mine.py'}", f"--out={tmp_path}"]) == 1
    assert message in capsys.readouterr().err


def test_the_seeds_of_a_full_run_vary_the_build():
    for simulator in ("icarus", "verilator"):
        builds = [case.build for case in map(case_for, range(100)) if case.simulator == simulator]
        assert {build.single_port for build in builds if build.lanes} == {False, True}
        assert len({build.lanes for build in builds}) >= 4
        assert len({build.shape.settle - build.shape.tc for build in builds}) >= 4
    for parallel in (False, True):
        shapes = [case.shape for case in map(case_for, range(100)) if (case.build.lanes == 0) == parallel]
        assert 16 in {shape.weight_bits for shape in shapes}
        assert 0 in {shape.settle for shape in shapes}


def write_reports(folder, regression, seconds):
    with reports.folder(folder).claimed() as out:
        reports.write(out, regression, seconds)


def full_regression(points, left_out=None, gated=True):
    """Every planned bin is filled, but for `left_out`: a bin that only the wrong test hits."""
    bins = {test: Counter() for feature in load_plan() for test in feature.tests}
    for feature in load_plan():
        bins[feature.tests[0]].update(set(feature.bins) - {left_out})
    bins["PowerUpTest"][left_out] = 1
    regression = Regression(SOURCES, [], ["samnet", "regress"], gated)
    for seed, variant in enumerate(("folded", "parallel")):
        outcomes = (Outcome("TrainingTest", "passed", "", 1),)
        regression.add(case_for(seed, find_variant(variant)), SeedResult(outcomes, bins, Counter(points), {}))
    return regression


@pytest.mark.parametrize(
    ("missed", "points", "left_out"),
    [
        ([], {LINE: 1, BRANCH: 1, TOGGLE: 1}, None),
        (["branch"], {LINE: 1, BRANCH: 0, TOGGLE: 1}, None),
        (["functional"], {LINE: 1, BRANCH: 1, TOGGLE: 1}, "window.lowest"),
        (["line", "branch", "toggle"], {}, None),
    ],
)
def test_a_missed_target_fails_a_full_run(missed, points, left_out, tmp_path):
    regression = full_regression(points, left_out)
    assert regression.passed == (not missed)
    write_reports(tmp_path, regression, 1)
    assert [name for (_, name), tags in verdicts(tmp_path).items() if tags] == missed
    assert full_regression(points, left_out, gated=False).passed


def test_shares_are_not_rounded_up_to_a_target():
    assert Gate("toggle", 95, 100).met and not Gate("toggle", 94_999, 100_000).met
    assert Gate("line", 99_999, 100_000).share == "99.9%"


def test_points_merge_over_instances_and_leave_out_the_bench(tmp_path):
    def entry(file, kind, name, instance, count):
        fields = {"f": file, "l": 2, "n": 3, "t": kind, "o": name, "h": instance}
        return "C '" + "".join(f"\x01{key}\x02{value}" for key, value in fields.items()) + f"' {count}\n"

    (tmp_path / "coverage.dat").write_text(
        entry("/rtl/0/block.sv", "line", "block", "top.a", 0)
        + entry("/rtl/0/block.sv", "line", "block", "top.b", 7)
        + entry("/rtl/0/block.sv", "branch", "else", "top.a", 0)
        + entry("/tb/bench.sv", "line", "block", "top", 1)
    )
    assert dict(read_points(tmp_path / "coverage.dat", Path("/rtl"))) == {LINE: 7, BRANCH: 0}


def test_a_waiver_excuses_only_the_missed_points_that_it_names():
    waivers = [
        Waiver("block.sv", "toggle", r"count\[31\]", "why"),
        Waiver("block.sv", "line", "ready", "hit anyway"),
        Waiver("other.sv", "branch", "ready", "another file"),
    ]
    coverage = judge({LINE: 1, BRANCH: 0, TOGGLE: 0}, SOURCES, waivers)
    assert (coverage.hit, coverage.missed) == ([LINE], {BRANCH: "if (ready) go();"})
    assert list(coverage.waived.values()) == [[TOGGLE], [], []]


def test_each_waiver_names_a_file_and_gives_a_reason():
    assert all(any(RTL.rglob(waiver.file)) and waiver.reason for waiver in load_waivers())


def test_the_plan_names_only_benches_that_exist():
    code = "".join(file.read_text() for file in Path(blocks.__file__).parent.glob("*.py"))
    assert {name for feature in load_plan() for name in feature.benches} <= set(
        re.findall(r"def (\w+)", code)
    )


def test_braces_expand_as_in_a_shell():
    assert expand("a.{b,c}{9..10}", "d") == ["a.b9", "a.b10", "a.c9", "a.c10", "d"]


def test_seeds_spread_over_simulators_variants_and_shapes():
    cases = [case_for(seed) for seed in range(100)]
    assert cases == [case_for(seed) for seed in range(100)]
    assert len({(case.simulator, case.variant.engine, len(case.shape.hidden)) for case in cases}) >= 11
    assert len({case.shape for case in cases}) > 50
    assert case_for(7, find_variant("tiny")).shape == cases[7].shape


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--seeds=0"], "--seeds must be from 1"),
        (["--test=EdgesTest"], "need --seed"),
        (["--seed=1", "--test=Edge"], "unknown test 'Edge'; choose from AccessDuringSequenceTest"),
        (["--variant=huge"], "unknown variant"),
    ],
)
def test_bad_options_are_refused_and_lose_no_report(options, message, tmp_path, capsys):
    write_reports(tmp_path, full_regression({}), 1)
    assert main(["regress", *options, f"--out={tmp_path}"]) == 1
    assert message in capsys.readouterr().err
    assert (tmp_path / "report.html").exists()


def test_another_runs_results_are_not_replaced(tmp_path, capsys):
    (tmp_path / "metrics.json").write_text('{"task": "regression"}')
    assert main(["regress", f"--out={tmp_path}"]) == 1
    assert "which samnet did not write" in capsys.readouterr().err
    assert (tmp_path / "metrics.json").exists()


def test_the_workflow_passes_actionlint():
    tool = programs.require("actionlint")
    workflows = sorted((ROOT / ".github/workflows").glob("*.yml"))
    assert workflows
    checked = subprocess.run([tool.path, *workflows], env=tool.env, capture_output=True, text=True)
    assert checked.returncode == 0, checked.stdout
