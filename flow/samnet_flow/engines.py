"""The RTL as an `Engine`: the one host driver over a transport."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from samnet.config import Shape
from samnet.hardware.devices import Device
from samnet.hardware.variants import find_variant
from samnet.host.driver import CoreDriver
from samnet_flow.simulation.agreement import require_agreement
from samnet_flow.simulation.compiled_core import open_library
from samnet_flow.simulation.sources import rtl_sources


@contextmanager
def open_compiled_core(
    shape: Shape, variant: str | None = None, rtl: Sequence[Path] = (), device: Device | None = None
) -> Iterator[CoreDriver]:
    chosen = find_variant(variant, device)
    require_agreement(shape, chosen, rtl)
    with open_library(shape, chosen, rtl_sources(rtl)) as transport:
        yield CoreDriver(transport, shape)
