"""Whether a core fits a device, and what would. Estimates serve only quick refusals and suggestions."""

from bisect import bisect_left
from dataclasses import replace

from samnet.config import NARROW, Shape
from samnet.hardware.build import Build
from samnet.hardware.devices import DEVICES, Area, Device
from samnet.hardware.variants import VARIANTS, Variant
from samnet_flow.synthesis.routing import DoesNotFit

_HOPELESS = 2  # times a device's LUTs; far beyond the estimate's error


def refuse_hopeless(shape: Shape, variant: Variant, device: Device) -> None:
    """Without synthesis, which could take hours for such a design."""
    family, capacity = device.family, device.capacity
    build = variant.build(shape) if variant.lanes else Build(shape, 0)
    brams = -(-shape.parameters * shape.weight_bits // family.bram_bits)
    if build.lanes and not build.single_port and brams > capacity.bram:
        raise DoesNotFit(device.part, "block RAMs", brams, capacity.bram, "at least ")
    if (luts := build.area(family).lut4) > _HOPELESS * capacity.lut4:
        raise DoesNotFit(device.part, family.lut_name, round(luts, -3), capacity.lut4, "about ")


def require_fit(area: Area, device: Device) -> None:
    """Names the resource that is exceeded most."""
    resources = zip(device.family.resource_names, area, device.capacity, strict=True)
    name, needed, available = max(resources, key=lambda resource: resource[1] / (resource[2] or 1))
    if needed > available:
        raise DoesNotFit(device.part, name, needed, available)


def what_would_fit(shape: Shape, variant: Variant, device: Device, trained: bool) -> list[str]:
    """Options for `samnet synth`, each of which changes as little as it can. A trained shape stays."""
    folded, options = VARIANTS["folded"], []
    if variant.name != folded.name and folded.fitted(shape, device):
        options.append(f"--variant {folded.name}")
    larger = [other for other in DEVICES.values() if other.capacity.lut4 > device.capacity.lut4]
    if roomier := next((other for other in larger if variant.fitted(shape, other)), None):
        options.append(f"--device {roomier.name}")
    elif not options and (roomier := next((other for other in larger if folded.fitted(shape, other)), None)):
        options.append(f"--variant {folded.name} --device {roomier.name}")
    if not trained and (smaller := _fewer_hidden(shape, variant, device)):
        options.append(f"--shape {smaller}")
    if not options and not trained and larger and (smaller := _fewer_hidden(shape, folded, larger[-1])):
        options.append(f"--variant {folded.name} --device {larger[-1].name} --shape {smaller}")
    return options


def _fewer_hidden(shape: Shape, variant: Variant, device: Device) -> Shape | None:
    def capped(most: int) -> Shape:
        return replace(shape, hidden=tuple(min(size, most) for size in shape.hidden))

    caps = range(1, max(shape.hidden))
    most = bisect_left(caps, True, key=lambda cap: not variant.fitted(replace(capped(cap), **NARROW), device))
    return capped(most) if most else None
