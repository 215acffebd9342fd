"""The quick tier of the core's random tests. `make regress` runs the same tests on 100 seeds."""

import json

from samnet.config import Shape
from samnet.hardware.build import Build
from samnet_flow.launcher import launch
from samnet_tb.env import bench
from samnet_tb.env.plan import bins_file, load_plan

PLAN = load_plan()
MAILBOX_TESTS = {test for feature in PLAN if feature.mailbox for test in feature.tests}
RANDOM_TESTS = {test for feature in PLAN if not feature.frames for test in feature.tests}
RANDOM_TESTS -= {"RegisterTest", *MAILBOX_TESTS}
FRAME_TESTS = {test for feature in PLAN if feature.frames for test in feature.tests} - {"LongSequencesTest"}
DIRECTED_TESTS = {"LongLearningTest", "EveryBitTest", "EverySaturationTest", "HighCountsTest"}

DEEP = Shape(2, (4, 3, 3), 2, 2, 1, 4, frac_bits=12, weight_bits=14, potential_bits=16, settle=2)
WIDE = Shape(1, (11,), 1, 2, 3, 3, settle=5)
SMALLEST = Shape(1, (1,), 1, 1, 1, 1, frac_bits=20, weight_bits=22, potential_bits=27, settle=0)


def run(simulator, build, sources, folder, seed, probed=1, directed=False, bus=None, only=()):
    """Returns the bins that each random test hit."""
    modules = ["random_tests", *["frame_tests"] * build.shape.frames, *["directed_tests"] * directed]
    modules += ["mailbox_tests"] if bus else []
    covered = RANDOM_TESTS | (FRAME_TESTS if build.shape.frames else set())
    covered = set(only) or covered | (MAILBOX_TESTS if bus else set())
    results = launch(
        simulator,
        bench.TOPLEVEL,
        [*sources, *bench.sources(bus)],
        ",".join(f"samnet_tb.core_tests.{name}" for name in modules),
        run_dir=folder,
        parameters=build.rtl_parameters() | {"Probed": probed},
        defines=bench.defines(bus),
        testcase=only,
        public=["samnet_counter"],
        seed=seed,
    )
    assert set(results.passed) == covered | (DIRECTED_TESTS if directed else set())
    hits = {test: set(json.loads(bins_file(folder, test).read_text())) for test in covered}
    assert set().union(*hits.values()) <= {name for feature in PLAN for name in feature.bins}
    return hits


def test_three_hidden_layers_all_learn(variant, sources, tmp_path):
    hits = run("icarus", variant.build(DEEP), sources, tmp_path, seed=1)
    for feature in PLAN:
        if feature.name in ("Learning", "Frozen layers", "Stuck networks", "Malformed packets", "Power-up"):
            missed = set(feature.bins).difference(*(hits[test] for test in feature.tests))
            assert missed <= {"power_up.read"}  # which half of the seeds leave out


def test_default_widths_from_the_pins_alone(variant, sources, tmp_path):
    run("verilator", variant.build(WIDE), sources, tmp_path, seed=2, probed=0, directed=True)


def test_the_smallest_core(variant, sources, tmp_path):
    run("icarus", variant.build(SMALLEST), sources, tmp_path, seed=3)


def test_sequences(variant, sources, tmp_path):
    shape = Shape(2, (3,), 2, 1, 1, 3, settle=1, frames=True)
    hits = run("icarus", variant.build(shape), sources, tmp_path, seed=5)
    for feature in PLAN:
        if feature.name in ("Malformed sequences", "Access during a sequence"):
            assert not set(feature.bins).difference(*(hits[test] for test in feature.tests))


def test_single_port_ram_must_be_loaded_and_then_learns(sources, tmp_path):
    shape = Shape(2, (5,), 1, 2, 3, 2, frac_bits=14, weight_bits=16)
    hits = run("icarus", Build(shape, 2, single_port=True), sources, tmp_path, seed=4)
    assert "packet.unloaded" in hits["PowerUpTest"]
