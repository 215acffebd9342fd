"""How a training file was written. It is saved with the network, so that new rows are read the same way."""

from collections.abc import Collection
from dataclasses import asdict, dataclass
from typing import Any, Self

from samnet.data import stored
from samnet.data.cells.numbers import fitting_marks, parse_number
from samnet.data.cells.vocabulary import POINTS, AssumedMarks

_USUAL_MARK = {",": ".", ";": ","}  # by separator


@dataclass(frozen=True)
class FileFormat:
    separator: str = ""  # "" for arrays, and for a file of one column
    decimal_mark: str = ""  # "" if no cell showed it
    missing: tuple[str, ...] = ()  # the user's own marks
    skip_rows: int = 0
    unit_rows: int = 0  # below the header

    @property
    def missing_values(self) -> list[float]:
        """The marks that are numbers, which match by value: -200 also stands for -200.0."""
        return [parse_number(text, marks[0]) for text in self.missing if (marks := fitting_marks(text))]

    def assumed_marks(self, proven: set[str], separator: str) -> AssumedMarks:
        """For a file with this separator whose cells prove these marks. Its own proof outranks training's."""
        if proven == {"."} or (proven == {","} and separator != ","):
            return dict.fromkeys(".,", *proven)
        if (mark := self.decimal_mark) and not proven:
            # Another separator shows that another program wrote the file, perhaps with its own mark.
            trusted = separator == self.separator or _USUAL_MARK.get(separator, mark) == mark
            return dict.fromkeys(".,", mark) if trusted else {}
        return {} if separator == ";" or proven == {","} else POINTS

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"missing": list(self.missing)}

    @classmethod
    def from_dict(cls, record: Any) -> Self:
        separator, mark = (stored.field(record, key, str) for key in ("separator", "decimal_mark"))
        skip_rows, unit_rows = (stored.field(record, key, int) for key in ("skip_rows", "unit_rows"))
        stored.require(mark in ("", ".", ",") and min(skip_rows, unit_rows) >= 0, "'format'")
        return cls(separator, mark, stored.texts(record, "missing"), skip_rows, unit_rows)


@dataclass(frozen=True)
class Expected:
    """What is known of a file before it is read, from the options or from training."""

    format: FileFormat = FileFormat()
    names: Collection[str] = ()  # a row that holds these is the header
    text: Collection[str] = ()  # the columns whose cells keep their spelling; with none, the last
    categories: Collection[str] = ()  # a row that holds one of these is no header
    skip_rows: int = 0
    every_row: bool = False  # keep rows of empty cells, so that answers stay in line with the rows
