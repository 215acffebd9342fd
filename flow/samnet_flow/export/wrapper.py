"""The module samnet_network: the core with a network's shape, settings and weights built in."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from samnet.config import Settings
from samnet.hardware.build import Build
from samnet.hardware.variants import Variant
from samnet.host import registers
from samnet.host.registers import Register
from samnet.network import Network
from samnet_flow.export.generated import Files, render
from samnet_flow.simulation.sources import CORE, RTL

WRAPPER = "samnet_network"
WRAPPER_FILE = f"{WRAPPER}.sv"
RAM_FILES = {"weights": f"{WRAPPER}_weights.hex", "thresholds": f"{WRAPPER}_thresholds.hex"}

_PORT = re.compile(r"^\s*(input|output)\s+logic\s+(?:\[\s*(\S+):0\]\s+)?(\w+)", re.MULTILINE)
_TOP_BITS = {"BeatBits-1": "15", "AddressBits-1": "23"}


class Port(NamedTuple):
    direction: str
    range: str
    name: str


def core_ports() -> list[Port]:
    found = _PORT.findall((RTL / "bus" / f"{CORE}.sv").read_text(encoding="utf-8").partition("`ifdef")[0])
    return [
        Port(way, f"[{_TOP_BITS.get(top, top):>2}:0]" if top else " " * 6, name) for way, top, name in found
    ]


def wrapper_files(network: Network, settings: Settings, variant: Variant, ram_folder: str = "") -> Files:
    """The wrapper, and the contents of its RAMs, which it looks for under the prefix `ram_folder`."""
    shape, bits = network.shape, network.shape.weight_bits
    words = registers.settings_words(Settings()) | registers.settings_words(settings)
    words[Register.DITHER_STATE] = network.dither_state
    names = {address: f"layer[{n}]" for n, address in enumerate(registers.LAYERS)}
    wrapper = render(
        WRAPPER_FILE,
        shape=shape,
        variant=variant,
        ports=core_ports(),
        parameters=variant.rtl_parameters(shape),
        setting_words=[(names.get(at) or Register(at).name.lower(), words[at]) for at in sorted(words)],
        files={kind: ram_folder + name for kind, name in RAM_FILES.items()},
        literals=[] if variant.lanes else [f"{bits}'h{value % 2**bits:x}" for value in network.parameters],
    )
    return {
        WRAPPER_FILE: wrapper,
        **(_ram_contents(network, variant.build(shape)) if variant.lanes else {}),
    }


def hex_lines(words: Iterable[int], bits: int) -> bytes:
    """For $readmemh, in two's complement."""
    digits, modulus = -(-bits // 4), 2**bits
    return "".join(f"{word % modulus:0{digits}x}\n" for word in words).encode()


def _ram_contents(network: Network, build: Build) -> Files:
    bits, (weights, thresholds) = network.shape.weight_bits, build.images(network)
    return {
        RAM_FILES["weights"]: hex_lines(weights, build.lanes * bits),
        RAM_FILES["thresholds"]: hex_lines(thresholds, bits),
    }
