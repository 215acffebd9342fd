"""What the serial line costs a simulated board in training: `python -m benchmarks.board`."""

from samnet import seeding
from samnet.data import load_dataset
from samnet.hardware.variants import find_variant
from samnet.host.driver import CoreDriver
from samnet.host.serial_transport import open_transport
from samnet.network import initial_network
from samnet.training.defaults import plan
from samnet.training.job import Options
from samnet_flow.board.design import MHZ, designs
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
    variant = find_variant(f"folded:{design.build.lanes}")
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
    line_clocks = 10 * CLOCKS_PER_BIT * (sent.bytes + heard.bytes)
    return (
        f"{data} {shape}: {clocks / _SAMPLES:,.0f} clocks a sample "
        f"({clocks / core.stream_clocks - 1:+.1%} on the bare core), "
        f"so {MHZ * 1e6 * _SAMPLES / clocks:,.0f} samples a second at {MHZ} MHz; "
        f"{sent.bytes / _SAMPLES:.1f} bytes a sample out and {heard.bytes / _SAMPLES:.1f} back, "
        f"in {line_clocks / clocks:.0%} of that time"
    )


if __name__ == "__main__":
    for name in ("poly", "iris"):
        print(measure(name), flush=True)
