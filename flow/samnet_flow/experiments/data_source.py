"""A user's data and the options for reading it, in a form that can travel to another machine."""

import hashlib
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from samnet.data import BUILTIN_NAMES, Dataset, load_dataset
from samnet.errors import SamnetError
from samnet_flow.tools.cache import digest


@dataclass(frozen=True)
class FileCopy:
    name: str
    contents: bytes = field(repr=False)

    @classmethod
    def of(cls, path: Path) -> Self:
        return cls(path.name, path.read_bytes())

    def write(self, folder: Path) -> Path:
        folder.mkdir()
        (folder / self.name).write_bytes(self.contents)
        return folder / self.name


@dataclass(frozen=True)
class DataSource:
    """Holds the files and not their rows, because each seed splits and scales them in its own way."""

    data: str | FileCopy
    test: FileCopy | None = None
    options: tuple[tuple[str, Any], ...] = ()  # keywords of load_dataset

    @classmethod
    def read(cls, data: str, test: Path | None, options: Mapping[str, Any]) -> tuple[Self, Dataset]:
        """Also returns the split of seed 0, read in place so that its notes and errors name real files."""
        dataset = load_dataset(data, test=test, **options)
        copy = data.lower() if data.lower() in BUILTIN_NAMES else FileCopy.of(Path(data))
        return cls(copy, FileCopy.of(test) if test else None, tuple(options.items())), dataset

    @property
    def name(self) -> str:
        return self.data if isinstance(self.data, str) else self.data.name

    def fingerprint(self) -> str:
        """Of the contents and options. Files may be moved or renamed."""
        files = [
            hashlib.sha256(file.contents).hexdigest() if isinstance(file, FileCopy) else file
            for file in (self.data, self.test)
        ]
        return digest([files, dict(self.options)])

    def split(self, seed: int) -> Dataset:
        """As `samnet train --seed` reads it."""
        return _split(self, seed)


@lru_cache(maxsize=1)  # runs are handed out seed by seed
def _split(source: DataSource, seed: int) -> Dataset:
    with TemporaryDirectory(prefix="samnet-") as temporary:
        data_folder, test_folder = Path(temporary, "data"), Path(temporary, "test")
        data = source.data if isinstance(source.data, str) else source.data.write(data_folder)
        test = source.test.write(test_folder) if source.test else None
        try:
            return load_dataset(data, test=test, seed=seed, **dict(source.options))
        except SamnetError as error:
            message = str(error).replace(f"{data_folder}{os.sep}", "").replace(f"{test_folder}{os.sep}", "")
            raise SamnetError(f"with the split of seed {seed}: {message}") from None
