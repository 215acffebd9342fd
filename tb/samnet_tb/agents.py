"""The only components that drive pins: cocotbext-axi's bus models behind pyuvm sequencers."""

import logging
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from cocotbext.axi import (
    AxiLiteBus,
    AxiLiteMaster,
    AxiStreamBus,
    AxiStreamFrame,
    AxiStreamSink,
    AxiStreamSource,
)
from pyuvm import uvm_agent, uvm_driver, uvm_sequence_item, uvm_sequencer

from samnet_tb import bench

Pauses = Callable[[], Iterator[bool]]  # makes one channel's pattern of stalls


class BusTransfer(uvm_sequence_item):
    """Consecutive bytes. Without `data` it is a read. `response` stays None if a reset cut it short."""

    def __init__(self, address: int, data: bytes | None = None, length: int = 4) -> None:
        super().__init__("transfer")
        self.address, self.data, self.length = address, data, length
        self.response: int | None = None


class Packets(uvm_sequence_item):
    """Packets that are offered back to back."""

    def __init__(self, packets: Sequence[Sequence[int]]) -> None:
        super().__init__("packets")
        self.packets = packets
        self.results: list[list[int]] = []


def _bus_model(kind: Any, bus: Any, **options: Any) -> Any:
    dut = bench.top()
    logging.getLogger(f"cocotb.{dut._name}").setLevel(logging.WARNING)  # or each transfer is logged
    return kind(bus, dut.clk, dut.rst_n, reset_active_level=False, **options)


class BusDriver(uvm_driver):
    def build_phase(self) -> None:
        self.master = _bus_model(AxiLiteMaster, AxiLiteBus.from_prefix(bench.top(), "s_axil"))
        write, read = self.master.write_if, self.master.read_if
        self.channels = [write.aw_channel, write.w_channel, write.b_channel, read.ar_channel, read.r_channel]

    async def run_phase(self) -> None:
        while True:
            transfer = await self.seq_item_port.get_next_item()
            if transfer.data is not None:
                answer = await self.master.write(transfer.address, transfer.data)
            elif answer := await self.master.read(transfer.address, transfer.length):
                transfer.data = answer.data
            transfer.response = int(answer.resp) if answer else None
            self.seq_item_port.item_done()


class StreamDriver(uvm_driver):
    def build_phase(self) -> None:
        self.source = _bus_model(
            AxiStreamSource, AxiStreamBus.from_prefix(bench.top(), "s_axis"), byte_lanes=1
        )
        self.sink = _bus_model(AxiStreamSink, AxiStreamBus.from_prefix(bench.top(), "m_axis"), byte_lanes=1)
        self.channels = [self.source, self.sink]

    async def run_phase(self) -> None:
        while True:
            item = await self.seq_item_port.get_next_item()
            for beats in item.packets:
                self.source.send_nowait(AxiStreamFrame(list(beats)))
            for _ in item.packets:
                item.results.append((await self.sink.recv()).tdata)
            self.seq_item_port.item_done()


class Agent(uvm_agent):
    def __init__(self, name: str, parent: Any, driver_class: type[uvm_driver]) -> None:
        super().__init__(name, parent)
        self._driver_class = driver_class

    def build_phase(self) -> None:
        self.sequencer = uvm_sequencer("sequencer", self)
        self.driver = self._driver_class.create("driver", self)

    def connect_phase(self) -> None:
        self.driver.seq_item_port.connect(self.sequencer.seq_item_export)

    def stall(self, pauses: Pauses) -> None:
        """Gaps on the channels that the agent sends on, and back-pressure on the others."""
        for channel in self.driver.channels:
            channel.set_pause_generator(pauses())
