"""The test behind `samnet sim`: it carries the host driver's requests to the core, under the scoreboard."""

import os
import socket
from multiprocessing.connection import Connection

import cocotb
import pyuvm

from samnet_tb.env import bench
from samnet_tb.env.environment import CoreSequence, CoreTest


class HostSequence(CoreSequence):
    """Answers each bus request once, and each packet on its own, with the scoreboard's totals."""

    async def body(self) -> None:
        try:
            await self._serve()
        finally:  # also after a hang, or a failure in the HDL
            self.env.scoreboard.leave_evidence()

    async def _serve(self) -> None:
        if os.environ.get("SAMNET_WAKE_EVERY_CLOCK"):
            cocotb.start_soon(_wake_every_clock())
        with socket.socket(socket.AF_UNIX) as link:
            link.connect(os.environ["SAMNET_HOST_SOCKET"])
            host = Connection(link.detach())

        def answer(value: object) -> None:
            host.send((value, vars(self.env.scoreboard.totals)))

        while request := host.recv():  # simulated time stands still while the host thinks
            match request:
                case "write", address, words:
                    await self.write(address, words)
                    answer(None)
                case "read", address, count:
                    answer(await self.read(address, count))
                case "exchange", packets:
                    # A packet waiting at the pins would wake the source at every clock, so each goes alone.
                    for packet in packets:
                        answer(*await self.exchange(packet.tolist()))


async def _wake_every_clock() -> None:
    """The least that a conventional monitor does. The benchmark compares with it."""
    dut = bench.top()
    while True:
        await dut.clk.rising_edge
        int(dut.activity.value)


@pyuvm.test()
class HostTest(CoreTest):
    sequence = HostSequence
