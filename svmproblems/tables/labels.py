"""A column of labels becomes two classes. Spaces, letter case and 1 against 1.0 do not matter."""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from svmproblems.datasets.record import ReadOptions
from svmproblems.errors import InputError
from svmproblems.tables import numbers
from svmproblems.tables.table import RawTable, listing, quoted, spelled
from svmproblems.validation import Array

Key = str | float | None

NAMES = ("label", "class", "target")
# More values than this are not classes, so the wrong column was probably taken.
MANY_CLASSES = 20


class Classes(NamedTuple):
    """y is -1 or +1, 0 for an unlabeled row, and NaN for a row of another class."""

    y: Array
    names: tuple[str, str]


def key(label: str) -> Key:
    """What all spellings of a label share. None for an empty cell or NaN."""
    word = " ".join(unicodedata.normalize("NFKC", label).casefold().split())
    word = word.removesuffix(".") or word
    readings = (numbers.parse(word, mark) for mark in ".,")
    return next((n for n in readings if n is not None), None if word in ("", "nan") else word)


def is_no_word(cell: str) -> bool:
    """Whether it is missing among words, where "none" is common, as in none against severe."""
    return numbers.is_missing(cell) and cell.casefold() != "none"


def in_order(keys: Iterable[Key]) -> list[Key]:
    return sorted(keys, key=lambda label: (isinstance(label, str), label))


def classes(table: RawTable, column: int, options: ReadOptions) -> Classes:
    codes, values = table.distinct(column)
    cells = list(map(spelled, values))
    marker = key(str(options.unlabeled)) if options.unlabeled is not None else None
    keys: dict[str, Key] = {}
    names: dict[Key, str] = {}
    counts: Counter[Key] = Counter()
    for spelling, count in sorted(zip(cells, np.bincount(codes), strict=True), key=lambda p: -p[1]):
        keys[spelling] = label = None if key(spelling) == marker else key(spelling)
        if label is not None:
            names.setdefault(label, spelling)
            counts[label] += count

    order = in_order(names)
    found = listing(f"{quoted(names[label])}: {counts[label]:,}" for label in order)
    title = f"the label {table.title(column)}"
    if options.classes:
        order = [key(str(name)) for name in options.classes]
        if len(set(order)) != 2 or not set(order) <= set(names):
            raise InputError(f"--classes needs two different values of {title} ({found})")
    else:
        _require_two([names[label] for label in order], title, found)
    signs = {None: 0.0, order[0]: -1.0, order[1]: 1.0}
    y = np.array([signs.get(keys[cell], np.nan) for cell in cells])[codes]
    return Classes(y, (names[order[0]], names[order[1]]))


def _require_two(names: list[str], title: str, found: str) -> None:
    other_column = "name another column with --label COLUMN"
    if len(names) < 2:
        has = f"only one class ({found})" if names else "no labels"
        raise InputError(f"{title} has {has}: label rows of both classes, or {other_column}")
    if len(names) > 2:
        advice = "choose two classes with --classes A B, or name a marker with --unlabeled MARKER"
        raise InputError(
            f"{title} has {len(names):,} values ({found}): "
            + (other_column if len(names) > MANY_CLASSES else f"{advice}, or {other_column}")
        )
    for name in names:
        if is_no_word(name):
            raise InputError(
                f"{title} has only one class beside {name!r} ({found}): "
                "if that is a class too, name both with --classes A B"
            )
