"""The per-user cache: folders named after what they were built from, valid only once complete."""

import hashlib
import json
import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import platformdirs
from filelock import FileLock

from samnet.errors import SamnetError

COMPLETE = ".complete"


def root() -> Path:
    """The cache folder: $SAMNET_CACHE, or the platform's usual place."""
    folder = Path(os.environ.get("SAMNET_CACHE") or platformdirs.user_cache_dir("samnet"))
    folder = folder.expanduser().resolve()
    if any(character.isspace() for character in str(folder)):
        raise SamnetError(
            f"the cache folder '{folder}' has a space in its path, where Verilator cannot build; "
            "set SAMNET_CACHE to a folder without one"
        )
    return folder


def digest(key: object, files: Sequence[Path] = ()) -> str:
    """A short hash of `key` (anything JSON can hold, and paths) and of the files' names and contents."""
    contents = [(file.name, hashlib.sha256(file.read_bytes()).hexdigest()) for file in files]
    text = json.dumps([key, contents], sort_keys=True, default=os.fspath)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other processes out of `folder`. The system frees the lock if its holder dies."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        yield


def keyed_folder(name: str, key: object, build: Callable[[Path], None], files: Sequence[Path] = ()) -> Path:
    """The cache folder that `build` fills for this key and these files' contents, built at most once.

    `name` is a path inside the cache, such as "builds/icarus-core". `build` gets an empty folder at its
    final address. What a failed or killed build leaves behind is thrown away by the next call.
    """
    while True:
        stamp = digest(key, files)
        folder = root() / f"{name}-{stamp}"
        if (folder / COMPLETE).exists():
            return folder
        with locked(folder):
            if (folder / COMPLETE).exists():
                return folder
            if folder.exists():
                shutil.rmtree(folder)
            folder.mkdir()
            build(folder)
            # A file saved during the build must not leave its new contents under the old key.
            if digest(key, files) == stamp:
                (folder / COMPLETE).touch()
