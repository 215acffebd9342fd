"""Numba's compiler, with its cache in a place that can be written."""

import os
import stat
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache


def cached_njit(function: Callable[..., Any], **options: Any) -> Any:
    """Numba caches beside the source or in the home folder, and raises if it can write to neither."""
    with suppress(RuntimeError):
        return _cached(function, options)
    with suppress(RuntimeError, OSError):
        numba.config.CACHE_DIR = str(_private_folder())  # type: ignore[attr-defined]
        return _cached(function, options)
    return numba.njit(**options)(function)


def _cached(function: Callable[..., Any], options: dict[str, Any]) -> Any:
    compiled: Any = numba.njit(cache=True, **options)(function)
    if options.get("_nrt") is False and hasattr(compiled, "_cache"):  # NUMBA_DISABLE_JIT gives it none
        compiled._cache = _StandaloneCache(function)
    return compiled


class _StandaloneCache(FunctionCache):
    """For code that allocates nothing, and so needs none of Numba's run-time library.

    Numba's own cache first sets up the whole compiler and imports SciPy, which is half of a short command.
    """

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        with suppress(OSError):
            return self._load_overload(sig, target_context)


def _private_folder() -> Path:
    """The cache holds code, so nobody else may have made this folder or be able to write to it."""
    folder = Path(tempfile.gettempdir(), f"samnet-numba-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    status = folder.lstat()
    if not stat.S_ISDIR(status.st_mode) or status.st_uid != os.getuid() or status.st_mode & 0o022:
        raise PermissionError(folder)
    return folder
