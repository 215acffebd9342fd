"""The test behind `samnet sim`: it carries the host driver's requests to the core, under the scoreboard."""

import os
import socket
from multiprocessing.connection import Connection

import pyuvm

from samnet_tb.env.environment import CoreSequence, CoreTest


class HostSequence(CoreSequence):
    """Answers each request once the scoreboard has checked it."""

    async def body(self) -> None:
        try:
            await self._serve()
        finally:  # also after a hang, or a failure in the HDL
            self.env.scoreboard.leave_evidence()

    async def _serve(self) -> None:
        with socket.socket(socket.AF_UNIX) as link:
            link.connect(os.environ["SAMNET_HOST_SOCKET"])
            host = Connection(link.detach())

        scoreboard = self.env.scoreboard
        while request := host.recv():  # simulated time stands still while the host thinks
            answer: object = None
            match request:
                case "write", address, words:
                    await self.write_burst(address, words)
                case "read", address, count:
                    answer = await self.read_burst(address, count)
                case "exchange", packets:
                    answer = await self.exchange_batch(packets)
            host.send((answer, vars(scoreboard.totals), scoreboard.predictor.training_activity()))


@pyuvm.test()
class HostTest(CoreTest):
    sequence = HostSequence
