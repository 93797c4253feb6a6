"""A vector saved as text: a column or a row, perhaps with a title, a header or row names."""

import itertools
import math
import re
from collections.abc import Sequence

import numpy as np

from svmproblems.errors import InputError
from svmproblems.tables import delimited, numbers
from svmproblems.tables.header import COMMENT, CellRow
from svmproblems.tables.table import quoted
from svmproblems.validation import Array

_INFINITE = re.compile(r"[+\-−]?inf(inity)?", re.IGNORECASE)
_INTERCEPT = re.compile(r"\(?(intercept|bias|const)\)?", re.IGNORECASE)


def read(text: str) -> Array:
    """The numbers in order. Words may stand above them and beside them, but not among them."""
    kept = ["" if COMMENT.match(line.strip()) else line.strip(" \r") for line in text.split("\n")]
    content = "\n".join(kept).encode()
    separator = delimited.find_separator(content)
    numeric = [line for line in kept if re.fullmatch(r"[-+−\d.,eE]*\d", line)]
    if separator == "," and len(numeric) > 1 and all(map(numbers.is_number, numeric)):
        separator = " "  # one column, with decimal commas
    found = delimited.rows(content, separator)
    lines = [CellRow(number, list(filter(None, cells))) for number, cells in found]
    if not any(_is_value(cell) for _, cells in lines for cell in cells):
        raise InputError("it holds no numbers")
    # The last line shows where the numbers stand. A missing one there is data, not a title.
    at = next((k for k, cell in enumerate(reversed(lines[-1].cells), 1) if _is_value(cell)), 1)

    def is_title(row: CellRow) -> bool:
        cell = row.cells[-at] if at <= len(row.cells) else "title"
        return not (_is_value(cell) or numbers.is_missing(cell) or cell.startswith("#"))

    lines = list(itertools.dropwhile(is_title, lines)) or lines[-1:]
    if len(lines) == 1:
        number, cells = lines[0]
        values = itertools.dropwhile(lambda cell: is_title(CellRow(number, [cell] * at)), cells)
        return _parsed([(number, cell) for cell in values])
    return _parsed(_one_column(lines))


def read_printed(text: str) -> Array:
    """A vector in square brackets, as NumPy, Julia and MATLAB's mat2str print it."""
    if not text.rstrip().endswith("]"):
        raise InputError("its [ is never closed: the file may be cut short")
    return _parsed(
        [
            (number, cell)
            for number, line in enumerate(text.splitlines(), 1)
            for cell in re.findall(r"[^\s,;\[\]]+", line)
        ]
    )


def _one_column(lines: list[CellRow]) -> list[tuple[int, str]]:
    """The one column of numbers, if all the others hold names or count the rows."""
    width = len(lines[-1].cells)
    # pandas calls an unnamed column 0, and leaves the cell above the index empty.
    if width == 2 and lines[0].cells == ["0"]:
        lines = lines[1:]
    for number, cells in lines:
        if len(cells) != width:
            raise InputError(
                f"line {number} has {len(cells)} cells and the last line has {width}: "
                "save one number a line"
            )
    if any(map(_INTERCEPT.fullmatch, lines[0].cells)):
        raise InputError(f"line {lines[0].line} is the intercept, which must come last")
    columns = zip(*(cells for _, cells in lines), strict=True)
    numeric = [column for column in columns if any(map(_is_value, column))]
    counters = [[first + k for k in range(len(lines))] for first in (0, 1)]
    values = [c for c in numeric if [numbers.parse(cell, ".") for cell in c] not in counters]
    if len(values) > 1:
        raise InputError(f"it has {width} columns of numbers: save one number a line")
    return list(zip((row.line for row in lines), (values or numeric)[-1], strict=True))


def _is_value(cell: str) -> bool:
    return (
        (numbers.is_number(cell) and not cell.isalpha())
        or cell.casefold() == "nan"
        or bool(_INFINITE.fullmatch(cell))
    )


def _parsed(cells: Sequence[tuple[int, str]]) -> Array:
    mark = "," if any("," in cell for _, cell in cells) else "."
    values = []
    for number, cell in cells:
        if not _is_value(cell):
            raise InputError(f"line {number} holds {quoted(cell)}, which is not a number")
        if mark == "," and "." in cell:
            raise InputError(f"line {number} has a decimal point, and the file has commas too")
        value = numbers.parse(cell, mark)
        values.append(
            (math.inf if _INFINITE.fullmatch(cell) else math.nan) if value is None else value
        )
    return np.array(values)
