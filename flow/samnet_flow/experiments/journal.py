"""Finished runs, one line of JSON each, kept safe from the moment they arrive."""

import json
import os
from pathlib import Path
from typing import Any

from samnet.atomic import write_atomically
from samnet.errors import SamnetError

Run = dict[str, Any]

_KEYS = {"point", "data", "recipe", "result"}


def read(path: Path) -> list[Run]:
    """An unfinished last line, as a power cut leaves it, is no run."""
    *lines, _ = path.read_bytes().split(b"\n") if path.exists() else [b""]
    runs = []
    for number, line in enumerate(lines, 1):
        try:
            run = json.loads(line)
        except ValueError:
            run = None
        if not (isinstance(run, dict) and run.keys() >= _KEYS and isinstance(run["point"], dict)):
            raise SamnetError(
                f"{path}, line {number}, is not a saved run. Delete that line, or add --overwrite"
            )
        runs.append(run)
    return runs


def rewrite(path: Path, runs: list[Run]) -> None:
    write_atomically(path, b"".join(map(_line, runs)))


def append(path: Path, run: Run) -> None:
    with path.open("ab") as file:
        file.write(_line(run))
        file.flush()
        os.fsync(file.fileno())


def _line(run: Run) -> bytes:
    return f"{json.dumps(run)}\n".encode()
