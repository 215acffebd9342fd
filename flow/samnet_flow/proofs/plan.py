"""What is proved, of which build, and how. docs/formal.md explains the choices."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import samnet_tb

FOLDER = Path(samnet_tb.__file__).with_name("formal")
HARNESSES = (FOLDER / "formal_pkg.sv", *sorted(set(FOLDER.glob("formal_*.sv")) - {FOLDER / "formal_pkg.sv"}))

PROPERTIES = {
    "code": "decoding an encoded value returns it",
    "arithmetic": "saturating arithmetic never wraps",
    "axi": "the handshakes follow AXI",
    "wishbone": "each Wishbone cycle is answered once, and the mailbox never mixes packets",
    "hold": "weights hold while learning is off, and no write goes unreported",
}

# These give any value at any clock in proofs about control, which are then quicker and hold all the more.
_ARITHMETIC = (
    *("sam_cell", "samnet_counter", "learn_weight_step", "learn_feedback_sign"),
    *("learn_gate", "learn_output_error", "learn_dither"),
)


@dataclass(frozen=True)
class Proof:
    name: str  # starts with its property
    top: str
    parameters: Mapping[str, int]
    method: Literal["pdr", "k-induction", "unrolling"] = "pdr"
    depth: int = 0  # clocks, for k-induction and unrolling
    cover_depth: int = 100
    freed: tuple[str, ...] = ()

    @property
    def property(self) -> str:
        return self.name.partition("-")[0]


def _code(engine: str, nc: int, tc: int, settle: int) -> Proof:
    parameters = {"Nc": nc, "Tc": tc, "Settle": settle, "Folded": int(engine == "folded")}
    return Proof(f"code-{engine}-{nc}x{tc}", "formal_codec", parameters)


def _one_value(proof: Proof) -> Proof:
    """For a code that is too long for induction."""
    nc, tc, settle, folded = (proof.parameters[name] for name in ("Nc", "Tc", "Settle", "Folded"))
    deadline = (settle + tc) * (nc + 3 if folded else 1) + 3 * nc + 8
    parameters = {**proof.parameters, "Deadline": deadline}
    return replace(proof, parameters=parameters, method="unrolling", depth=deadline + 1, cover_depth=deadline)


def _arithmetic(name: str, frac: int, weight: int, potential: int) -> list[Proof]:
    widths = {"FracBits": frac, "WeightBits": weight}
    return [
        Proof(f"arithmetic-neuron-{name}", "formal_neuron", widths | {"PotentialBits": potential}),
        Proof(f"arithmetic-learning-{name}", "formal_learning", widths),
    ]


def _core(name: str, top: str, **parameters: int) -> Proof:
    return Proof(name, top, parameters, cover_depth=120, freed=_ARITHMETIC)


PROOFS = (
    *(Proof(f"code-encoder-{tc}", "formal_encoder", {"Tc": tc}, "k-induction", 3, 2 * tc) for tc in (20, 64)),
    _code("folded", 2, 2, settle=2),
    _code("folded", 1, 3, settle=0),
    _code("parallel", 2, 3, settle=3),
    _code("parallel", 2, 2, settle=1),
    _one_value(_code("folded", 11, 2, settle=1)),  # more neurons than fit a shift register
    _one_value(_code("folded", 5, 20, settle=20)),
    _one_value(_code("parallel", 5, 20, settle=20)),
    *_arithmetic("default", 16, 18, 24),
    *_arithmetic("narrow", 14, 16, 22),
    *_arithmetic("narrowest", 12, 14, 16),
    *_arithmetic("widest", 20, 22, 27),
    Proof("arithmetic-counter", "formal_counter", {}),
    Proof("hold-ram", "formal_ram", {}),
    Proof("hold-spram", "formal_ram", {"SinglePort": 1}),
    _core("wishbone-mailbox", "formal_peripheral"),
    _core("wishbone-frames", "formal_peripheral", Frames=1),
    _core("axi-frames", "formal_axi", Lanes=0, Hidden1=1, Outputs=2, Frames=1),
    _core("axi-folded", "formal_axi", Lanes=1, Outputs=2),
    _core("axi-parallel", "formal_axi", Lanes=0, Outputs=2, Tc=2),
    _core("hold-parallel", "formal_native", Lanes=0, Followed=1),
    _core("hold-frames", "formal_native", Lanes=0, Hidden1=1, Frames=1),
    _core("hold-deep", "formal_native", Lanes=1, Hidden1=1, Hidden2=1),
    _core("hold-single-port", "formal_native", Lanes=1, SinglePort=1, Settle=0, Followed=1 << 13),
    _core("hold-folded", "formal_native", Lanes=2, Followed=1),
    _core("hold-circuits", "formal_native", Lanes=2, Circuits=2, Hidden1=3),
)
