"""The components that drive pins clock by clock: cocotbext-axi's bus models behind pyuvm sequencers."""

import logging
import random
from collections.abc import Sequence
from typing import Any

import cocotb
from cocotb.triggers import Timer
from cocotbext.axi import (
    AxiLiteBus,
    AxiLiteMasterRead,
    AxiLiteMasterWrite,
    AxiStreamBus,
    AxiStreamFrame,
    AxiStreamSink,
    AxiStreamSource,
)
from cocotbext.axi.axil_channels import AxiLiteAWTransaction, AxiLiteWTransaction
from cocotbext.axi.stream import StreamSink
from pyuvm import uvm_agent, uvm_driver, uvm_sequence_item, uvm_sequencer

from samnet_tb.env import bench

_STALL_CLOCKS = (1, 1, 1, 2, 3, 9)  # for which each draw of the stalls holds


async def _unwatched(_: object) -> None:
    """A sink drives its own ready, so it need not watch it; Verilator polls each watch many times a clock."""


StreamSink._run_ready_monitor = AxiStreamSink._run_tready_monitor = _unwatched


class BusTransfer(uvm_sequence_item):
    """Consecutive bytes. Without `data` it is a read. `response` stays None if a reset cut it short."""

    def __init__(self, address: int, data: bytes | None = None, length: int = 4) -> None:
        super().__init__("transfer")
        self.address, self.data, self.length = address, data, length
        self.response: int | None = None


class StrobedWrite(BusTransfer):
    """One beat with any pattern of strobes."""

    def __init__(self, address: int, word: int, strobes: int) -> None:
        super().__init__(address, word.to_bytes(4, "little"))
        self.word, self.strobes = word, strobes


class Packets(uvm_sequence_item):
    """Packets that are offered back to back. `results` has running answers too; a reset leaves it short."""

    def __init__(self, packets: Sequence[Sequence[int]]) -> None:
        super().__init__("packets")
        self.packets = packets
        self.results: list[list[int]] = []


def _bus_model(kind: Any, bus: Any, **options: Any) -> Any:
    dut = bench.top()
    logging.getLogger(f"cocotb.{dut._name}").setLevel(logging.ERROR)  # or each transfer is logged
    return kind(bus, dut.clk, dut.rst_n, reset_active_level=False, **options)


class Driver(uvm_driver):
    """Drives one item at a time, and abandons it at a reset."""

    channels: list[Any]
    stall_share = 0.0  # of clocks in which a channel that it sends on has a gap, or another pushes back
    _driving = False

    async def drive(self, item: Any) -> None:
        raise NotImplementedError

    async def run_phase(self) -> None:
        serving = cocotb.start_soon(self._serve())
        while True:
            await bench.top().rst_n.falling_edge
            if self._driving:
                serving.cancel()
                for channel in self.channels:
                    channel.clear()
                self._finish_item()
                serving = cocotb.start_soon(self._serve())

    async def _serve(self) -> None:
        while True:
            item = await self.seq_item_port.get_next_item()
            self._driving = True
            self._stalling = cocotb.start_soon(self._stall()) if self.stall_share else None
            await self.drive(item)
            self._finish_item()

    def _finish_item(self) -> None:
        self._driving = False
        if self._stalling:
            self._stalling.cancel()
            for channel in self.channels:
                channel.pause = False
        self.seq_item_port.item_done()

    async def _stall(self) -> None:
        """The bus models' own pause generators would wake Python for each channel at every clock."""
        while True:
            for channel in self.channels:
                channel.pause = random.random() < self.stall_share
            await Timer(random.choice(_STALL_CLOCKS) * bench.CLOCK_NS, "ns")


class WriteDriver(Driver):
    def build_phase(self) -> None:
        self.master = _bus_model(AxiLiteMasterWrite, AxiLiteBus.from_prefix(bench.top(), "s_axil").write)
        self.channels = [self.master.aw_channel, self.master.w_channel, self.master.b_channel]

    async def drive(self, item: BusTransfer) -> None:
        if isinstance(item, StrobedWrite):
            self.master.aw_channel.send_nowait(AxiLiteAWTransaction(awaddr=item.address))
            self.master.w_channel.send_nowait(AxiLiteWTransaction(wdata=item.word, wstrb=item.strobes))
            item.response = int((await self.master.b_channel.recv()).bresp)
        elif answer := await self.master.write(item.address, item.data):
            item.response = int(answer.resp)


class ReadDriver(Driver):
    def build_phase(self) -> None:
        self.master = _bus_model(AxiLiteMasterRead, AxiLiteBus.from_prefix(bench.top(), "s_axil").read)
        self.channels = [self.master.ar_channel, self.master.r_channel]

    async def drive(self, item: BusTransfer) -> None:
        if answer := await self.master.read(item.address, item.length):
            item.data, item.response = answer.data, int(answer.resp)


class StreamDriver(Driver):
    def build_phase(self) -> None:
        self.source = _bus_model(
            AxiStreamSource, AxiStreamBus.from_prefix(bench.top(), "s_axis"), byte_lanes=1
        )
        self.sink = _bus_model(AxiStreamSink, AxiStreamBus.from_prefix(bench.top(), "m_axis"), byte_lanes=1)
        self.channels = [self.source, self.sink]

    def hold(self, samples: bool = False, results: bool = False) -> None:
        """Until the next call. Random stalls would undo it."""
        self.source.pause, self.sink.pause = samples, results

    async def drive(self, item: Packets) -> None:
        for beats in item.packets:
            self.source.send_nowait(AxiStreamFrame(list(beats)))
        while len(item.results) < len(item.packets) or not self.source.idle():
            item.results.append((await self.sink.recv()).tdata)


class Agent(uvm_agent):
    def __init__(self, name: str, parent: Any, driver_class: type[uvm_driver]) -> None:
        super().__init__(name, parent)
        self._driver_class = driver_class

    def build_phase(self) -> None:
        self.sequencer = uvm_sequencer("sequencer", self)
        self.driver = self._driver_class.create("driver", self)

    def connect_phase(self) -> None:
        self.driver.seq_item_port.connect(self.sequencer.seq_item_export)
