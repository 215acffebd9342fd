"""Tables and sensor logs of the kinds and sizes that users bring, for benchmarks/commands.py."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np


def measurements(rows: int, columns: int, classes: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """A cloud of points around a centre for each class."""
    random = np.random.default_rng(seed)
    labels = random.permutation(rows) % classes
    return random.normal(size=(classes, columns))[labels] + random.normal(size=(rows, columns)), labels


def write_table(
    path: Path, seed: int, rows: int, numbers: int, texts: int = 0, categories: int = 5, classes: int = 3
) -> None:
    """A table with text also has an ID, a date and some empty cells, as an export from a database would."""
    x, labels = measurements(rows, numbers + texts, classes, seed)
    columns = {f"value{n}": x[:, n].round(3).astype(str) for n in range(numbers)}
    for n, values in enumerate(x.T[numbers:]):
        columns[f"kind{n}"] = np.char.add("k", (values.argsort().argsort() * categories // rows).astype(str))
    if texts:
        days = np.random.default_rng(seed).integers(1500, size=rows)
        columns["day"] = (np.datetime64("2020-01-01") + days).astype(str)
        columns["id"] = np.char.add("order-", np.arange(rows).astype(str))
        columns["value0"][::50] = ""
    _write(path, columns | {"label": np.char.add("c", labels.astype(str))})


def write_log(path: Path, seed: int, rows: int, runs: int) -> None:
    """Three channels at 100 Hz with time stamps. Each run hums at the pitch of its state."""
    moments = np.arange(rows)
    run = moments * runs // rows
    noise = np.random.default_rng(seed).normal(0, 0.3, (3, rows))
    x, y, z = (np.sin(moments * (0.2 + 0.3 * (run % 3)) + np.arange(3)[:, None]) + noise).round(3).astype(str)
    time = (np.datetime64("2025-03-01T08:00:00.000") + 10 * moments).astype(str)
    state = np.array(["idle", "normal", "worn"])[run % 3]
    _write(path, {"time": time, "run": run.astype(str), "x": x, "y": y, "z": z, "state": state})


def _write(path: Path, columns: dict[str, np.ndarray]) -> None:
    rows: Iterable[Iterable[str]] = zip(*(column.tolist() for column in columns.values()), strict=True)
    with path.open("w") as file:
        print(*columns, sep=",", file=file)
        file.writelines(",".join(row) + "\n" for row in rows)
