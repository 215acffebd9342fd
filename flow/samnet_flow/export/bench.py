"""The exported bench with its vectors, and the C example's link to Verilator."""

import numpy as np

from samnet.config import Settings
from samnet.hardware.activity import Activity
from samnet.hardware.build import Build
from samnet.host import registers
from samnet.network import Network
from samnet.reference.trainer import ReferenceTrainer
from samnet_flow.export.generated import Files, render
from samnet_flow.export.interface import Interface
from samnet_flow.export.wrapper import WRAPPER, hex_lines

_CLOCKS = 30_000  # a few seconds on Icarus


def bench_files(network: Network, settings: Settings, build: Build, interface: Interface) -> Files:
    """Random codes, so that none of the user's rows leaves with the folder."""
    shape, random = network.shape, np.random.default_rng(0)
    count = min(max(int(_CLOCKS / (3 * build.clocks(Activity.typical(shape)))), 1), 8)
    trainer = ReferenceTrainer(shape)
    trainer.load(network)
    trainer.configure(settings)
    samples = []
    for learns in (False, True, False):
        inputs = random.integers(shape.input_levels + 1, size=(count, shape.inputs), dtype=np.uint16)
        targets = random.integers(shape.output_levels + 1, size=(count, shape.outputs), dtype=np.uint16)
        results = trainer.run(inputs, targets if learns else None)
        samples.append(np.column_stack([[learns] * count, inputs, targets, results]))
    values = {
        "shape": shape,
        "samples": 3 * count,
        "interface": interface,
        "loads": build.single_port,
        "registers": registers,
    }
    initial = {f"{WRAPPER}_initial.hex": hex_lines(network.parameters.tolist(), 32)}
    return {
        **{name: render(name, **values) for name in (f"{WRAPPER}_tb.sv", "simulated_platform.cpp")},
        **(initial if build.single_port else {}),
        f"{WRAPPER}_vectors.hex": hex_lines(np.ravel(samples).tolist(), 16),
        f"{WRAPPER}_learned.hex": hex_lines(trainer.network().parameters.tolist(), 32),
    }
