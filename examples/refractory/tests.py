"""A test of the refractory neuron, for `samnet regress --tests`."""

import numpy as np
import pyuvm

from samnet.config import Settings
from samnet.network import Network
from samnet_tb.core_tests.sequences import RandomSequence
from samnet_tb.env.coverage import CoveredTest


class DrivenHard(RandomSequence):
    async def body(self) -> None:
        shape = self.shape
        # With no weights and thresholds below zero, a neuron would fire in every step if it could.
        network = Network(shape, np.zeros(shape.parameters, np.int32))
        for layer in network.layers:
            layer[:, -1] = -self.stimulus.limit
        await self.load(network)
        await self.configure(Settings(reset=0))
        [result] = await self.exchange(self.stimulus.held(self.stimulus.inputs(), targets=[]))

        spikes = sum(step % 2 == 0 for step in range(shape.settle, shape.steps))
        assert result == [spikes * shape.output_nc] * shape.outputs, "a neuron must rest after each spike"


@pyuvm.test()
class RestTest(CoveredTest):
    """However hard it is driven, a neuron fires in every second step."""

    sequence = DrivenHard
