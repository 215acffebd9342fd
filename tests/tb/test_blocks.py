"""Each block on its own. Verilator builds are slow, so Icarus sweeps the parameters."""

import pytest

from samnet_flow.launcher import launch
from samnet_flow.simulation.sources import RTL

NARROW = {"FracBits": 12, "WeightBits": 14}
WIDE = {"FracBits": 20, "WeightBits": 22}


def network(*sizes, lanes):
    packed = sum(size << 16 * layer for layer, size in enumerate(sizes))
    return {"Sizes": f"80'h{packed:x}", "Layers": len(sizes) - 1, "Lanes": lanes}


NETWORKS = [network(5, 7, 3, lanes=3), network(1, 1, 1, lanes=1), network(4, 8, 2, 5, 4, lanes=4)]
IN_PAIRS = [network(4, 9, 2, 5, 7, lanes=6), network(2, 3, 3, lanes=2)]

BENCHES = {
    "codec": {
        "nfr_encoder": [{}, {"Tc": 1}, {"Tc": 7}, {"Tc": 32}],
        "nfr_receiver": [{}, {"Inputs": 1, "Outputs": 3, "InputNc": 1, "OutputNc": 4, "Tc": 3}],
        "nfr_decoder": [{"Outputs": 3}, {"Outputs": 1, "Nc": 1, "Tc": 1}, {"Outputs": 2, "Nc": 4, "Tc": 8}],
    },
    "neuron": {
        "sam_add": [{}],
        "sam_sum": [{}, {"Count": 1}, {"Count": 7}, {"Count": 16, "Bits": 3}],
        "sam_saturate": [{}, {"InBits": 12, "OutBits": 4}],
        "sam_leak": [{}, {"Bits": 6}],
        "sam_trace": [{}],
        "sam_neuron": [{}, NARROW | {"PotentialBits": 16, "DriveBits": 20}, WIDE | {"PotentialBits": 27}],
        "sam_cell": [{}],
    },
    "learning": {
        "learn_output_error": [{}],
        "learn_gate": [{}, {"FracBits": 12, "PotentialBits": 16}],
        "learn_feedback_term": [{}, NARROW, WIDE | {"TermBits": 17}],
        "learn_feedback_sign": [{}, {"Bits": 14}],
        "learn_weight_step": [{}, {"FracBits": 12}, {"FracBits": 20}],
        "learn_weight": [{}, {"WeightBits": 14, "StepBits": 13}],
        "learn_threshold": [{}, NARROW, WIDE],
        "learn_dither": [{}],
    },
    "control": {
        "samnet_counter": [{"Bits": 5}],
        "samnet_timing": [{}, {"Tc": 1, "Settle": 0}, {"Tc": 4, "Settle": 0}, {"Tc": 6, "Settle": 2}],
        "folded_walker": [*NETWORKS, *(shape | {"Circuits": 2} for shape in IN_PAIRS)],
        "folded_cursor": NETWORKS,
    },
}

CASES = [
    pytest.param(simulator, group, block, parameters, id=f"{block}-{simulator}-{number}")
    for group, blocks in BENCHES.items()
    for block, sweep in blocks.items()
    for simulator, chosen in (("icarus", sweep), ("verilator", sweep[:1]))
    for number, parameters in enumerate(chosen)
]


@pytest.mark.parametrize(("simulator", "group", "block", "parameters"), CASES)
def test_block(simulator, group, block, parameters, sources, tmp_path):
    module = f"samnet_tb.blocks.{group}"
    results = launch(
        simulator, block, sources, module, testcase=block, parameters=parameters, run_dir=tmp_path
    )
    assert results.passed == [block]


def test_every_block_that_the_variants_share_has_a_bench():
    shared = {file.stem for folder in ("codec", "neuron", "learning") for file in (RTL / folder).glob("*.sv")}
    assert shared
    assert shared <= {block for blocks in BENCHES.values() for block in blocks}
