"""A column becomes one feature of numbers, or a 0/1 feature for each of its words."""

import math
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from svmproblems.errors import InputError
from svmproblems.tables import labels, numbers
from svmproblems.tables.table import RawTable, quoted, spelled
from svmproblems.validation import Array

# A number with a sign of money, a unit or brackets, or a date or a time: no category.
_QUANTITY = re.compile(
    r"[-−(]?[$€£¥]?\s?[-−]?\d[\d.,]*(\s?[$€£¥%°)].?|-|\s[^\d\s]+)?|\d*\.\d+\D+"
    r"|(\d+[-/.]\w+[-/.]\d+|\d+:\d\d).*"
)
_FEW_WORDS = 10


class Feature(NamedTuple):
    """Numbers, or positions among `words`. NaN is missing."""

    values: Array
    words: Sequence[str] = ()


class FreeTextError(InputError):
    """A column has too many different words to be encoded."""


def decimal_mark(table: RawTable, columns: Sequence[int]) -> str:
    """The mark of the first text cell that can be read in only one way."""
    doubtful = ""
    for j in (j for j in columns if not table.is_numeric(j)):
        codes, values = table.distinct(j)
        for k, cell in enumerate(values):
            if isinstance(cell, str) and (mark := numbers.only_mark(cell)):
                return mark
            may_group = isinstance(cell, str) and ("," in cell or table.dots_may_group)
            if not doubtful and may_group and numbers.parse(cell, ".") != numbers.parse(cell, ","):
                doubtful = f"{table.place(int((codes == k).argmax()), j)} holds {cell}"
    if doubtful:
        raise InputError(
            f"{doubtful}, which can be read in two ways: pass --decimal . or --decimal ,"
        )
    return "."


def feature(table: RawTable, j: int, mark: str, *, is_categorical: bool) -> Feature:
    if table.is_numeric(j) and not is_categorical:
        return Feature(table.frame[j].to_numpy(float))
    codes, cells = table.distinct(j)
    values = [_value(cell, mark) for cell in cells]
    if None not in values and not is_categorical:
        return Feature(np.array(values)[codes])
    words, counts = list(map(spelled, cells)), np.bincount(codes)
    if not is_categorical and j not in table.nominal:
        present = np.array([not labels.is_no_word(word) for word in words])
        amounts = np.array([_is_quantity(word) for word in words])[present]
        if amounts.mean() >= 0.5 or np.average(amounts, weights=counts[present]) >= 0.5:
            word = words[k := values.index(None)]
            advice = "correct it, or use --drop, --label or --categorical for this column"
            if numbers.is_number(word):
                advice = f"the file's decimal mark is {mark!r}"
            place = table.place(int((codes == k).argmax()), j)
            raise InputError(f"{place} is not numeric ({quoted(word)}): {advice}")
        different, rows = present.sum(), counts[present].sum()
        if different > max(0.8 * rows, 2) or different > max(rows / 2, _FEW_WORDS):
            k = int(present.argmax())
            raise FreeTextError(
                f"{table.place(int((codes == k).argmax()), j)} is free text ({quoted(words[k])}; "
                f"{different:,} values in {rows:,} rows)"
            )
    keys = [None if labels.is_no_word(word) else labels.key(word) for word in words]
    names = {
        keys[k]: words[k] for k in np.argsort(-counts, kind="stable")[::-1] if keys[k] is not None
    }
    position = {key: k for k, key in enumerate(labels.in_order(names))}
    positions = np.array([position.get(key, math.nan) for key in keys])
    return Feature(positions[codes], [names[key] for key in position])


def amounts(table: RawTable, j: int, mark: str) -> Array:
    """A column that must hold numbers. Any other cell is NaN."""
    if table.is_numeric(j):
        return table.frame[j].to_numpy(float)
    codes, cells = table.distinct(j)
    return np.array([_value(cell, mark) for cell in cells], dtype=float)[codes]


def _value(cell: Any, mark: str) -> float | None:
    """A stored number is never parsed again."""
    if isinstance(cell, int | float):
        return float(cell) if abs(cell) < 2**1024 else math.inf
    if (number := numbers.parse(word := str(cell), mark)) is not None:
        return number
    return math.nan if numbers.is_missing(word) else numbers.TRUTH.get(word.casefold())


def _is_quantity(word: str) -> bool:
    return bool(_QUANTITY.fullmatch(word)) or (numbers.is_number(word) and not word.isalpha())
