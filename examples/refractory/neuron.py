"""A SAM neuron with a refractory period. neuron.sv is the same neuron in RTL; see docs/your-own-neuron.md."""

from samnet.reference import neuron

PERIOD = 1  # time steps after a spike in which the neuron cannot fire


def cell(
    potential: int, state: int, drive: int, threshold: int, reset: int, bits: int, frac_bits: int
) -> tuple[int, int, int, int, int]:
    """`state` counts down the steps of rest. A resting neuron still charges and leaks."""
    charged, saturated = neuron.saturate(drive + neuron.leak(potential), bits)
    margin = charged - threshold
    if state > 0:
        return 0, margin, charged, state - 1, saturated
    if margin >= 0:
        return 1, margin, charged - reset, PERIOD, saturated
    return 0, margin, charged, 0, saturated
