"""The pyuvm environment for the core, and the base of its tests and sequences."""

from collections.abc import Sequence
from itertools import batched
from typing import TypeVar

import numpy as np
from cocotb.triggers import ClockCycles, Timer
from numpy.typing import ArrayLike
from pyuvm import uvm_env, uvm_sequence, uvm_sequence_item, uvm_test

from samnet.config import Settings
from samnet.host import packets as host_packets
from samnet.host import registers
from samnet.host.driver import Words
from samnet.host.registers import Register
from samnet.network import Network
from samnet_tb.env import bench
from samnet_tb.env.agents import Agent, BusTransfer, Packets, ReadDriver, StreamDriver, WriteDriver
from samnet_tb.env.monitor import CoreMonitor
from samnet_tb.env.player import Batch, Burst, PlayerDriver
from samnet_tb.env.predictor import OKAY
from samnet_tb.env.scoreboard import CoreScoreboard

Item = TypeVar("Item", bound=uvm_sequence_item)


class CoreEnvironment(uvm_env):
    def build_phase(self) -> None:
        self.writer = Agent("writer", self, WriteDriver)
        self.reader = Agent("reader", self, ReadDriver)
        self.stream = Agent("stream", self, StreamDriver)
        self.player = Agent("player", self, PlayerDriver)
        self.monitor = CoreMonitor.create("monitor", self)
        self.scoreboard = CoreScoreboard.create("scoreboard", self)

    def connect_phase(self) -> None:
        self.monitor.events.connect(self.scoreboard.events.analysis_export)
        self.player.driver.events.connect(self.scoreboard.events.analysis_export)
        self.player.driver.events.connect(self.monitor.played)

    def start_of_simulation_phase(self) -> None:
        self.fresh = not bench.clock_number()  # no earlier test has used the core
        if not self.fresh:
            self.scoreboard.predictor.forget_parameters()

    def stall(self, write: float = 0, read: float = 0, stream: float = 0) -> None:
        """The shares of clocks with gaps and back-pressure, from each agent's next item on."""
        for agent, share in ((self.writer, write), (self.reader, read), (self.stream, stream)):
            agent.driver.stall_share = share

    async def reset(self, clocks: int = 2) -> None:
        dut = bench.top()
        dut.rst_n.value = 0
        await ClockCycles(dut.clk, clocks)
        dut.rst_n.value = 1


class _OneItem(uvm_sequence):
    def __init__(self, item: uvm_sequence_item) -> None:
        super().__init__("one_item")
        self._item = item

    async def body(self) -> None:
        await self.start_item(self._item)
        await self.finish_item(self._item)


class CoreSequence(uvm_sequence):
    """A virtual sequence over all agents. It checks little itself: the scoreboard sees all that it does."""

    def __init__(self, env: CoreEnvironment) -> None:
        super().__init__(type(self).__name__)
        self.env = env
        self.shape = env.scoreboard.shape

    async def send(self, item: Item) -> Item:
        agent = self.env.player if isinstance(item, Burst | Batch) else self.env.stream
        if isinstance(item, BusTransfer):
            agent = self.env.reader if item.data is None else self.env.writer
        await _OneItem(item).start(agent.sequencer)
        await Timer(2, "ns")  # the scoreboard has had its say on the last handshake
        return item

    async def write(self, address: int, words: ArrayLike) -> None:
        transfer = await self.send(BusTransfer(address, np.asarray(words).astype("<u4").tobytes()))
        assert transfer.response == OKAY, f"the core refused a write at {address:#x}"

    async def read(self, address: int, count: int = 1) -> Words:
        transfer = await self.send(BusTransfer(address, length=4 * count))
        assert transfer.response == OKAY and transfer.data, f"the core refused a read at {address:#x}"
        return np.frombuffer(transfer.data, "<u4")

    async def exchange(self, *packets: Sequence[int]) -> list[list[int]]:
        return (await self.send(Packets(packets))).results

    # The next three are many times faster than the three above, as Python sleeps through them.
    # Nothing else may use the core meanwhile, and there are no stalls.

    async def write_burst(self, address: int, words: ArrayLike) -> None:
        words = np.asarray(words).astype(np.uint32)
        await self._burst(Burst(address, len(words), words))

    async def read_burst(self, address: int, count: int) -> Words:
        return await self._burst(Burst(address, count))

    async def exchange_batch(self, packets: host_packets.Packets) -> list[list[int]]:
        scoreboard, outputs = self.env.scoreboard, self.shape.outputs
        if forecast := scoreboard.foresee(packets):
            answers = (await self.send(Batch(forecast))).answers
            return [
                list(beats) for answer in answers for beats in batched(answer.beats, outputs, strict=False)
            ]
        results = []
        for packet in packets:  # one that waited at the pins would wake the source at every clock
            scoreboard.preview(packet.tolist())
            results += await self.exchange(packet.tolist())
        return results

    async def _burst(self, burst: Burst) -> Words:
        responses, words = np.array((await self.send(burst)).answers, np.uint32).T
        assert (responses == OKAY).all(), f"the core refused an access at or after {burst.address:#x}"
        return words

    async def load(self, network: Network) -> None:
        await self.write(Register.PARAMETERS, network.parameters)
        await self.write(Register.DITHER_STATE, [network.dither_state])

    async def configure(self, settings: Settings) -> None:
        for address, word in registers.settings_words(settings).items():
            await self.write(address, [word])

    async def read_everything(self) -> None:
        await self.read(Register.ID, (Register.POTENTIAL_SATURATIONS - Register.ID) // 4 + 1)
        await self.read(Register.PARAMETERS, self.shape.parameters)


class CoreTest(uvm_test):
    """Resets the core and runs `sequence`."""

    sequence: type[CoreSequence]

    def build_phase(self) -> None:
        self.env = CoreEnvironment.create("env", self)

    async def run_phase(self) -> None:
        self.raise_objection()
        await self.env.reset()
        await self.sequence(self.env).start()
        await ClockCycles(bench.top().clk, 20)  # time for anything that the core should not send
        self.drop_objection()
