"""Area, clocks and clock rate, written into docs/silicon.md: `python -m benchmarks.silicon [PART ...]`."""

import argparse
import json
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, StrMethodFormatter

from samnet.atomic import write_atomically
from samnet.errors import SamnetError
from samnet_flow import cli

ROOT = Path(__file__).parent.parent
DOC, PICTURE, RUNS = ROOT / "docs/silicon.md", ROOT / "docs/images/silicon.png", ROOT / "build/silicon"

Metrics = dict[str, Any]
Synth = Callable[[str], Metrics]

AREA_ONLY = "--no-route --no-check"
TINY = "--variant tiny --no-check --seeds 1"
LANES = (2, 5, 8)  # between `tiny` and `folded`

# LUT4 and clocks for a step of 10:40:5. docs/silicon.md gives their origin and caveats.
PEERS = {"ReckOn": (52_591, 1017), "ODIN": (9320, 8255), "tinyODIN\n(no learning)": (2298, 1455)}

COLUMNS = {
    "Variant": "`{variant}`",
    "Shape": "{shape}",
    "Device": "{device}",
    "LUTs": "{lut4:,}",
    "Flip-flops": "{ff:,}",
    "RAMs": "{bram}",
    "DSPs": "{dsp}",
    "Clocks a step": "{clocks_per_step:,.1f}",
    "Worst": "{worst_clocks_per_step:,.1f}",
    "Density": "{synapses_per_clock_per_klut:.2f}",
    "Fmax, MHz": "{fmax_mhz:.1f}",
    "Samples a second": "{samples_per_second:,.0f}",
}


def variants(synth: Synth) -> str:
    runs = [TINY, "--variant folded", "--variant folded:10x2 --device xc7"]
    return _table([synth(options) for options in runs], without=["Shape"])


def parallel(synth: Synth) -> str:
    run = synth(f"--variant parallel {AREA_ONLY}")
    return _table([run], without=["Variant", "RAMs", "Fmax, MHz", "Samples a second"])


def lanes(synth: Synth) -> str:
    runs = {count: synth(f"--variant folded:{count} {AREA_ONLY}") for count in LANES}
    runs |= {1: synth(TINY), 10: synth("--variant folded")}
    _draw(dict(sorted(runs.items())))
    return (
        f"![Synapses a clock against LUT4, for each lane count and three other cores](images/{PICTURE.name})"
    )


PARTS = {part.__name__: part for part in (variants, lanes, parallel)}


def _table(runs: Sequence[Metrics], without: Sequence[str] = (), columns: Mapping[str, str] = COLUMNS) -> str:
    def cell(run: Metrics, template: str) -> str:
        missing = any(run[key] is None for key in re.findall(r"{(\w+)", template))
        return "" if missing else template.format(**run)

    names = [name for name in columns if name not in without]
    rows = [names, ["---"] * len(names), *([cell(run, columns[name]) for name in names] for run in runs)]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _rewrite(part: str, text: str) -> None:
    print(text)
    before, _, after = re.split(f"<!-- /?{part} -->", DOC.read_text("utf-8"))
    write_atomically(DOC, f"{before}<!-- {part} -->\n{text}\n<!-- /{part} -->{after}".encode())


def rewrite_table(part: str, runs: Sequence[Metrics], columns: Mapping[str, str]) -> None:
    _rewrite(part, _table(runs, columns=columns))


def _draw(folded: dict[int, Metrics]) -> None:
    synapses = 600
    figure = Figure(figsize=(6.4, 3.8), layout="constrained")
    axes = figure.subplots()

    def plot(points: Mapping[str, tuple[float, float]], style: str, colour: str, label: str) -> None:
        places = [(luts, synapses / clocks) for luts, clocks in points.values()]
        axes.loglog(*zip(*places, strict=True), style, color=colour, label=label)
        for name, place in zip(points, places, strict=True):
            axes.annotate(
                name, place, (7, -4), textcoords="offset points", fontsize=8, color=colour, va="top"
            )

    def point(run: Metrics) -> tuple[float, float]:
        return run["lut4"], run["clocks_per_step"]

    names = {1: "1 (tiny)", 10: "10, two circuits\n(folded)"}
    plot(
        {names.get(n, str(n)): point(run) for n, run in folded.items()}, "o-", "C0", "samnet by lanes, iCE40"
    )
    plot(PEERS, "s", "0.4", "other cores, sized for 256 neurons")
    axes.set(xlabel="LUT4", ylabel="synapses a clock at 10:40:5", xlim=(1000, 100_000), ylim=(0.03, 50))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(StrMethodFormatter("{x:,g}"))
        axis.set_minor_formatter(NullFormatter())
    axes.grid(alpha=0.3)
    axes.legend(fontsize=8, loc="upper left")
    figure.savefig(PICTURE, dpi=100, metadata={"Software": None})


def _synthesizer(reuse: bool, jobs: int | None) -> Synth:
    done: set[str] = set()

    def synth(options: str) -> Metrics:
        metrics = RUNS / re.sub(r"\W+", "-", options).strip("-") / "metrics.json"
        if options not in done and not (reuse and metrics.exists()):
            flags = [*options.split(), *([f"--jobs={jobs}"] if jobs else [])]
            # The status is ignored: a core that does not fit has an area too.
            cli.main(["synth", *flags, "--out", str(metrics.parent)])
            done.add(options)
        if not metrics.exists():
            raise SamnetError(f"`samnet synth {options}` failed")
        return json.loads(metrics.read_bytes())

    return synth


def main(argv: Sequence[str] = ()) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "parts",
        metavar="PART",
        nargs="*",
        help=f"{', '.join(PARTS)} (default: all)",
    )
    parser.add_argument("--reuse", action="store_true", help="keep the runs that build/silicon already holds")
    parser.add_argument("--jobs", metavar="N", type=int, help="placements at once")
    args = parser.parse_args(argv)
    if unknown := set(args.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    synth = _synthesizer(args.reuse, args.jobs)
    for name in args.parts or PARTS:
        _rewrite(name, PARTS[name](synth))


if __name__ == "__main__":
    main(sys.argv[1:])
