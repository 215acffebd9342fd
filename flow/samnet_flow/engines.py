"""The RTL as an `Engine`: the one host driver over a transport."""

from collections.abc import Iterator
from contextlib import contextmanager

from samnet.config import Shape
from samnet.hardware.variants import find_variant
from samnet.host.driver import CoreDriver
from samnet_flow.simulation.compiled_core import open_library
from samnet_flow.simulation.sources import rtl_sources


@contextmanager
def open_compiled_core(shape: Shape, variant: str | None = None) -> Iterator[CoreDriver]:
    with open_library(shape, find_variant(variant), rtl_sources()) as transport:
        yield CoreDriver(transport, shape)
