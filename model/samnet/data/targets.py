"""From target columns to what the network is taught, and from its outputs back to the user's terms."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np

from samnet.data import stored
from samnet.data.cells.numbers import parse_number
from samnet.data.cells.vocabulary import loose_key
from samnet.data.limits import check_limits
from samnet.data.ranges import Bends, Range, corners, fit_target, interpolate
from samnet.data.table import Table, counted, target_table
from samnet.errors import SamnetError

Task = Literal["regression", "classification"]


@dataclass(frozen=True)
class TargetScaling(ABC):
    """Methods take a table, whose target columns are found by name, or an array of the targets alone."""

    task: ClassVar[Task]
    names: tuple[str, ...]

    @staticmethod
    def fit(train: Table | np.ndarray, task: Task, names: Sequence[str] = ()) -> TargetScaling:
        table = _as_table(train)
        positions = table.find(names or table.names)
        if task == "regression":
            return RegressionScaling.of(table, positions)
        (position,) = positions
        return ClassScaling.of(table, position)

    @staticmethod
    def from_dict(record: Any) -> TargetScaling:
        if stored.field(record, "task", str) == "classification":
            return ClassScaling((stored.field(record, "name", str),), stored.categories(record, "labels"))
        columns = stored.field(record, "columns", list)
        stored.require(record["task"] == "regression" and len(columns) > 0, "targets")
        names = tuple(stored.field(column, "name", str) for column in columns)
        return RegressionScaling.over(names, [Range(*stored.bounds(c), stored.bends(c)) for c in columns])

    @property
    @abstractmethod
    def width(self) -> int:
        """The number of values or classes."""

    @abstractmethod
    def transform(self, rows: Table | np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def inverse(self, outputs: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def to_dict(self) -> dict[str, Any]: ...

    def _locate(self, rows: Table | np.ndarray) -> tuple[Table, list[int]]:
        table = _as_table(rows)
        if table is rows:
            return table, table.find(self.names)
        if len(table.names) != len(self.names):
            raise SamnetError(f"y has {counted(len(table.names), 'column')}; training had {len(self.names)}")
        return table, list(range(len(self.names)))


@dataclass(frozen=True)
class RegressionScaling(TargetScaling):
    task = "regression"
    ranges: tuple[tuple[float, float], ...]  # for each target, the values that map to 0 and 1
    bends: tuple[Bends, ...] = ()  # for each target, if any has them

    @classmethod
    def of(cls, table: Table, positions: list[int]) -> RegressionScaling:
        return cls.over(
            [table.names[i] for i in positions], [fit_target(_complete(table, i)) for i in positions]
        )

    @classmethod
    def over(cls, names: Sequence[str], scales: Sequence[Range]) -> RegressionScaling:
        bends = tuple(scale.bends for scale in scales)
        return cls(
            tuple(names), tuple((scale.low, scale.high) for scale in scales), bends if any(bends) else ()
        )

    @property
    def scales(self) -> list[Range]:
        return [Range(*ends, self.bends[n] if self.bends else ()) for n, ends in enumerate(self.ranges)]

    @property
    def width(self) -> int:
        return len(self.names)

    def values(self, rows: Table | np.ndarray) -> np.ndarray:
        """Rows × targets in the data's units, neither clipped nor rounded, to measure errors against."""
        table, positions = self._locate(rows)
        return np.column_stack([_complete(table, i) for i in positions]).astype(np.float64)

    def transform(self, rows: Table | np.ndarray) -> np.ndarray:
        """Rows × targets in [0, 1]."""
        pairs = zip(self.values(rows).T, self.scales, strict=True)
        return np.column_stack([interpolate(values, *corners(scale)) for values, scale in pairs])

    def inverse(self, outputs: np.ndarray) -> np.ndarray:
        """From rows × targets in [0, 1] to the data's units."""
        low, high = np.array(self.ranges).T
        units = np.asarray(outputs, dtype=np.float64)
        values = low + units * (high - low)
        for n, scale in enumerate(self.scales):
            if scale.bends:
                values[..., n] = interpolate(units[..., n], *corners(scale)[::-1])
        return values

    def to_dict(self) -> dict[str, Any]:
        columns = [
            {"name": name, "low": scale.low, "high": scale.high, **stored.bends_record(scale.bends)}
            for name, scale in zip(self.names, self.scales, strict=True)
        ]
        return {"task": self.task, "columns": columns}


@dataclass(frozen=True)
class ClassScaling(TargetScaling):
    task = "classification"
    labels: tuple[str, ...]

    @classmethod
    def of(cls, table: Table, position: int) -> ClassScaling:
        table.refuse(position, table.missing(position), "is a missing target")
        labels, _ = table.categories(position)
        check_limits(f"the target {table.names[position]!r}", classes=len(labels))
        return cls((table.names[position],), tuple(sorted(labels, key=_label_order)))

    @property
    def width(self) -> int:
        return len(self.labels)

    def transform(self, rows: Table | np.ndarray) -> np.ndarray:
        """Each row's class index, or -1 for a label that training did not have."""
        table, (position,) = self._locate(rows)
        return table.lookup(position, self.labels, missing=-1)

    def inverse(self, outputs: np.ndarray) -> np.ndarray:
        """From class indices to labels, as the training file spelled them."""
        return np.array(self.labels, dtype=object)[outputs]

    def to_dict(self) -> dict[str, Any]:
        return {"task": self.task, "name": self.names[0], "labels": list(self.labels)}


def _as_table(rows: Table | np.ndarray) -> Table:
    return rows if isinstance(rows, Table) else target_table(rows, len(rows), "the data")


def _complete(table: Table, position: int) -> np.ndarray:
    table.refuse(position, table.missing(position), "is a missing target")
    return table.numbers(position)


def _label_order(label: str) -> tuple[float, str, str]:
    key = loose_key(label)
    value = parse_number(key, ".")
    return (np.inf if np.isnan(value) else value), key, label
