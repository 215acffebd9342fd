"""Benches for the blocks that count and sequence."""

import random
from itertools import pairwise, product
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
    settling, steps = parameter("Settle"), parameter("Settle") + parameter("Tc")
    await start_clock()
    for _ in range(3):
        await tick(start_i=1, step_ends_i=0)
        for step in range(steps):
            await tick(start_i=0, step_ends_i=0)
            expect(timing_o=step << 3 | (step == 0) << 2 | (step >= settling) << 1 | (step == steps - 1))
            await tick(step_ends_i=1)


def _neurons() -> list[list[dict[str, int]]]:
    """[layer][neuron]: where the folded engine keeps it, and its word for the layer's first sender."""
    sizes, lanes = built_sizes(), parameter("Lanes")
    layers, first_block, first_word = [], 0, 0
    for senders, size in pairwise(sizes):
        blocks = -(-size // lanes)
        layers.append(
            [
                {
                    "block": first_block + neuron // lanes,
                    "slot": (first_block + neuron // lanes << (lanes - 1).bit_length()) + neuron % lanes,
                    "word": first_word + neuron // lanes,
                    "row_words": blocks,
                }
                for neuron in range(size)
            ]
        )
        first_block, first_word = first_block + blocks, first_word + senders * blocks
    return layers


@cocotb.test()
async def folded_walker(_: Any) -> None:
    """Each block hears its whole list once, however slowly that grows, and each neuron is dealt once."""
    layers, sizes, steps, circuits = _neurons(), built_sizes(), 4, parameter("Circuits")
    await start_clock(start_i=1, running_i=0)
    await tick()
    lists = [(layer, random.randint(0, sizes[layer])) for _ in range(steps) for layer in range(len(layers))]
    wanted_adds = [
        (block, position)
        for layer, length in lists
        for block in sorted({neuron["block"] for neuron in layers[layer]})
        for position in range(length)
    ]
    wanted_deals = [
        (neuron["slot"], layer, neuron is layers[layer][-1], turn < len(layers))
        for turn, (layer, _length) in enumerate(lists)
        for neuron in layers[layer]
    ]
    adds, deals, grown, pairs = [], [], 0, 0
    for _ in range(20 * (len(wanted_adds) + len(wanted_deals))):
        length = lists[0][1] if lists else -1
        grown += random.getrandbits(1)
        present = read("position_o") < min(grown, length)
        await settle(start_i=0, running_i=1, present_i=present, whole_i=0 <= length <= grown)
        if read("adds_o"):
            adds.append((read("block_o"), read("position_o")))
        if read("deals_o"):
            slot, layer, last, first_step = (
                read(f"dealt_{p}_o") for p in ("slot", "layer", "last", "first_step")
            )
            used = [circuit for circuit in range(circuits) if read("dealt_circuits_o") >> circuit & 1]
            deals += [(slot | circuit, layer, last and circuit == used[-1], first_step) for circuit in used]
            assert len(used) == 1 or layer < len(layers) - 1, "outputs go alone"
            pairs += len(used) > 1
        if read("layer_ends_o"):
            lists, grown = lists[1:], 0
        await tick()
    assert (adds, deals) == (wanted_adds, wanted_deals)
    assert pairs == (circuits - 1) * steps * sum(size // 2 for size in sizes[1:-1])


@cocotb.test()
async def folded_cursor(_: Any) -> None:
    """Finds each of the host's indices, in order and at random."""
    places = []
    for layer, senders in zip(_neurons(), built_sizes(), strict=False):
        for neuron, sender in product(layer, range(senders + 1)):
            place = {"slot_o": neuron["slot"], "at_threshold_o": sender == senders}
            word = {"word_o": neuron["word"] + sender * neuron["row_words"]}
            places.append(place | (word if sender < senders else {}))
    await start_clock(request_i=0, index_i=0, queued_error_i=0, queued_slot_i=0, learn_i=0, drained_i=0)
    for index in [*range(len(places)), *random.choices(range(len(places)), k=10)]:
        for _ in range(2 * len(places)):
            await tick(request_i=1, index_i=index)
            if read("found_o"):
                break
        expect(found_o=1, updates_o=0, **places[index])
        await tick()
        expect(found_o=0, **places[index])
        await tick(request_i=0)
