"""Reading a user's file into a table."""

import zipfile
import zlib
from collections.abc import Collection
from pathlib import Path
from tokenize import TokenError

import numpy as np

from samnet.data.limits import check_limits
from samnet.data.table import Table, listing
from samnet.errors import SamnetError

_OTHER_FORMATS = {".xlsx", ".xls", ".ods", ".parquet", ".json", ".npy", ".gz", ".zip", ".mat", ".pkl"}
_DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, MemoryError, TokenError)


def read_table(path: str | Path, targets: Collection[str] = ()) -> Table:
    """Read a CSV, TSV or .npz file. The columns named in `targets` keep the spelling of their cells."""
    path = Path(path)
    suffix = path.suffix.lower()
    try:
        check_limits(str(path), bytes=path.stat().st_size)
        if suffix in _OTHER_FORMATS:
            raise SamnetError(f"{path}: {suffix} files are not read. Save the data as .csv, .tsv or .npz")
        if suffix == ".npz":
            return _read_npz(path)
        from samnet.data.delimited import read_delimited  # DuckDB is slow to import

        return read_delimited(path, targets)
    except OSError as error:
        raise SamnetError(f"cannot read {path}: {error.strerror or error}") from None


def _read_npz(path: Path) -> Table:
    try:
        with zipfile.ZipFile(path) as archive:
            members = {m.filename.lower().removesuffix(".npy"): m for m in archive.infolist()}
            if "x" not in members:
                raise SamnetError(f"{path} needs arrays x and y; it has {listing(list(members)) or 'none'}")
            wanted = [members[name] for name in ("x", "y") if name in members]
            check_limits(str(path), bytes=sum(member.file_size for member in wanted))
            x, *y = (np.lib.format.read_array(archive.open(m), allow_pickle=False) for m in wanted)
            for array in (x, *y):
                columns = int(np.prod(array.shape[1:]))
                check_limits(str(path), rows=array.size // max(columns, 1), columns=columns, cells=array.size)
            return Table.from_arrays(x, y[0] if y else None, str(path))
    except SamnetError:
        raise
    except _DAMAGED as error:
        raise SamnetError(f"{path} is damaged, or is not an .npz file of plain arrays: {error}") from None
