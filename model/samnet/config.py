"""The one configuration: the model's shape and arithmetic, the RTL's parameters, the registers' values."""

from dataclasses import asdict, dataclass, field
from itertools import pairwise
from math import inf
from typing import Any, NamedTuple, Self

from samnet.errors import SamnetError

MAX_HIDDEN_LAYERS = 3
MAX_LAYER_NEURONS = 8192
MAX_PARAMETERS = 4_000_000  # what the register map's window holds
MAX_TC = 1024
MAX_CODE = 32767  # a stream beat has 16 bits, and all ones marks a rejected sample

TRACE_FRAC_BITS = 6
SETTING_FRAC_BITS = 6  # of the reset amount and the window
FEEDBACK_FRAC_BITS = 10  # of the weights in eq. 23, and of the level that their sum must pass
RATES = range(8, 26)  # η = 2^-rate
BASE_RATE = 10  # where the registers count from
ROUNDING_BITS = 4  # that a weight step keeps below its last place, to be rounded by
THRESHOLD_RATES = range(32)  # ι = 2^-rate
DITHER_BITS = range(13)

# Widths with the same ranges as the default ones, whose weights fit a single-port RAM.
NARROW: dict[str, Any] = {"frac_bits": 14, "weight_bits": 16, "potential_bits": 22}

_ONE_WINDOW: Any = None


class Rule(NamedTuple):
    """How a neuron finds its error. Each field is one way in which the paper differs from the default."""

    timed_errors: bool = False  # an output errs at every mistimed spike, and not only on a wrong count
    fixed_level: bool = False  # the feedback must pass 0.5, and not a pseudo-random level
    binary_teacher: bool = False  # a hidden neuron errs only by a spike that it fired, or one that it did not


RULES = {"dither": Rule(), "paper": Rule(timed_errors=True, fixed_level=True, binary_teacher=True)}
DEFAULT_RULE = "dither"


def _require(name: str, value: float, low: float, high: float) -> None:
    if not low <= value <= high:
        raise SamnetError(f"{name} must be from {low:,} to {high:,}, not {value:,}")


@dataclass(frozen=True)
class Shape:
    """What is fixed when the core is built. `inputs` and `outputs` count values; each takes n_c neurons."""

    inputs: int
    hidden: tuple[int, ...]
    outputs: int
    input_nc: int
    output_nc: int
    tc: int
    frac_bits: int = 16
    weight_bits: int = 18
    potential_bits: int = 24
    settle: int = _ONE_WINDOW  # steps before the tc that are decoded; by default, tc
    frames: bool = field(default=False, kw_only=True)  # a sample is a sequence, with new inputs at every step

    def __post_init__(self) -> None:
        if self.settle is None:
            object.__setattr__(self, "settle", self.tc)
        _require("the number of hidden layers", len(self.hidden), 1, MAX_HIDDEN_LAYERS)
        _require("tc", self.tc, 1, MAX_TC)
        _require("settle", self.settle, 0, MAX_TC)
        for nc in (self.input_nc, self.output_nc):
            _require("nc", nc, 1, MAX_CODE // self.tc)
        _require("frac_bits", self.frac_bits, 12, 20)
        _require("weight_bits", self.weight_bits, self.frac_bits + 2, 22)
        _require("potential_bits", self.potential_bits, self.weight_bits + 2, 27)
        # The model sums a neuron's input in 32 bits.
        widest = min(MAX_LAYER_NEURONS, 2 ** (31 - self.weight_bits))
        for layer, size in enumerate(self.sizes):
            _require(f"the number of neurons in layer {layer} of {self}", size, 1, widest)
        _require(f"the number of weights and thresholds in {self}", self.parameters, 1, MAX_PARAMETERS)

    def __str__(self) -> str:
        return ":".join(map(str, self.sizes))

    @property
    def sizes(self) -> tuple[int, ...]:
        """Neurons in each layer. Layer 0 is the input."""
        return (self.inputs * self.input_nc, *self.hidden, self.outputs * self.output_nc)

    @property
    def layers(self) -> int:
        """Layers that have weights."""
        return len(self.hidden) + 1

    @property
    def synapses(self) -> int:
        return sum(senders * neurons for senders, neurons in pairwise(self.sizes))

    @property
    def parameters(self) -> int:
        return self.synapses + sum(self.sizes[1:])

    @property
    def steps(self) -> int:
        """Time steps in a sample. With frames it is only a nominal length, for budgets."""
        return self.settle + self.tc

    @property
    def input_levels(self) -> int:
        """The largest input code."""
        return self.input_nc * self.tc

    @property
    def output_levels(self) -> int:
        return self.output_nc * self.tc

    @property
    def largest_tally(self) -> int:
        """Where an output neuron's count of spikes stops."""
        return 2 ** ((MAX_CODE // self.output_nc + 1).bit_length() - 1) - 1 if self.frames else self.tc

    @property
    def clock_limit(self) -> int:
        """No variant takes this many clocks to answer a packet or a bus access."""
        return (self.steps + 2) * (3 * self.parameters + 12 * sum(self.sizes) + 100) + 1000

    @property
    def padded_hidden(self) -> tuple[int, ...]:
        """As the RTL takes them, with 0 for a layer left out."""
        return self.hidden + (0,) * (MAX_HIDDEN_LAYERS - len(self.hidden))

    def rtl_parameters(self) -> dict[str, int]:
        return {
            "Inputs": self.inputs,
            **{f"Hidden{layer}": size for layer, size in enumerate(self.padded_hidden, 1)},
            "Outputs": self.outputs,
            "InputNc": self.input_nc,
            "OutputNc": self.output_nc,
            "Tc": self.tc,
            "Settle": self.settle,
            "Frames": int(self.frames),
            "FracBits": self.frac_bits,
            "WeightBits": self.weight_bits,
            "PotentialBits": self.potential_bits,
        }

    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> Self:
        return cls(**{**values, "hidden": tuple(values["hidden"])})


@dataclass(frozen=True)
class LayerSettings:
    learn: bool = True
    rate: int = 13
    threshold_rate: int = 13


@dataclass(frozen=True)
class Settings:
    """What the core's registers hold. `reset` (p) and `window` are in units of 2^-SETTING_FRAC_BITS."""

    rule: Rule = RULES[DEFAULT_RULE]
    reset: int = 32
    window: int = 32
    dither_mask: int = 255
    layers: tuple[LayerSettings, ...] = field(default=(LayerSettings(),) * (MAX_HIDDEN_LAYERS + 1))
    random_rounding: bool = False


@dataclass(frozen=True)
class Config:
    """A shape and how to train it. A rate r stands for 2^-r."""

    shape: Shape
    rule: str = DEFAULT_RULE
    epochs: int = 1000
    seed: int = 0
    freeze_hidden: bool = False
    reset: float = 0.5
    window: float = 0.5
    dither_bits: int = 8  # the level is uniform below 2^(dither_bits - FEEDBACK_FRAC_BITS)
    first_rate: int = 11  # the output layer's, which falls in equal stages to last_rate
    last_rate: int = 16
    hidden_rate_offset: int = 0  # added to the rate in hidden layers
    threshold_rate_offset: int = 0  # added to a layer's rate for its thresholds
    hidden_weight_range: float = 1.0  # initial values are uniform in ± these ranges
    inner_weight_range: float = 2.0  # between hidden layers; with less, a narrow layer can stay silent
    output_weight_range: float = 0.3
    hidden_threshold_range: float = 1.0
    output_threshold_range: float = 0.1
    scale_by_fan_in: bool = True  # divide the weight ranges by √fan-in
    random_rounding: bool = False  # of weight steps, so that those below a narrow weight's last place count
    class_weights: tuple[float, ...] = ()  # how often an epoch draws a row of each class, relatively
    piece: int = 0  # unless 0, long sequences are learned in shuffled pieces of this many counted frames
    trim: float = 0.0  # unless 0, flat recordings are also learned with up to this share cut from each end

    def __post_init__(self) -> None:
        if self.rule not in RULES:
            raise SamnetError(f"the rule must be one of {', '.join(RULES)}, not {self.rule!r}")
        _require("epochs", self.epochs, 0, 10**8)
        _require("trim", self.trim, 0, 0.2)
        _require("piece", self.piece, 0, MAX_CODE)
        _require("the seed", self.seed, 0, 2**32 - 1)
        for name in ("reset", "window"):
            _require(name, getattr(self, name), 0, 255 / 2**SETTING_FRAC_BITS)
        _require("dither_bits", self.dither_bits, DITHER_BITS[0], DITHER_BITS[-1])
        _require("first_rate", self.first_rate, RATES[0], RATES[-1])
        _require("last_rate", self.last_rate, self.first_rate, RATES[-1])
        if weights := self.class_weights:
            usable = all(0 <= weight < inf for weight in weights) and any(weights)
            if not usable or len(weights) != self.shape.outputs:
                raise SamnetError("each class needs a finite weight of 0 or more, and one a weight above 0")

    @property
    def stages(self) -> int:
        """How many rates a run passes through."""
        return self.last_rate - self.first_rate + 1

    def settings(self, stage: int = 0) -> Settings:
        def layer(learn: bool, rate: int) -> LayerSettings:
            threshold_rate = min(max(rate + self.threshold_rate_offset, 0), self.shape.frac_bits)
            # An offset alone never takes a layer past the base rate.
            fastest = min(self.first_rate, BASE_RATE)
            return LayerSettings(learn, min(max(rate, fastest), RATES[-1]), threshold_rate)

        rate = min(self.first_rate + stage, self.last_rate)
        hidden = layer(not self.freeze_hidden, rate + self.hidden_rate_offset)
        return Settings(
            rule=RULES[self.rule],
            reset=round(self.reset * 2**SETTING_FRAC_BITS),
            window=round(self.window * 2**SETTING_FRAC_BITS),
            dither_mask=2**self.dither_bits - 1,
            layers=(*[hidden] * len(self.shape.hidden), layer(True, rate)),
            random_rounding=self.random_rounding,
        )

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> Self:
        shape, weights = Shape.from_dict(values["shape"]), tuple(map(float, values.get("class_weights", ())))
        return cls(**{**values, "shape": shape, "class_weights": weights})
