"""Turns what a core has learned into an ordinary run, with a report of what moved."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from samnet.errors import SamnetError
from samnet.host.block import read_block
from samnet.network import Network
from samnet.saved import FILE_NAME, SavedNetwork
from samnet_flow.export import movement
from samnet_flow.export.generated import render
from samnet_flow.outputs import METRICS, OutputFolder
from samnet_flow.runs.run_folder import CHECKPOINT, REPORT, run_folder

_RELATED = 0.3  # the least correlation between a network's weights and what it has learned its way to


def with_weights(origin: SavedNetwork, network: Network) -> SavedNetwork:
    network = replace(network, dither_state=network.dither_state or 1)  # zero would never advance
    config = replace(origin.config, epochs=origin.progress.epoch)  # there is no run to resume
    progress = replace(origin.progress, last=network, best=None)
    return replace(origin, config=config, progress=progress, codes_sha256="")


def import_block(origin: SavedNetwork, file: Path, out: Path, overwrite: bool) -> None:
    network = read_block(file, origin)
    with run_folder(out, overwrite).claimed() as folder:
        _write_run(origin, network, file.name, folder)


def import_board(origin: SavedNetwork, port: str, out: Path, overwrite: bool) -> None:
    from samnet.serial_transport import open_board

    folder = run_folder(out, overwrite)
    folder.check()
    with open_board(port, origin.config.shape) as board:
        network = board.network()
        if not network.parameters.any():
            raise SamnetError(f"the board on {port} holds no network: all its weights are zero")
        with folder.claimed():
            _write_run(origin, network, "a board", folder)
        board.mark_saved()
    # A block names the run that it came from, but a board knows only its shape.
    if np.corrcoef(origin.network.parameters, network.parameters)[0, 1] < _RELATED:
        print("these weights hardly resemble RUN's. Check that the board was loaded from RUN")


def _write_run(origin: SavedNetwork, network: Network, source: str, folder: OutputFolder) -> None:
    layers, inputs = movement.by_layer(origin.network, network), movement.by_input(origin, network)
    changed, shape = sum(part.changed for part in layers), network.shape
    headline = f"{changed:,} of the {shape.parameters:,} weights and thresholds of {shape} have moved"

    with_weights(origin, network).save(folder.path / FILE_NAME)
    folder.remove(CHECKPOINT)  # of a run that this one replaces
    values = {"source": source, "headline": headline, "layers": layers, "inputs": inputs}
    folder.write({REPORT: render("import.html", **values)})
    metrics = {
        "shape": str(shape),
        "weights_sha256": network.sha256,
        "from_weights_sha256": origin.network.sha256,
        "changed": changed,
        "layers": [part._asdict() for part in layers],
        "inputs": [part._asdict() for part in inputs],
    }
    folder.write_json(METRICS, metrics)

    print(headline)
    for part in layers:
        print(
            f"  {part.name}: {part.changed:,} of {part.values:,} moved, by {part.rms_change:.3g} RMS "
            f"and {part.largest_change:.3g} at most; their RMS was {part.rms_before:.3g}"
        )
    if inputs:
        print(f"  the inputs whose weights moved most: {', '.join(repr(part.name) for part in inputs[:3])}")
    print(f"wrote {folder.path / FILE_NAME}, with {REPORT} and {METRICS} beside it")
