"""What every format is read into, before anything is decided about labels and features."""

import difflib
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from svmproblems import memory
from svmproblems.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

UNCOMPUTED = "=(no stored value)"
"""Stands in a cell whose formula has no stored value."""

_BYTES_PER_CELL = 32
_BYTES_PER_COLUMN = 2000


@dataclass(frozen=True, eq=False)
class RawTable:
    """Typed columns. One that is not all numbers holds text, stored numbers and NaN side by side.

    Attributes:
        frame: columns numbered from 0, and rows by the number under which a user finds them.
        names: a name for each column, "" where it has none; None if there is no header.
        line_word: what the rows' numbers count.
        decimal: the decimal mark of numbers that are still text, if it is settled.
        dots_may_group: whether the format suggests that the text 1.234 could mean 1234.
        label, nominal, unused: what the file declares about its columns.
    """

    frame: "pd.DataFrame"
    names: Sequence[str] | None
    line_word: str = "row"
    decimal: str | None = None
    dots_may_group: bool = False
    label: int | None = None
    nominal: Collection[int] = ()
    unused: Collection[int] = ()
    notes: tuple[str, ...] = ()

    def name(self, column: int) -> str:
        return (self.names[column] if self.names else "") or f"column {column + 1}"

    def title(self, column: int) -> str:
        named = self.names[column] if self.names else ""
        return f"column {quoted(named)}" if named else self.name(column)

    def place(self, row: int, column: int) -> str:
        return f"{self.line_word} {self.frame.index[row]}, {self.title(column)}"

    def is_numeric(self, column: int) -> bool:
        return self.frame[column].dtype.kind in "iuf"

    def distinct(self, column: int) -> tuple[np.ndarray, list[Any]]:
        """Each row's position among the column's values, and those values. Empty cells are ""."""
        codes, found = self.frame[column].factorize(use_na_sentinel=False)
        values = [v.strip() if isinstance(v, str) else v if v == v else "" for v in found.tolist()]
        if UNCOMPUTED in values:
            raise InputError(
                f"{self.place(int((codes == values.index(UNCOMPUTED)).argmax()), column)} is a "
                "formula with no stored value: open the workbook in a spreadsheet, and save it"
            )
        return codes, values

    def find(self, wanted: str | int) -> int:
        """The column with this name, in any letter case, or else with this number from 1."""
        word, names, width = str(wanted).strip(), self.names or (), self.frame.shape[1]
        matches = [j for j, name in enumerate(names) if name == word] or [
            j for j, name in enumerate(names) if name.casefold() == word.casefold()
        ]
        if matches and isinstance(wanted, str):
            if len(matches) > 1:
                raise InputError(f"{len(matches)} columns are called {word!r}: give its number")
            return matches[0]
        if word.isdecimal() and 1 <= int(word) <= width:
            return int(word) - 1
        choices = f"a number from 1 to {width}"
        if names:
            close = difflib.get_close_matches(word, names)
            choices += f", or a name such as {listing(map(quoted, close or names))}"
        raise InputError(f"there is no column {word!r}: give {choices}")


def spelled(value: Any) -> str:
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)


def quoted(text: str) -> str:
    return repr(text if len(text) <= 40 else text[:37] + "...")


def listing(items: Iterable[str], most: int = 6) -> str:
    words = list(items)
    return ", ".join(words if len(words) <= most else [*words[:most], "..."])


def require_room(rows: int, columns: int) -> None:
    needed = (rows * _BYTES_PER_CELL + _BYTES_PER_COLUMN) * columns
    memory.require(needed, f"a table of {rows:,} rows and {columns:,} columns", "use fewer")
