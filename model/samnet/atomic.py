"""Writing a file so that readers see the old contents or the new, never a part."""

import os
from pathlib import Path


def write_atomically(path: Path, contents: bytes) -> None:
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            file.write(contents)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
