"""Making a network fit a device."""

from dataclasses import replace

from samnet.config import Shape
from samnet.errors import SamnetError
from samnet.hardware.devices import Device
from samnet.hardware.variants import Variant, find_variant, smallest_device
from samnet.training.profiles import Profile

_WIDTH_STEP = 4  # the lanes of single-port RAM; a width between two steps takes the memory of the larger
_FEWEST_HIDDEN = 8


def fitting_shapes(profile: Profile, device: Device) -> list[Shape]:
    """Each of the profile's shapes that fits, narrowed if need be and if the user left its width open."""
    found = (
        next(filter(lambda s: _fits(s, device), _narrowings(profile, shape)), None)
        for shape in profile.shapes
    )
    return list(dict.fromkeys(filter(None, found)))


def refusal(profile: Profile, device: Device) -> SamnetError:
    """For a profile that has no fitting shapes."""
    options, smallest = profile.options, _narrowings(profile, profile.shapes[0])[-1]
    advice = [f"a smaller --{name}" for name in ("hidden", "nc") if getattr(options, name) is not None]
    return _too_large(smallest, device, find_variant(None), [*advice, "fewer columns (--ignore)"])


def require_fit(shape: Shape, device: Device, variant: str | None = None) -> None:
    if not _fits(shape, device, variant):
        advice = ["the default variant"] if _fits(shape, device) else []
        raise _too_large(shape, device, find_variant(variant), advice)


def _fits(shape: Shape, device: Device, variant: str | None = None) -> bool:
    return find_variant(variant).fitted(shape, device) is not None


def _narrowings(profile: Profile, shape: Shape) -> list[Shape]:
    if profile.options.hidden:
        return [shape]
    widest = (shape.hidden[0] - 1) // _WIDTH_STEP * _WIDTH_STEP
    return [shape, *(replace(shape, hidden=(n,)) for n in range(widest, _FEWEST_HIDDEN - 1, -_WIDTH_STEP))]


def _too_large(shape: Shape, device: Device, variant: Variant, advice: list[str]) -> SamnetError:
    if larger := smallest_device(shape, variant):
        advice = [*advice, f"--device {larger.name}"]
    return SamnetError(
        f"the network {shape}, with {shape.parameters:,} weights and thresholds, does not fit the "
        f"{device.part} as the {variant.name} variant. Try {', or '.join(advice) or 'a smaller network'}"
    )
