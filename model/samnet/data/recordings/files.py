"""Reading recordings from .npz files, and from the .ts files of the UEA and UCR archives."""

from pathlib import Path

import numpy as np

from samnet.data.reading.files import file_errors, npz_arrays
from samnet.data.recordings.arrays import from_arrays
from samnet.data.recordings.samples import Recordings
from samnet.data.table import counted
from samnet.data.targets import Task
from samnet.errors import SamnetError

SUFFIXES = (".npz", ".ts")


def read_recordings(path: str | Path) -> tuple[Recordings, Task | None]:
    """Also returns the task, if the file states it."""
    path = Path(path)
    with file_errors(path):
        if path.suffix.lower() not in SUFFIXES:
            raise SamnetError(
                f"{path}: whole sequences are read from .npz and .ts files. "
                "A log with one row a moment needs a network trained with --window"
            )
        if path.suffix.lower() == ".ts":
            return _read_ts(path)
        try:
            arrays = npz_arrays(path, ("x", "y", "lengths"))
        except SamnetError as error:
            advice = "x cannot be ragged: pad unequal samples to one length, and add an array lengths"
            raise SamnetError(f"{error}. {advice}") if "Object arrays" in str(error) else error from None
    return from_arrays(arrays["x"], arrays.get("y"), arrays.get("lengths"), str(path)), None


def _read_ts(path: Path) -> tuple[Recordings, Task | None]:
    header: dict[str, list[str]] = {}
    with path.open(encoding="utf-8-sig") as file:
        lines = ((n, line) for n, raw in enumerate(file, 1) if (line := raw.strip()) and line[0] not in "#%")
        for _, line in lines:
            if line.startswith("@"):
                key, *words = line.split()
                header[key.lower()] = [word.lower() for word in words]
                if "@data" in header:
                    break
        else:
            raise SamnetError(f"{path} has no @data line, so it is not a .ts file of the UEA or UCR archives")
        stated = {key for key, words in header.items() if words[:1] == ["true"]}
        if "@timestamps" in stated:
            raise SamnetError(f"{path} has time stamps, which are not read. Save evenly spaced values")
        task: Task | None = "regression" if "@targetlabel" in stated else None
        task = "classification" if "@classlabel" in stated else task
        classes = header["@classlabel"][1:] if task == "classification" else []
        samples, labels = [], []
        for number, line in lines:
            where, parts = f"{path}, line {number}", line.split(":")
            if task:
                labels.append(parts.pop().strip())
                if not parts or (classes and labels[-1].lower() not in (*classes, "?")):
                    raise SamnetError(f"{where} does not end in a colon and one of the header's labels")
            samples.append([_values(part, where) for part in parts])
            for size in header.get("@dimensions", [])[:1]:
                if size != str(len(parts)):
                    raise SamnetError(
                        f"{where} has {counted(len(parts), 'channel')}; @dimensions says {size}"
                    )
    return from_arrays(samples, np.array(labels) if task else None, source=str(path)), task


def _values(text: str, where: str) -> np.ndarray:
    try:
        return np.array(text.replace("?", "nan").split(","), np.float64)
    except ValueError as error:
        raise SamnetError(f"{where} holds something other than numbers: {str(error)[:100]}") from None
