"""Whether a core fits a device, and what would. Estimates serve only quick refusals and suggestions."""

from bisect import bisect_left
from dataclasses import replace
from itertools import pairwise
from math import log2

from samnet.config import Shape
from samnet.hardware.devices import DEVICES, ICE40, Area, Device, Family
from samnet.hardware.variants import MAX_LANES, MAX_PARALLEL_SYNAPSES, VARIANTS, Variant, find_variant
from samnet_flow.synthesis.routing import DoesNotFit

_HOPELESS = 2  # times a device's LUTs; far beyond the estimate's error
_ROUTABLE = 0.75  # of a device's LUTs; carry chains and lone flip-flops take cells too


def refuse_hopeless(shape: Shape, variant: Variant, device: Device) -> None:
    """Without synthesis, which could take hours for such a design."""
    family, capacity = device.family, device.capacity
    brams = -(-shape.parameters * shape.weight_bits // family.bram_bits)
    if variant.lanes and brams > capacity.bram:
        raise DoesNotFit(device.part, "block RAMs", brams, capacity.bram, "at least ")
    if (luts := estimated_luts(shape, variant, family)) > _HOPELESS * capacity.lut4:
        raise DoesNotFit(device.part, family.lut_name, round(luts, -3), capacity.lut4, "about ")


def require_fit(area: Area, device: Device) -> None:
    """Names the resource that is exceeded most."""
    names = (device.family.lut_name, "flip-flops", "block RAMs", "DSPs")
    name, needed, available = max(zip(names, area, device.capacity, strict=True), key=lambda r: r[1] / r[2])
    if needed > available:
        raise DoesNotFit(device.part, name, needed, available)


def what_would_fit(shape: Shape, variant: Variant, device: Device) -> list[str]:
    """Options for `samnet synth`, each of which changes as little as it can."""
    options = []
    if other := _fewer_lanes(shape, variant, device):
        options.append(f"--variant {other.name}")
    larger = [other for other in DEVICES.values() if other.capacity.lut4 > device.capacity.lut4]
    if roomier := next((other for other in larger if likely_fits(shape, variant, other)), None):
        options.append(f"--device {roomier.name}")
    if smaller := _fewer_hidden(shape, variant, device):
        options.append(f"--shape {smaller}")
    if options:
        return options
    largest = max(DEVICES.values(), key=lambda other: other.capacity.bram)
    folded = variant if 0 < variant.lanes <= VARIANTS["folded"].lanes else VARIANTS["folded"]
    fitting = shape if likely_fits(shape, folded, largest) else _fewer_hidden(shape, folded, largest)
    return [f"--variant {folded.name} --device {largest.name} --shape {fitting}"] if fitting else []


def likely_fits(shape: Shape, variant: Variant, device: Device) -> bool:
    if not variant.lanes and shape.synapses > MAX_PARALLEL_SYNAPSES:
        return False
    return (
        estimated_luts(shape, variant, device.family) <= _ROUTABLE * device.capacity.lut4
        and estimated_brams(shape, variant, device.family) <= device.capacity.bram
    )


def estimated_luts(shape: Shape, variant: Variant, family: Family) -> int:
    """Fitted to Yosys's results at the default widths."""
    neurons = sum(shape.sizes[1:])
    if not variant.lanes:
        fed_back = shape.synapses - shape.sizes[0] * shape.sizes[1]
        return 1000 + 90 * shape.synapses + 35 * fed_back + 250 * neurons + 95 * sum(shape.sizes[:-1])
    lane = 170 if family is ICE40 else 260  # elsewhere, shallow RAMs are made of LUTs
    return round(700 + 80 * log2(shape.parameters) + lane * variant.lanes)


def estimated_brams(shape: Shape, variant: Variant, family: Family) -> int:
    if not (lanes := variant.lanes):
        return 0

    def blocks(depth: int, width: int) -> int:
        widths = [family.bram_width >> halved for halved in range(4)]
        count = min(-(-width // w) * -(-depth // (family.bram_bits // w)) for w in widths)
        # Yosys makes a RAM of flip-flops, or LUTs, where it would leave its blocks nearly empty.
        return count if depth * width > count * (64 if family is ICE40 else 2048) else 0

    words = [-(-senders // lanes) for senders in shape.sizes[:-1]]
    weight_words = sum(-(-senders // lanes) * neurons for senders, neurons in pairwise(shape.sizes))
    count_bits = shape.tc.bit_length()
    memories = [  # depth and width, as in rtl/engines/folded
        (weight_words, lanes * shape.weight_bits),
        (sum(shape.sizes[1:]), shape.potential_bits + shape.weight_bits),
        (sum(shape.sizes[1:]), 2),
        (sum(words), lanes * (shape.frac_bits - 5)),
        (sum(words), lanes * 2),
        (sum(shape.sizes[:-1]), 10),
        (shape.sizes[0], 2 * count_bits),
        (shape.sizes[-1], 3 * count_bits + 2),
    ]
    return sum(blocks(depth, width) for depth, width in memories)


def _fewer_lanes(shape: Shape, variant: Variant, device: Device) -> Variant | None:
    named = {other.lanes: other for other in VARIANTS.values()}
    most = variant.lanes - 1 if variant.lanes else min(max(shape.sizes[:-1]), MAX_LANES)
    others = (named.get(lanes) or find_variant(f"folded:{lanes}") for lanes in range(1, most + 1))
    fitting = [other for other in others if likely_fits(shape, other, device)]
    return min(fitting, key=lambda other: other.clocks_per_step(shape), default=None)


def _fewer_hidden(shape: Shape, variant: Variant, device: Device) -> Shape | None:
    def capped(most: int) -> Shape:
        return replace(shape, hidden=tuple(min(size, most) for size in shape.hidden))

    caps = range(1, max(shape.hidden))
    most = bisect_left(caps, True, key=lambda cap: not likely_fits(capped(cap), variant, device))
    return capped(most) if most else None
