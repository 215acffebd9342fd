"""Each property fails on a planted fault, and a proof without its covers is no proof."""

import json
from dataclasses import replace

import pytest
import pywellen

from samnet_flow.cli import main
from samnet_flow.proofs.plan import PROOFS
from samnet_flow.proofs.prover import prove
from samnet_flow.simulation.sources import RTL, rtl_sources

FAULTS = {
    "code-parallel-2x3": ("nfr_encoder", "CountBits'(Tc) :", "CountBits'(Tc - 1) :", "decoded_is_encoded"),
    "code-encoder-20": ("nfr_encoder", "CountBits'(Tc) :", "CountBits'(Tc - 1) :", "phase_is_the_remainder"),
    "arithmetic-learning-default": ("sam_saturate", "= saturated_o ?", "= 1'b0 ?", "_never_wraps"),
    "axi-parallel": (
        "nfr_decoder",
        "tvalid_o && tready_i;",
        "tvalid_o;",
        "results.of_core.holds_while_stalled",
    ),
    "hold-parallel": ("parallel_layer", "update_i && settings_i.learn", "update_i", "check.holds"),
}


def test_the_quick_proofs_hold_and_claim_no_more_than_they_show(tmp_path, user_rtl, capsys):
    names = list(FAULTS)  # so that each fault below is what makes its proof fail
    options = [*(f"--only={name}" for name in names), *(f"--rtl={file}" for file in user_rtl)]
    assert main(["formal", f"--out={tmp_path / 'with space'}", "--jobs=1", *options]) == 0
    results = json.loads((tmp_path / "with space" / "formal.json").read_text())
    assert set(results) == set(names)
    assert all(result["status"] == "proved" and result["covers"] for result in results.values())
    assert "proved:" not in capsys.readouterr().out


@pytest.mark.parametrize("name", FAULTS)
def test_a_planted_fault_gives_a_counterexample(tmp_path, name, capsys):
    module, old, new, assertion = FAULTS[name]
    text = next(RTL.glob(f"*/{module}.sv")).read_text(encoding="utf-8")
    assert text.count(old) == 1
    (tmp_path / "fault.sv").write_text(text.replace(old, new), encoding="utf-8")
    assert main(["formal", f"--out={tmp_path}", f"--only={name}", f"--rtl={tmp_path / 'fault.sv'}"]) == 1
    printed = capsys.readouterr()
    assert f"{assertion} fails at clock" in printed.out and "not proved" in printed.err
    waves = pywellen.Waveform(str(tmp_path / name / "counterexample.fst"))
    assert any(len(list(variable.signal)) > 1 for variable in waves.all_vars() if "clk" not in variable.name)


def test_a_core_that_never_answers_is_not_proved(tmp_path):
    text = (RTL / "codec" / "nfr_decoder.sv").read_text(encoding="utf-8")
    (tmp_path / "mute.sv").write_text(text.replace("if (!rst_ni)", "if (1'b1)"), encoding="utf-8")
    proof = next(proof for proof in PROOFS if proof.name == "code-parallel-2x3")
    verdict = prove(proof, rtl_sources([tmp_path / "mute.sv"]), tmp_path)
    assert (verdict.status, verdict.detail) == ("vacuous", "never reached: largest, rejected, zero")


def test_an_induction_that_does_not_close_is_not_proved(tmp_path):
    proof = next(proof for proof in PROOFS if proof.name == "code-parallel-2x3")
    assert (
        prove(replace(proof, method="k-induction", depth=2, cover_depth=9), rtl_sources(), tmp_path).status
        == "undecided"
    )


def test_an_unknown_proof_is_refused(tmp_path, capsys):
    assert main(["formal", f"--out={tmp_path}", "--only=nothing"]) == 1
    assert "no proof starts with 'nothing'" in capsys.readouterr().err
