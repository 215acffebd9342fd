"""The SAM neuron in fixed point (eq. 1 to 5 and 17). Called from compiled code and from Python alike."""

from samnet.config import TRACE_FRAC_BITS
from samnet.reference.replacing import replaceable
from samnet.reference.simd import Values, maximum, minimum


@replaceable
def saturate(value: Values, bits: int) -> tuple[Values, Values]:
    """The nearest signed number of `bits` bits, and a flag that is not zero where it differs."""
    limit = 1 << (bits - 1)
    held = minimum(maximum(value, -limit), limit - 1)
    return held, held ^ value


@replaceable
def leak(value: Values) -> Values:
    """a = 29/32, rounded down."""
    return (value * 29) >> 5


@replaceable
def fire(
    potential: Values, drive: Values, threshold: Values, reset: int, bits: int
) -> tuple[Values, Values, Values, Values]:
    """From V(t-1) and the sum of W·X: the spike X, the margin u, V(t), and whether U saturated."""
    charged, saturated = saturate(drive + leak(potential), bits)  # eq. 1
    margin = charged - threshold  # eq. 3
    spike = margin >= 0  # eq. 2, 4
    return spike, margin, charged - spike * reset, saturated  # eq. 5


@replaceable
def cell(
    potential: Values, state: Values, drive: Values, threshold: Values, reset: int, bits: int, frac_bits: int
) -> tuple[Values, Values, Values, Values, Values]:
    """`fire` with 16 bits of state, zero at a sample's start, for a user's neuron. SAM needs none."""
    spike, margin, potential, saturated = fire(potential, drive, threshold, reset, bits)
    return spike, margin, potential, state, saturated


@replaceable
def next_trace(trace: Values, spike: Values) -> Values:
    """Eq. 17."""
    return leak(trace) + (spike << TRACE_FRAC_BITS)
