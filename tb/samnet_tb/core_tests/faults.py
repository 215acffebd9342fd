"""Sequences of what a careless host does. docs/regression.md gives the core's answer to each."""

import random
from collections.abc import Callable
from itertools import product
from typing import Any

import cocotb
from cocotb.triggers import Timer

from samnet.host import registers
from samnet.host.registers import Register
from samnet_tb.core_tests.sequences import RandomSequence
from samnet_tb.env import bench
from samnet_tb.env.agents import BusTransfer, Packets, StrobedWrite

ADDRESS_BITS = 24
SETTINGS = range(Register.RULE, Register.SAMPLES, 4)
READ_ONLY = [*range(Register.ID, Register.RULE, 4), *range(Register.SAMPLES, Register.SAMPLES + 16, 4)]


def write_of(address: int, *values: int) -> BusTransfer:
    return BusTransfer(address, b"".join((value % 2**32).to_bytes(4, "little") for value in values))


class FaultSequence(RandomSequence):
    def parameter_address(self) -> int:
        last = self.shape.parameters - 1
        return Register.PARAMETERS + 4 * random.choice([0, last, *random.choices(range(last), k=6)])

    def weight_write(self) -> BusTransfer:
        return write_of(self.parameter_address(), self.stimulus.weight())

    def setting_write(self) -> BusTransfer:
        words = registers.settings_words(self.stimulus.eager_settings())
        return write_of(*random.choice([*words.items(), (Register.DITHER_STATE, random.getrandbits(32))]))

    def saved_write(self) -> BusTransfer:
        return write_of(Register.SAVED, random.getrandbits(32))

    def any_write(self) -> BusTransfer:
        return random.choice([self.weight_write, self.setting_write] * 3 + [self.saved_write])()

    def any_read(self) -> BusTransfer:
        changing = [Register.STATUS, Register.DITHER_STATE, Register.SAMPLES, self.parameter_address()]
        return BusTransfer(random.choice([*changing, self.parameter_address(), random.choice(SETTINGS)]))

    async def pause(self, clocks: int) -> None:
        if clocks:
            await Timer(clocks * bench.CLOCK_NS, "ns")

    async def cut(self, clocks: int, *items: BusTransfer | Packets) -> None:
        """Resets the core `clocks` after the items have started."""
        sending = [cocotb.start_soon(self.send(item)) for item in items]
        await self.pause(clocks + 1)
        await self._reset()
        for task in sending:
            await task
        for index in sorted(self.env.scoreboard.predictor.undecided):
            await self.read(Register.PARAMETERS + 4 * index)

    async def cut_an_answer(self, item: BusTransfer | Packets, valid: Any) -> None:
        self.env.stall(0.8, 0.8, 0.5)
        sending = cocotb.start_soon(self.send(item))
        await valid.rising_edge
        await bench.top().clk.rising_edge
        await Timer(2, "ns")
        await self.pause(random.randrange(self.shape.outputs) if isinstance(item, Packets) else 0)
        await self._reset()
        await sending
        self.env.stall()

    async def _reset(self) -> None:
        await Timer(1, "ns")  # after whatever else wakes now
        await self.env.reset(random.choice([1, 1, 1, 2, 5]))
        await Timer(2, "ns")


class MalformedPackets(FaultSequence):
    async def body(self) -> None:
        scenario = self.learning_everywhere()
        await self.set_up(scenario)
        self.stall_at_random()
        packets = self.stimulus.malformed_packets()
        for sound in (*scenario.packets, self.stimulus.packet(train=False)):
            packets.insert(random.randrange(1, len(packets)), sound)
        await self.exchange(*packets)
        await self.read_everything()


class RefusedAccesses(FaultSequence):
    async def body(self) -> None:
        scenario = self.learning_everywhere()
        await self.set_up(scenario)
        self.stall_at_random()
        transfers = self._unmapped() + self._refused_writes()
        for transfer in random.sample(transfers, len(transfers)):
            await self.send(transfer)
        await self.read_everything()
        await self.exchange(scenario.packets[0])

    def _unmapped(self) -> list[BusTransfer]:
        end = Register.PARAMETERS + 4 * self.shape.parameters
        borders = [
            Register.SAVED + 4,
            Register.PARAMETERS - 4,
            end,
            2**ADDRESS_BITS - 4,
        ]
        # One address bit away from a mapped word, where a partial decoder would find it.
        aliases = [
            random.choice([random.choice(SETTINGS), self.parameter_address()]) ^ 1 << bit
            for bit in random.sample(range(6, ADDRESS_BITS), 8)
        ]
        addresses = [*borders, random.randrange(Register.SAVED + 4, 0x80, 4), *aliases]
        addresses = [address for address in addresses if not bench.in_mailbox(address)]
        value = random.randrange(self.stimulus.limit)
        return [*map(BusTransfer, addresses), *(write_of(address, value) for address in addresses)]

    def _refused_writes(self) -> list[BusTransfer]:
        limit, weight_bits = self.stimulus.limit, self.shape.weight_bits
        spoilt = [self.stimulus.weight() ^ 1 << bit for bit in random.sample(range(weight_bits - 1, 32), 4)]
        strobes = [sum(random.sample([1, 2, 4, 8], count)) for count in range(4)]
        partial = product([self.parameter_address(), random.choice(SETTINGS)], strobes)
        return [
            *(write_of(self.parameter_address(), value) for value in (limit, -limit - 1, *spoilt)),
            *(write_of(address, random.getrandbits(32)) for address in random.sample(READ_ONLY, 4)),
            *(StrobedWrite(address, random.randrange(limit), some) for address, some in partial),
            # The two lowest address bits are ignored.
            StrobedWrite(self.parameter_address() + random.randint(1, 3), random.randrange(limit), 0xF),
            BusTransfer(random.choice(SETTINGS) + random.randint(1, 3), length=1),
        ]


class AccessDuringTraining(FaultSequence):
    async def body(self) -> None:
        scenario = self.learning_everywhere()
        await self.set_up(scenario)
        await self._status_follows_a_sample()
        await self._reads_and_writes_take_turns()
        await self._the_bus_outlives_a_stuck_stream()
        self.stall_at_random()
        self._training = True
        hosts = [cocotb.start_soon(self._meddle(draw)) for draw in (self.any_read, self.any_write)]
        await self.exchange(*scenario.packets, *(self.stimulus.packet(n != 1) for n in range(4)))
        self._training = False
        for host in hosts:
            await host
        await self.read_back()

    async def _meddle(self, draw: Callable[[], BusTransfer]) -> None:
        # Bounded, or a core that hangs in a sample but answers reads would never fall silent.
        for _ in range(20):
            await self.pause(self.stimulus.bits(6))
            if self._training:
                await self.send(draw())

    async def _status_follows_a_sample(self) -> None:
        """The scoreboard allows either status while a packet is in the core, so this pins it down."""
        sample = cocotb.start_soon(self.exchange(self.stimulus.packet()))
        while not (self.env.scoreboard.in_flight or self.env.scoreboard.predictor.open_packet):
            await self.pause(1)
        assert await self.read(Register.STATUS) & registers.BUSY, "status.busy is clear while a sample runs"
        await sample

    async def _the_bus_outlives_a_stuck_stream(self) -> None:
        dut, stream = bench.top(), self.env.stream.driver
        sample = cocotb.start_soon(self.exchange(self.stimulus.packet()))
        await dut.s_axis_tvalid.rising_edge
        stream.hold(samples=True, results=True)
        await self.pause(2)
        await self._access_a_weight()
        stream.hold(results=True)
        await dut.m_axis_tvalid.rising_edge
        await self._access_a_weight()
        stream.hold()
        await sample

    async def _access_a_weight(self) -> None:
        write = await self.send(self.weight_write())
        await self.send(BusTransfer(write.address))

    async def _reads_and_writes_take_turns(self) -> None:
        words = (await self.read(Register.LAYER, 4)).tolist()
        for burst, single in (
            (write_of(Register.LAYER, *words), BusTransfer(Register.ID)),
            (BusTransfer(Register.ID, length=16), write_of(Register.LAYER, words[0])),
        ):
            long_one = cocotb.start_soon(self.send(burst))
            await self.pause(2)
            await self.send(single)
            assert burst.response is None, "a run of reads or of writes starved the other"
            await long_one


class ResetAtAnyClock(FaultSequence):
    async def body(self) -> None:
        stimulus, scenario = self.stimulus, self.learning_everywhere()
        await self.set_up(scenario)
        began = bench.clock_number()
        await self.exchange(scenario.packets[0])
        sample_clocks = bench.clock_number() - began
        first, last = self.shape.sizes[0] + self.shape.inputs, self.shape.sizes[-1] + self.shape.outputs
        index = random.randrange(self.shape.parameters)

        await self.cut(random.randrange(sample_clocks), Packets(scenario.packets[1:]))
        await self.configure(scenario.settings)
        self.stall_at_random()
        await self.cut(random.randrange(sample_clocks), Packets(scenario.packets), self.any_write())
        self.env.stall()
        cuts: list[tuple[int, BusTransfer | Packets]] = [
            (random.randrange(first + last), Packets([stimulus.packet()])),
            (random.randrange(first + 4), Packets(stimulus.malformed_packets()[:1])),
            *((random.randrange(sample_clocks), Packets([stimulus.packet(False)] * 2)) for _ in range(2)),
            *((random.randrange(8), item) for item in (self.setting_write(), self.any_read())),
        ]
        for clocks, item in random.sample(cuts, len(cuts)):
            await self.cut(clocks, item)
            if random.random() < 0.5:  # straight away, while the pipeline still holds what it held
                await self.exchange(stimulus.packet(train=False))
        for _ in range(4):
            await self.read(Register.PARAMETERS + 4 * index)  # or most clocks would go on finding the word
            await self.cut(random.randrange(18), write_of(Register.PARAMETERS + 4 * index, stimulus.weight()))
            index = random.randrange(self.shape.parameters)
        dut = bench.top()
        await self.cut_an_answer(Packets([stimulus.packet(train=False)]), dut.m_axis_tvalid)
        await self.cut_an_answer(self.any_read(), dut.s_axil_rvalid)
        await self.cut_an_answer(self.any_write(), dut.s_axil_bvalid)
        await self.read_everything()
        await self.configure(scenario.settings)
        await self.exchange(*scenario.packets)
        await self.read_back()
