"""A transport to the core compiled by Verilator into a library: the fastest way to run the RTL, unchecked."""

import ctypes
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from samnet.config import Shape
from samnet.errors import SamnetError
from samnet.hardware.variants import Variant
from samnet.host.driver import Words
from samnet.host.packets import Packets, answer_count
from samnet.host.registers import LAST
from samnet.reference.nfr import Codes
from samnet_flow.simulation.sources import CORE
from samnet_flow.tools import cache, process, programs, verilator

SHIM = Path(__file__).with_name("core_shim.cpp")
LIBRARY = "libcore.so"

_C_FLAGS = "-fPIC -fno-semantic-interposition"
# With its own C++ runtime, hidden, the library loads whichever one NumPy has brought in.
_LINK_FLAGS = "-shared -static-libstdc++ -static-libgcc -Wl,--exclude-libs,ALL"
_FAULTS = {1: "refused", 2: "did not answer"}
_CLOCKS_A_CALL = 1_000_000  # Ctrl-C is noticed only between calls


def build_library(shape: Shape, variant: Variant, sources: Sequence[Path]) -> Path:
    return build_with_shim(CORE, variant.rtl_parameters(shape), sources, SHIM)


def build_with_shim(top: str, parameters: Mapping[str, int], sources: Sequence[Path], shim: Path) -> Path:
    """A library in which `shim` knows the module `top` as the class Vcore."""
    tool = programs.require("verilator")
    flags = [
        *verilator.FLAGS,
        *("--cc", "--exe", "--prefix", "Vcore", "--top-module", top, "--Mdir", ".", "-o", LIBRARY),
        *("--x-assign", "fast", "--x-initial", "fast", "-CFLAGS", _C_FLAGS, "-LDFLAGS", _LINK_FLAGS),
        # Looking for changed inputs costs more than it saves. Older versions may lack the switch.
        *(["-fno-ico-change-detect"] if tool.version >= "5.052" else []),
        *(f"-G{name}={value}" for name, value in parameters.items()),
    ]

    def build(folder: Path) -> None:
        (folder / shim.name).write_bytes(shim.read_bytes())  # make cannot take a path with spaces
        command: process.Command = [tool.path, *flags, *(source.absolute() for source in sources), shim.name]
        process.check(command, "building the core", cwd=folder, env=tool.env, log=folder / "build.log")
        verilator.make(tool, folder, "Vcore")

    key = [flags, tool.path, tool.version]
    return (
        cache.keyed_folder("builds/library", key, build, [*sources, shim, Path(verilator.__file__)]) / LIBRARY
    )


class CompiledTransport:
    def __init__(self, library: Path, shape: Shape, beats_a_call: int) -> None:
        self._library = ctypes.CDLL(str(library))
        self._library.core_open.restype = ctypes.c_void_p
        self._library.core_clocks.restype = ctypes.c_uint64
        self._core = ctypes.c_void_p(self._library.core_open(ctypes.c_uint64(shape.clock_limit)))
        self._shape, self._beats_a_call = shape, beats_a_call
        self.stream_clocks = 0  # spent on packets and their results

    def close(self) -> None:
        self._library.core_close(self._core)

    def write(self, address: int, words: Words) -> None:
        words = np.ascontiguousarray(words, np.uint32)
        self._call("core_write", f"a write at {address:#x}", address, words, len(words))

    def read(self, address: int, count: int) -> Words:
        words = np.empty(count, np.uint32)
        self._call("core_read", f"a read at {address:#x}", address, words, count)
        return words

    def exchange(self, packets: Packets, result_beats: int) -> Codes:
        beats, taken = _beats(packets), np.zeros(1, np.uint64)
        results = np.empty((answer_count(self._shape, packets), result_beats), np.uint16)
        began = self._library.core_clocks(self._core)
        for first in range(0, len(beats), self._beats_a_call):
            part = beats[first : first + self._beats_a_call]
            least = results.size if first + len(part) == len(beats) else 0
            arguments = (part, len(part), results, taken, least, results.size, result_beats)
            self._call("core_exchange", "a sample", *arguments)
        self.stream_clocks += self._library.core_clocks(self._core) - began
        return results

    def _call(self, function: str, what: str, *arguments: int | np.ndarray) -> None:
        values = (a.ctypes if isinstance(a, np.ndarray) else ctypes.c_uint64(a) for a in arguments)
        if status := getattr(self._library, function)(self._core, *values):
            raise SamnetError(f"the core {_FAULTS[status]} {what}")


def _beats(packets: Packets) -> Words:
    if isinstance(packets, np.ndarray):
        beats = packets.astype(np.uint32)
        beats[:, -1] |= LAST
        return beats.ravel()
    beats = np.concatenate([np.empty(0, np.uint32), *packets])
    beats[np.cumsum([len(packet) for packet in packets], dtype=np.int64) - 1] |= LAST
    return beats


@contextmanager
def open_library(shape: Shape, variant: Variant, sources: Sequence[Path]) -> Iterator[CompiledTransport]:
    clocks = (1 if shape.frames else shape.steps) * variant.clocks_per_step(shape)  # for one set of inputs
    beats_a_call = max(_CLOCKS_A_CALL // clocks, 1) * shape.inputs
    transport = CompiledTransport(build_library(shape, variant, sources), shape, beats_a_call)
    try:
        yield transport
    finally:
        transport.close()
