"""The signals that a viewer shows at first, as a GTKWave save file and as Surfer commands."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from samnet.config import Shape
from samnet.hardware.activity import Activity
from samnet_flow.simulation.checked_core import MAX_VIEWED_SYNAPSES
from samnet_tb.env import bench
from samnet_tb.env.evidence import Evidence
from samnet_tb.env.record import Place

GTKWAVE_FILE, SURFER_FILE = FILES = ("waves.gtkw", "waves.sucl")

_PS = 1000  # to the ns
_STEPS_SHOWN = 4
_MOST_SURFER_NEURONS = 8  # a layer; its commands cannot close a group
_WAVE_PIXELS = 1000


class Signal(NamedTuple):
    label: str
    path: str  # below the bench
    bits: int = 1  # a real number counts as one
    radix: str = "decimal"


class Group(NamedTuple):
    label: str
    members: Sequence[Signal | Group]
    closed: bool = False


def write(run_dir: Path) -> None:
    if not (evidence := Evidence.load(run_dir)):
        return
    shape = evidence.shape
    place = evidence.comparison.first_place() if evidence.comparison else None
    groups = [*(_inside(shape, place) if evidence.probed else []), *_pins()]
    step_clocks = round(evidence.build.clocks(Activity.typical(shape)) / shape.steps)
    span = _STEPS_SHOWN * step_clocks * bench.CLOCK_NS * _PS
    cursor = (evidence.differed_ns or evidence.began_ns) * _PS
    start = max(cursor - span // 2, 0) if evidence.differed_ns else cursor
    gtkwave = [
        f"[timestart] {start}",
        "[size] 1500 900",
        f"*{-math.log2(span / _WAVE_PIXELS * 200):f} {cursor}{' -1' * 26}",
        "[sst_expanded] 0",
        "[signals_width] 400",
        *_gtkwave(groups),
    ]
    surfer = [*_surfer(groups), f"cursor_set {cursor}", "goto_cursor"]
    for name, lines in zip(FILES, (gtkwave, surfer), strict=True):
        (run_dir / name).write_text("\n".join(lines) + "\n", encoding="utf-8")


def _inside(shape: Shape, place: Place | None) -> Iterator[Signal | Group]:
    yield Signal("clock", "core_clk")
    yield Signal("step", "view.step", 16)
    yield Signal("differs", "view.differs")
    if place:
        signals = _neuron(place.layer, place.neuron)
        if place.kind == "synapse" and shape.synapses <= MAX_VIEWED_SYNAPSES:
            signals = [*_weight(place.layer, place.neuron, place.sender), *signals]
        yield Group(f"Differs: L{place.layer} N{place.neuron}", signals)
    for layer, size in enumerate(shape.sizes):
        senders = shape.sizes[layer - 1] if layer and shape.synapses <= MAX_VIEWED_SYNAPSES else 0
        neurons = [
            Group(
                f"neuron {j}",
                [*_neuron(layer, j), *(signal for i in range(senders) for signal in _weight(layer, j, i))],
                closed=True,
            )
            for j in range(size)
        ]
        first = [s._replace(label=f"N0 {s.label}") for s in _neuron(layer, 0)[2:] if not place]
        spikes = _both("spikes", f"view.layer[{layer}]", "spikes", size, "binary" if size <= 16 else "hex")
        role = "inputs" if layer == 0 else "outputs" if layer == shape.layers else "hidden"
        yield Group(f"Layer {layer}: {role}", [*spikes, *first, Group("neurons", neurons, closed=True)])


def _both(label: str, scope: str, name: str, bits: int = 1, radix: str = "decimal") -> list[Signal]:
    return [
        Signal(f"{label} RTL", f"{scope}.{name}", bits, radix),
        Signal(f"{label} model", f"{scope}.model_{name}", bits, radix),
    ]


def _neuron(layer: int, neuron: int) -> list[Signal]:
    scope = f"view.layer[{layer}].neuron[{neuron}]"
    names = ("potential", "threshold") if layer else ()
    return [*_both("spike", scope, "spike"), *(s for n in names for s in _both(n, f"{scope}.values", n))]


def _weight(layer: int, neuron: int, sender: int) -> list[Signal]:
    return _both(
        f"weight {sender}", f"view.layer[{layer}].neuron[{neuron}].values.synapse[{sender}]", "weight"
    )


def _pins() -> Iterator[Group]:
    for label, prefix in (("Samples", "s_axis_t"), ("Results", "m_axis_t")):
        flags = [Signal(prefix + name, f"u_core.{prefix}{name}") for name in ("valid", "ready", "last")]
        yield Group(label, [Signal(f"{prefix}data", f"u_core.{prefix}data", 16), *flags], closed=True)
    bus = []
    for channel, payloads in (
        ("aw", {"addr": 24}), ("w", {"data": 32}), ("b", {"resp": 2}), ("ar", {"addr": 24}),
        ("r", {"data": 32, "resp": 2}),
    ):  # fmt: skip
        for name, bits in (payloads | {"valid": 1, "ready": 1}).items():
            bus += [Signal(f"s_axil_{channel}{name}", f"u_core.s_axil_{channel}{name}", bits, "hex")]
    yield Group("Bus", bus, closed=True)


def _gtkwave(members: Sequence[Signal | Group]) -> Iterator[str]:
    for member in members:
        if isinstance(member, Group):
            begin, end = ("@c00200", "@1401200") if member.closed else ("@800200", "@1000200")
            yield from (begin, f"-{member.label}", *_gtkwave(member.members), end, f"-{member.label}")
        else:
            yield {"decimal": "@420", "binary": "@28", "hex": "@22"}[member.radix]
            if member.label.endswith(" model"):
                yield "[color] 2"
            bits = f"[{member.bits - 1}:0]" if member.bits > 1 or member.radix == "binary" else ""
            yield f"+{{{member.label}}} {bench.TOPLEVEL}.{member.path}{bits}"


def _surfer(members: Sequence[Signal | Group]) -> Iterator[str]:
    for member in members:
        if isinstance(member, Signal):
            yield f"variable_add {bench.TOPLEVEL}.{member.path}"
        elif member.label == "neurons":
            for neuron in member.members[:_MOST_SURFER_NEURONS]:
                assert isinstance(neuron, Group)
                yield from _surfer([signal for signal in neuron.members if "weight" not in signal.label])
        else:
            yield f"divider_add {member.label.replace(' ', '_')}"
            yield from _surfer(member.members)
