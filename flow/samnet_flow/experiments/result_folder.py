"""The folder of a command that trains many networks, and the forms in which it writes results."""

import csv
import io
import json
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from samnet.atomic import write_atomically
from samnet.errors import SamnetError
from samnet_flow.runs.run_folder import METRICS, RunFolder


@dataclass(frozen=True)
class ResultFolder(RunFolder):
    results: tuple[str, ...] = ()  # the files that the command writes, beside metrics.json
    journal: str | None = None  # where this file exists, the results are the command's own to renew

    def check(self) -> None:
        if self.path.exists() and not self.path.is_dir():
            raise SamnetError(f"--out names a folder, but {self.path} is a file")
        if self.overwrite or (self.journal and (self.path / self.journal).exists()):
            return
        if self.resume:
            raise SamnetError(f"{self.path} holds no runs to resume; drop --resume to start")
        if taken := [name for name in (METRICS, *self.results) if (self.path / name).exists()]:
            raise SamnetError(
                f"{self.path} already holds {taken[0]}. Choose another --out, or add --overwrite"
            )

    def clear(self) -> None:
        """So that a command that fails cannot seem to have finished."""
        for name in (METRICS, *self.results):
            (self.path / name).unlink(missing_ok=True)

    def write_text(self, name: str, text: str) -> None:
        write_atomically(self.path / name, f"{text}\n".encode())

    def write_metrics(self, metrics: Mapping[str, Any]) -> None:
        self.write_text(METRICS, json.dumps(metrics, indent=2))

    def write_csv(self, name: str, rows: Sequence[Mapping[str, Any]]) -> None:
        """Nested keys become columns such as test_rmse."""
        flat = [_flattened(row) for row in rows]
        text = io.StringIO()
        writer = csv.DictWriter(text, list(dict.fromkeys(key for row in flat for key in row)))
        writer.writeheader()
        writer.writerows(flat)
        write_atomically(self.path / name, text.getvalue().encode())


def _flattened(record: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat = {}
    for key, value in record.items():
        if isinstance(value, Mapping):
            flat.update(_flattened(value, f"{prefix}{key}_"))
        elif value is not None:
            flat[prefix + key] = value
    return flat


def medians(values: Sequence[Any]) -> Any:
    """The median of numbers, or key by key of records of numbers. None is left out."""
    values = [value for value in values if value is not None]
    if not values:
        return None
    if isinstance(values[0], Mapping):
        return {key: medians([value[key] for value in values]) for key in values[0]}
    middle = statistics.median(values)
    return float(f"{middle:.12g}") if isinstance(middle, float) else middle  # so that equals compare equal


def score_name(task: str) -> tuple[str, str]:
    """The key of the score that tables and plots show, and its label."""
    return ("accuracy", "accuracy") if task == "classification" else ("rmse", "RMSE")


def score_text(scores: Mapping[str, float] | None) -> str:
    if scores is None:
        return "-"
    return f"{scores['accuracy']:.1%}" if "accuracy" in scores else f"{scores['rmse']:.3g}"


def markdown_table(rows: Sequence[Sequence[str]]) -> str:
    """The first row is the header. Padded, so that it reads well in a terminal too."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths, strict=False))} |" for line in lines)
