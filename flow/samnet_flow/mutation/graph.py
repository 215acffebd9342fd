"""And-inverter graphs in the AIGER format. A literal is twice a variable, plus one if it is inverted."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self


@dataclass(frozen=True)
class Graph:
    """Variable 0 is false. The inputs follow, then the registers, which start at zero, then the gates."""

    ports: dict[str, list[int]]  # each input's variables, from its lowest bit
    inputs: int
    next_states: list[int]
    register_names: list[str]  # without the bit
    gates: list[tuple[int, int]]
    outputs: list[int]

    @classmethod
    def read(cls, file: Path) -> Self:
        """From Yosys's `write_aiger -ascii -symbols -zinit -no-startoffset`."""
        header, *lines = file.read_text(encoding="utf-8").splitlines()
        inputs, registers, outputs, gates = map(int, header.split()[2:6])
        rows = (line.split() for line in lines[inputs:])
        next_states = [int(next(rows)[1]) for _ in range(registers)]
        literals = [int(next(rows)[0]) for _ in range(outputs)]
        operands = [(int(row[1]), int(row[2])) for row in (next(rows) for _ in range(gates))]
        bits: dict[str, dict[int, int]] = defaultdict(dict)
        names = [f"${number}" for number in range(registers)]
        for symbol, *aliases in rows:
            if symbol == "c":
                break
            name, bracket, bit = aliases[0].removeprefix("!").removesuffix("]").rpartition("[")
            name, number = name if bracket else bit, int(symbol[1:])
            if symbol[0] == "i":
                bits[name][int(bit) if bracket else 0] = 1 + number
            elif symbol[0] == "l":
                names[number] = name
        ports = {name: [variables[bit] for bit in sorted(variables)] for name, variables in bits.items()}
        return cls(ports, inputs, next_states, names, operands, literals)


class Builder:
    """A new graph, in which equal gates are one and constants are folded."""

    def __init__(self, inputs: int, registers: int) -> None:
        self._inputs, self._registers = inputs, registers
        self._gates: dict[tuple[int, int], int] = {}

    def register(self, number: int) -> int:
        return 2 * (1 + self._inputs + number)

    def both(self, a: int, b: int) -> int:
        low, high = (a, b) if a < b else (b, a)
        if low == 0 or low == high ^ 1:
            return 0
        if low in (1, high):
            return high
        return self._gates.setdefault((high, low), self.register(self._registers + len(self._gates)))

    def either(self, a: int, b: int) -> int:
        return self.both(a ^ 1, b ^ 1) ^ 1

    def differ(self, a: int, b: int) -> int:
        return self.either(self.both(a, b ^ 1), self.both(a ^ 1, b))

    def copy(self, graph: Graph, inputs: Sequence[int], states: Sequence[int]) -> tuple[list[int], list[int]]:
        """Adds the graph's gates on these literals. Returns its next states and its outputs."""
        literals = [0, *inputs, *states]
        for a, b in graph.gates:
            literals.append(self.both(literals[a >> 1] ^ a & 1, literals[b >> 1] ^ b & 1))
        next_states, outputs = (
            [literals[literal >> 1] ^ literal & 1 for literal in ends]
            for ends in (graph.next_states, graph.outputs)
        )
        return next_states, outputs

    def write(self, file: Path, next_states: Sequence[int], outputs: Sequence[int]) -> None:
        """In the binary form, which is the only one that ABC reads."""
        counts = (self._inputs, self._registers, len(outputs), len(self._gates))
        header = f"aig {sum(counts) - len(outputs)} {' '.join(map(str, counts))}"
        data = bytearray("".join(f"{line}\n" for line in (header, *next_states, *outputs)), "ascii")
        for (high, low), literal in self._gates.items():
            for delta in (literal - high, high - low):
                while delta >= 0x80:
                    data.append(delta & 0x7F | 0x80)
                    delta >>= 7
                data.append(delta)
        file.write_bytes(data)
