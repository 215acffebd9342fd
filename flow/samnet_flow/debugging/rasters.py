"""A picture of one sample's spikes, in the model and in the RTL."""

import matplotlib.style
import numpy as np
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from samnet_flow.runs.plots import STYLE
from samnet_tb.env.record import MISSING, Comparison, Place, state_columns

_KINDS = {"silent": "white", "spike in both": "#1f6fb2", "spike in one only": "#d62728", "unknown": "#bbbbbb"}


@matplotlib.style.context(STYLE)
def draw(comparison: Comparison, place: Place) -> Figure:
    shape = comparison.shape
    heights = [size**0.5 for size in shape.sizes[::-1]]
    figure = Figure(figsize=(9, 2 + 1.1 * len(heights)), layout="constrained")
    grid = figure.subplots(len(heights), 2, sharex=True, sharey="row", height_ratios=heights)
    colours = ListedColormap(list(_KINDS.values()))
    for layer, pair in enumerate(grid[::-1]):
        columns = state_columns(shape, layer)
        wanted, got = comparison.expected[:, columns].T, comparison.actual[:, columns].T
        extent = (0.5, len(comparison.expected) + 0.5, -0.5, len(columns) - 0.5)
        for axes, own, other in zip(pair, (wanted, got), (got, wanted), strict=True):
            kinds = np.where(own >= MISSING, 3, (own & 1) * (2 - (other & 1)))
            axes.imshow(
                kinds,
                colours,
                vmin=0,
                vmax=3,
                aspect="auto",
                origin="lower",
                extent=extent,
                interpolation="none",
            )
            axes.axvline(place.step + 1, color="black", linestyle=":", linewidth=1)
            if layer == place.layer:
                axes.plot(place.step + 1, place.neuron, "o", markersize=11, color="black", fillstyle="none")
            axes.yaxis.set_major_locator(MaxNLocator(4, integer=True, min_n_ticks=1))
        pair[0].set_ylabel(f"layer {layer}\nneuron")
    for top, bottom, title in zip(grid[0], grid[-1], ("Model", "RTL"), strict=True):
        top.set_title(title)
        bottom.set_xlabel("step")
    figure.suptitle(f"First difference (circled): step {place.step + 1}, {place}")
    patches = [Patch(color=colour, label=kind) for kind, colour in list(_KINDS.items())[1:]]
    figure.legend(handles=patches, loc="outside lower center", ncols=len(patches))
    return figure
