"""What is proved, of which build, and how. docs/formal.md explains the choices."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import samnet_tb

FOLDER = Path(samnet_tb.__file__).with_name("formal")
HARNESSES = (FOLDER / "formal_pkg.sv", *sorted(set(FOLDER.glob("formal_*.sv")) - {FOLDER / "formal_pkg.sv"}))

PROPERTIES = {
    "code": "decoding an encoded value returns it",
    "arithmetic": "saturating arithmetic never wraps",
    "axi": "the handshakes follow AXI",
    "hold": "weights hold while learning is off",
}

# These give any value at any clock in proofs about control, which are then quicker and hold all the more.
_ARITHMETIC = (
    *("sam_neuron", "sam_sum", "samnet_counter"),
    *("learn_weight_step", "learn_feedback_sign", "learn_gate", "learn_output_error", "learn_dither"),
)


@dataclass(frozen=True)
class Proof:
    name: str  # starts with its property
    top: str
    parameters: Mapping[str, int]
    method: Literal["pdr", "k-induction", "unrolling"] = "pdr"
    depth: int = 0  # clocks, for k-induction and unrolling
    cover_depth: int = 100  # 0 for a lemma, whose covers are those of the proof that uses it
    freed: tuple[str, ...] = ()

    @property
    def property(self) -> str:
        return self.name.partition("-")[0]


def _whole_code(nc: int, tc: int, folded: bool) -> Proof:
    deadline = 2 * tc * (nc + 2 if folded else 1) + 2 * nc + 8
    parameters = {"Nc": nc, "Tc": tc, "Folded": int(folded), "Deadline": deadline}
    name = f"code-{'folded' if folded else 'parallel'}-{nc}x{tc}"
    return Proof(name, "formal_codec", parameters, "unrolling", deadline + 1, deadline)


def _arithmetic(name: str, frac: int, weight: int, potential: int) -> list[Proof]:
    widths = {"FracBits": frac, "WeightBits": weight}
    return [
        Proof(f"arithmetic-neuron-{name}", "formal_neuron", widths | {"PotentialBits": potential}),
        Proof(f"arithmetic-learning-{name}", "formal_learning", widths),
    ]


def _core(name: str, **parameters: int) -> Proof:
    return Proof(name, "formal_core", parameters, freed=_ARITHMETIC)


PROOFS = (
    *(Proof(f"code-encoder-{tc}", "formal_encoder", {"Tc": tc}, "k-induction", 3, 2 * tc) for tc in (20, 64)),
    Proof("code-folded-2x2", "formal_codec", {"Nc": 2, "Tc": 2, "Folded": 1}),
    Proof("code-parallel-2x3", "formal_codec", {"Nc": 2, "Tc": 3, "Folded": 0}),
    _whole_code(5, 20, folded=True),
    _whole_code(5, 20, folded=False),
    *_arithmetic("default", 16, 18, 24),
    *_arithmetic("narrowest", 12, 14, 16),
    *_arithmetic("widest", 20, 22, 27),
    Proof("arithmetic-counter", "formal_counter", {}),
    _core("axi-folded", Lanes=1, Outputs=2),
    _core("axi-parallel", Lanes=0, Outputs=2, Tc=2),
    Proof("hold-folded-lemma", "formal_core", {"Lanes": 2, "Goal": 1}, cover_depth=0, freed=_ARITHMETIC),
    Proof("hold-folded", "formal_core", {"Lanes": 2, "Goal": 2}, "k-induction", 8, freed=_ARITHMETIC),
    _core("hold-parallel", Lanes=0, Goal=2),
)
