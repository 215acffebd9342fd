"""The packets of a core with frames, sound and malformed."""

import random

import numpy as np

from samnet.config import MAX_CODE
from samnet.host.packets import Header, sequence_packet
from samnet_tb.core_tests.stimulus import Packet, Stimulus


class FrameStimulus(Stimulus):
    def packet(self, train: bool = True) -> Packet:
        shape = self.shape
        frames = random.choice([shape.steps, random.randint(shape.settle + 1, shape.steps + 2)])
        return self.sequence(frames, train, random.choice([0, 0, random.randint(1, frames + 1)]))

    def held(self, inputs: Packet, targets: Packet) -> Packet:
        frames = np.tile(inputs, (self.shape.steps, 1))
        return sequence_packet(frames, np.array(targets) if targets else None).tolist()

    def sequence(self, frames: int, train: bool, every: int = 0) -> Packet:
        inputs = self.codes(self.shape.input_levels, frames * self.shape.inputs)
        return [Header(train, every).beat, *self.targets(train), *inputs]

    def of_every_length(self, train: bool) -> list[Packet]:
        shape = self.shape
        lengths = {1, 2, max(shape.settle, 1), shape.settle + 1, shape.steps + 1}
        return [self.sequence(frames, train) for frames in sorted(lengths)]

    def with_running_answers(self, train: bool) -> list[Packet]:
        settle, every = self.shape.settle, random.randint(2, 4)
        whole = (settle // every + 2) * every
        never_due = random.choice([whole + 1, random.randint(whole + 1, MAX_CODE), MAX_CODE])
        plans = [(settle + 3, 1), (whole, every), (whole + 1, every), (whole, whole), (whole, never_due)]
        return [self.sequence(frames, train, period) for frames, period in plans]

    def malformed_packets(self) -> list[Packet]:
        """One of each kind that the shape allows. A bad frame comes first, later, or after an answer."""
        shape = self.shape
        taught = self.sequence(2, True, random.choice([0, 1]))
        packets = [[random.getrandbits(16)], taught[: 1 + shape.outputs]]
        packets += [taught[: random.randint(2, shape.outputs)]] if shape.outputs > 1 else []
        for code in self.codes_over(shape.output_levels):
            packets.append(taught.copy())
            packets[-1][random.randint(1, shape.outputs)] = code
        sound = shape.settle + random.randint(1, 3)
        for frames, every in (
            (0, 1),
            (sound, random.choice([0, sound + 1])),
            (sound, random.choice([1, sound])),
        ):
            for spoilt in self._spoilt_frames():
                packet = self.sequence(frames, random.random() < 0.7, every) + spoilt
                packets.append(packet)
        return random.sample(packets, len(packets))

    def _spoilt_frames(self) -> list[Packet]:
        """Each is the rest of a packet."""
        inputs, levels = self.shape.inputs, self.shape.input_levels
        rests = [self.codes(levels, random.randrange(1, inputs))] if inputs > 1 else []
        one_over, *far_over = self.codes_over(levels)
        for code in (one_over, random.choice(far_over)):
            rests.append(self.codes(levels, random.choice([inputs, 3 * inputs, 2 * inputs + 1])))
            rests[-1][random.randrange(inputs)] = code
        return rests
