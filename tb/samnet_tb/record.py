"""A sample's record as hdl/samnet_probe.sv keeps it: its signature, and where two records first differ."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from samnet.config import Shape
from samnet.network import Parameters, describe_parameter
from samnet.trainer import SampleRecord

DUMP_FILE = Path("record.hex")
MISSING, UNKNOWN = 1 << 40, 1 << 41  # no recorded value is this large

Table = NDArray[np.signedinteger]


def as_table(record: SampleRecord) -> Table:
    """[step, column]: each neuron's potential with its spike as the lowest bit, then the parameters."""
    return np.hstack([record.potentials << 1 | record.spikes, record.parameters])


@cache
def _keys(count: int) -> tuple[NDArray[np.uint64], int]:
    """SplitMix64, made odd so that no single wrong value can leave the signature as it was."""
    keys = np.arange(1, count + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    keys = (keys ^ keys >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ keys >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    keys = keys ^ keys >> np.uint64(31) | np.uint64(1)
    return keys, int(keys.sum())


def signature(table: Table) -> int:
    keys, total = _keys(table.size)
    return (int(keys @ table.ravel().view(np.uint32)) + (total << 32)) % 2**64


def read_dump(dimensions: tuple[int, ...]) -> Table:
    """What the probe recorded during its latest sample."""
    lines = [line for line in DUMP_FILE.read_text(encoding="ascii").splitlines() if not line.startswith("//")]
    latest = max(line[:8] for line in lines)

    def value(line: str) -> int:
        if line[:8] != latest:
            return MISSING
        if set(line.lower()) & set("xz"):
            return UNKNOWN
        return int.from_bytes(bytes.fromhex(line[8:]), signed=True)

    return np.array([value(line) for line in lines]).reshape(dimensions)


def first_difference(shape: Shape, before: Parameters, expected: Table, actual: Table) -> str:
    """Columns are in the order of cause and effect, so the first difference is nearest to the fault."""
    differences = np.argwhere(expected != actual)
    if not len(differences):
        return "the signature differs although the last values agree: the core handled one twice"
    step, column = differences[0].tolist()
    wanted, got = int(expected[step, column]), int(actual[step, column])
    starts = np.cumsum([0, *shape.sizes]).tolist()

    def number(value: int) -> str:
        return f"{value} ({value / 2**shape.frac_bits:.6f})"

    if column >= starts[-1]:
        index = column - starts[-1]
        was = before[index] if step == 0 else expected[step - 1, column]
        place, show = f"{describe_parameter(shape, index)}, which was {was}", number
    else:
        layer = int(np.searchsorted(starts, column, side="right")) - 1
        place = f"layer {layer}, neuron {column - starts[layer]}"
        if layer == 0 or (got < MISSING and (wanted ^ got) & 1):
            place, show = f"{place}, spike", lambda value: str(value & 1)
        else:
            place, show = f"{place}, potential", lambda value: number(value >> 1)
    seen = {MISSING: "nothing", UNKNOWN: "X or Z"}.get(got) or show(got)
    return f"step {step + 1}, {place}: expected {show(wanted)}, actual {seen}"
