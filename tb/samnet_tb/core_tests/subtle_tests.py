"""Tests for faults that seldom or never change a result, and so get past the others."""

import random
from itertools import pairwise

import numpy as np
import pyuvm

from samnet.config import FEEDBACK_FRAC_BITS, RATES, LayerSettings, Rule, Settings
from samnet.host.registers import LAYERS, Register
from samnet_tb.core_tests.faults import SETTINGS, FaultSequence, write_of
from samnet_tb.core_tests.sequences import RandomSequence
from samnet_tb.core_tests.stimulus import Packet
from samnet_tb.env import bench
from samnet_tb.env.agents import BusTransfer
from samnet_tb.env.environment import CoreTest


class FineFeedback(RandomSequence):
    async def body(self) -> None:
        stimulus, unit = self.stimulus, self.stimulus.one >> FEEDBACK_FRAC_BITS
        rule = Rule(timed_errors=True, fixed_level=False, binary_teacher=False)
        # The weights stay as they are, and each error shows in a threshold.
        slowly = (LayerSettings(True, RATES[-1], 12),) * len(LAYERS)
        for bits in range(1, 13):
            network, size = stimulus.lively().network, min(unit << bits - 1, stimulus.limit)
            for layer in network.layers[1:]:
                layer.flat = [random.randrange(-size, size) for _ in range(layer.size)]
            await self.load(network)
            await self.configure(Settings(rule, 32, 255, 2**bits - 1, slowly))
            await self.exchange_batch([np.array(stimulus.packet(), np.uint16) for _ in range(8)])


class SteadySettings(FaultSequence):
    async def body(self) -> None:
        for address in SETTINGS:
            word = random.getrandbits(32)
            for value in (0, -1, word, ~word):
                await self.send(write_of(address, value))
                for clocks in (0, 0, 1):  # so that the reads fall in both odd and even clocks
                    await self.pause(clocks)
                    await self.send(BusTransfer(address))


class SameClocks(RandomSequence):
    """The scoreboard checks values and not clocks, so it would pass a core that is merely slow at times."""

    async def body(self) -> None:
        scenario = self.learning_everywhere()
        packet = self.stimulus.packet(train=False)
        await self.load(scenario.network)
        await self.env.reset(1)
        neuron_settings = await self.read(Register.NEURON)
        clocks = {"a reset": await self._clocks(packet), "itself": await self._clocks(packet)}
        await self.exchange([0xFFFF])
        clocks["a rejection"] = await self._clocks(packet)
        await self.configure(scenario.settings)
        await self.exchange(*scenario.packets)
        await self.load(scenario.network)
        await self.write(Register.NEURON, neuron_settings)
        clocks["learning"] = await self._clocks(packet)
        assert len(set(clocks.values())) == 1, f"one inference's clocks depend on what it follows: {clocks}"

    async def _clocks(self, packet: Packet) -> int:
        totals = self.env.scoreboard.totals
        before = totals.inference_clocks
        await self.exchange(packet)
        assert totals.inference_clocks > before
        return totals.inference_clocks - before


class BeatClocks(RandomSequence):
    """Packets that are too long run no sample, so only their beats take time."""

    async def body(self) -> None:
        await self.set_up(self.stimulus.lively())
        shape, clocks = self.shape, []
        # A sequence's first code is out of range, or else more beats would be more frames.
        start = [0, 0xFFFF] if shape.frames else []
        for surplus in (1, 1, 11):
            began = bench.clock_number()
            await self.exchange(start + [0] * (shape.inputs + shape.outputs + surplus))
            clocks.append(bench.clock_number() - began)
        each = (clocks[2] - clocks[1]) / 10
        assert each <= shape.output_nc, f"a beat for {shape.output_nc} neurons takes {each} clocks"


class AccessClocks(FaultSequence):
    """Compares accesses with each other, so that it holds for any engine's own latency."""

    async def body(self) -> None:
        scenario, count = self.learning_everywhere(), self.shape.parameters
        await self.set_up(scenario)
        await self._clocks(0)
        nearest = await self._clocks(1)
        pairs = [(count - 1, 0), (1, 0), (0, count - 1), (2, 2)]
        for first, second in pairs + [random.sample(range(count), 2) for _ in range(8)]:
            writes, clocks = random.random() < 0.5, []
            for distracted in (False, True):
                await self._clocks(first)
                if distracted:
                    await self._distract()
                clocks.append(await self._clocks(second, writes))
            what = f"an access to parameter {second} after {first}"
            assert clocks[0] == clocks[1], f"{what} depends on what came between: {clocks} clocks"
            # Twice the documented clock for each index, as a new neuron or a write may take more.
            most = nearest + 2 * ((second - first) % count) + 4
            assert clocks[0] <= most, f"{what} takes {clocks[0]} clocks, and one to a neighbour {nearest}"
        await self._check_stops(count)

    async def _check_stops(self, count: int) -> None:
        """Two steps take longer than one that covers both, by the same time wherever they meet."""
        walks = [range(count), range(0, count, 2), range(1, count, 2)]
        clocks: dict[tuple[int, int], int] = {}
        for walk in walks:
            await self._clocks(walk[0])
            clocks |= {(before, index): await self._clocks(index) for before, index in pairwise(walk)}
        costs = [clocks[n - 1, n] + clocks[n, n + 1] - clocks[n - 1, n + 1] for n in range(1, count - 1)]
        assert len(set(costs)) == 1, f"the clocks that a stop adds depend on the parameter: {costs}"

    async def _clocks(self, index: int, writes: bool = False) -> int:
        address, began = Register.PARAMETERS + 4 * index, bench.clock_number()
        await self.send(write_of(address, self.stimulus.weight()) if writes else BusTransfer(address))
        return bench.clock_number() - began

    async def _distract(self) -> None:
        """With all that is no access to a parameter, though it may look like one."""
        refused = write_of(self.parameter_address(), self.stimulus.limit)
        unmapped = BusTransfer(self.parameter_address() | 1 << 23)
        for transfer in random.sample(
            [refused, unmapped, self.setting_write(), BusTransfer(Register.STATUS)], 4
        ):
            await self.send(transfer)
            await self.pause(random.randrange(self.shape.parameters))


@pyuvm.test()
class FineFeedbackTest(CoreTest):
    """Feedback and level are of one size, at each size in turn, so that their lowest bits decide errors."""

    sequence = FineFeedback


@pyuvm.test()
class SteadySettingsTest(CoreTest):
    """A setting holds its value in every clock, even while it is not in use."""

    sequence = SteadySettings


@pyuvm.test()
class SameClocksTest(CoreTest):
    """An inference takes the same number of clocks, whatever the core did before it."""

    sequence = SameClocks


@pyuvm.test()
class BeatClocksTest(CoreTest):
    """A packet's beats follow each other with no idle clock."""

    sequence = BeatClocks


@pyuvm.test()
class AccessClocksTest(CoreTest):
    """An access to a weight takes a time that depends only on how far it is from the one before."""

    sequence = AccessClocks
