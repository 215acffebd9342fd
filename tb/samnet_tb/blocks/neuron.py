"""Benches for rtl/neuron, and for the layer that the folded engine builds from it."""

import random
from typing import Any

import cocotb

from samnet.config import SETTING_FRAC_BITS, TRACE_FRAC_BITS
from samnet.reference import learning, neuron
from samnet_tb.blocks.pins import CASES, ERROR_BITS, expect, settle, signed, start_clock, tick, width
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


@cocotb.test()
async def sam_neuron(_: Any) -> None:
    bits, weight_bits = parameter("PotentialBits"), parameter("WeightBits")
    await start_clock()
    for _ in range(CASES):
        threshold, reset, potential = signed(weight_bits), random.getrandbits(8), signed(bits)
        drive = signed(width("drive_i"))
        if random.random() < 0.3:  # at the threshold, or just beside it
            potential = signed(weight_bits - 2)
            drive = threshold - neuron.leak(potential) + random.randint(-1, 1)
        await tick(charge_i=1, drive_i=drive, potential_i=potential)
        await tick(charge_i=0, drive_i=~drive, potential_i=~potential, threshold_i=threshold, reset_i=reset)
        amount = reset << parameter("FracBits") - SETTING_FRAC_BITS
        spike, margin, after, saturated = neuron.fire(potential, drive, threshold, amount, bits)
        expect(spike_o=spike, margin_o=margin, potential_o=after, saturated_o=saturated != 0)


@cocotb.test()
async def folded_layer(_: Any) -> None:
    """Each neuron keeps its own potential and threshold, whatever order they come in."""
    frac_bits, weight_bits, count = parameter("FracBits"), parameter("WeightBits"), parameter("Neurons")
    potentials, thresholds, half = [0] * count, [0] * count, 1 << frac_bits - 1
    await start_clock(binary_teacher_i=0, reset_i=32, window_i=32, charge_valid_i=0, fire_valid_i=0)
    for _ in range(CASES // 2):
        which, error, rate = random.randrange(count), random.randint(-1, 1), random.randrange(frac_bits)
        drive, replacement = signed(frac_bits + 1), signed(weight_bits)
        first_step, replace = random.random() < 0.1, random.random() < 0.1
        await tick(gather_neuron_i=which, first_step_i=first_step, fire_valid_i=0)
        await tick(
            charge_valid_i=1,
            charge_drive_i=drive,
            charge_error_i=ERROR_BITS[error],
            charge_rate_i=rate,
            charge_replace_i=replace,
            charge_replacement_i=replacement,
        )
        await tick(charge_valid_i=0, fire_valid_i=1, fire_neuron_i=which)
        step = learning.threshold_step(rate, frac_bits)
        learned, _ = learning.next_threshold(thresholds[which], error, step, weight_bits)
        thresholds[which] = replacement if replace else int(learned)
        spike, margin, potentials[which], _ = neuron.fire(
            0 if first_step else potentials[which], drive, thresholds[which], half, parameter("PotentialBits")
        )
        expect(fire_threshold_o=thresholds[which], emit_spike_o=spike)
        expect(emit_accepts_o=0b11 if -half <= margin < half else 0)
