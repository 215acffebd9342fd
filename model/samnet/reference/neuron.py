"""The SAM neuron in fixed point (eq. 1 to 5 and 17). Called from compiled code and from Python alike."""

from typing import Any

from numba.extending import register_jitable

from samnet.config import TRACE_FRAC_BITS
from samnet.reference.simd import Values, maximum, minimum

# Nothing here allocates or divides, so reference counts and exceptions would only cost time.
COMPILER_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}
equation = register_jitable(forceinline=True, **COMPILER_OPTIONS)


@equation
def saturate(value: Values, bits: int) -> tuple[Values, Values]:
    """The nearest signed number of `bits` bits, and a flag that is not zero where it differs."""
    limit = 1 << (bits - 1)
    held = minimum(maximum(value, -limit), limit - 1)
    return held, held ^ value


@equation
def leak(value: Values) -> Values:
    """a = 29/32, rounded down."""
    return (value * 29) >> 5


@equation
def fire(
    potential: Values, drive: Values, threshold: Values, reset: int, bits: int
) -> tuple[Values, Values, Values, Values]:
    """From V(t-1) and the sum of W·X: the spike X, the margin u, V(t), and whether U saturated."""
    charged, saturated = saturate(drive + leak(potential), bits)  # eq. 1
    margin = charged - threshold  # eq. 3
    spike = margin >= 0  # eq. 2, 4
    return spike, margin, charged - spike * reset, saturated  # eq. 5


@equation
def next_trace(trace: Values, spike: Values) -> Values:
    """Eq. 17."""
    return leak(trace) + (spike << TRACE_FRAC_BITS)
