"""The register route: the random tests pass behind the mailbox, and fail on faults planted in it."""

import pytest

from samnet.config import Shape
from samnet.hardware.build import Build
from samnet_flow.launcher import SimulationError
from samnet_flow.simulation.sources import RTL, rtl_sources
from tests.tb.test_core_random import SMALLEST, run

SEQUENCES = Build(Shape(1, (1,), 2, 1, 2, 1, settle=0, frames=True), lanes=1)
FAULTS = {
    "interrupt": ("= answered_q && enabled_q", "= answered_q", "the interrupt rose"),
    "mixing": ("= stream_owns_q && core_result_valid_i", "= core_result_valid_i", "streams used the core"),
}


def test_every_random_test_passes_over_wishbone(sources, tmp_path):
    run("icarus", Build(SMALLEST, lanes=1), sources, tmp_path, seed=4, bus="wishbone")


def test_a_processor_sends_sequences_over_axi(sources, tmp_path):
    hits = run("icarus", SEQUENCES, sources, tmp_path, seed=1, bus="axi", only=["ThroughRegistersTest"])
    assert {"mailbox.axi.sequence.running_answer", "mailbox.axi.sequence.learning"} <= hits[
        "ThroughRegistersTest"
    ]


@pytest.mark.parametrize("name", FAULTS)
def test_a_planted_fault_is_caught(name, tmp_path):
    old, new, message = FAULTS[name]
    text = (RTL / "bus/samnet_mailbox.sv").read_text()
    assert text.count(old) == 1
    (tmp_path / "fault.sv").write_text(text.replace(old, new))
    sources = rtl_sources([tmp_path / "fault.sv"])
    with pytest.raises(SimulationError, match=message):
        run("icarus", SEQUENCES, sources, tmp_path, seed=1, bus="axi", only=["ThroughRegistersTest"])
