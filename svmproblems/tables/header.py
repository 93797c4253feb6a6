"""Tell titles and names from data. No row that could be data is skipped on a guess."""

import itertools
import re
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from svmproblems.datasets.record import ReadOptions
from svmproblems.errors import InputError
from svmproblems.tables import labels, numbers
from svmproblems.tables.table import RawTable, listing, quoted, spelled

SAMPLE_ROWS = 100
COMMENT = re.compile(r"(#|%|//)(?!N/A$|[A-Z/0]+[!?]$)")  # but not a spreadsheet's error value
# So many columns numbered in a row are no coincidence.
_LONG_COUNT = 4


class CellRow(NamedTuple):
    """The stripped cells of one line, of which at least one is not empty."""

    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")

    @property
    def extent(self) -> int:
        """The number of cells, without the empty ones at the end."""
        return next((k for k in range(len(self.cells), 0, -1) if self.cells[k - 1]), 0)


class Top(NamedTuple):
    """The first rows of a table: those above the data, the one that holds names, and the data."""

    above: list[CellRow]
    names: CellRow | None
    body: list[CellRow]


def find_top(sample: list[CellRow], options: ReadOptions) -> Top:
    if not sample:
        raise InputError("it is empty")
    if max(len(row.cells) for row in sample) < 2:
        raise InputError("it has one column, but a feature and a label are needed")
    numeric = _numeric_columns(sample[len(sample) // 2 :]) or _numeric_columns(sample)
    start = _first_data(sample, numeric) if numeric else _first_words(sample, options)
    names = _best_names(sample[:start], sample[start] if start < len(sample) else None)
    if options.header is False and names:
        start, names = sample.index(names), None
    elif options.header and not names and start < len(sample):
        start, names = start + 1, sample[start]
    elif names and numeric:
        # Below the names, a row with any number is data, however damaged.
        below = range(sample.index(names) + 1, start)
        data = (k for k in below if _has_number(sample[k]) and not _is_comment(sample[k]))
        start = next(data, start)
    if start == len(sample):
        raise InputError("it has no rows of data")
    return Top(sample[:start], names, sample[start:])


def _first_words(sample: list[CellRow], options: ReadOptions) -> int:
    """The first row of data in a table without numbers: its words recur, and names do not."""
    width = sample[-1].extent
    full = (k for k, row in enumerate(sample) if row.filled >= max(width - 1, 2))
    start = next((k for k in full if not _is_comment(sample[k])), 0)
    first, *rest = sample[start:]
    recurring = sum(
        any(row.cells[j : j + 1] == [cell] for row in rest)
        for j, cell in enumerate(first.cells)
        if cell
    )
    if options.header is None and 0 < recurring <= first.filled / 2:
        raise InputError(f"line {first.line} may be names or data: pass --header or --no-header")
    return start + (not recurring)


def _first_data(sample: list[CellRow], numeric: set[int]) -> int:
    """The first row, past comments and titles, that has numbers where the data has them."""

    def count(row: CellRow) -> tuple[int, int]:
        cells = [cell for j, cell in enumerate(row.cells) if j in numeric]
        found = sum(map(numbers.is_number, cells))
        return len(cells) - found - sum(map(numbers.is_missing, cells)), found

    def is_remark(row: CellRow) -> bool:
        words, found = count(row)
        return words > found or _is_comment(row) or (row.filled == 1 and not _has_number(row))

    # Rows such as "Year, 2024" may stand above a full row of names.
    prose = itertools.takewhile(lambda row: is_remark(row) or count(row)[0], sample)
    names = next((k for k, row in enumerate(prose) if count(row)[0] == len(numeric) > 1), 0)
    return next((k for k in range(names, len(sample)) if not is_remark(sample[k])), len(sample))


def _has_number(row: CellRow) -> bool:
    return any(map(numbers.is_number, row.cells))


def _is_comment(row: CellRow) -> bool:
    return COMMENT.match(row.cells[0]) is not None


def _numeric_columns(rows: list[CellRow]) -> set[int]:
    votes: Counter[int] = Counter()
    for row in rows:
        for j, cell in enumerate(row.cells):
            votes[j] += 1 if numbers.is_number(cell) else -(not numbers.is_missing(cell))
    return {j for j, vote in votes.items() if vote > 0}


def _best_names(above: list[CellRow], first: CellRow | None) -> CellRow | None:
    """The fullest row that fits the data, or else the last: a title or units may lie beside it."""
    candidates = [row for row in above if row.filled > 1]
    fitting = [
        row
        for row in candidates
        if first and len(row.cells) >= first.extent and row.extent <= len(first.cells)
    ]
    if plain := [row for row in fitting if not _is_comment(row)] or fitting[-1:]:
        return max(plain, key=lambda row: (row.filled, not _has_number(row)))
    return next((row for row in reversed(candidates) if not _is_comment(row)), None)


def tabulate(frame: pd.DataFrame, top: Top, options: ReadOptions, line_word: str) -> RawTable:
    """The columns under their names, without the empty ones that trailing separators make."""
    width, named = frame.shape[1], top.names.extent if top.names else 0
    while width > max(named, 1) and frame[width - 1].isna().all():
        width -= 1
    if top.names and len(top.names.cells) < width:
        raise InputError(
            f"{line_word} {top.names.line} has {named} names but the rows have {width} values: "
            "is a name missing, or is the separator also the decimal mark?"
        )
    skipped = [str(row.line) for row in top.above if not top.names or row.line != top.names.line]
    notes = (f"Skipped above the data: {line_word} {listing(skipped)}.",) if skipped else ()
    names = top.names.cells[:width] if top.names else None
    table = RawTable(frame.iloc[:, :width], names, line_word, notes=notes)
    if names or options.header is False or len(frame) < 4:
        return table
    return _with_numeric_header(table, top.body[0].cells[:width], options)


def _with_numeric_header(table: RawTable, first: list[str], options: ReadOptions) -> RawTable:
    """The table, with its first row as names if that is what its numbers are."""
    headed = replace(table, frame=table.frame.iloc[1:], names=first)
    wanted = [str(word).casefold() for word in (options.label or "", *options.drop)]
    if any(cell.casefold() in wanted and cell and not cell.isdecimal() for cell in first):
        return headed
    label = len(first) - 1 if options.label is None else table.find(options.label)
    others = {
        labels.key(spelled(cell)) for cell in headed.frame[label].dropna().unique().tolist()
    } - {None}
    given = map(labels.key, [*(options.classes or ()), options.unlabeled or ""])
    is_stranger = labels.key(first[label]) not in {None, *others, *given} and len(others) >= 2
    cells = [cell for j, cell in enumerate(first) if cell and j != label]
    counts = cells in ([str(j + base) for j in range(len(cells))] for base in (0, 1))
    from_zero = first == [str(j) for j in range(len(first))] and len(cells) > 1
    is_named = first[label].casefold() in labels.NAMES
    if is_stranger and (is_named or from_zero or (counts and len(cells) >= _LONG_COUNT)):
        return headed
    if is_stranger and 2 * len(others) <= len(headed.frame):
        cause = f"its label {quoted(first[label])} occurs nowhere else"
    elif from_zero:
        cause = "it counts 0, 1, 2"
    else:
        return table
    raise InputError(
        f"{table.line_word} {table.frame.index[0]} may be names or data ({cause}): "
        "pass --header or --no-header"
    )
