"""Tests that visit every bit or every synapse in turn, where a random draw would miss single faults."""

import random
from dataclasses import replace

import numpy as np
import pyuvm
from cocotb.triggers import ClockCycles

from samnet.config import RATES, RULES, LayerSettings, Settings
from samnet.host.registers import LAYERS, Register
from samnet.network import Network
from samnet.reference.trainer import ReferenceTrainer
from samnet_tb.core_tests.sequences import RandomSequence
from samnet_tb.core_tests.stimulus import EVERY_RULE, Scenario
from samnet_tb.env import bench
from samnet_tb.env.agents import BusTransfer
from samnet_tb.env.environment import CoreTest
from samnet_tb.env.predictor import predict

_MOST_SYNAPSES = 40
_DRAWS = 40


class EveryBit(RandomSequence):
    async def body(self) -> None:
        await self.set_up(self.stimulus.lively())
        for bit in range(16):
            packet = self.stimulus.packet()
            packet[random.randrange(len(packet))] = 1 << bit
            await self.exchange(packet)
        for bit in range(32):
            for word in (1 << bit, 2**32 - 1 - (1 << bit)):
                await self.send(BusTransfer(Register.PARAMETERS, word.to_bytes(4, "little")))
                await self.send(BusTransfer(Register.PARAMETERS))
        for bit in range(2, 24):
            for address in (Register.DITHER_MASK ^ 1 << bit, Register.PARAMETERS ^ 1 << bit):
                await self.send(BusTransfer(address, random.getrandbits(12).to_bytes(4, "little")))
                await self.send(BusTransfer(address))
        await self.read_everything()


class EverySaturation(RandomSequence):
    async def body(self) -> None:
        trainer = ReferenceTrainer(self.shape)
        for index in random.sample(range(self.shape.parameters), min(self.shape.parameters, _MOST_SYNAPSES)):
            for _ in range(_DRAWS):
                scenario = self._at_its_limit(index)
                trainer.load(scenario.network)
                trainer.configure(scenario.settings)
                before = trainer.saturations()
                predict(trainer, scenario.settings, scenario.packets[0])
                if trainer.saturations().weights > before.weights:
                    await self.play(scenario)
                    break

    def _at_its_limit(self, index: int) -> Scenario:
        """The other values are small and move slowly, so that no saturation of theirs hides this one."""
        stimulus = self.stimulus
        network = stimulus.network(
            lambda senders: [random.uniform(-0.7, 0.7) * stimulus.one for _ in range(senders + 1)]
        )
        network.parameters[index] = random.choice([-stimulus.limit, stimulus.limit - 1])
        settings = Settings(stimulus.rule(), 32, 255, 0, (LayerSettings(True, 11, 11),) * len(LAYERS))
        return Scenario(network, settings, [stimulus.packet()])


class LongLearning(RandomSequence):
    async def body(self) -> None:
        for round_ in range(16):
            scenario = self.stimulus.lively(EVERY_RULE[round_ % len(EVERY_RULE)])
            layers = tuple(
                replace(layer, rate=random.choice(RATES[:4])) for layer in scenario.settings.layers
            )
            window, mask = random.randrange(1, 128), 2 ** random.randint(8, 12) - 1
            settings = replace(scenario.settings, window=window, dither_mask=mask, layers=layers)
            await self.set_up(replace(scenario, settings=settings))
            for _ in range(10):
                await self.exchange(self.stimulus.packet())
            await self.read_back()


class HighCounts(RandomSequence):
    async def body(self) -> None:
        shape, limit = self.shape, self.stimulus.limit
        # Hidden neurons always fire and hold the outputs down, against a teacher that always fires.
        network = Network(shape, np.full(shape.parameters, -limit, np.int32))
        for layer in network.layers[:-1]:
            layer[:, :-1] = limit - 1
        await self.load(network)
        await self.configure(
            Settings(RULES["paper"], layers=(LayerSettings(True, RATES[-1], 0),) * len(LAYERS))
        )
        packet = self.stimulus.held(
            [shape.input_levels] * shape.inputs, [shape.output_levels] * shape.outputs
        )
        for bit in range(32):
            # A carry into the bit, with other bits above it; and all ones but for the bit.
            for count in (
                random.getrandbits(32) >> bit + 1 << bit + 1 | (1 << bit) - 1,
                2**32 - 1 - (1 << bit),
            ):
                await self._preset(count)
                await self.exchange(packet)
                await self.exchange([0xFFFF])
                await self.read(Register.SAMPLES, 4)
        await self._preset(2**32 - 1)
        await self.exchange(packet, [0xFFFF])
        await self.read(Register.SAMPLES, 4)
        await self.env.reset(1)
        await self.read(Register.SAMPLES, 4)

    async def _preset(self, count: int) -> None:
        dut = bench.top()
        await ClockCycles(dut.clk, 4)
        for number in range(4):
            dut.u_core.u_native.gen_counter[number].u_counter.count_o.value = count
        self.env.scoreboard.predictor.preset_counters([count] * 4)
        await ClockCycles(dut.clk, 1)


@pyuvm.test()
class LongLearningTest(CoreTest):
    """Many samples at the fastest rates, so that every bit of the feedback and of the steps matters."""

    sequence = LongLearning


@pyuvm.test()
class EveryBitTest(CoreTest):
    """Each bit of a code, of a weight and of an address, alone."""

    sequence = EveryBit


@pyuvm.test()
class EverySaturationTest(CoreTest):
    """Each weight and threshold saturates alone, and is counted."""

    sequence = EverySaturation


@pyuvm.test()
class HighCountsTest(CoreTest):
    """The counters carry into every bit and stop at the top. Verilator needs samnet_counter public."""

    sequence = HighCounts
