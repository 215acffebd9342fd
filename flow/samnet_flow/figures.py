"""Drawing a figure in the project's style."""

import io
import warnings
from collections.abc import Callable

import matplotlib
from matplotlib.figure import Figure

from samnet_flow.runs import plots

COLOURS = ("#1f6fb2", "#d9730d", "#2e8b57")


def png(draw: Callable[[Figure], None], height: float) -> bytes:
    with matplotlib.rc_context(plots.STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure = Figure(figsize=(9, height), layout="constrained")
        draw(figure)
        contents = io.BytesIO()
        figure.savefig(contents, format="png", dpi=100)
    return contents.getvalue()
