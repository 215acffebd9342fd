"""The RTL as an `Engine`: the one host driver over a transport."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from samnet.config import Shape
from samnet.hardware.variants import find_variant
from samnet.host.driver import CoreDriver
from samnet_flow.simulation.agreement import require_agreement
from samnet_flow.simulation.compiled_core import open_library
from samnet_flow.simulation.sources import rtl_sources


@contextmanager
def open_compiled_core(
    shape: Shape, variant: str | None = None, rtl: Sequence[Path] = ()
) -> Iterator[CoreDriver]:
    require_agreement(shape, find_variant(variant), rtl)
    with open_library(shape, find_variant(variant), rtl_sources(rtl)) as transport:
        yield CoreDriver(transport, shape)
