"""A trained network as a folder that works without samnet."""

import numpy as np

from samnet.config import Settings
from samnet.hardware.variants import Variant
from samnet.host.registers import Register
from samnet.network import Network
from samnet.reference.trainer import ReferenceTrainer
from samnet.saved import SavedNetwork
from samnet_flow.export.c_code import c_files
from samnet_flow.export.generated import Files, render
from samnet_flow.export.wrapper import WRAPPER, core_ports, hex_lines, wrapper_files
from samnet_flow.simulation.compiled_core import SHIM
from samnet_flow.simulation.sources import rtl_sources

_BENCH_FILES = {"vectors_file": f"{WRAPPER}_vectors.hex", "learned_file": f"{WRAPPER}_learned.hex"}
_BENCH_CLOCKS = 30_000  # a few seconds on Icarus


def exported_files(saved: SavedNetwork, variant: Variant) -> Files:
    network, shape, settings = (
        saved.network,
        saved.config.shape,
        saved.config.settings(saved.config.stages - 1),
    )
    rtl = {file.name: file.read_bytes() for file in rtl_sources()}
    rtl |= wrapper_files(network, settings, variant)
    values = {"shape": shape, "variant": variant, "sha256": network.sha256, "rtl": list(rtl), **_BENCH_FILES}
    linkage = {name: render(name, shape=shape) for name in ("Vcore.h", "simulated_platform.cpp")}
    folders = {
        "": {name: render(name, **values) for name in (f"{WRAPPER}.core", "README.md")},
        "rtl/": rtl,
        "c/": c_files(saved.config, saved.coding),
        "tb/": {**_bench_files(network, settings, variant), **linkage, SHIM.name: SHIM.read_bytes()},
    }
    return {folder + name: contents for folder, files in folders.items() for name, contents in files.items()}


def _bench_files(network: Network, settings: Settings, variant: Variant) -> Files:
    """Random codes, so that none of the user's rows leaves with the folder."""
    shape, random = network.shape, np.random.default_rng(0)
    count = min(max(_BENCH_CLOCKS // (3 * shape.steps * variant.clocks_per_step(shape)), 1), 8)
    trainer = ReferenceTrainer(shape)
    trainer.load(network)
    trainer.configure(settings)
    samples = []
    for learns in (False, True, False):
        inputs = random.integers(shape.input_levels + 1, size=(count, shape.inputs), dtype=np.uint16)
        targets = random.integers(shape.output_levels + 1, size=(count, shape.outputs), dtype=np.uint16)
        results = trainer.run(inputs, targets if learns else None)
        samples.append(np.column_stack([[learns] * count, inputs, targets, results]))
    bench = f"{WRAPPER}_tb.sv"
    values = {"shape": shape, "samples": 3 * count, "ports": core_ports(), "window": Register.PARAMETERS}
    return {
        bench: render(bench, **values, **_BENCH_FILES),
        _BENCH_FILES["vectors_file"]: hex_lines(np.ravel(samples).tolist(), 16),
        _BENCH_FILES["learned_file"]: hex_lines(trainer.network().parameters.tolist(), 32),
    }
