"""Further random tests, for a core with frames. Those of random_tests.py suit it too."""

import random
from typing import cast

import cocotb
import pyuvm

from samnet.host.registers import Register
from samnet_tb.core_tests.faults import FaultSequence
from samnet_tb.core_tests.frame_stimulus import FrameStimulus
from samnet_tb.env import bench
from samnet_tb.env.agents import BusTransfer, Packets
from samnet_tb.env.coverage import CoveredTest


class FrameSequence(FaultSequence):
    @property
    def frames(self) -> FrameStimulus:
        return cast(FrameStimulus, self.stimulus)

    async def await_beats(self, count: int) -> None:
        while len(self.env.scoreboard.predictor.open_packet) < count:
            await self.pause(1)


class AnyLength(FrameSequence):
    async def body(self) -> None:
        await self.set_up(self.learning_everywhere())
        self.stall_at_random()
        packets = self.frames.of_every_length(train=True) + self.frames.of_every_length(train=False)
        await self.exchange(*random.sample(packets, len(packets)))
        await self.read_back()


class RunningAnswers(FrameSequence):
    async def body(self) -> None:
        await self.set_up(self.learning_everywhere())
        for train in random.sample([False, True], 2):
            self.stall_at_random()
            await self.exchange(*self.frames.with_running_answers(train))
        await self.read_back()


class AccessDuringSequence(FrameSequence):
    async def body(self) -> None:
        await self.set_up(self.learning_everywhere())
        packet, stream = (
            self.frames.sequence(self.shape.steps + 4, True, self.shape.steps),
            self.env.stream.driver,
        )
        sample = cocotb.start_soon(self.exchange(packet))
        await self.await_beats(1)
        stream.hold(samples=True, results=True)
        await self._access_everything()
        stream.hold(results=True)
        await bench.top().m_axis_tvalid.rising_edge
        await self._access_everything()
        stream.hold()
        while not sample.done():  # so that some meet the last beat, and wait
            await self.send(random.choice([self.any_read, self.any_write])())
            await self.pause(self.stimulus.bits(4))
        await sample
        await self.read_everything()

    async def _access_everything(self) -> None:
        changing = [Register.STATUS, Register.SAVED, Register.DITHER_STATE, Register.WEIGHT_SATURATIONS]
        transfers = [self.weight_write(), self.setting_write(), self.saved_write()]
        transfers += map(BusTransfer, [*changing, Register.SAMPLES, self.parameter_address()])
        for transfer in random.sample(transfers, len(transfers)):
            await self.send(transfer)


class ResetInSequence(FrameSequence):
    async def body(self) -> None:
        scenario, shape = self.learning_everywhere(), self.shape
        await self.load(scenario.network)
        sound = [self.frames.sequence(shape.steps + 4, train) for train in (False, True, True)]
        spoilt = self.frames.sequence(shape.settle + 1, True)
        cuts = [
            (packet, len(packet) - random.randint(2, (shape.steps + 3) * shape.inputs)) for packet in sound
        ]
        cuts += [(sound[-1], 1), (spoilt + [0xFFFF] * (shape.inputs + 9), len(spoilt) + shape.inputs + 1)]
        for packet, beats in random.sample(cuts, len(cuts)):
            await self.configure(scenario.settings)
            sending = cocotb.start_soon(self.send(Packets([packet])))
            await self.await_beats(beats)
            await self.cut(random.choice([0, self.stimulus.bits(5)]))
            await sending
            await self.exchange(self.stimulus.packet(random.random() < 0.5))
        streaming = self.frames.sequence(shape.steps + 2, False, shape.steps)
        await self.cut_an_answer(Packets([streaming]), bench.top().m_axis_tvalid)
        await self.exchange(streaming)
        await self.read_everything()


@pyuvm.test()
class AnyLengthTest(CoveredTest):
    """Sequences from one frame to several windows, back to back."""

    sequence = AnyLength


@pyuvm.test()
class RunningAnswersTest(CoveredTest):
    """Periods that divide the sequence, that do not, and that outlast it."""

    sequence = RunningAnswers


@pyuvm.test()
class AccessDuringSequenceTest(CoveredTest):
    """Reads and writes while a packet is open, and while a running answer waits."""

    sequence = AccessDuringSequence


@pyuvm.test()
class ResetInSequenceTest(CoveredTest):
    """Reset after the header, among the frames, while a packet is thrown away, and in a running answer."""

    sequence = ResetInSequence
