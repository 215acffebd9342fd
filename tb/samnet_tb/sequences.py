"""Constrained-random sequences of sound traffic. Each suits any shape; the scoreboard does the checking."""

import random
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import product

from samnet.config import RULES
from samnet.registers import Register
from samnet_tb import bench
from samnet_tb.environment import CoreEnvironment, CoreSequence
from samnet_tb.sample_bins import layer_names
from samnet_tb.stimulus import Scenario, Stimulus


def bins(*parts: Iterable[str]) -> list[str]:
    """Every name made of one word from each part."""
    return [".".join(words) for words in product(*parts)]


class RandomSequence(CoreSequence):
    def __init__(self, env: CoreEnvironment) -> None:
        super().__init__(env)
        self.stimulus = Stimulus(self.shape)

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
        """What training has changed and the probe has not seen."""
        await self.read(Register.DITHER_STATE)
        await self.read(Register.SAMPLES, 4)
        if not bench.parameter("Probed"):
            await self.read(Register.PARAMETERS, self.shape.parameters)

    def learning_everywhere(self, rule: str | None = None) -> Scenario:
        """A scenario in which every layer errs both ways, or the nearest found."""
        rule = rule or random.choice(RULES)
        goals = bins(["errors"], [rule], layer_names(self.shape), ["too_many", "too_few"])
        return next(self.stimulus.search(lambda: self.stimulus.lively(rule), goals, most=1))


class PowerUp(RandomSequence):
    async def body(self) -> None:
        assert not self.env.scoreboard.predictor.undecided, "this test must be the first in its simulation"
        packets = [self.stimulus.packet(train=False), self.stimulus.packet()]
        # Either the bus or the first sample meets the registers that have no reset.
        if random.random() < 0.5:
            await self.read_everything()
        await self.exchange(*packets)
        await self.read_everything()


class Training(RandomSequence):
    async def body(self) -> None:
        for rule in RULES:
            self.stall_at_random()
            scenario = self.learning_everywhere(rule)
            more = [self.stimulus.packet(train=False), self.stimulus.packet()]
            await self.play(replace(scenario, packets=scenario.packets + more))
        await self.read(Register.PARAMETERS, self.shape.parameters)


class AnySettings(RandomSequence):
    async def body(self) -> None:
        for scenario in (self.stimulus.wild(), self.learning_everywhere()):
            await self.play(scenario)
            for _ in range(2):
                await self.configure(self.stimulus.any_settings())
                await self.exchange(self.stimulus.packet())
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
        places = ["hidden", "output"], ["high", "low"]
        await self.play_towards(
            self.stimulus.at_the_rails, bins(["saturation"], ["weight", "threshold"], *places), most=2
        )
        await self.play_towards(self.stimulus.overdriven, bins(["saturation.potential"], *places), most=1)


class Edges(RandomSequence):
    async def body(self) -> None:
        goals = [
            *bins(["margin"], ["hidden", "output"], ["at_threshold", "one_below"]),
            *bins(["window"], ["below", "lowest", "highest", "above"]),
            *bins(["feedback"], RULES, ["positive", "negative"], ["at_level", "one_over"]),
        ]
        await self.play_towards(self.stimulus.on_edges, goals, most=3)


class StuckNetworks(RandomSequence):
    async def body(self) -> None:
        for firing in (False, True):
            await self.play(self.stimulus.stuck(firing))
