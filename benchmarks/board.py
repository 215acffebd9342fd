"""What the serial line costs a simulated board in training: `python -m benchmarks.board`.

With --largest, it places and routes the largest network of 784 inputs and 10 outputs that the board holds.
"""

import argparse
import tempfile
from itertools import count, takewhile
from pathlib import Path

from samnet import seeding
from samnet.config import Settings, Shape
from samnet.data import load_dataset
from samnet.hardware.variants import find_variant
from samnet.host.driver import CoreDriver
from samnet.network import initial_network
from samnet.serial_transport import open_transport
from samnet.training.defaults import plan
from samnet.training.job import Options
from samnet_flow.board.bitstream import build_board
from samnet_flow.board.design import MHZ, blank_network, designs
from samnet_flow.board.simulated import CLOCKS_PER_BIT, simulate_board
from samnet_flow.simulation.compiled_core import open_library
from samnet_flow.simulation.sources import rtl_sources

_SAMPLES = 400


class _Counted:
    def __init__(self) -> None:
        self.bytes = 0

    def __call__(self, data: bytes) -> bytes:
        self.bytes += len(data)
        return data


def measure(data: str) -> str:
    job, variant = plan(load_dataset(data), Options(epochs=1)), find_variant(None)
    shape = job.config.shape
    design = next(designs(shape, variant))
    variant = find_variant(design.build.variant_name)
    order = seeding.shuffled_rows(0, len(job.inputs), range(_SAMPLES)).ravel()[:_SAMPLES]

    def start(driver: CoreDriver) -> CoreDriver:
        driver.load(initial_network(job.config))
        driver.configure(job.config.settings())
        driver.run(job.inputs, job.targets, order[:1])  # fills the store
        return driver

    with open_library(shape, variant, rtl_sources()) as core:
        driver = start(CoreDriver(core, shape))
        core.stream_clocks = 0
        driver.run(job.inputs, job.targets, order)
    with simulate_board(design) as board, open_transport(board.port, shape, 120, 60) as transport:
        driver = start(CoreDriver(transport, shape))
        before, sent, heard = board.busy_clocks, _Counted(), _Counted()
        board.to_board, board.to_host = sent, heard
        driver.run(job.inputs, job.targets, order)
        clocks = board.busy_clocks - before
    line_clocks = 10 * CLOCKS_PER_BIT * max(sent.bytes, heard.bytes)  # both directions run at once
    return (
        f"{data} {shape} on {design}: {clocks / _SAMPLES:,.0f} clocks a sample "
        f"({clocks / core.stream_clocks - 1:+.1%} on the bare core), "
        f"and {line_clocks / _SAMPLES:,.0f} on the line "
        f"({sent.bytes / _SAMPLES:.1f} bytes out and {heard.bytes / _SAMPLES:.1f} back), "
        f"so at most {MHZ * 1e6 * _SAMPLES / max(clocks, line_clocks):,.0f} samples a second at {MHZ} MHz"
    )


def build_largest() -> None:
    variant = find_variant(None)
    shapes = (Shape(784, (hidden,), 10, 1, 1, 8, frac_bits=14, weight_bits=16) for hidden in count(1))
    *_, shape = takewhile(lambda shape: any(designs(shape, variant)), shapes)
    print(f"{shape} has {shape.synapses:,} weights")
    with tempfile.TemporaryDirectory() as folder:
        build_board(blank_network(shape), Settings(), variant, rtl_sources(), Path(folder), overwrite=False)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--largest", action="store_true")
    if parser.parse_args().largest:
        build_largest()
    else:
        for name in ("iris", "wdbc"):
            print(measure(name), flush=True)
