"""A sweep's folder and its tables."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from samnet.data.table import counted
from samnet.errors import SamnetError
from samnet.provenance import Provenance
from samnet_flow.experiments import measures
from samnet_flow.experiments.data_source import DataSource
from samnet_flow.experiments.grid import Grid, Point, Result, Workers
from samnet_flow.experiments.tables import csv_table, markdown_table, medians, score_name, score_text, shapes
from samnet_flow.outputs import METRICS, OutputFolder

JOURNAL, RUNS, SUMMARY = "runs.jsonl", "runs.csv", "summary.csv"

_SUMMARISED = ("tc", "settle", "epochs", "train", "test", "lowest", "saturations", "seconds")


def folder(path: Path, overwrite: bool, resume: bool) -> OutputFolder:
    goes_on = (path / JOURNAL).exists()
    if resume and not goes_on:
        raise SamnetError(f"{path} holds no runs to resume; drop --resume to start")
    return OutputFolder(
        path, "sweep", verdicts=(METRICS, RUNS, SUMMARY), work=[JOURNAL], overwrite=overwrite or goes_on
    )


def run(
    source: DataSource, points: list[Point], lowest: bool, out: OutputFolder, discard: bool, workers: Workers
) -> None:
    measure = measures.final_and_lowest if lowest else measures.final
    with out.claimed(begin=False):
        grid = Grid(source, points, measure, out.path / JOURNAL, discard)
        if grid.conflict:
            raise SamnetError(
                f"{out.path} holds runs of another sweep: {grid.conflict}. "
                "Choose another --out, or add --overwrite to discard them"
            )
        out.begin()
        results = grid.run(workers, "sweep")
        settings = summarise(results)
        out.write({RUNS: runs_table(results), SUMMARY: csv_table(settings)})
        seconds = sum(result["seconds"] for result in results.values())
        out.write_json(
            METRICS,
            {
                "runs": len(results),
                "seconds": seconds,
                "provenance": Provenance.now().to_dict(),
                "settings": settings,
            },
        )
    print(f"medians of {counted(settings[0]['seeds'], 'seed')}:\n{_table(settings, source.split(0).task)}")
    if lowest:
        print("The lowest test error lets the test rows choose the epoch, so new rows will do worse.")
    print(
        f"{counted(len(results), 'run')} in {seconds:.1f} CPU seconds; wrote {out.path / RUNS} and {SUMMARY}"
    )


def runs_table(results: dict[Point, Result]) -> bytes:
    return csv_table([{**point.to_dict(), **result} for point, result in results.items()])


def by_setting(results: dict[Point, Result]) -> dict[Point, list[Result]]:
    groups = defaultdict(list)
    for point, result in results.items():
        groups[point.setting].append(result)
    return groups


def summarise(results: dict[Point, Result]) -> list[dict[str, Any]]:
    """For each setting, medians over its seeds."""
    return [
        {
            **{name: value for name, value in setting.to_dict().items() if name != "seed"},
            "shape": shapes(runs),
            "seeds": len(runs),
            **{name: medians([run[name] for run in runs]) for name in _SUMMARISED if name in runs[0]},
        }
        for setting, runs in by_setting(results).items()
    ]


def _table(settings: list[dict[str, Any]], task: str) -> str:
    _, label = score_name(task)
    given = [name for name in ("nc", "rate", "frac_bits") if settings[0][name] is not None]
    rows = []
    for setting in settings:
        row = {name: str(setting[name]) for name in ("rule", "shape", *given)}
        row |= {name: f"{setting[name]:,.0f}" for name in ("tc", "settle", "epochs")}
        for prefix, scores in (("", setting), ("best epoch: ", setting.get("lowest", {}))):
            row |= {
                f"{prefix}{on} {label}": score_text(scores[on]) for on in ("train", "test") if scores.get(on)
            }
        rows.append({**row, "seconds": f"{setting['seconds']:.3g}"})
    return markdown_table([list(rows[0]), *(list(row.values()) for row in rows)])
