"""A short check of a user's modules at the values that training seldom reaches."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from samnet.config import Shape
from samnet.hardware.variants import Variant
from samnet_flow.launcher import launch
from samnet_tb.env import bench

_TESTS = ("SaturationTest", "EdgesTest")


def check_corners(
    like: Shape,
    variant: Variant,
    sources: Sequence[Path],
    user_rtl: Sequence[Path],
    simulator: str,
    folder: Path,
) -> None:
    """On a small core with the widths of `like`, whose potentials can saturate. Raises SimulationError."""
    shape = replace(like, inputs=1, hidden=(11,), outputs=1, input_nc=2, output_nc=2, tc=7, settle=7)
    launch(
        simulator,
        bench.TOPLEVEL,
        [*sources, *bench.SOURCES],
        "samnet_tb.core_tests.random_tests",
        run_dir=folder,
        parameters=variant.rtl_parameters(shape),
        defines=bench.DEFINES,
        testcase=_TESTS,
        quick_build=True,
        env={"SAMNET_USER_RTL": json.dumps([str(file.absolute()) for file in user_rtl])},
    )
