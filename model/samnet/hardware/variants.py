"""The variants of the core that users choose from. All give the same bits as the reference model."""

import re
from dataclasses import dataclass, replace

from samnet.config import Shape
from samnet.errors import SamnetError
from samnet.hardware.activity import Activity
from samnet.hardware.build import MAX_PARALLEL_SYNAPSES, Build
from samnet.hardware.devices import DEVICES, SPRAM_BITS, Device

MAX_LANES = 256

_WORTH_MORE_LANES, _WORTH_A_CIRCUIT = 1.02, 1.15  # the least gain in speed


@dataclass(frozen=True)
class Variant:
    name: str
    lanes: int  # weights read in a clock; 0 builds every synapse
    or_fewer: bool = False  # the lanes and circuits are chosen for the network and the device
    device: Device | None = None  # by default, the smallest that the network fits
    circuits: int = 1

    @property
    def engine(self) -> str:
        """The folder of rtl/engines that only this kind of variant uses."""
        return "folded" if self.lanes else "parallel"

    def fitted(self, shape: Shape, device: Device) -> Build | None:
        """The best build that fits, if there is one. Block RAM is preferred, as a bitstream can fill it."""
        may_be_single_port = self.lanes and shape.weight_bits <= SPRAM_BITS
        for single_port in (False, True) if may_be_single_port else (False,):
            if fitting := [build for build in self._builds(shape, single_port) if build.fits(device)]:
                return _best(fitting)
        return None

    def build(self, shape: Shape) -> Build:
        """What is simulated and synthesized, even if it fits no device."""
        if not self.lanes and shape.synapses > MAX_PARALLEL_SYNAPSES:
            raise SamnetError(
                f"{shape} has {shape.synapses:,} synapses, and the parallel variant takes at most "
                f"{MAX_PARALLEL_SYNAPSES:,}; use folded, or folded:N for N lanes"
            )
        device = self.device or smallest_device(shape, self)
        return (device and self.fitted(shape, device)) or _best(self._builds(shape, False))

    def rtl_parameters(self, shape: Shape) -> dict[str, int]:
        return self.build(shape).rtl_parameters()

    def clocks_per_step(self, shape: Shape) -> int:
        """Roughly, for budgets."""
        return round(self.build(shape).clocks(Activity.typical(shape)) / shape.steps)

    def _builds(self, shape: Shape, single_port: bool) -> list[Build]:
        if not self.or_fewer:
            return [Build(shape, self.lanes, single_port, self.circuits)]
        return [
            Build(shape, lanes, single_port, circuits)
            for circuits in range(1, self.circuits + 1)
            for lanes in range(circuits, self.lanes + 1, circuits)
        ]


def _best(builds: list[Build]) -> Build:
    """The one with the fewest circuits, and then lanes, among those that are about the fastest."""
    activity = Activity.typical(builds[0].shape)
    clocks = {build: build.clocks(activity) * _WORTH_A_CIRCUIT**build.circuits for build in builds}
    return next(build for build in builds if clocks[build] <= _WORTH_MORE_LANES * min(clocks.values()))


VARIANTS = {
    variant.name: variant
    for variant in (
        Variant("folded", 32, or_fewer=True, circuits=2),
        Variant("tiny", 1),
        Variant("parallel", 0),
    )
}


def find_variant(name: str | None, device: Device | None = None) -> Variant:
    """One of VARIANTS, `folded:N` for N lanes, or `folded:Nx2` for those and two neuron circuits."""
    name = (name or "folded").lower()
    if counts := re.fullmatch(r"folded:(\d{1,3})(?:x([12]))?", name):
        lanes, circuits = map(int, counts.groups("1"))
        if 1 <= lanes <= MAX_LANES and lanes % circuits == 0:
            return Variant(name, lanes, device=device, circuits=circuits)
    if name not in VARIANTS:
        raise SamnetError(
            f"unknown variant '{name}'; choose from {', '.join(VARIANTS)}, "
            f"folded:N for 1 to {MAX_LANES} lanes, or folded:Nx2 for an even N and two neuron circuits"
        )
    return replace(VARIANTS[name], device=device)


def smallest_device(shape: Shape, variant: Variant = VARIANTS["folded"]) -> Device | None:
    return next((device for device in DEVICES.values() if variant.fitted(shape, device)), None)
