"""A sample's record from the model and from hdl/samnet_trace_monitor.sv, and where the two first differ."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samnet.config import Shape
from samnet.network import Parameters
from samnet.reference.trainer import SampleRecord

DUMP_FILE = Path("samnet_record.hex")
EXPECTED_FILE = Path("expected.hex")  # for hdl/samnet_view.sv
MISSING, UNKNOWN, DOUBLED = 1 << 40, 1 << 41, 1 << 42  # no recorded value is this large

Table = NDArray[np.signedinteger]


def as_table(record: SampleRecord) -> Table:
    """[step, column]: each neuron's potential with its spike as the lowest bit, then the parameters."""
    return np.hstack([record.potentials << 1 | record.spikes, record.parameters])


def read_dump(shape: Shape, steps: int) -> tuple[Table, Table]:
    """From the trace port: the parameters as the latest sample began, and that sample's table.

    The table has `steps` rows, or more if the core ran more.
    """
    words = [
        [_value(line[at : at + 8]) for at in range(0, len(line), 8)]
        for line in DUMP_FILE.read_text(encoding="ascii").split()
    ]
    neurons, listed = sum(shape.sizes), words[shape.parameters :]
    row = np.array([MISSING] * neurons + [value for (value,) in words[: shape.parameters]])
    for _, column, _, replaced in reversed(listed):
        if column >= neurons:
            row[column] = replaced
    steps = max([steps, *(event[0] + 1 for event in listed)])
    table, seen = np.tile(row, (steps, 1)), set()
    for step, column, value, _ in sorted(listed, key=lambda event: event[0]):
        table[step : step + 1 if column < neurons else None, column] = value
        if (step, column) in seen:
            table[step, column] = DOUBLED
        seen.add((step, column))
    return row[neurons:], table


def _value(digits: str) -> int:
    return UNKNOWN if set(digits.lower()) & set("xz") else int.from_bytes(bytes.fromhex(digits), signed=True)


def write_expected(table: Table) -> None:
    EXPECTED_FILE.write_text(table.astype(">i4").tobytes().hex("\n", 4) + "\n", encoding="ascii")


class Place(NamedTuple):
    """One recorded value. Steps count from 0 here, and from 1 in messages."""

    step: int
    layer: int
    neuron: int
    kind: str  # spike, potential, synapse or threshold
    sender: int = 0  # of a synapse

    def __str__(self) -> str:
        what = f"synapse {self.sender}" if self.kind == "synapse" else self.kind
        return f"layer {self.layer}, neuron {self.neuron}, {what}"


def state_columns(shape: Shape, layer: int) -> NDArray[np.int64]:
    return sum(shape.sizes[:layer]) + np.arange(shape.sizes[layer])


def parameter_columns(shape: Shape, layer: int) -> NDArray[np.int64]:
    """[neuron, sender], with the thresholds last."""
    sizes = shape.sizes
    first = sum(sizes) + sum((sizes[n - 1] + 1) * sizes[n] for n in range(1, layer))
    return first + np.arange(sizes[layer] * (sizes[layer - 1] + 1)).reshape(sizes[layer], -1)


class Comparison(NamedTuple):
    """A sample as the model and as the RTL ran it."""

    shape: Shape
    before: Parameters
    expected: Table
    actual: Table

    def earlier(self, step: int) -> Table:
        """The model's row as `step` begins."""
        if step:
            return self.expected[step - 1]
        return np.concatenate([np.zeros(sum(self.shape.sizes), np.int32), self.before])

    def column(self, place: Place) -> int:
        if place.kind in ("spike", "potential"):
            return int(state_columns(self.shape, place.layer)[place.neuron])
        sender = place.sender if place.kind == "synapse" else -1
        return int(parameter_columns(self.shape, place.layer)[place.neuron, sender])

    def place(self, step: int, column: int) -> Place:
        for layer, size in enumerate(self.shape.sizes):
            if 0 <= (neuron := column - int(state_columns(self.shape, layer)[0])) < size:
                wanted, got = int(self.expected[step, column]), int(self.actual[step, column])
                is_spike = layer == 0 or (got < MISSING and (wanted ^ got) & 1)
                return Place(step, layer, neuron, "spike" if is_spike else "potential")
        for layer in range(1, self.shape.layers + 1):
            columns = parameter_columns(self.shape, layer)
            if column <= columns[-1, -1]:
                neuron, sender = divmod(column - int(columns[0, 0]), columns.shape[1])
                if sender == columns.shape[1] - 1:
                    return Place(step, layer, neuron, "threshold")
                return Place(step, layer, neuron, "synapse", sender)
        raise IndexError(column)

    def first_place(self) -> Place | None:
        """Columns are in the order of cause and effect, so the first difference is nearest to the fault."""
        differs = self.expected != self.actual
        return self.place(*divmod(int(differs.argmax()), differs.shape[1])) if differs.any() else None

    def show(self, kind: str, value: int) -> str:
        if value >= MISSING:
            return {MISSING: "nothing", UNKNOWN: "X or Z", DOUBLED: "two events"}[value]
        if kind == "spike":
            return str(value & 1)
        value >>= kind == "potential"
        return f"{value} ({value / 2**self.shape.frac_bits:.6f})"

    def first_difference(self) -> str:
        if not (place := self.first_place()):
            return "the signature differs although every value agrees: a parameter's writes are out of order"
        column = self.column(place)
        wanted, got = (
            self.show(place.kind, int(t[place.step, column])) for t in (self.expected, self.actual)
        )
        was = (
            "" if place.kind in ("spike", "potential") else f", which was {self.earlier(place.step)[column]}"
        )
        return f"step {place.step + 1}, {place}{was}: expected {wanted}, actual {got}"
