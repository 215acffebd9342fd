"""Constrained-random sequences of sound traffic. Each suits any shape; the scoreboard does the checking."""

import random
from collections.abc import Callable, Iterable
from dataclasses import replace

from samnet.config import RULES, Rule
from samnet.host.registers import SETTING_BITS, Register
from samnet_tb.core_tests.frame_stimulus import FrameStimulus
from samnet_tb.core_tests.stimulus import EVERY_RULE, Scenario, Stimulus
from samnet_tb.env import bench
from samnet_tb.env.agents import BusTransfer
from samnet_tb.env.environment import CoreEnvironment, CoreSequence
from samnet_tb.env.plan import expand, planned_bins
from samnet_tb.env.sample_bins import layer_names, rule_name


class RandomSequence(CoreSequence):
    def __init__(self, env: CoreEnvironment) -> None:
        super().__init__(env)
        self.stimulus = (FrameStimulus if self.shape.frames else Stimulus)(self.shape)

    def stall_at_random(self) -> None:
        self.env.stall(*random.choices([0, 0, 0.2, 0.6], k=3))

    async def set_up(self, scenario: Scenario) -> None:
        await self.load(scenario.network)
        await self.configure(scenario.settings)

    async def play(self, scenario: Scenario) -> None:
        await self.set_up(scenario)
        await self.exchange(*scenario.packets)
        await self.read_back()

    async def play_towards(self, draw: Callable[[], Scenario], goals: Iterable[str], most: int) -> None:
        for scenario in self.stimulus.search(draw, goals, most):
            await self.play(scenario)

    async def read_back(self) -> None:
        """What training has changed and the trace port has not seen."""
        await self.read(Register.DITHER_STATE)
        await self.read(Register.SAMPLES, 4)
        if not bench.parameter("Probed"):
            await self.read(Register.PARAMETERS, self.shape.parameters)

    def learning_everywhere(self, rule: Rule | None = None) -> Scenario:
        """A scenario in which every layer errs both ways, or the nearest found."""
        rule = rule or self.stimulus.rule()
        name = rule_name(rule)
        goals = expand(*(f"errors.{name}.{layer}.too_{{many,few}}" for layer in layer_names(self.shape)))
        return next(self.stimulus.search(lambda: self.stimulus.lively(rule), goals, most=1))


class PowerUp(RandomSequence):
    async def body(self) -> None:
        assert self.env.fresh, "this test must be the first in its simulation"
        if bench.parameter("SinglePort"):
            await self._rejects_until_loaded()
        packets = [self.stimulus.packet(train=False), self.stimulus.packet()]
        # Either the bus or the first sample meets the registers that have no reset.
        if random.random() < 0.5:
            await self.read_everything()
        await self.exchange(*packets)
        await self.read_everything()

    async def _rejects_until_loaded(self) -> None:
        *most, last = self.stimulus.lively().network.parameters
        address = Register.PARAMETERS + 4 * len(most)
        await self._try_packets()
        await self.write(Register.PARAMETERS, most)
        await self.read(address)
        await self.send(BusTransfer(address, self.stimulus.limit.to_bytes(4, "little")))  # refused
        await self._try_packets()
        await self.env.reset(1)
        await self._try_packets()
        await self.write(address, [last])
        await self._try_packets()
        await self.env.reset(1)

    async def _try_packets(self) -> None:
        await self.exchange(self.stimulus.packet(train=False), self.stimulus.packet())
        await self.read(Register.STATUS)
        await self.read(Register.SAMPLES, 2)


class Training(RandomSequence):
    async def body(self) -> None:
        mixed = random.choice([rule for rule in EVERY_RULE if rule not in RULES.values()])
        for rule in (*RULES.values(), mixed):
            self.stall_at_random()
            scenario = self.learning_everywhere(rule)
            more = [self.stimulus.packet(train=False), self.stimulus.packet()]
            await self.play(replace(scenario, packets=scenario.packets + more))
        await self.read(Register.PARAMETERS, self.shape.parameters)


class AnySettings(RandomSequence):
    async def body(self) -> None:
        stimulus = self.stimulus
        await self.play(stimulus.wild())
        for _ in range(2):
            await self.configure(stimulus.any_settings())
            await self.exchange(stimulus.packet())
        for address in SETTING_BITS:  # also in spellings that our driver never writes
            await self.write(address, [random.getrandbits(32)])
            await self.read(address)
        await self.exchange(stimulus.packet())
        await self.read_back()
        # Most random settings stop errors at the output layer, and leave the other layers' rates idle.
        scenario = self.learning_everywhere()
        await self.load(replace(scenario.network, dither_state=random.choice([0, 1, 0xFFFF])))
        for packet in scenario.packets * 3:
            await self.configure(replace(scenario.settings, layers=stimulus.any_rates()))
            await self.exchange(packet)
        await self.read_back()


class FrozenLayers(RandomSequence):
    async def body(self) -> None:
        scenario = self.learning_everywhere()
        await self.load(scenario.network)
        for frozen in random.sample(range(self.shape.layers), self.shape.layers):
            layers = (replace(layer, learn=n != frozen) for n, layer in enumerate(scenario.settings.layers))
            await self.configure(replace(scenario.settings, layers=tuple(layers)))
            await self.exchange(*scenario.packets)
        await self.read_back()


class Saturation(RandomSequence):
    async def body(self) -> None:
        await self.play_towards(self.stimulus.at_the_rails, planned_bins("Weight saturation"), most=2)
        await self.play_towards(self.stimulus.overdriven, planned_bins("Potential saturation"), most=1)


class Edges(RandomSequence):
    async def body(self) -> None:
        goals = planned_bins("Firing") + planned_bins("Window") + planned_bins("Feedback")
        await self.play_towards(self.stimulus.on_edges, goals, most=3)


class Workloads(RandomSequence):
    async def body(self) -> None:
        await self.play_towards(self.stimulus.all_or_nothing, planned_bins("Events"), most=2)


class StuckNetworks(RandomSequence):
    async def body(self) -> None:
        for firing, rule in zip(random.sample([False, True], 2), RULES.values(), strict=True):
            await self.play(self.stimulus.stuck(firing, rule))
