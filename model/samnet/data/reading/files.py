"""Reading a user's file into a table."""

import csv
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError
from typing import IO

import numpy as np

from samnet.data.cells.text import fold
from samnet.data.limits import check_limits
from samnet.data.reading.arff_file import read_arff
from samnet.data.reading.delimited import read_delimited
from samnet.data.reading.file_format import Expected, FileFormat
from samnet.data.table import Table, Text, listing
from samnet.errors import SamnetError

_OTHER_FORMATS = {".xlsx", ".xls", ".ods", ".parquet", ".json", ".npy", ".gz", ".zip", ".mat", ".pkl"}
_TOTALS = {"total", "totals", "sum", "grand total"}
_DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, MemoryError, TokenError)


def read_table(
    path: str | Path, targets: Collection[str] = (), *, missing: Collection[str] = (), skip_rows: int = 0
) -> Table:
    """Read a text, ARFF or .npz file. The columns named in `targets` keep the spelling of their cells."""
    return read_file(
        path, Expected(FileFormat(missing=tuple(missing)), targets, targets, skip_rows=skip_rows)
    )


def read_file(path: str | Path, expected: Expected) -> Table:
    path = Path(path)
    suffix = path.suffix.lower()
    if expected.skip_rows < 0:
        raise SamnetError(f"--skip-rows takes 0 or more, not {expected.skip_rows}")
    if expected.skip_rows and suffix in (".npz", ".arff"):
        raise SamnetError(f"--skip-rows does not apply to {path}: its rows have no title above them")
    with file_errors(path):
        if suffix in _OTHER_FORMATS:
            raise SamnetError(f"{path}: {suffix} files are not read. Save the data as .csv, .tsv or .npz")
        if suffix == ".ts":
            raise SamnetError(f"{path} holds sequences, and the rows of a table or a log are needed here")
        if suffix == ".npz":
            table = _read_npz(path)
        else:
            table = read_arff(path) if suffix == ".arff" else read_delimited(path, expected)
    _refuse_totals(table)
    _refuse_second_header(table)
    return table.with_missing(expected.format.missing)


@contextmanager
def file_errors(path: Path) -> Iterator[None]:
    """Refuses a file that is too large, and names the cause when one cannot be read."""
    try:
        check_limits(str(path), bytes=path.stat().st_size)
        yield
    except UnicodeDecodeError:
        raise SamnetError(f"{path} is not UTF-8 text. Save it as 'CSV UTF-8'") from None
    except csv.Error as error:
        raise SamnetError(f"{path} cannot be read as CSV: {error}") from None
    except OSError as error:
        raise SamnetError(f"cannot read {path}: {error.strerror or error}") from None


def _refuse_totals(table: Table) -> None:
    for position, column in enumerate(table.columns):
        if not isinstance(column, Text) or len(table) < 3:
            continue
        last = column.index == column.index[-1]
        if last.sum() == 1 and fold(column.vocabulary.spellings[column.index[-1]]).rstrip(":") in _TOTALS:
            for other in table.columns:
                values = other.vocabulary.numbers[0][other.index] if isinstance(other, Text) else other
                if values[-1] and np.isclose(np.nansum(values[:-1]), values[-1], rtol=1e-3):
                    table.refuse(position, last, "marks a row of totals, which is no sample. Remove the row")


def _refuse_second_header(table: Table) -> None:
    """Near the top of a file, it makes the first header look like a row of values too."""
    named = [i for i, name in enumerate(table.names) if name != f"column{i + 1}" or not table.has_header]
    texts = {i: column for i in named if isinstance(column := table.columns[i], Text)}
    if len(named) < 2 or len(texts) < len(named):
        return
    repeats, heads_values = np.arange(len(table)) >= (not table.has_header), table.has_header
    for i, column in texts.items():
        name = table.names[i] if table.has_header else column.vocabulary.tidied[column.index[0]]
        repeats &= column.vocabulary.among({name, f"\ufeff{name}"})[column.index]
        if not repeats.any():
            return
        heads_values |= name.isidentifier() and not table.missing(i)[0] and table.kind(i) != "category"
    if heads_values:
        raise SamnetError(
            f"{table.source}, row {table.row_numbers[repeats.argmax()]} repeats the header, as when files "
            "are joined or a logger starts again. Remove the row"
        )


def _read_npz(path: Path) -> Table:
    arrays = npz_arrays(path, ("x", "y"))
    for array in arrays.values():
        columns = int(np.prod(array.shape[1:]))
        check_limits(str(path), rows=array.size // max(columns, 1), columns=columns, cells=array.size)
    return Table.from_arrays(arrays["x"], arrays.get("y"), str(path))


def npz_arrays(path: Path, names: Collection[str]) -> dict[str, np.ndarray]:
    """Those of the named arrays that the file has. It must have x."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = {m.filename.lower().removesuffix(".npy"): m for m in archive.infolist()}
            if "x" not in members:
                raise SamnetError(f"{path} needs arrays x and y; it has {listing(list(members)) or 'none'}")
            wanted = {name: members[name] for name in names if name in members}
            check_limits(str(path), bytes=sum(member.file_size for member in wanted.values()))
            return {name: _npz_array(archive.open(member), name, path) for name, member in wanted.items()}
    except SamnetError:
        raise
    except _DAMAGED as error:
        raise SamnetError(f"{path} is damaged, or is not an .npz file of plain arrays: {error}") from None


def _npz_array(file: IO[bytes], name: str, path: Path) -> np.ndarray:
    try:
        return np.lib.format.read_array(file, allow_pickle=False)
    except ValueError as error:
        if "Object arrays" not in str(error):
            raise
    advice = "Save it as numbers, or as text with y.astype(str)"
    if name == "x":
        advice = (
            "Save it as numbers. x cannot be ragged: pad sequences to one length, and add an array lengths"
        )
    raise SamnetError(f"{path}: {name} holds Python objects, and only plain arrays are read. {advice}")
