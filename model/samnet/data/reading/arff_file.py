"""Weka's ARFF files, read by liac-arff."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from samnet.data.limits import check_limits
from samnet.data.table import Table, Text, column_names
from samnet.errors import SamnetError

# The library has no dates. As strings they are read like the dates of any other file.
_DATE_TYPE = re.compile(r"""(?im)^(\s*@attribute\s+(?:'[^']*'|"[^"]*"|\S+)\s+)date\b.*""")


def read_arff(path: Path) -> Table:
    import arff

    text = _DATE_TYPE.sub(r"\1string", path.read_text("utf-8-sig"))
    text = re.sub(r"(?im)^\s*(@relation|@attribute)\s+", r"\1 ", text)  # it also needs a space here
    rows: list[list[Any]] = []
    try:
        contents = arff.loads(text, return_type=arff.DENSE_GEN)
        attributes = contents["attributes"]
        for row in contents["data"]:
            rows.append(row)
            check_limits(str(path), rows=len(rows), columns=len(row), cells=len(rows) * len(row))
    except SamnetError:
        raise
    except (arff.ArffException, ValueError, IndexError) as error:
        # The library does not know its line among the data, and str(error) fails on a cell with a % in it.
        line = getattr(error, "line", -1)
        where = f"line {line}" if line > 0 else f"data row {len(rows) + 1}"
        cause = (getattr(error, "message", None) or str(error)).replace("line %d", where)
        raise SamnetError(f"{path} cannot be read as ARFF: {cause[:200]}") from None
    if not rows:
        raise SamnetError(f"{path} has a header but no rows of values")
    columns = tuple(
        np.array(cells, np.float64)
        if kind in ("NUMERIC", "REAL", "INTEGER")
        else Text.of((cell or "" for cell in cells), is_category=kind != "STRING")
        for (_, kind), cells in zip(attributes, zip(*rows, strict=True), strict=True)
    )
    names = column_names([name for name, _ in attributes], str(path))
    return Table(str(path), names, columns, np.arange(1, len(rows) + 1), has_header=True)
