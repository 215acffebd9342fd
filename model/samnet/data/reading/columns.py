"""From rows of text to columns. NumPy converts the plain numbers that fill most files."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import count
from typing import NamedTuple, Self

import numpy as np

from samnet.data.cells.numbers import fitting_marks, proven_marks
from samnet.data.cells.text import MISSING
from samnet.data.cells.vocabulary import Vocabulary, loose_key
from samnet.data.reading.file_format import FileFormat
from samnet.data.table import Text

NO_SEPARATOR, _LINE_BREAK = "\x1f", "\x1e"  # control characters that no table holds

Columns = tuple[np.ndarray | Text, ...]


class Block(NamedTuple):
    """Rows as lines without quotes."""

    numbers: Sequence[int]
    lines: list[str]
    separator: str

    @classmethod
    def of(cls, numbers: list[int], rows: list[list[str]]) -> Self:
        lines = [NO_SEPARATOR.join(row).replace("\n", _LINE_BREAK) + "\n" for row in rows]
        return cls(numbers, [line if line != "\n" else " \n" for line in lines], NO_SEPARATOR)

    def load(self, columns: list[int], dtype: type) -> np.ndarray:
        return np.loadtxt(
            self.lines, dtype, comments=None, delimiter=self.separator, usecols=columns, ndmin=2
        )

    def with_gaps_as_nan(self, gaps: set[str]) -> Self:
        edge = self.separator
        text = edge + "".join(self.lines).removesuffix("\n").replace("\n", f"{edge}\n{edge}") + edge
        for gap in 2 * [*gaps]:  # twice, as neighbours share a separator
            text = text.replace(f"{edge}{gap}{edge}", f"{edge}nan{edge}")
        return self._replace(lines=text[1:-1].split(f"{edge}\n{edge}"))


class ColumnReader:
    """A column with any other cell is kept as text, and its vocabulary says what the cells mean."""

    def __init__(
        self, sample: list[list[str]], width: int, text: set[int], trained: FileFormat, separator: str
    ) -> None:
        self._width, self._trained, self._separator = width, trained, separator
        cells = [{row[i] for row in sample if i < len(row)} for i in range(width)]
        everything = set().union(*cells)
        self._gaps = MISSING | {mark for mark in trained.missing if not fitting_marks(mark)}
        self._common_gaps = {"", *(self._gaps & everything)}
        self._proven = proven_marks(everything)
        self._text = text | {i for i in range(width) if _may_be_codes(cells[i], len(sample))}

    @property
    def decimal_mark(self) -> str:
        return min(self._proven) if len(self._proven) == 1 else ""

    def read(self, blocks: Callable[[], Iterator[Block]], most_rows: int) -> tuple[Columns, np.ndarray]:
        """The columns and the rows' numbers. It reads again if late rows show how to read early ones."""
        while True:
            self._marks = self._trained.assumed_marks(self._proven, self._separator)
            if found := self._read_once(blocks(), most_rows):
                texts = (column.vocabulary.tidied for column in found[0] if isinstance(column, Text))
                news = "," if self._marks.get(".") == "." else ".,"
                late = (cell for cells in texts for cell in cells if news[0] in cell or news[-1] in cell)
                if self._proven or not (proven := proven_marks(late)):
                    return found
                self._proven = proven
                if self._trained.assumed_marks(proven, self._separator) == self._marks:
                    return found

    def _read_once(self, blocks: Iterator[Block], most_rows: int) -> tuple[Columns, np.ndarray] | None:
        row_numbers, end, whole = np.empty(most_rows, np.int64), 0, True
        numeric: list[int] = []
        matrix = np.empty((0, 0))
        seen: dict[int, defaultdict[str, int]] = defaultdict(lambda: defaultdict(count().__next__))
        indices: dict[int, list[np.ndarray]] = defaultdict(list)
        for block in blocks:
            tried = [i for i in range(self._width) if i not in self._text]
            values = self._numbers(block, tried)
            if not end:
                numeric = [i for i in tried if i not in self._text]
                matrix = np.empty((len(numeric), most_rows), np.uint8)  # images stay bytes
            start, end = end, end + len(block.numbers)
            whole &= values.shape[1] == len(numeric)
            if not whole:
                continue  # to find every other column that turns into text
            row_numbers[start:end] = block.numbers
            if matrix.dtype == np.uint8 and not (np.clip(values, 0, 255).round() == values).all():
                done, matrix = matrix[:, :start], np.empty(matrix.shape)
                matrix[:, :start] = done
            matrix[:, start:end] = values.T
            if text := sorted(self._text):
                for i, cells in zip(text, block.load(text, object).T.tolist(), strict=True):
                    indices[i].append(np.fromiter(map(seen[i].__getitem__, cells), np.int32, len(cells)))
        if not whole:
            return None
        columns: dict[int, np.ndarray | Text] = dict(zip(numeric, matrix[:, :end], strict=True))
        for i, parts in indices.items():
            spellings = [cell.replace(_LINE_BREAK, "\n") for cell in seen[i]]
            columns[i] = Text(Vocabulary(spellings, self._marks), np.concatenate(parts))
        return tuple(columns[i] for i in sorted(columns)), row_numbers[:end]

    def _numbers(self, block: Block, columns: list[int]) -> np.ndarray:
        """Rows × those of the columns that hold plain numbers. The others are noted as text."""
        if not columns:
            return np.empty((len(block.numbers), 0))
        if (mark := self._marks.get(".")) != ".":
            lines = [line.replace(".", "!") for line in block.lines]  # no longer a plain number
            swaps = mark == "," and block.separator != ","
            block = block._replace(lines=[line.replace(",", ".") for line in lines] if swaps else lines)
        with suppress(ValueError):
            return block.load(columns, float)
        with suppress(ValueError):
            return block.with_gaps_as_nan(self._common_gaps).load(columns, float)
        found = []
        for i, cells in zip(columns, block.load(columns, object).T.tolist(), strict=True):
            try:
                lines = ["nan" if cell.strip() in self._gaps else cell for cell in cells]
                found.append(Block((), lines, NO_SEPARATOR).load([0], float)[:, 0])
            except ValueError:
                self._text.add(i)
        return np.array(found).reshape(len(found), len(block.numbers)).T


def _may_be_codes(cells: set[str], rows: int) -> bool:
    """Whether a column of few values spells one number in two ways, as with versions 1.1 and 1.10."""
    return 2 * len(cells) <= rows and len({*map(loose_key, cells)}) < len(cells)
