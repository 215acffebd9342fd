"""Which spellings in a column are one category. They stay apart unless the data shows a slip."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from samnet.data.cells.text import tidy
from samnet.data.cells.vocabulary import is_plain_word, loose_key
from samnet.data.table import Table, Text

NA_SPELLINGS = frozenset({"NA", "na"})

_ANSWERS = {"yes", "no", "true", "false", "on", "off", "ok", "bad", "good", "pass", "fail", "low", "high"}
_MOST_SPELLINGS = 5000  # a column with more holds no categories
_MOST_CODES = 30  # a column of more numbers holds measurements
_MOST_COMPARED = 200  # rows of each spelling, and other columns
_SURE = 3.5  # standard errors


def with_na_as_category(
    table: Table, targets: list[int], ignored: Collection[int], notes: list[str]
) -> Table:
    """NA is also North America and Namibia. As an input it is harmless; as a class it must be among codes."""
    for position, column in enumerate(table.columns):
        if position in ignored or not isinstance(column, Text):
            continue
        for word in sorted(NA_SPELLINGS.intersection(column.vocabulary.tidied) - {*table.format.missing}):
            if table.kind(position) != "category":
                break
            name, (others, _) = table.names[position], table.categories(position)
            code = re.compile("[A-Z]{2,5}" if word == "NA" else "[a-z]{2,5}")
            codes = [other for other in others if code.fullmatch(other) and other.lower() not in _ANSWERS]
            if position not in targets or 2 * len(codes) > len(others):
                table = table.with_words(position, [word])
                notes.append(f"{name!r}: {word!r} is a category; if it is a gap, give --missing {word}")
    return table


def settle_spellings(
    table: Table,
    targets: list[int],
    ignored: Collection[int],
    notes: list[str],
    trained: Mapping[int, Collection[str]] | None = None,
) -> Table:
    """`trained` holds a network's categories by position. They all stay, and no other column changes."""
    changed: dict[int, np.ndarray | Text] = {}
    ignored = set(ignored)
    compared = [i for i in dict.fromkeys([*targets, *range(len(table.names))]) if i not in ignored]
    for position, column in enumerate(table.columns):
        if position in ignored or (trained is not None and position not in trained):
            continue
        if isinstance(column, Text) and len(column.missing) <= _MOST_SPELLINGS:
            known = {*map(tidy, trained[position])} if trained else set()
            others = [i for i in compared[: _MOST_COMPARED + 1] if i != position][:_MOST_COMPARED]
            changed[position] = _settled(table, position, column, others, position in targets, known, notes)
    return table.with_columns(changed)


def _settled(
    table: Table,
    position: int,
    column: Text,
    others: list[int],
    is_target: bool,
    known: set[str],
    notes: list[str],
) -> Text:
    spellings, index = table.categories(position)  # the commonest first
    groups = defaultdict(list)
    for number, spelling in enumerate(spellings):
        groups[loose_key(spelling)].append(number)
    is_numbers = table.kind(position) == "number"
    if len(groups) == len(spellings) or (is_numbers and len(groups) > _MOST_CODES and not is_target):
        return column
    counts = np.bincount(index[index >= 0])
    pairs = [(key, main, other) for key, (main, *rest) in groups.items() for other in rest]
    # Where oak is also typed as Oak, A and a are no more likely to differ.
    careless = any(is_plain_word(spellings[a]) and is_plain_word(spellings[b]) for _, a, b in pairs)
    careless |= {*groups} in ({"y", "n"}, {"t", "f"}, {"m", "f"})
    merged, apart, differing, new_index = [], [], False, column.index.copy()
    for key, main, other in pairs:
        rows = [np.flatnonzero(index == number) for number in (main, other)]
        is_rare = 2 * counts[other] <= counts[main] and counts[other] <= max(2, counts[main] / 20)
        is_whole = key.lstrip("-").isdigit()
        differs = _differ(table, others, *rows)
        if differs or tidy(spellings[other]) in known or not (is_rare or careless or is_whole):
            apart.append(f"{spellings[main]!r} and {spellings[other]!r}")
            differing |= differs
        else:
            merged.append(f"{spellings[other]!r} as {spellings[main]!r}")
            new_index[rows[1]] = column.index[rows[0][0]]
    is_codes = bool(apart) and len(groups) <= _MOST_CODES and (differing or is_target)
    name = table.names[position]
    if merged and not is_numbers:
        notes.append(f"{name!r}: read {_some(merged)}")
    if apart and not known and (is_codes or not is_numbers):
        notes.append(f"{name!r}: kept apart {_some(apart)}; if they mean the same, spell them the same")
    return replace(column, index=new_index, is_category=column.is_category or (is_numbers and is_codes))


def _differ(table: Table, others: list[int], first: np.ndarray, second: np.ndarray) -> bool:
    """Whether two sets of rows clearly differ in another column, by the Mann-Whitney test."""
    first, second = (rows[:: -(-len(rows) // _MOST_COMPARED)] for rows in (first, second))
    rows = np.concatenate([first, second])
    if len(second) < 3:
        return False
    for position in others:
        column = table.columns[position]
        if not isinstance(column, Text):
            values = column[rows]
        elif np.isnan(values := column.vocabulary.numbers[0][column.index[rows]]).all():
            values = np.array([loose_key(column.vocabulary.tidied[i]) for i in column.index[rows]])
        _, place, counts = np.unique(values, return_inverse=True, return_counts=True)
        ranks = (np.cumsum(counts) - counts / 2)[place]
        error = ranks.std() * np.sqrt(1 / len(first) + 1 / len(second))
        if abs(ranks[: len(first)].mean() - ranks[len(first) :].mean()) > _SURE * error:
            return True
    return False


def _some(pairs: list[str]) -> str:
    return ", ".join(pairs[:12]) + (f" and {len(pairs) - 12} more" if len(pairs) > 12 else "")
