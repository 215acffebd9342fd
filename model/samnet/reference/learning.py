"""Both learning rules in fixed point (eq. 20 to 27). An error is -1, 0 or +1: +1 asks for fewer spikes."""

from samnet.config import FEEDBACK_FRAC_BITS, ROUNDING_BITS, TRACE_FRAC_BITS
from samnet.reference.neuron import saturate
from samnet.reference.replacing import replaceable
from samnet.reference.simd import Values

PAPER_LEVEL = 1 << (FEEDBACK_FRAC_BITS - 1)  # the 0.5 of eq. 22
NEAREST = 1 << (ROUNDING_BITS - 1)


@replaceable
def count_error(surplus: Values, spike: Values, teacher: Values, last_step: bool) -> tuple[Values, Values]:
    """The dither rule's output error and the new surplus. One spike early or late is no error."""
    surplus = surplus + spike - teacher
    slack = 0 if last_step else 1
    error = (surplus > slack) * 1 - (surplus < -slack) * 1
    return error, surplus - error


@replaceable
def feedback_weight(weight: int, frac_bits: int) -> int:
    """A weight as eq. 23 uses it. The sum is only compared with a level, so the low bits are dropped."""
    return weight >> (frac_bits - FEEDBACK_FRAC_BITS)


@replaceable
def hidden_error(
    feedback: Values, level: int, spike: Values, margin: Values, window: int, binary_teacher: bool
) -> Values:
    """(X - T)·g′(u) of eq. 21 and 22, from the sum in eq. 23."""
    too_many, too_few = (feedback > level) * 1, (feedback < -level) * 1
    if binary_teacher:  # T is 0 or 1, so only a spike can be one too many
        too_many, too_few = too_many * spike, too_few * (1 - spike)
    return (too_many - too_few) * ((margin >= -window) & (margin < window))


@replaceable
def next_dither(state: int) -> int:
    """Marsaglia's xorshift on 16 bits."""
    state ^= (state << 7) & 0xFFFF
    state ^= state >> 9
    return state ^ (state << 8) & 0xFFFF


@replaceable
def random_rounding(dither: int) -> int:
    """The dither state's top bits, which the level does not use."""
    return dither >> (16 - ROUNDING_BITS)


@replaceable
def weight_step(trace: Values, rate: int, frac_bits: int, rounding: int) -> Values:
    """η·H as a weight. `rounding` is added below its last place: NEAREST, or a random fraction."""
    return ((trace << frac_bits >> (rate + TRACE_FRAC_BITS - ROUNDING_BITS)) + rounding) >> ROUNDING_BITS


@replaceable
def threshold_step(rate: int, frac_bits: int) -> int:
    """ι."""
    return 1 << frac_bits >> rate


@replaceable
def next_weight(weight: Values, error: Values, step: int, bits: int) -> tuple[Values, Values]:
    """Eq. 24 and 25, and whether the result saturated."""
    return saturate(weight - error * step, bits)


@replaceable
def next_threshold(threshold: Values, error: Values, step: int, bits: int) -> tuple[Values, Values]:
    """Eq. 26 and 27. As u = U - θ, a neuron that fires wrongly has its threshold raised."""
    return saturate(threshold + error * step, bits)
