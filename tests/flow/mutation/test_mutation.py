"""A kill is a failed check and nothing else, and a mutant that can be killed is never proved equivalent."""

import tomllib

import pytest

from samnet.config import Shape
from samnet.hardware.variants import VARIANTS
from samnet_flow.mutation import campaign, equivalence, judge, netlist
from samnet_flow.mutation.judge import Fate


def test_a_small_campaign(tmp_path):
    subject = netlist.Subject(VARIANTS["tiny"], Shape(1, (2,), 1, 1, 1, 2, 12, 14, 16))
    (trial,) = campaign.run_campaign(tmp_path, 4, 1, 1, 1, [subject])
    killed = [mutant for mutant in trial.mutants if trial.fates[mutant.number].status == "killed"]
    assert killed and not campaign.tally([trial])["error"]
    assert not equivalence.is_equivalent(killed[0], trial.folder)
    assert equivalence.is_equivalent(netlist.Mutant(99, "mutate -mode none", "", ""), trial.folder)


@pytest.mark.parametrize(
    ("second_test", "status"),
    [
        ('<testcase name="B"/>', "survived"),
        ('<testcase name="B"><failure type="Mismatch" message="weight"/></testcase>', "killed"),
        ('<testcase name="B"><failure type="KeyError" message="3"/></testcase>', "error"),
        ('<testcase name="B"><failure type="SimFailure" message="ended"/></testcase>', "error"),
        ("", "error"),
    ],
)
def test_only_a_failed_check_is_a_kill(tmp_path, second_test, status):
    (tmp_path / "sim.log").touch()
    (tmp_path / "results.xml").write_text(f'<testsuite><testcase name="A"/>{second_test}</testsuite>')
    assert judge.read_fate(tmp_path, ["A", "B"]).status == status


def test_a_reason_excuses_only_its_own_survivor(tmp_path):
    entry = tomllib.loads((netlist.HDL / "harmless.toml").read_text())["mutant"][0]
    assert entry["change"] == "Y[0] stuck at 0"
    mutants = [
        netlist.Mutant(number, f"mutate -mode {mode} -port Y -portbit 0", entry["signal"], entry["source"])
        for number, mode in enumerate(["const0", "const1", "const0"])
    ]
    trial = campaign.Trial(campaign.SUBJECTS[0], tmp_path, mutants, {1: Fate("survived"), 2: Fate("error")})
    campaign.excuse(trial)
    assert [trial.fates[number].status for number in range(3)] == ["harmless", "survived", "error"]
