"""Each of the bench's checks fails on a fault that was planted for it."""

import re

import numpy as np
import pytest

from samnet.config import RULES, Config, Shape
from samnet.hardware.build import Build
from samnet.host.driver import CoreDriver
from samnet.network import initial_network
from samnet.reference.trainer import ReferenceTrainer
from samnet_flow.launcher import SimulationError, launch
from samnet_flow.simulation.checked_core import open_bench
from samnet_flow.simulation.sources import rtl_sources
from samnet_tb.env import bench
from samnet_tb.env.evidence import Evidence
from tests.flow.simulation.test_sim import planted
from tests.paths import ROOT

SHAPE = Shape(1, (3,), 1, 2, 2, 3)
CONFIG = Config(SHAPE, rule="paper")
CODES = np.random.default_rng(0).integers(0, 7, (12, 2))


def failure(folder, fault, lanes=0, probed=True):
    """Of one batch of training samples."""
    sources = rtl_sources([planted(folder, *fault)])
    with (
        pytest.raises(SimulationError) as raised,
        open_bench(Build(SHAPE, lanes), sources, folder, "icarus", probed=probed) as transport,
    ):
        core = CoreDriver(transport, SHAPE)
        core.load(initial_network(CONFIG))
        core.configure(CONFIG.settings())
        core.run(CODES[:, :1], CODES[:, 1:])
    return raised.value.reason


NEURON, WRITE = "kind == TraceNeuron && step === 2", "kind == TraceWrite && step > 0 === 1"


@pytest.mark.parametrize(
    ("valid", "index", "message"),
    [
        (f"!({NEURON} && index == 3)", "index", "step 3, layer 1, neuron 1, potential: .* actual nothing"),
        (f"!({NEURON} && index == 1)", "index", "step 3, layer 0, neuron 1, spike: .* actual nothing"),
        ("1", f"{NEURON} && index == 4 ? 3 : index", "step 3, layer 1, neuron 1, .* actual two events"),
        (
            f"!({WRITE} && index == 12)",
            "index",
            "layer 2, neuron 0, threshold, which was (.*): .* actual \\1",
        ),
        ("1", f"{WRITE} && index == 12 ? 11 : index", "layer 2, neuron 0, synapse 2, .* actual two events"),
        ("kind == TraceNeuron || index != 1", "index", "before the sample.* neuron 0, synapse 1 at 0, where"),
        ("1", f"{NEURON} ? index + 7 : index", "impossible event on the trace port, in a sample"),
    ],
    ids=["no neuron", "no input", "neuron twice", "no write", "write twice", "no host write", "out of range"],
)
def test_a_trace_port_that_misreports_is_caught(tmp_path, valid, index, message):
    event = f"{{valid && ({valid}), kind, step, 32'({index}), value}}"
    assert re.search(message, failure(tmp_path, ("samnet_pkg", "{valid, kind, step, index, value}", event)))


LATE = "int taken = 0; always @(posedge clk_i) if (rst_ni && sent) taken <= taken + 1;"


@pytest.mark.parametrize(
    ("beat", "probed", "message"),
    [
        ("99", True, r"codes: .* actual \[99\]"),
        ("99", False, r"codes: .* actual \[99\]"),
        ("'x", True, "X or Z in the result"),
    ],
    ids=["wrong", "wrong at the pins alone", "fatal"],
)
def test_a_fault_in_the_middle_of_a_batch_leaves_that_sample(tmp_path, beat, probed, message):
    fault = ("nfr_decoder", "assign tdata_o = ", f"{LATE} assign tdata_o = taken == 7 ? {beat} : ")
    assert re.search(message, failure(tmp_path, fault, lanes=2, probed=probed))
    trainer = ReferenceTrainer(SHAPE)
    trainer.load(initial_network(CONFIG))
    trainer.configure(CONFIG.settings())
    trainer.run(CODES[:7, :1], CODES[:7, 1:])
    evidence = Evidence.load(tmp_path)
    assert (evidence.trained_before, evidence.sample.packet) == (7, CODES[7].tolist())
    assert evidence.sample.before.sha256 == trainer.network().sha256
    assert evidence.sample.settings.rule == RULES["paper"]


def failed_tests(folder, module, sources, **options):
    with pytest.raises(SimulationError) as raised:
        launch(
            "icarus",
            bench.TOPLEVEL,
            [*sources, *bench.SOURCES],
            module,
            parameters=Build(SHAPE, 2).rtl_parameters(),
            defines=bench.DEFINES,
            python_path=[folder],
            run_dir=folder,
            **options,
        )
    return {test.name: test.message for test in raised.value.results.failed}


def test_each_test_of_a_simulation_reports_its_own_mismatch(tmp_path):
    sources = rtl_sources([ROOT / "examples/rtl/leak_rounded_twice.sv"])
    tests = ["TrainingTest", "FrozenLayersTest"]
    failed = failed_tests(tmp_path, "samnet_tb.core_tests.random_tests", sources, testcase=tests)
    assert [name for name in failed if re.search(r"step \d, layer .*: expected", failed[name])] == tests


CARELESS = """
import cocotb
import pyuvm
from samnet_tb.env.environment import CoreSequence, CoreTest

class Sound(CoreSequence):
    async def body(self):
        await self.exchange([1])

class Impatient(Sound):
    async def body(self):
        await super().body()
        cocotb.start_soon(self.exchange([2]))

@pyuvm.test()
class LeavesEarly(CoreTest):
    sequence = Impatient

@pyuvm.test()
class LogsLate(pyuvm.uvm_test):
    def report_phase(self):
        self.logger.error("found %d faults", 3)

@pyuvm.test()
class OnlyWarns(pyuvm.uvm_test):
    def report_phase(self):
        self.logger.warning("hmm")

@cocotb.test()
async def plain(_):
    cocotb.log.critical("very bad")
"""


def test_a_logged_error_fails_and_so_does_a_result_left_over(tmp_path):
    (tmp_path / "careless.py").write_text(CARELESS)
    failed = failed_tests(tmp_path, "careless", rtl_sources())
    assert failed.keys() == {"LeavesEarly", "LogsLate", "plain"}
    assert "answers still expected" in failed["LeavesEarly"]
    assert re.fullmatch(r"careless.py:\d+ logged an error: found 3 faults", failed["LogsLate"])
