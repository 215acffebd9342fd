"""The Wishbone port under the core's random tests, and the exported C on a real processor."""

from pathlib import Path

from samnet.hardware.variants import find_variant
from samnet_flow.simulation.sources import rtl_sources
from tests.tb import test_core_random

BRIDGE = Path(__file__).with_name("axil_over_wishbone.sv")


def test_the_random_tests_pass_over_wishbone(user_rtl, tmp_path):
    sources = rtl_sources([*user_rtl, BRIDGE])
    test_core_random.run(
        "icarus", find_variant("tiny").build(test_core_random.SMALLEST), sources, tmp_path, seed=4
    )
