"""Benches for rtl/neuron."""

import random
from typing import Any

import cocotb

from samnet.config import SETTING_FRAC_BITS, TRACE_FRAC_BITS
from samnet.reference import neuron
from samnet_tb.blocks.pins import CASES, expect, settle, signed, start_clock, tick, width
from samnet_tb.env.bench import parameter


@cocotb.test()
async def sam_add(_: Any) -> None:
    for _ in range(CASES):
        left, right = signed(width("left_i")), signed(width("right_i"))
        await settle(left_i=left, right_i=right)
        expect(sum_o=left + right)


@cocotb.test()
async def sam_sum(_: Any) -> None:
    bits, count = parameter("Bits"), parameter("Count")
    extremes = [[-(2 ** (bits - 1))] * count, [2 ** (bits - 1) - 1] * count]
    for terms in extremes + [[signed(bits) for _ in range(count)] for _ in range(CASES)]:
        await settle(terms_i=sum(term % 2**bits << bits * n for n, term in enumerate(terms)))
        expect(sum_o=sum(terms))


@cocotb.test()
async def sam_saturate(_: Any) -> None:
    limit = 2 ** (width("value_o") - 1)
    for value in [-limit - 1, -limit, limit - 1, limit, *(signed(width("value_i")) for _ in range(CASES))]:
        await settle(value_i=value)
        held, saturated = neuron.saturate(value, width("value_o"))
        expect(value_o=held, saturated_o=saturated != 0)


@cocotb.test()
async def sam_leak(_: Any) -> None:
    for _ in range(CASES):
        await settle(value_i=(value := signed(width("value_i"))))
        expect(value_o=neuron.leak(value))


@cocotb.test()
async def sam_trace(_: Any) -> None:
    for trace in range(11 << TRACE_FRAC_BITS):
        for spike in (0, 1):
            await settle(trace_i=trace, spike_i=spike)
            expect(trace_o=neuron.next_trace(trace, spike))


async def _charge_and_fire(has_state: bool) -> None:
    bits, weight_bits, frac_bits = map(parameter, ("PotentialBits", "WeightBits", "FracBits"))
    states = [0]  # only those that the neuron reaches, as its RTL need not store the other bits
    await start_clock()
    for _ in range(CASES):
        threshold, reset, potential = signed(weight_bits), random.getrandbits(8), signed(bits)
        drive, state = signed(width("drive_i")), random.choice([0, *[states[-1]] * 20, *states[-3:]])
        if random.random() < 0.3:  # at the threshold, or just beside it
            potential = signed(weight_bits - 2)
            drive = threshold - neuron.leak(potential) + random.randint(-1, 1)
        taken = {"drive_i": drive, "potential_i": potential} | ({"state_i": state} if has_state else {})
        await tick(charge_i=1, **taken)
        await tick(charge_i=0, threshold_i=threshold, reset_i=reset, **{pin: ~v for pin, v in taken.items()})
        amount = reset << frac_bits - SETTING_FRAC_BITS
        if has_state:
            spike, margin, after, state, saturated = neuron.cell(
                potential, state, drive, threshold, amount, bits, frac_bits
            )
            states.append(state & 0xFFFF)
            expect(state_o=states[-1])
        else:
            spike, margin, after, saturated = neuron.fire(potential, drive, threshold, amount, bits)
        expect(spike_o=spike, margin_o=margin, potential_o=after, saturated_o=saturated != 0)


@cocotb.test()
async def sam_neuron(_: Any) -> None:
    await _charge_and_fire(has_state=False)


@cocotb.test()
async def sam_cell(_: Any) -> None:
    await _charge_and_fire(has_state=True)
