"""Random networks, settings and packets, and a search for those that reach given corners."""

import random
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from samnet.config import (
    FEEDBACK_FRAC_BITS,
    RATES,
    RULES,
    SETTING_FRAC_BITS,
    THRESHOLD_RATES,
    LayerSettings,
    Rule,
    Settings,
    Shape,
)
from samnet.host.registers import LAYERS
from samnet.network import Network, split_layers
from samnet.reference.learning import PAPER_LEVEL
from samnet.reference.trainer import ReferenceTrainer
from samnet_tb.env.predictor import predict
from samnet_tb.env.sample_bins import sample_bins

Packet = list[int]
Row = Callable[[int], list[float]]  # from a neuron's fan-in: its weights, then its threshold, in LSBs

EVERY_RULE = tuple(Rule(*flags) for flags in product((False, True), repeat=len(Rule._fields)))


@dataclass(frozen=True)
class Scenario:
    network: Network
    settings: Settings
    packets: list[Packet]


class Stimulus:
    """Draws from `random`, which cocotb seeds for each test."""

    def __init__(self, shape: Shape) -> None:
        self.shape = shape
        self.one, self.limit = 2**shape.frac_bits, 2 ** (shape.weight_bits - 1)
        self._trainer = ReferenceTrainer(shape)

    def search(
        self, draw: Callable[[], Scenario], goals: Iterable[str], most: int, draws: int = 24
    ) -> Iterator[Scenario]:
        """Up to `most` scenarios that between them reach the most goals. Not every shape allows them all."""
        wanted, drawn = set(goals), []
        for _ in range(draws):
            scenario = draw()
            drawn.append((scenario, self._bins(scenario)))
            if wanted <= drawn[-1][1]:
                break
        for _ in range(most):
            scenario, bins = max(drawn, key=lambda pair: len(pair[1] & wanted))
            yield scenario
            wanted -= bins
            if not any(others & wanted for _, others in drawn):
                break

    def _bins(self, scenario: Scenario) -> set[str]:
        trainer, settings = self._trainer, scenario.settings
        trainer.load(scenario.network)
        trainer.configure(settings)
        return set().union(*(sample_bins(predict(trainer, settings, packet)) for packet in scenario.packets))

    def codes(self, top: int, count: int) -> Packet:
        return [random.choice([0, top, *random.choices(range(top + 1), k=5)]) for _ in range(count)]

    def inputs(self) -> Packet:
        return self.codes(self.shape.input_levels, self.shape.inputs)

    def targets(self, train: bool = True) -> Packet:
        return self.codes(self.shape.output_levels, self.shape.outputs * train)

    def codes_over(self, top: int) -> Packet:
        """By one, by a high bit alone, and by any amount."""
        high_bit = 1 << random.randrange(top.bit_length(), 16)
        return [top + 1, high_bit | random.randint(0, top), random.randint(top + 1, 0xFFFF)]

    def held(self, inputs: Packet, targets: Packet) -> Packet:
        """A packet that shows the same inputs at every step."""
        return inputs + targets

    def packet(self, train: bool = True) -> Packet:
        return self.held(self.inputs(), self.targets(train))

    def malformed_packets(self) -> list[Packet]:
        """One of each kind that the shape allows."""
        shape, whole = self.shape, self.shape.inputs + self.shape.outputs
        # Counting beats modulo a power of two would take the last of these for a sound packet.
        wrapped = random.choice([shape.inputs, whole]) + 2 ** whole.bit_length()
        lengths = [range(1, shape.inputs), range(shape.inputs + 1, whole), [whole + 1, whole + 2], [wrapped]]
        packets = [(self.packet() + [0] * wrapped)[: random.choice(length)] for length in lengths if length]
        for places, top in (
            (range(shape.inputs), shape.input_levels),
            (range(shape.inputs, whole), shape.output_levels),
        ):
            for code in self.codes_over(top):
                packet = self.packet(train=places.start > 0 or random.random() < 0.5)
                packet[random.choice(places)] = code
                packets.append(packet)
        return random.sample(packets, len(packets))

    def any_settings(self) -> Settings:
        def byte() -> int:
            return random.choice([0, 255, *random.choices(range(256), k=4)])

        layers = tuple(replace(layer, learn=random.random() < 0.75) for layer in self.any_rates())
        mask, rounding = random.getrandbits(12), random.random() < 0.5
        return Settings(random.choice(EVERY_RULE), byte(), byte(), mask, layers, rounding)

    def rule(self) -> Rule:
        """The named rules more often than the others."""
        return random.choice([*RULES.values(), random.choice(EVERY_RULE)])

    def any_rates(self) -> tuple[LayerSettings, ...]:
        return tuple(
            LayerSettings(True, random.choice(RATES), random.choice(THRESHOLD_RATES)) for _ in LAYERS
        )

    def eager_settings(self, rule: Rule | None = None) -> Settings:
        """Under which errors reach every layer and move its weights."""
        layers = (LayerSettings(True, random.randint(RATES[0], 14), random.randint(2, 12)) for _ in LAYERS)
        reset, window = random.randrange(128), random.randrange(48, 256)
        rounding = random.random() < 0.5
        return Settings(rule or self.rule(), reset, window, self.bits(12), tuple(layers), rounding)

    def bits(self, most: int) -> int:
        """Small numbers as often as large ones."""
        return random.getrandbits(random.randint(0, most))

    def weight(self) -> int:
        return random.choice(
            [-self.limit, self.limit - 1, *random.choices(range(-self.limit, self.limit), k=6)]
        )

    def network(self, row: Row) -> Network:
        parameters = np.empty(self.shape.parameters, np.int32)
        for layer in split_layers(self.shape, parameters):
            rows = [row(layer.shape[1] - 1) for _ in layer]
            layer[:] = np.clip(rows, -self.limit, self.limit - 1)
        return Network(self.shape, parameters, random.randrange(1, 2**16))

    def scenario(self, row: Row, settings: Settings, samples: int = 2) -> Scenario:
        return Scenario(self.network(row), settings, [self.packet() for _ in range(samples)])

    def lively(self, rule: Rule | None = None, samples: int = 2) -> Scenario:
        """Neurons stay near their thresholds, where they learn."""
        spread = self.one * random.uniform(1, 2.5)

        def row(senders: int) -> list[float]:
            weights = [random.uniform(-0.8, 1) * spread / senders**0.5 for _ in range(senders)]
            return [*weights, random.uniform(-0.5, 1) * self.one]

        return self.scenario(row, self.eager_settings(rule), samples)

    def wild(self) -> Scenario:
        """Every bit of every weight and setting is random."""
        scenario = self.scenario(
            lambda senders: [self.weight() for _ in range(senders + 1)], self.any_settings()
        )
        return replace(scenario, network=replace(scenario.network, dither_state=self.bits(16)))

    def at_the_rails(self) -> Scenario:
        """Weights and thresholds are within a few updates of either end of their range."""

        def row(senders: int) -> list[float]:
            near = (self.limit - self.bits(self.shape.frac_bits - 8) for _ in range(senders + 1))
            return [random.choice([-1, 1, 1, -1, 0]) * size for size in near]

        settings = self.eager_settings()
        return self.scenario(row, replace(settings, window=255, reset=random.randrange(256)))

    def overdriven(self) -> Scenario:
        """All of a neuron's weights push the same way, and all inputs fire."""

        def row(senders: int) -> list[float]:
            sign = random.choice([1, 1, -1])
            weights = [sign * (self.limit - self.bits(self.shape.frac_bits - 2)) for _ in range(senders)]
            return [*weights, self.weight()]

        full = [self.shape.input_levels] * self.shape.inputs
        settings = replace(self.eager_settings(), reset=self.bits(6))
        return Scenario(self.network(row), settings, [self.held(full, self.targets()), self.held(full, [])])

    def on_edges(self) -> Scenario:
        """Round numbers, off by one at most, so that comparisons meet equal values."""
        settings, grid = self.eager_settings(), random.choice([16, 32])
        mask = random.choice([0, 1, 3, 2 ** random.randrange(12)])
        frozen_thresholds = tuple(replace(layer, threshold_rate=31) for layer in settings.layers)
        settings = Settings(
            settings.rule, random.choice([0, grid]), grid * random.choice([1, 2]), mask, frozen_thresholds
        )
        level = PAPER_LEVEL if settings.rule.fixed_level else mask
        unit, coarse = self.one >> SETTING_FRAC_BITS, self.one >> FEEDBACK_FRAC_BITS

        def row(senders: int) -> list[float]:
            sizes = [0, 0, grid * unit, grid * unit, level * coarse, (level + 1) * coarse]
            weights = [random.choice([-1, 1]) * random.choice(sizes) for _ in range(senders)]
            drive = random.choice([0, random.choice(weights), sum(weights)])
            margin = random.choice([-1, 0, 1]) * settings.window * unit - random.choice([0, 1])
            return [*weights, drive - margin]

        return self.scenario(row, settings)

    def all_or_nothing(self) -> Scenario:
        """Whole layers fire or rest together, and err together."""
        shape, signs = self.shape, {senders: random.choice([1, 1, -1]) for senders in self.shape.sizes}

        def row(senders: int) -> list[float]:
            weights = [signs[senders] * random.uniform(0.6, 1) * self.one for _ in range(senders)]
            return [*weights, random.uniform(0, 0.3) * self.one]

        def packet() -> Packet:
            code = random.choice([0, shape.input_levels, random.randint(0, shape.input_levels)])
            return self.held([code] * shape.inputs, [random.choice([0, shape.output_levels])] * shape.outputs)

        settings = replace(self.eager_settings(), window=255, reset=random.randrange(64, 256))
        return Scenario(self.network(row), settings, [packet(), packet()])

    def stuck(self, firing: bool, rule: Rule) -> Scenario:
        """Every neuron fires at every step, or none ever does, whatever it is taught."""
        sign = 1 if firing else -1

        def row(senders: int) -> list[float]:
            weights = [sign * random.uniform(0.3, 1) * self.one for _ in range(senders)]
            return [*weights, -sign * random.uniform(1, 2) * self.one]

        layers = (LayerSettings(True, 16, 12),) * len(LAYERS)
        scenario = self.scenario(row, replace(self.eager_settings(rule), reset=0, layers=layers), samples=1)
        # The one sample with no error at all
        agreeing = self.held(self.inputs(), [self.shape.output_levels * firing] * self.shape.outputs)
        return replace(scenario, packets=[agreeing, *scenario.packets])
