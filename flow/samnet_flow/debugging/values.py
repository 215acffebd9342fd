"""The model's and the RTL's values around the first difference, as text."""

from collections.abc import Sequence

import numpy as np

from samnet_tb.env.record import MISSING, Comparison, Place, state_columns

_STEPS_BEFORE, _STEPS_AFTER = 4, 2
_MOST_OTHERS = 24


def table(comparison: Comparison, place: Place) -> str:
    title = f"First difference: {comparison.first_difference()}"
    units = f"Values are in units of 2^-{comparison.shape.frac_bits}, with the real number in brackets."
    return "\n".join([title, units, "", *_through_time(comparison, place), *_in_the_step(comparison, place)])


def _through_time(comparison: Comparison, place: Place) -> list[str]:
    kinds = [place.kind, "spike", "potential", "threshold"] if place.layer else ["spike"]
    steps = range(
        max(place.step - _STEPS_BEFORE, 0), min(place.step + _STEPS_AFTER + 1, len(comparison.expected))
    )
    lines = []
    for kind in dict.fromkeys(kinds):
        rows = [[str(step + 1), *_pair(comparison, place._replace(step=step, kind=kind))] for step in steps]
        lines += [f"{str(place._replace(kind=kind)).capitalize()}, after each step"]
        lines += _aligned(["step", "model", "RTL", "RTL - model"], rows)
    if place.layer:
        spikes = comparison.expected[place.step, state_columns(comparison.shape, place.layer - 1)] & 1
        fired = " ".join(map(str, np.flatnonzero(spikes))) or "none"
        lines += [f"Neurons of layer {place.layer - 1} that fire in step {place.step + 1}: {fired}", ""]
    return lines


def _in_the_step(comparison: Comparison, place: Place) -> list[str]:
    step, earlier = place.step, comparison.earlier(place.step)
    columns = np.flatnonzero(comparison.expected[step] != comparison.actual[step]).tolist()
    rows = []
    for column in columns[:: -(-len(columns) // _MOST_OTHERS)]:  # spread over all the layers
        other = comparison.place(step, column)
        rows += [[str(other), comparison.show(other.kind, int(earlier[column])), *_pair(comparison, other)]]
    some = f"; {len(rows)} of them" if len(rows) < len(columns) else ""
    return [
        f"Values that differ in step {step + 1}: {len(columns):,}{some}",
        *_aligned(["", "before", "model", "RTL", "RTL - model"], rows),
    ]


def _pair(comparison: Comparison, place: Place) -> list[str]:
    at = place.step, comparison.column(place)
    wanted, got = int(comparison.expected[at]), int(comparison.actual[at])
    shown = [comparison.show(place.kind, value) for value in (wanted, got)]
    if got >= MISSING or shown[0] == shown[1]:
        return [*shown, ""]
    return [*shown, f"{int(shown[1].split()[0]) - int(shown[0].split()[0]):+}"]


def _aligned(header: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, cells)) for cells in zip(header, *rows, strict=True)]
    return [*("  ".join(map(str.rjust, row, widths, strict=False)).rstrip() for row in (header, *rows)), ""]
