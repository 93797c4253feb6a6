"""Text that any console can show, and columns of it."""

import textwrap
import unicodedata
from collections.abc import Sequence

from verify.reports.record import Cell

WIDTH = 100
_WIDEST_NAME = 64

_SPELLINGS = {
    "λ": "lambda",
    "‖": "||",
    "≤": "<=",
    "≥": ">=",
    "≠": "!=",
    "→": "->",
    "−": "-",
    "–": "-",
    "±": "+/-",
    "×": "x",
    "·": "*",
    "½": "1/2",
    "²": "^2",
    "ℓ": "l",
    "∞": "inf",
    "∈": "in",
    "∂": "d",
    "√": "sqrt",
    "\N{COMBINING MACRON}": "_bar",
}


def printable(text: str, encoding: str = "utf-8") -> str:
    """The text with symbols that the encoding lacks spelled out, and control codes escaped."""
    return "".join(_character(character, encoding) for character in text)


def _character(character: str, encoding: str) -> str:
    if character == "\n" or (character.isprintable() and character.encode(encoding, "ignore")):
        return character
    if character in _SPELLINGS:
        return _SPELLINGS[character]
    name = unicodedata.name(character, "")
    if name.startswith("GREEK"):
        return name.split()[-1].lower()
    plain = unicodedata.normalize("NFKD", character).encode("ascii", "ignore").decode()
    return plain if plain and plain.isprintable() else ascii(character)[1:-1]


def cell_text(cell: Cell) -> str:
    if cell is None:
        return "-"
    if isinstance(cell, str):
        return cell
    return f"{cell:,}" if isinstance(cell, int) else f"{cell:.7g}"


def columns(rows: Sequence[Sequence[Cell]], encoding: str = "utf-8", indent: int = 2) -> list[str]:
    """The rows, with their cells aligned. A very long first cell gets a line of its own."""
    texts = [[printable(cell_text(cell), encoding) for cell in row] for row in rows]
    margin, above = " " * indent, [""] * len(texts)
    for index, row in enumerate(texts):
        if len(row[0]) > _WIDEST_NAME:
            above[index], row[0] = f"{margin}{row[0]}\n", ""
    widths = [max(map(len, column)) for column in zip(*texts, strict=True)]
    return [
        (name + margin + "  ".join(map(str.ljust, row, widths))).rstrip()
        for name, row in zip(above, texts, strict=True)
    ]


def paragraph(text: str, encoding: str = "utf-8", indent: int = 0) -> list[str]:
    return textwrap.wrap(
        printable(text, encoding),
        WIDTH,
        initial_indent=" " * indent,
        subsequent_indent=" " * (indent + 2),
        break_long_words=False,
        break_on_hyphens=False,
    )
