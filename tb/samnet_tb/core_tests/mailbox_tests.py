"""Further random tests, for a core behind the mailbox. A processor sends packets through its registers."""

import random
from collections.abc import AsyncIterator
from typing import cast

import cocotb
import pyuvm
from cocotb.triggers import Timer

from samnet.host.registers import ACCEPTING, ANSWERED, CLAIMED, LAST, VALID, Mailbox
from samnet_tb.core_tests.faults import FaultSequence, write_of
from samnet_tb.core_tests.frame_stimulus import FrameStimulus
from samnet_tb.core_tests.stimulus import Packet
from samnet_tb.env import bench
from samnet_tb.env.agents import BusTransfer, StrobedWrite
from samnet_tb.env.coverage import CoveredTest
from samnet_tb.env.predictor import OKAY


def _with_noise(word: int, bits: int) -> int:
    """In the bits above its own, which the register must ignore."""
    return word | random.getrandbits(32 - bits) << bits


class Processor(FaultSequence):
    careless = 0.0  # the chance of a stray access at each point

    async def borrow(self, packet: Packet) -> None:
        await self.claim()
        await self.put(packet)
        await self.take_answer()

    async def claim(self) -> None:
        await self.stray()
        await self.write(Mailbox.MAILBOX, [_with_noise(CLAIMED, 1)])

    async def put(self, packet: Packet, beats: int | None = None) -> None:
        """All of it, or its first `beats`. Takes the running answers that come before those."""
        for number, code in enumerate(packet[:beats], 1):
            await self.stray()
            word = _with_noise(code | LAST * (number == len(packet)), 17)
            if (await self.send(write_of(Mailbox.SAMPLE, word))).response != OKAY:
                if number > 1:  # before the first, it is the streams that are in the way
                    await self.take_answer()
                await self.await_status(ACCEPTING)
                await self.write(Mailbox.SAMPLE, [word])

    async def take_answer(self) -> None:
        if wait := random.choice([self.await_interrupt, self.poll_for_answer, None]):
            await wait()
        async for _ in self._polls():
            await self.stray()
            if (await self.read(Mailbox.RESULT))[0] & (VALID | LAST) == VALID | LAST:
                return

    async def await_status(self, bit: int) -> None:
        async for _ in self._polls():
            if await self.read(Mailbox.MAILBOX) & bit:
                return

    async def poll_for_answer(self) -> None:
        await self.write(Mailbox.INTERRUPT, [_with_noise(0, 1)])
        await self.await_status(ANSWERED)

    async def await_interrupt(self) -> None:
        await self.write(Mailbox.INTERRUPT, [_with_noise(1, 1)])
        dut = bench.top()
        if not dut.irq.value:
            await dut.irq.rising_edge
            await dut.clk.rising_edge
            await Timer(2, "ns")  # where `send` ends too

    async def _polls(self) -> AsyncIterator[None]:
        """Ever further apart. To the monitor each is a sign of life, so it would miss a hang."""
        began = bench.clock_number()
        while (waited := bench.clock_number() - began) < 4 * self.shape.clock_limit:
            await self.pause(random.randint(0, waited // 2))
            yield
        raise AssertionError(f"the mailbox hangs: polled for {waited:,} clocks")

    async def stray(self) -> None:
        """Something that moves no code."""
        if random.random() < self.careless:
            await self.send(random.choice([*self.strays(), self.any_read(), self.any_write()]))

    def strays(self) -> list[BusTransfer]:
        return [
            *map(BusTransfer, (Mailbox.MAILBOX, Mailbox.SAMPLE, Mailbox.INTERRUPT)),
            write_of(Mailbox.MAILBOX, _with_noise(0, 1)),
            write_of(Mailbox.RESULT, random.getrandbits(32)),
            write_of(Mailbox.INTERRUPT, random.getrandbits(32)),
            StrobedWrite(random.choice(list(Mailbox)), 2**32 - 1, random.randrange(15)),
        ]

    async def intrude(self) -> None:
        """For when the processor may not send."""
        await self.send(write_of(Mailbox.SAMPLE, random.getrandbits(32)))

    def with_a_running_answer(self) -> list[Packet]:
        if not self.shape.frames:
            return []
        every = random.randint(1, 2)
        return [cast(FrameStimulus, self.stimulus).sequence(2 * every + 1, random.random() < 0.5, every)]


class ThroughRegisters(Processor):
    careless = 0.15

    async def body(self) -> None:
        scenario = self.learning_everywhere()
        await self.set_up(scenario)
        for transfer in (*self.strays(), BusTransfer(Mailbox.RESULT)):
            await self.send(transfer)
        await self.intrude()
        await self.claim()
        await self.put(self.stimulus.packet(train=False))
        for wait in (self.poll_for_answer, self.await_interrupt, self.poll_for_answer, self.take_answer):
            await wait()
        packets = [scenario.packets[0], *self.with_a_running_answer()]
        packets += random.sample(self.stimulus.malformed_packets(), 2)
        for packet in random.sample(packets, len(packets)):
            self.stall_at_random()
            await self.claim()
            await self.put(packet)
            await self.intrude()
            await self.take_answer()
        await self.read(Mailbox.MAILBOX)
        await self.read_back()


class BesideTheStreams(Processor):
    async def body(self) -> None:
        scenario, stream = self.learning_everywhere(), self.env.stream.driver
        await self.set_up(scenario)
        # The streams have the core first, and their next packet is on offer all through the processor's turn.
        first, *_ = self.with_a_running_answer() or scenario.packets
        streaming = cocotb.start_soon(self.exchange(first, self.stimulus.packet()))
        await bench.top().s_axis_tvalid.rising_edge
        stream.hold(results=True)
        await bench.top().m_axis_tvalid.rising_edge
        await self.claim()
        await self.intrude()
        for register in (Mailbox.MAILBOX, Mailbox.RESULT):
            await self.read(register)
        stream.hold()
        await self.put(self.stimulus.packet())
        await self.take_answer()
        await streaming
        # Both ask at about the same clock.
        for _ in range(2):
            self.stall_at_random()
            borrowing = cocotb.start_soon(self.borrow(random.choice(self.stimulus.malformed_packets())))
            await self.pause(random.randrange(8))
            await self.exchange(*self.with_a_running_answer() or [self.stimulus.packet(train=False)])
            await borrowing
        await self.read_back()


class ResetInMailbox(Processor):
    async def body(self) -> None:
        scenario = self.learning_everywhere()
        await self.load(scenario.network)
        for phase in random.sample(["packet", "sample", "answer"], 3):
            packet = random.choice([scenario.packets[0], *self.with_a_running_answer()])
            await self.claim()
            await self.put(packet, random.randrange(1, len(packet)) if phase == "packet" else None)
            if phase == "answer":
                await self.await_interrupt()
            cut_short = random.choice([BusTransfer(Mailbox.RESULT), write_of(Mailbox.SAMPLE, 0)])
            await self.cut(random.randrange(6), cut_short)
            for register in (Mailbox.MAILBOX, Mailbox.RESULT, Mailbox.INTERRUPT):
                await self.read(register)
            packet = self.stimulus.packet(train=False)
            await (self.borrow(packet) if random.random() < 0.5 else self.exchange(packet))
        await self.read_back()


@pyuvm.test()
class ThroughRegistersTest(CoveredTest):
    """Sound and malformed packets, polled or by interrupt, among stray and refused accesses."""

    sequence = ThroughRegisters


@pyuvm.test()
class BesideTheStreamsTest(CoveredTest):
    """The processor and the streams contend for the core."""

    sequence = BesideTheStreams


@pyuvm.test()
class ResetInMailboxTest(CoveredTest):
    """Reset in the processor's packet, in its sample, and while the interrupt is high."""

    sequence = ResetInMailbox
