"""The RTL as an `Engine`: the one host driver over a transport."""

from collections.abc import Iterator
from contextlib import contextmanager

from samnet.config import Shape
from samnet.driver import CoreDriver
from samnet_flow.compiled_core import open_library
from samnet_flow.sources import rtl_sources
from samnet_flow.variants import find_variant


@contextmanager
def open_compiled_core(shape: Shape, variant: str | None = None) -> Iterator[CoreDriver]:
    with open_library(shape, find_variant(variant), rtl_sources()) as transport:
        yield CoreDriver(transport, shape)
