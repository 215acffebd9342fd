"""A SAM neuron with a refractory period. neuron.sv is the same neuron in RTL."""

from samnet.reference import neuron

PERIOD = 1  # time steps after a spike in which the neuron cannot fire


def cell(
    potential: int, state: int, drive: int, threshold: int, reset: int, bits: int, frac_bits: int
) -> tuple[int, int, int, int, int]:
    """`state` counts down the steps of rest. A resting neuron still charges and leaks."""
    if state > 0:
        _, margin, potential, saturated = neuron.fire(potential, drive, threshold, 0, bits)
        return 0, margin, potential, state - 1, saturated
    spike, margin, potential, saturated = neuron.fire(potential, drive, threshold, reset, bits)
    return spike, margin, potential, PERIOD if spike else 0, saturated
