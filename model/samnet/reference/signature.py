"""One number for all that happens in a sample, which any single wrong value changes.

A column is a neuron, counted through all layers, or a parameter, counted on from the last neuron. Each step
and each column has an odd key. The signature is this sum, modulo 2^64:

    key(column) · value                       for each parameter, as the sample begins
    key(step) · key(column) · change          for each parameter, in each step
    key(step) · key(column) · (2^32 + state)  for each neuron, in each step

A state is 2·potential + spike, and the 2^32 makes a state of zero count too. The bench's
samnet_trace_monitor.sv adds up the same sum from the core's trace port. A sequence may have more steps
than there are keys: its steps are counted in 16 bits, as on the port, and take the keys in turn.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samnet.reference.replacing import equation
from samnet.reference.simd import BLOCK, any_set, load

Sums = NDArray[np.uint64]


class Signer(NamedTuple):
    """Neurons and parameters are laid out as in the kernel, with a key of 0 for padding."""

    step_keys: Sums
    neuron_keys: Sums
    parameter_keys: Sums
    shadow: NDArray[np.int32]  # the parameters after the last step that was signed
    # For each sample. With no rows, nothing is signed.
    events: Sums  # the terms that have a step
    drift: Sums  # what the sample adds to the next one's first term


def keys(count: int) -> Sums:
    """SplitMix64, made odd. The steps take the first keys, and the columns the rest."""
    key = np.arange(1, count + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    key = (key ^ key >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    key = (key ^ key >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return key ^ key >> np.uint64(31) | np.uint64(1)


@equation
def sign_step(
    signer: Signer,
    sample: int,
    step: int,
    spike: NDArray[np.int32],
    potential: NDArray[np.int32],
    parameters: NDArray[np.int32],
) -> None:
    states = changes = np.uint64(0)
    for at in range(len(spike)):
        states += signer.neuron_keys[at] * np.uint64(2**32 + 2 * potential[at] + spike[at])
    for block in range(0, len(parameters), BLOCK):
        if any_set(load(parameters, block) ^ load(signer.shadow, block)):
            for at in range(block, block + BLOCK):
                changes += signer.parameter_keys[at] * np.uint64(np.int64(parameters[at]) - signer.shadow[at])
                signer.shadow[at] = parameters[at]
    signer.events[sample] += signer.step_keys[step % 2**16 % len(signer.step_keys)] * (states + changes)
    signer.drift[sample] += changes
