"""Benches for rtl/learning."""

import random
from itertools import product
from typing import Any

import cocotb

from samnet.config import BASE_RATE, RATES, SETTING_FRAC_BITS, THRESHOLD_RATES, TRACE_FRAC_BITS
from samnet.reference import learning
from samnet_tb.blocks.pins import CASES, ERROR_BITS, expect, settle, signed, width
from samnet_tb.env.bench import parameter


@cocotb.test()
async def learn_output_error(_: Any) -> None:
    for paper, decoded, last, spike, teacher, surplus in product(*[(0, 1)] * 5, (-1, 0, 1)):
        await settle(timed_errors_i=paper, decoded_i=decoded, last_step_i=last)
        await settle(spike_i=spike, teacher_i=teacher, surplus_i=surplus)
        error, after = learning.count_error(surplus, spike, teacher, bool(last)) if decoded else (0, 0)
        expect(error_o=ERROR_BITS[spike - teacher if paper else error], surplus_o=0 if paper else after)


@cocotb.test()
async def learn_gate(_: Any) -> None:
    for _ in range(CASES):
        paper, setting = random.random() < 0.5, random.getrandbits(random.randint(0, 8))
        spike = random.getrandbits(1)
        window = setting << parameter("FracBits") - SETTING_FRAC_BITS
        margin = random.choice(
            [signed(width("margin_i")), *(e + random.randint(-1, 1) for e in (-window, 0, window))]
        )
        await settle(binary_teacher_i=paper, window_i=setting, margin_i=margin, spike_i=spike)
        many, few = (learning.hidden_error(sign, 0, spike, margin, window, paper) for sign in (1, -1))
        expect(accepts_o=ERROR_BITS[many] | ERROR_BITS[few])


@cocotb.test()
async def learn_feedback_term(_: Any) -> None:
    for _ in range(CASES):
        error, weight = random.randint(-1, 1), signed(width("weight_i"))
        await settle(error_i=ERROR_BITS[error], weight_i=weight)
        expect(term_o=error * learning.feedback_weight(weight, parameter("FracBits")))


@cocotb.test()
async def learn_feedback_sign(_: Any) -> None:
    for _ in range(CASES):
        level = random.getrandbits(random.randint(0, width("level_i")))
        edges = (edge + random.randint(-1, 1) for edge in (-level, level))
        feedback = random.choice([signed(width("feedback_i")), *edges])
        await settle(feedback_i=feedback, level_i=level)
        expect(error_o=ERROR_BITS[learning.hidden_error(feedback, level, 0, 0, 1, False)])


@cocotb.test()
async def learn_weight_step(_: Any) -> None:
    for _ in range(2 * CASES):
        trace, rounding = random.randrange(11 << TRACE_FRAC_BITS), random.getrandbits(width("rounding_i"))
        slower, fast = random.getrandbits(width("rate_i")), random.getrandbits(1)
        await settle(trace_i=trace, rate_i=slower, fast_i=fast, rounding_i=rounding)
        rate = (RATES[0] if fast else BASE_RATE) + slower
        expect(step_o=learning.weight_step(trace, rate, parameter("FracBits"), rounding))


@cocotb.test()
async def learn_weight(_: Any) -> None:
    for _ in range(CASES):
        error, weight = random.randint(-1, 1), signed(width("weight_i"))
        step = random.getrandbits(random.randint(0, width("step_i")))
        await settle(error_i=ERROR_BITS[error], step_i=step, weight_i=weight)
        after, saturated = learning.next_weight(weight, error, step, width("weight_i"))
        expect(weight_o=after, saturated_o=saturated != 0)


@cocotb.test()
async def learn_threshold(_: Any) -> None:
    for _ in range(CASES):
        error, threshold, rate = (
            random.randint(-1, 1),
            signed(width("threshold_i")),
            random.choice(THRESHOLD_RATES),
        )
        await settle(error_i=ERROR_BITS[error], rate_i=rate, threshold_i=threshold)
        step = learning.threshold_step(rate, parameter("FracBits"))
        after, saturated = learning.next_threshold(threshold, error, step, width("threshold_i"))
        expect(threshold_o=after, saturated_o=saturated != 0)


@cocotb.test()
async def learn_dither(_: Any) -> None:
    for _ in range(CASES):
        paper, mask, state = (
            random.getrandbits(1),
            random.getrandbits(width("mask_i")),
            random.getrandbits(16),
        )
        await settle(fixed_level_i=paper, mask_i=mask, state_i=state)
        expect(state_o=learning.next_dither(state), level_o=learning.PAPER_LEVEL if paper else state & mask)
