"""The core's registers as the host sees them. A test holds this to rtl/samnet.rdl."""

from collections.abc import Mapping, Sequence
from enum import IntEnum

from samnet.config import MAX_HIDDEN_LAYERS, RATES, LayerSettings, Settings, Shape

MAGIC = int.from_bytes(b"SAM1")
REJECTED_RESULT = 0xFFFF  # the only beat of the answer to a malformed packet
SHAPE_WORDS = 5


class Register(IntEnum):
    ID = 0x00
    SHAPE_VALUES = 0x04
    SHAPE_HIDDEN = 0x08
    SHAPE_DEPTH = 0x0C
    SHAPE_CODE = 0x10
    SHAPE_WIDTHS = 0x14
    STATUS = 0x18
    RULE = 0x20
    NEURON = 0x24
    DITHER_MASK = 0x28
    DITHER_STATE = 0x2C
    LAYER = 0x30
    SAMPLES = 0x40
    REJECTED = 0x44
    WEIGHT_SATURATIONS = 0x48
    POTENTIAL_SATURATIONS = 0x4C
    PARAMETERS = 0x1000


LAYERS = tuple(Register.LAYER + 4 * layer for layer in range(MAX_HIDDEN_LAYERS + 1))


def shape_words(shape: Shape) -> list[int]:
    first, second, third = shape.padded_hidden
    return [
        shape.inputs | shape.outputs << 16,
        first | second << 16,
        third | shape.tc << 16,
        shape.input_nc | shape.output_nc << 16,
        shape.frac_bits | shape.weight_bits << 8 | shape.potential_bits << 16,
    ]


def shape_from_words(words: Sequence[int]) -> Shape:
    (inputs, outputs), (first, second), (third, tc), (input_nc, output_nc) = (
        (word & 0xFFFF, word >> 16) for word in words[:4]
    )
    hidden = tuple(size for size in (first, second, third) if size)
    return Shape(inputs, hidden, outputs, input_nc, output_nc, tc, *words[4].to_bytes(4, "little")[:3])


def settings_words(settings: Settings) -> dict[int, int]:
    """By address."""
    return {
        Register.RULE: int(settings.rule == "paper"),
        Register.NEURON: settings.reset | settings.window << 8,
        Register.DITHER_MASK: settings.dither_mask,
        **{
            address: layer.learn | (layer.rate - RATES[0]) << 8 | layer.threshold_rate << 16
            for address, layer in zip(LAYERS, settings.layers, strict=False)
        },
    }


def settings_from_words(words: Mapping[int, int]) -> Settings:
    """Bits outside the fields are dropped, as in the core."""
    return Settings(
        rule="paper" if words[Register.RULE] & 1 else "dither",
        reset=words[Register.NEURON] & 0xFF,
        window=words[Register.NEURON] >> 8 & 0xFF,
        dither_mask=words[Register.DITHER_MASK] & 0xFFF,
        layers=tuple(
            LayerSettings(bool(word & 1), RATES[word >> 8 & 0xF], word >> 16 & 0x1F)
            for word in (words[address] for address in LAYERS)
        ),
    )
