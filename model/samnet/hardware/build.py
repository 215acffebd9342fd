"""One build of the core, and what it costs: memories, their contents, area and clocks.

This is the only description of the engines outside the RTL. Area and clocks are estimates, which tests hold
to synthesis and simulation. Figures that are reported as measured never come from here.
"""

from dataclasses import dataclass
from math import log2, sqrt
from typing import TYPE_CHECKING

from samnet.config import FEEDBACK_FRAC_BITS, Shape
from samnet.hardware.activity import Activity
from samnet.hardware.devices import ICE40, SPRAM_WORDS, Area, Device, Family

if TYPE_CHECKING:
    from samnet.network import Network

MAX_PARALLEL_SYNAPSES = 5000  # many times what the largest ECP5 holds

_ROUTABLE = 0.75  # of a device's LUTs; carry chains and lone flip-flops take cells too
_TRACE_BITS = 10
_SPIKE_LATENCY = 6  # from dealing a neuron out until a list that it ends has been walked


def _block_clocks(fired: float, senders: int, dealing: int) -> float:
    """The longer of walking and dealing. It is a rounded maximum, as `fired` varies from step to step."""
    walking, variance = fired + 1, max(fired * (1 - fired / senders), 0)
    return (walking + dealing + sqrt((walking - dealing) ** 2 + variance)) / 2


@dataclass(frozen=True)
class Build:
    shape: Shape
    lanes: int  # weights read in a clock; 0 builds every synapse
    single_port: bool = False  # the weights are in the iCE40UP5K's SPRAM, and the host must load them
    circuits: int = 1  # hidden neurons run in a clock; 2 needs an even number of lanes

    def rtl_parameters(self) -> dict[str, int]:
        engine = {"Lanes": self.lanes, "Circuits": self.circuits, "SinglePort": int(self.single_port)}
        return self.shape.rtl_parameters() | engine

    @property
    def variant_name(self) -> str:
        """The `--variant` that asks for just these lanes and circuits."""
        return f"folded:{self.lanes}" + "x2" * (self.circuits > 1) if self.lanes else "parallel"

    @property
    def description(self) -> str:
        return f"{self.lanes} lane{'s' * (self.lanes > 1)}" + " and two neuron circuits" * (self.circuits > 1)

    @property
    def blocks(self) -> list[int]:
        """For each layer with weights: the groups of `lanes` neurons that it is cut into."""
        return [-(-size // self.lanes) for size in self.shape.sizes[1:]]

    @property
    def weight_words(self) -> int:
        """A word holds one sender's weights to one block."""
        return sum(senders * blocks for senders, blocks in zip(self.shape.sizes, self.blocks, strict=False))

    @property
    def slots(self) -> int:
        """Words in each memory of neurons. A neuron's address is its block, with its lane in the low bits."""
        return sum(self.blocks) << (self.lanes - 1).bit_length()

    def images(self, network: Network) -> tuple[list[int], list[int]]:
        """The words of the weights' and the thresholds' memories, unsigned, with lane 0 lowest."""
        bits, lanes, stride = self.shape.weight_bits, self.lanes, 1 << (self.lanes - 1).bit_length()
        weights, thresholds = [], []
        for layer in network.layers:
            *rows, last = (layer.T % 2**bits).tolist()
            starts = range(0, len(layer), lanes)
            weights += [
                sum(weight << lane * bits for lane, weight in enumerate(row[start : start + lanes]))
                for row in rows
                for start in starts
            ]
            for start in starts:
                thresholds += (last[start : start + lanes] + [0] * stride)[:stride]
        return weights, thresholds

    def area(self, family: Family) -> Area:
        """Flip-flops are left at 0, as LUTs always run out first."""
        sprams = self.lanes * -(-self.weight_words // SPRAM_WORDS) if self.single_port else 0
        return Area(self._luts(family), 0, self._block_rams(family), 0, sprams)

    def fits(self, device: Device) -> bool:
        if not self.lanes and self.shape.synapses > MAX_PARALLEL_SYNAPSES:
            return False
        area, capacity = self.area(device.family), device.capacity
        return (
            area.lut4 <= _ROUTABLE * capacity.lut4
            and area.bram <= capacity.bram
            and area.spram <= capacity.spram
        )

    def clocks(self, activity: Activity, training: bool = True) -> float:
        """For one sample, from its first beat to its result's last."""
        shape, sizes, steps = self.shape, self.shape.sizes, activity.steps
        activity = activity if training else activity.without_learning()
        streams = sizes[0] + (1 + training) * sizes[-1] + shape.outputs + 4
        frame = (sizes[0] + 3) * shape.frames
        if not self.lanes:
            return (
                streams
                + steps * (frame + 3 * shape.layers)
                + (2 * shape.layers - 1) * activity.learning_steps
            )
        forward = 0.0
        at_once = [*[self.circuits] * len(shape.hidden), 1]
        lasts = [(size - 1) % self.lanes // count + 1 for size, count in zip(sizes[1:], at_once, strict=True)]
        for layer, blocks in enumerate(self.blocks):
            fired = activity.spikes[layer] / steps
            # A layer's first block is walked while the last block of the layer before it is dealt out.
            forward += _block_clocks(fired, sizes[layer], lasts[layer - 1] + (_SPIKE_LATENCY if layer else 0))
            forward += (blocks - 1) * _block_clocks(fired, sizes[layer], self.lanes // at_once[layer])
        step = max(forward, frame + sizes[0] + 1)
        columns = zip(activity.errors[1:], sizes, strict=False)
        learning = sum(errors * ((1 + self.single_port) * senders + 2) for errors, senders in columns)
        # The first step's encoding overlaps nothing.
        return streams + min(sizes[0], forward) + 8 + steps * step + learning + 22 * activity.learning_steps

    def _luts(self, family: Family) -> int:
        shape = self.shape
        if not self.lanes:
            fed_back = shape.synapses - shape.sizes[0] * shape.sizes[1]
            senders, neurons = sum(shape.sizes[:-1]), sum(shape.sizes[1:])
            return 1000 + 90 * shape.synapses + 35 * fed_back + 250 * neurons + 110 * senders
        lane = 62 if family is ICE40 else 110  # elsewhere, shallow RAMs are made of LUTs
        extras = 250 * shape.frames + 230 * (self.circuits - 1)
        return round(900 + 65 * log2(shape.parameters) + lane * self.lanes + extras)

    def _block_rams(self, family: Family) -> int:
        if not self.lanes:
            return 0
        shape, sizes = self.shape, self.shape.sizes
        count_bits, address_bits = shape.tc.bit_length(), (self.weight_words - 1).bit_length()
        hidden_layers = min(len(shape.hidden), 2)
        feedback_bits = shape.weight_bits - shape.frac_bits + FEEDBACK_FRAC_BITS + max(sizes[2:]).bit_length()
        output_bits = 2 * count_bits + shape.largest_tally.bit_length() + 3
        of_a_circuit = [  # depth and width, as in rtl/engines/folded
            (hidden_layers * -(-max(shape.hidden) // self.circuits), address_bits),
            (self.slots // self.circuits, shape.potential_bits),
            (self.slots // self.circuits, _TRACE_BITS + 2),
            (self.slots, shape.weight_bits),
        ]
        memories = [
            *self.circuits * of_a_circuit,
            (sizes[0], 2 * count_bits),
            (2 * sizes[0], _TRACE_BITS),
            (2 * sizes[0], address_bits),
            (self.slots, feedback_bits),
            (sum(sizes[1:]), self.slots.bit_length() + 2),
            (sizes[-1] * (sizes[-1] * output_bits > 200), output_bits),
        ]
        words, bits = self.weight_words, shape.weight_bits
        # Lanes share a block RAM only at its full width, where it has a write mask.
        shared = -(-self.lanes * bits // family.bram_width) * -(
            -words * family.bram_width // family.bram_bits
        )
        weights = 0 if self.single_port else min(self.lanes * family.block_rams(words, bits), shared)
        return weights + sum(family.block_rams(depth, width) for depth, width in memories)
