"""Benches for the blocks that count and sequence."""

import random
from itertools import accumulate, pairwise, product
from typing import Any

import cocotb

from samnet_tb.blocks.pins import CASES, built_sizes, expect, read, settle, start_clock, tick
from samnet_tb.env.bench import parameter


@cocotb.test()
async def samnet_counter(_: Any) -> None:
    """Built narrow, so that it reaches its largest value."""
    await start_clock(event_i=0, period_ends_i=0)
    count, seen, largest = 0, False, 2 ** parameter("Bits") - 1
    for _ in range(CASES):
        event, ends = random.random() < 0.2, random.random() < 0.2
        await tick(event_i=event, period_ends_i=ends)
        expect(count_o=min(count, largest))
        count, seen = count + (ends and (seen or event)), (seen or event) and not ends
    assert count > largest


@cocotb.test()
async def samnet_timing(_: Any) -> None:
    tc = parameter("Tc")
    await start_clock()
    for _ in range(3):
        await tick(start_i=1, step_ends_i=0)
        for step in range(2 * tc + 1):
            flags = (step == 0, step >= tc, step == 2 * tc - 1, step == 2 * tc)
            await tick(start_i=0, step_ends_i=0)
            expect(timing_o=sum(flag << bit for bit, flag in enumerate(reversed(flags))))
            await tick(step_ends_i=1)


def _word_grids() -> list[list[list[dict[str, int]]]]:
    """[layer][neuron][word]: where the folded engine keeps each word of weights."""
    sizes, lanes = built_sizes(), parameter("Lanes")
    words = [-(-size // lanes) for size in sizes]
    first_word, first_neuron = [0, *accumulate(words)], [0, *accumulate(sizes[1:])]
    grids, address = [], 0
    for layer, neurons in enumerate(sizes[1:]):
        grids.append(
            [
                [
                    {
                        "layer_o": layer,
                        "address_o": address + neuron * words[layer] + word,
                        "word_o": first_word[layer] + word,
                        "neuron_o": first_neuron[layer] + neuron,
                        "neuron_lane_o": neuron % lanes,
                    }
                    | (
                        {"neuron_word_o": first_word[layer + 1] + neuron // lanes}
                        if layer + 2 < len(sizes)
                        else {}
                    )
                    for word in range(words[layer])
                ]
                for neuron in range(neurons)
            ]
        )
        address += neurons * words[layer]
    return grids


async def _expect_pass(sums: list[list[dict[str, int]]], backward: bool) -> None:
    for terms in sums:
        for term in terms:
            for _ in range(8):
                if read("valid_o"):
                    break
                await tick()
            expect(valid_o=1, backward_o=backward, first_o=term is terms[0], last_o=term is terms[-1], **term)
            expect(layer_ends_o=term is sums[-1][-1])
            await tick()


@cocotb.test()
async def folded_sequencer(_: Any) -> None:
    grids = _word_grids()
    await start_clock(start_i=0, encoding_i=0, step_ends_i=0, final_pass_i=0, erred_i=0)
    for _ in range(3):
        await tick(start_i=1, encoding_i=1)
        await tick(start_i=0)
        expect(valid_o=0)
        await settle(encoding_i=0)
        for final, erred in [(0, 0), (0, 1), (0, 1), (0, 0), (1, 0)]:
            for grid in grids:
                await _expect_pass(grid, backward=False)
            for _ in range(7):
                expect(valid_o=0)
                await tick()
            await tick(step_ends_i=1, final_pass_i=final, erred_i=erred)
            await settle(step_ends_i=0)
            for grid in grids[:0:-1] if erred else []:
                await _expect_pass([list(column) for column in zip(*grid, strict=True)], backward=True)
        await tick()
        expect(valid_o=0)


@cocotb.test()
async def folded_cursor(_: Any) -> None:
    lanes, places = parameter("Lanes"), []
    for grid, (senders, _neurons) in zip(_word_grids(), pairwise(built_sizes()), strict=True):
        for row, sender in product(grid, range(senders + 1)):
            place = {"neuron_o": row[0]["neuron_o"], "at_threshold_o": sender == senders}
            if sender < senders:
                place |= {"address_o": row[sender // lanes]["address_o"], "lane_o": sender % lanes}
            places.append(place)
    await start_clock(request_i=0, index_i=0)
    for before, index in pairwise([0, *range(len(places)), *random.choices(range(len(places)), k=10)]):
        for _ in range((index - before) % len(places) + 1):
            expect(found_o=0)
            await tick(request_i=1, index_i=index)
        expect(found_o=1, **places[index])
        await tick()
        expect(found_o=0, **places[index])
        await tick(request_i=0)
