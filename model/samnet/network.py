"""A network's learned state, and how it starts."""

import hashlib
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from samnet import seeding
from samnet.config import Config, Shape

Parameters = NDArray[np.int32]


@dataclass(frozen=True, eq=False)
class Network:
    """Everything that a core needs to go on exactly where another stopped."""

    shape: Shape
    parameters: Parameters  # layer by layer, neuron by neuron: its weights, then its threshold
    dither_state: int = 1

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.parameters.astype("<i4").tobytes()).hexdigest()

    @property
    def layers(self) -> list[Parameters]:
        return split_layers(self.shape, self.parameters)


def split_layers(shape: Shape, parameters: NDArray) -> list[NDArray]:
    """Views of each layer as [neuron, sender], with the thresholds as the last column."""
    views, start = [], 0
    for senders, neurons in pairwise(shape.sizes):
        end = start + neurons * (senders + 1)
        views.append(parameters[start:end].reshape(neurons, senders + 1))
        start = end
    return views


def describe_parameter(shape: Shape, index: int) -> str:
    for layer, indices in enumerate(split_layers(shape, np.arange(shape.parameters)), 1):
        if index <= indices[-1, -1]:
            neuron, sender = divmod(index - indices[0, 0], indices.shape[1])
            what = "threshold" if sender == indices.shape[1] - 1 else f"synapse {sender}"
            return f"layer {layer}, neuron {neuron}, {what}"
    raise IndexError(index)


def initial_network(config: Config) -> Network:
    shape = config.shape
    values = 2 * seeding.uniform(config.seed, seeding.WEIGHTS, shape.parameters) - 1
    for number, layer in enumerate(split_layers(shape, values), 1):
        hidden = number < shape.layers
        scale = np.sqrt(shape.sizes[number - 1]) if config.scale_by_fan_in else 1
        hidden_range = config.hidden_weight_range if number == 1 else config.inner_weight_range
        layer[:, :-1] *= (hidden_range if hidden else config.output_weight_range) / scale
        layer[:, -1] *= config.hidden_threshold_range if hidden else config.output_threshold_range
    limit = 2 ** (shape.weight_bits - 1)
    parameters = np.clip(np.floor(values * 2**shape.frac_bits), -limit, limit - 1).astype(np.int32)
    # Zero is the one state that xorshift never leaves.
    return Network(shape, parameters, 1 + int(seeding.uniform(config.seed, seeding.DITHER, 1)[0] * 0xFFFF))
