"""Sequences for the tests of every engine, and the check that an engine treats them as the model does."""

import numpy as np

from samnet.config import Config, Shape
from samnet.network import initial_network
from samnet.sequences import Sequences
from samnet.training.progress import loaded_trainer

SHAPE = Shape(inputs=3, hidden=(7,), outputs=2, input_nc=2, output_nc=2, tc=4, settle=2, frames=True)


def config(shape=SHAPE):
    return Config(shape, first_rate=9, output_weight_range=1.5)


def windows(shape, count, longest, seed=0):
    """Overlapping ones, of every length from a single frame up, and their targets."""
    rng = np.random.default_rng(seed)
    frames = rng.integers(shape.input_levels + 1, size=(2 * longest, shape.inputs), dtype=np.uint16)
    lengths = rng.permutation(np.linspace(1, longest, count).astype(np.int64))
    targets = rng.integers(shape.output_levels + 1, size=(count, shape.outputs), dtype=np.uint16)
    return Sequences(frames, rng.integers(longest, size=count), lengths), targets


def assert_like_the_model(engine, count=12, longest=20, periods=(1, 4, 7, 32767)):
    chosen = config(engine.shape)
    network, (inputs, targets) = initial_network(chosen), windows(engine.shape, count, longest)
    model = loaded_trainer(chosen, network)
    engine.load(network)
    engine.configure(chosen.settings())
    order = np.random.default_rng(1).integers(count, size=2 * count)
    for run in ((inputs, targets, order), (inputs,), (inputs[:0],)):
        expected = model.run(*run)
        np.testing.assert_array_equal(engine.run(*run), expected)
    for number, every in enumerate(periods):
        stream = (inputs.frames, every, targets[0] if number % 2 else None)
        expected = model.run_stream(*stream)
        assert expected.any()
        np.testing.assert_array_equal(engine.run_stream(*stream), expected)
    assert engine.network().sha256 == model.network().sha256 != network.sha256
