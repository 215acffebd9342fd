"""The builds of the core that users choose from. All give the same bits as the reference model."""

from dataclasses import dataclass
from itertools import pairwise

from samnet.config import Shape
from samnet.errors import SamnetError

MAX_LANES = 256
MAX_PARALLEL_SYNAPSES = 5000  # many times what the largest ECP5 holds


@dataclass(frozen=True)
class Variant:
    name: str
    lanes: int  # synapses a clock; 0 builds every synapse

    @property
    def engine(self) -> str:
        """The folder of rtl/ that only this kind of variant uses."""
        return "folded" if self.lanes else "parallel"

    def rtl_parameters(self, shape: Shape) -> dict[str, int]:
        if not self.lanes and shape.synapses > MAX_PARALLEL_SYNAPSES:
            raise SamnetError(
                f"{shape} has {shape.synapses:,} synapses, and the parallel variant takes at most "
                f"{MAX_PARALLEL_SYNAPSES:,}; use folded, or folded:N for N lanes"
            )
        return shape.rtl_parameters() | {"Lanes": self.lanes}

    def clocks_per_step(self, shape: Shape) -> int:
        """Roughly, for budgets. Figures that are reported come from simulation."""
        if not self.lanes:
            return 3 * shape.layers + 1
        words = (-(-senders // self.lanes) * neurons for senders, neurons in pairwise(shape.sizes))
        return sum(words) + 7 * shape.layers


VARIANTS = {
    variant.name: variant
    for variant in (
        Variant("folded", lanes=10),  # the default: fills an iCE40UP5K's block RAM
        Variant("tiny", lanes=1),
        Variant("parallel", lanes=0),
    )
}


def find_variant(name: str | None) -> Variant:
    """One of VARIANTS, or `folded:N` for N lanes."""
    name = (name or "folded").lower()
    kind, _, lanes = name.partition(":")
    if kind == "folded" and lanes.isdecimal() and 1 <= int(lanes) <= MAX_LANES:
        return Variant(name, int(lanes))
    if name not in VARIANTS:
        raise SamnetError(
            f"unknown variant '{name}'; choose from {', '.join(VARIANTS)}, "
            f"or folded:N for 1 to {MAX_LANES} lanes"
        )
    return VARIANTS[name]
