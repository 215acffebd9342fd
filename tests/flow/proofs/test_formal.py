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
    "wishbone-mailbox": (
        "samnet_wishbone_port",
        "if (!asks) wanted_q",
        "if (1'b0) wanted_q",
        "answers_its_own_cycle_once_done",
    ),
    "hold-ram": (
        "folded_ram",
        "if (write_i[slice])",
        "if (write_i[slice] || data_i == 77)",
        "is_read_as_written",
    ),
}
QUICK = [name for name in FAULTS if name not in ("hold-parallel", "wishbone-mailbox")]

# Each spoils a stored value without a word on the trace port.
UNREPORTED = {
    "before the RAM": (
        "folded_parameters",
        "Lanes'(write_weight_i) <<",
        "Lanes'(write_weight_i || value_i == 5) <<",
        "write_is_reported",
    ),
    "inside the RAM": (
        "folded_ram",
        "if (write_i != '0) begin",
        "if (write_i != '0) begin if (Preloaded && Slices == 1) words[0] <= data_i;",
        "is_read_as_reported",
    ),
}


def planted(folder, module, old, new):
    text = next(RTL.glob(f"**/{module}.sv")).read_text(encoding="utf-8")
    assert text.count(old) == 1
    (folder / "fault.sv").write_text(text.replace(old, new), encoding="utf-8")
    return folder / "fault.sv"


def test_the_quick_proofs_hold_and_claim_no_more_than_they_show(tmp_path, user_rtl, capsys):
    names = QUICK  # so that each fault below is what makes its proof fail
    options = [*(f"--only={name}" for name in names), *(f"--rtl={file}" for file in user_rtl)]
    assert main(["formal", f"--out={tmp_path / 'with space'}", "--jobs=1", *options]) == 0
    results = json.loads((tmp_path / "with space" / "formal.json").read_text())
    assert set(results) == set(names)
    assert all(result["status"] == "proved" and result["covers"] for result in results.values())
    assert "proved:" not in capsys.readouterr().out


@pytest.mark.parametrize("name", FAULTS)
def test_a_planted_fault_gives_a_counterexample(tmp_path, name, capsys):
    *fault, assertion = FAULTS[name]
    assert main(["formal", f"--out={tmp_path}", f"--only={name}", f"--rtl={planted(tmp_path, *fault)}"]) == 1
    printed = capsys.readouterr()
    assert f"{assertion} fails at clock" in printed.out and "not proved" in printed.err
    waves = pywellen.Waveform(str(tmp_path / name / "counterexample.fst"))
    assert any(len(list(variable.signal)) > 1 for variable in waves.all_vars() if "clk" not in variable.name)


@pytest.mark.parametrize("place", UNREPORTED)
def test_a_write_that_goes_unreported_is_caught(tmp_path, place):
    *fault, assertion = UNREPORTED[place]
    proof = next(proof for proof in PROOFS if proof.name == "hold-folded")
    bounded = replace(proof, method="unrolling", depth=40)  # which finds a short counterexample sooner
    verdict = prove(bounded, rtl_sources([planted(tmp_path, *fault)]), tmp_path)
    assert verdict.status == "failed" and f"{assertion} fails" in verdict.detail


def test_a_folder_of_the_user_is_left_alone(tmp_path, capsys):
    (tmp_path / "formal.json").write_text("mine")
    assert main(["formal", f"--out={tmp_path}", "--only=hold-ram"]) == 1
    assert "samnet did not write" in capsys.readouterr().err
    assert (tmp_path / "formal.json").read_text() == "mine"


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
