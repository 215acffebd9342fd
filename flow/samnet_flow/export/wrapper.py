"""The module samnet_network: the core with a network's shape, settings and weights built in."""

from collections.abc import Iterable

from samnet.config import Settings
from samnet.hardware.build import Build
from samnet.host import registers
from samnet.host.registers import Register
from samnet.network import Network
from samnet_flow.export.generated import Files, render
from samnet_flow.export.interface import Interface

WRAPPER = "samnet_network"
WRAPPER_FILE = f"{WRAPPER}.sv"


def wrapper_files(
    network: Network, settings: Settings, build: Build, interface: Interface, ram_folder: str = ""
) -> Files:
    """The wrapper, and the contents of its RAMs, which it looks for under the prefix `ram_folder`."""
    shape, bits = network.shape, network.shape.weight_bits
    words = registers.settings_words(Settings()) | registers.settings_words(settings)
    words[Register.DITHER_STATE] = network.dither_state
    names = {address: f"layer[{n}]" for n, address in enumerate(registers.LAYERS)}
    images = _images(network, build)
    files = {kind: f"{WRAPPER}_{kind.lower()}.hex" for kind in images}
    wrapper = render(
        WRAPPER_FILE,
        build=build,
        interface=interface,
        address_bits=registers.address_bits(shape),
        setting_words=[(names.get(at) or Register(at).name.lower(), words[at]) for at in sorted(words)],
        files={f"{kind}File": ram_folder + name for kind, name in files.items()},
        literals=[] if build.lanes else [f"{bits}'h{value % 2**bits:x}" for value in network.parameters],
    )
    return {WRAPPER_FILE: wrapper, **{files[kind]: image for kind, image in images.items()}}


def hex_lines(words: Iterable[int], bits: int) -> bytes:
    """For $readmemh, in two's complement."""
    digits, modulus = -(-bits // 4), 2**bits
    return "".join(f"{word % modulus:0{digits}x}\n" for word in words).encode()


def _images(network: Network, build: Build) -> dict[str, bytes]:
    """Of the RAMs that a bitstream can fill. A core in single-port RAM is loaded whole by its host."""
    if not build.lanes or build.single_port:
        return {}
    (weights, thresholds), bits = build.images(network), network.shape.weight_bits
    return {"Weights": hex_lines(weights, build.lanes * bits), "Thresholds": hex_lines(thresholds, bits)}
