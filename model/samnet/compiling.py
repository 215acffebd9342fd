"""Numba's compiler, with its cache in a place that can be written."""

import os
import stat
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba


def cached_njit(function: Callable[..., Any], **options: Any) -> Any:
    """Numba caches beside the source or in the home folder, and raises if it can write to neither."""
    with suppress(RuntimeError):
        return numba.njit(cache=True, **options)(function)
    with suppress(RuntimeError, OSError):
        numba.config.CACHE_DIR = str(_private_folder())  # type: ignore[attr-defined]
        return numba.njit(cache=True, **options)(function)
    return numba.njit(**options)(function)


def _private_folder() -> Path:
    """The cache holds code, so nobody else may have made this folder or be able to write to it."""
    folder = Path(tempfile.gettempdir(), f"samnet-numba-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    status = folder.lstat()
    if not stat.S_ISDIR(status.st_mode) or status.st_uid != os.getuid() or status.st_mode & 0o022:
        raise PermissionError(folder)
    return folder
