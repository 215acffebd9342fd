"""Drawing a figure in the project's style, straight to a file."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from samnet.atomic import write_atomically
from samnet_flow.runs import plots

COLOURS = ("#1f6fb2", "#d9730d", "#2e8b57")


@contextmanager
def drawing(path: Path, height: float) -> Iterator[Figure]:
    with matplotlib.rc_context(plots.STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure = Figure(figsize=(9, height), layout="constrained")
        yield figure
        contents = io.BytesIO()
        figure.savefig(contents, format="png", dpi=100)
    write_atomically(path, contents.getvalue())
