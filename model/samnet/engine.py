"""What trains and runs a network: the reference trainer, or the host driver with a core behind it."""

from typing import NamedTuple, Protocol, cast

import numpy as np
from numpy.typing import NDArray

from samnet.config import MAX_CODE, Settings, Shape
from samnet.errors import SamnetError
from samnet.network import Network
from samnet.reference.nfr import Codes
from samnet.sequences import Inputs, Sequences, per_window

Order = NDArray[np.int64]


class Saturations(NamedTuple):
    """Time steps in which a value was held at the end of its range."""

    weights: int = 0  # thresholds too
    potentials: int = 0


class Engine(Protocol):
    shape: Shape

    def load(self, network: Network) -> None: ...

    def configure(self, settings: Settings) -> None: ...

    def run(self, inputs: Inputs, targets: Codes | None = None, order: Order | None = None) -> Codes:
        """The result codes of samples `order` (by default all), learning from each if there are targets."""

    def run_stream(self, frames: Codes, every: int, targets: Codes | None = None) -> Codes:
        """One sequence's running answers: a row after each `every` frames, and one after the last frame."""

    def network(self) -> Network: ...

    def saturations(self) -> Saturations:
        """Since the engine started."""


def answers(engine: Engine, inputs: Inputs) -> np.ndarray:
    """The results with learning off, on the scale of the targets' codes."""
    results = engine.run(inputs)
    return per_window(results, inputs, engine.shape) if isinstance(inputs, Sequences) else results


def checked_samples[T: Inputs](
    shape: Shape, inputs: T, targets: Codes | None, order: Order | None
) -> tuple[T, Codes, Order]:
    """The arguments of `Engine.run` as plain arrays. No targets become an array of no rows."""
    order = np.arange(len(inputs)) if order is None else np.ascontiguousarray(order, np.int64)
    if len(order) and not 0 <= order.min() <= order.max() < len(inputs):
        raise SamnetError(f"the order names a row outside the {len(inputs)} given")
    rows = 0 if targets is None else len(inputs)
    targets = np.empty((0, shape.outputs), np.uint16) if targets is None else targets
    return (
        cast(T, _checked_inputs(shape, inputs)),
        _checked_codes("target", targets, (rows, shape.outputs), shape.output_levels),
        order,
    )


def checked_period(every: int) -> int:
    if not 1 <= every <= MAX_CODE:
        raise SamnetError(f"a running answer can come every 1 to {MAX_CODE:,} frames, not every {every:,}")
    return every


def _checked_inputs(shape: Shape, inputs: Inputs) -> Inputs:
    if isinstance(inputs, Sequences) != shape.frames:
        raise SamnetError(
            "this network takes " + ("sequences, not rows" if shape.frames else "rows, not sequences")
        )
    if not isinstance(inputs, Sequences):
        return _checked_codes("input", inputs, (len(inputs), shape.inputs), shape.input_levels)
    frames = _checked_codes("input", inputs.frames, (len(inputs.frames), shape.inputs), shape.input_levels)
    starts, lengths = (np.require(values, np.int64, ["C", "W"]) for values in (inputs.starts, inputs.lengths))
    if not np.all((starts >= 0) & (lengths >= 1) & (starts + lengths <= len(frames))):
        raise SamnetError("each sequence needs at least one frame, and must lie within the frames given")
    return Sequences(frames, starts, lengths)


def _checked_codes(name: str, codes: Codes, dimensions: tuple[int, int], levels: int) -> Codes:
    codes = np.asarray(codes)
    if codes.shape != dimensions or codes.dtype.kind not in "iu":
        raise SamnetError(
            f"{name} codes must be integers of shape {dimensions}, not {codes.dtype} {codes.shape}"
        )
    if codes.size and not 0 <= codes.min() <= codes.max() <= levels:
        raise SamnetError(f"{name} codes must be from 0 to {levels}")
    return np.require(codes, np.uint16, ["C", "W"])
