"""Reading recordings from .npz files, and from the .ts files of the UEA and UCR archives."""

from collections import Counter
from pathlib import Path

import numpy as np

from samnet.data.cells.text import tidy
from samnet.data.cells.vocabulary import loose_key
from samnet.data.reading.files import file_errors, npz_arrays
from samnet.data.recordings.arrays import from_arrays
from samnet.data.recordings.samples import Recordings
from samnet.data.table import counted, listing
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
        arrays = npz_arrays(path, ("x", "y", "lengths"))
    return from_arrays(arrays["x"], arrays.get("y"), arrays.get("lengths"), str(path)), None


def _read_ts(path: Path) -> tuple[Recordings, Task | None]:
    header: dict[str, list[str]] = {}
    with path.open(encoding="utf-8-sig") as file:
        lines = ((n, line) for n, raw in enumerate(file, 1) if (line := raw.strip()) and line[0] not in "#%")
        for _, line in lines:
            if line.startswith("@"):
                key, *words = line.split()
                header[key.lower()] = words
                if "@data" in header:
                    break
        else:
            raise SamnetError(f"{path} has no @data line, so it is not a .ts file of the UEA or UCR archives")
        stated = {key for key, words in header.items() if words and words[0].lower() == "true"}
        if "@timestamps" in stated:
            raise SamnetError(f"{path} has time stamps, which are not read. Save evenly spaced values")
        task: Task | None = "regression" if "@targetlabel" in stated else None
        task = "classification" if "@classlabel" in stated else task
        classes = _Classes(header["@classlabel"][1:] if task == "classification" else [])
        samples, labels = [], []
        for number, line in lines:
            where, parts = f"{path}, line {number}", line.split(":")
            if line.startswith("@"):
                raise SamnetError(f"{where} starts a second header. Keep only the lines below its @data")
            if task:
                labels.append(classes.label(parts.pop().strip(), where))
                if not parts:
                    raise SamnetError(f"{where} does not end in a colon and a label")
            elif len(parts) > 1 and "," in parts[0] and "," not in parts[-1]:
                raise SamnetError(
                    f"{where} ends in a label, but neither @classLabel nor @targetLabel is true"
                )
            samples.append([_values(part, where) for part in parts])
            for size in header.get("@dimensions", [])[:1]:
                if size != str(len(parts)):
                    raise SamnetError(
                        f"{where} has {counted(len(parts), 'channel')}; @dimensions says {size}"
                    )
    return from_arrays(samples, np.array(labels) if task else None, source=str(path)), task


class _Classes:
    """The header's labels. Another spelling of one, such as UP for up or 1.0 for 1, is the same class."""

    def __init__(self, declared: list[str]) -> None:
        self._declared, self._exact = declared, {*declared, "?"}
        self._keys = Counter(map(loose_key, declared))
        self._first_spellings: dict[str, str] = {}

    def label(self, text: str, where: str) -> str:
        if self._keys[key := loose_key(text)] == 1:
            return self._first_spellings.setdefault(key, text)
        if self._declared and text not in self._exact:
            raise SamnetError(
                f"{where} does not end in a colon and one of the header's labels, which are "
                f"{listing(self._declared)}. It ends in {text[-30:]!r}"
            )
        return text


def _values(text: str, where: str) -> np.ndarray:
    cells = tidy(text).replace("?", "nan").split(",")
    try:
        return np.array(cells, np.float64)
    except ValueError as error:
        if not all(map(str.strip, cells)):
            raise SamnetError(f"{where} has an empty value. Write ? for a missing one") from None
        raise SamnetError(f"{where} holds something other than numbers: {str(error)[:100]}") from None
