"""The core's registers as the host sees them. A test holds this to rtl/samnet.rdl."""

from collections.abc import Mapping, Sequence
from enum import IntEnum

from samnet.config import BASE_RATE, MAX_HIDDEN_LAYERS, RATES, RULES, LayerSettings, Rule, Settings, Shape

MAGIC = int.from_bytes(b"SAM1")
REJECTED_RESULT = 0xFFFF  # the only beat of the answer to a malformed packet
BUSY, UNLOADED, LEARNED = 1, 2, 4  # bits of the status
CLAIMED, ACCEPTING, ANSWERED = 1, 2, 4  # of the mailbox
LAST, VALID = 1 << 16, 1 << 17  # beside a code in the mailbox's sample and result

_FAST = BASE_RATE - RATES[0]


class Register(IntEnum):
    ID = 0x00
    SHAPE_VALUES = 0x04
    SHAPE_HIDDEN = 0x08
    SHAPE_DEPTH = 0x0C
    SHAPE_CODE = 0x10
    SHAPE_WIDTHS = 0x14
    STATUS = 0x18
    SHAPE_STEPS = 0x1C
    RULE = 0x20
    NEURON = 0x24
    DITHER_MASK = 0x28
    DITHER_STATE = 0x2C
    LAYER = 0x30
    SAMPLES = 0x40
    REJECTED = 0x44
    WEIGHT_SATURATIONS = 0x48
    POTENTIAL_SATURATIONS = 0x4C
    SAVED = 0x50
    PARAMETERS = 0x1000


class Mailbox(IntEnum):
    """The further registers of a core that takes samples from a processor."""

    MAILBOX = 0x80
    SAMPLE = 0x84
    RESULT = 0x88
    INTERRUPT = 0x8C


LAYERS = tuple(Register.LAYER + 4 * layer for layer in range(MAX_HIDDEN_LAYERS + 1))
SHAPES = tuple(register for register in Register if register.name.startswith("SHAPE_"))

# The bits that each setting register keeps. The others read as zero.
SETTING_BITS: dict[int, int] = {
    Register.RULE: 0x1F,
    Register.NEURON: 0xFFFF,
    Register.DITHER_MASK: 0xFFF,
    **dict.fromkeys(LAYERS, 0x1F1F01),
}


def address_bits(shape: Shape) -> int:
    """Of a byte address that reaches the last parameter."""
    return (Register.PARAMETERS + 4 * shape.parameters - 1).bit_length()


def shape_words(shape: Shape) -> list[int]:
    """For the registers in SHAPES."""
    first, second, third = shape.padded_hidden
    return [
        shape.inputs | shape.outputs << 16,
        first | second << 16,
        third | shape.tc << 16,
        shape.input_nc | shape.output_nc << 16,
        shape.frac_bits | shape.weight_bits << 8 | shape.potential_bits << 16,
        shape.settle | shape.frames << 16,
    ]


def shape_from_words(words: Sequence[int]) -> Shape:
    (inputs, outputs), (first, second), (third, tc), (input_nc, output_nc) = (
        (word & 0xFFFF, word >> 16) for word in words[:4]
    )
    hidden = tuple(size for size in (first, second, third) if size)
    frac_bits, weight_bits, potential_bits, _ = words[4].to_bytes(4, "little")
    return Shape(
        inputs,
        hidden,
        outputs,
        input_nc,
        output_nc,
        tc,
        frac_bits,
        weight_bits,
        potential_bits,
        words[5] & 0xFFFF,
        frames=bool(words[5] >> 16),
    )


def settings_words(settings: Settings) -> dict[int, int]:
    """By address."""
    return {
        Register.RULE: _rule_word(settings.rule) | settings.random_rounding << 4,
        Register.NEURON: settings.reset | settings.window << 8,
        Register.DITHER_MASK: settings.dither_mask,
        **{address: _layer_word(layer) for address, layer in zip(LAYERS, settings.layers, strict=False)},
    }


def settings_from_words(words: Mapping[int, int]) -> Settings:
    """Bits outside the fields are dropped, as in the core."""
    return Settings(
        rule=_rule_from_word(words[Register.RULE]),
        reset=words[Register.NEURON] & 0xFF,
        window=words[Register.NEURON] >> 8 & 0xFF,
        dither_mask=words[Register.DITHER_MASK] & 0xFFF,
        layers=tuple(_layer_from_word(words[address]) for address in LAYERS),
        random_rounding=bool(words[Register.RULE] >> 4 & 1),
    )


def _rule_word(rule: Rule) -> int:
    return 1 if rule == RULES["paper"] else sum(flag << bit for bit, flag in enumerate(rule, 1))


def _rule_from_word(word: int) -> Rule:
    """Bit 0 stands for all of the others."""
    return Rule(*(bool((word | word >> bit) & 1) for bit, _ in enumerate(Rule._fields, 1)))


def _layer_word(layer: LayerSettings) -> int:
    fast = layer.rate < BASE_RATE
    return (
        layer.learn | (layer.rate - BASE_RATE + fast * _FAST) << 8 | fast << 12 | layer.threshold_rate << 16
    )


def _layer_from_word(word: int) -> LayerSettings:
    rate = BASE_RATE + (word >> 8 & 0xF) - (word >> 12 & 1) * _FAST
    return LayerSettings(bool(word & 1), rate, word >> 16 & 0x1F)
