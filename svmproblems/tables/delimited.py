"""CSV, TSV and space-padded text. pandas types the cells; a row of the wrong length is refused."""

import csv
import io
import itertools
import re
import statistics
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd

from svmproblems.datasets.record import ReadOptions
from svmproblems.errors import InputError
from svmproblems.tables import content, header, labels, numbers
from svmproblems.tables.header import CellRow
from svmproblems.tables.table import RawTable, require_room

_SAMPLE_LINES = 60
# Labels and names hold spaces too, so spaces must explain clearly more than another separator.
_SPACE_HANDICAP = 1.5


def read(text: bytes, options: ReadOptions, path: Path) -> RawTable:
    separator = find_separator(text)
    found = rows(text, separator)
    if is_padded := separator == "\t" and _tabs_are_padding(text):
        found = (CellRow(row.line, list(filter(None, row.cells))) for row in found)
    sample = list(itertools.islice(found, header.SAMPLE_ROWS))
    top = header.find_top(sample, options)
    start = sum(map(len, itertools.islice(io.BytesIO(text), top.body[0].line - 1)))
    room = statistics.mode(len(row.cells) for row in top.body)
    if top.names and len(top.names.cells) == room - 1:
        # R's write.table gives its row names no heading.
        counts = all(row.cells[0] == str(k) for k, row in enumerate(top.body, 1))
        if text.startswith(b'"', start) or (counts and separator != ","):
            top = top._replace(names=CellRow(top.names.line, ["", *top.names.cells]))
    named = top.names.extent if top.names else 0

    # A column that is dropped must not settle the mark, so then no row is asked.
    mark = options.decimal or _decimal_mark(
        text, start, separator, [] if options.drop else top.body
    )
    typing = _typing(top.body, mark, options)
    frame = None
    if not is_padded and named <= room and all(len(row.cells) == room for row in top.body):
        frame = _regular(path, text, start, separator, room, typing)
    if frame is None:
        frame = stack(itertools.chain(top.body, found), max(room, named), named, **typing)
    table = header.tabulate(frame, top, options, "line")
    return replace(table, decimal=mark, dots_may_group=separator == ";")


def _decimal_mark(text: bytes, start: int, separator: str, body: list[CellRow]) -> str | None:
    """The mark, if it is settled before any column is typed."""
    marks = {numbers.only_mark(cell) for row in body for cell in row.cells} - {None}
    if marks:
        return marks.pop() if len(marks) == 1 else None
    doubt = {",": rb'"[^",\n]*\d,\d', ";": rb"[.,]"}.get(separator, rb",\d")
    return None if re.compile(doubt).search(text, start) else "."


def _typing(body: list[CellRow], mark: str | None, options: ReadOptions) -> dict[str, Any]:
    """Arguments of read_csv that leave as text whatever pandas might misread."""
    columns = dict(enumerate(itertools.zip_longest(*(row.cells for row in body), fillvalue="")))
    # In a label, NA is a word like any other, so only a column that cannot be one may lose it.
    varied = [j for j, cells in columns.items() if len(set(cells)) > labels.MANY_CLASSES]
    missing = dict.fromkeys(() if options.classes else varied, ("", "?", "NA", "NaN", "nan"))
    truths = [j for j, cells in columns.items() if numbers.TRUTH.keys() & map(str.lower, cells)]
    return {
        "decimal": mark or ".",
        "dtype": dict.fromkeys(truths, object) if mark else object,
        "na_values": {j: missing.get(j, [""]) for j in columns},
    }


def _parse(source: Path | IO[bytes], width: int, **typing: Any) -> pd.DataFrame:
    with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
        return pd.read_csv(
            source, names=range(width), keep_default_na=False, compression=None, **typing
        )


def _regular(
    path: Path, text: bytes, start: int, separator: str, width: int, typing: dict[str, Any]
) -> pd.DataFrame | None:
    """The text from `start`, if each line that is not empty is one row of just this many cells."""
    above = text.count(b"\n", 0, start)
    ends = [np.flatnonzero(found) + k for k, found in _matches(text, "\n", start)]
    lengths = np.diff(np.concatenate([[start - 1], *ends, [len(text)]]))
    lines = np.flatnonzero(lengths > len("\r\n")) + above + 1
    count = len(lines)
    require_room(count, width)
    try:
        frame = _parse(
            # Given a path, pandas parses on every core.
            path.absolute() if content.is_verbatim(path, text) else io.BytesIO(text),
            width,
            sep=r"\s+" if separator == " " else separator,
            skiprows=above,
            skipinitialspace=text.find(b" ", start) >= 0,
            **typing,
        )
    except ValueError:
        return None
    # pandas fills in a short row, which then looks unlabeled, so the separators must add up.
    in_quotes = re.compile(rb'"(?<![^%b\s]")[^"]*?[%b]' % (2 * (separator.encode(),)))
    if separator == " " or (b'"' in text and in_quotes.search(text, start)):
        is_even = frame[width - 1].notna().all()
    else:
        separators = sum(np.count_nonzero(found) for _, found in _matches(text, separator, start))
        is_even = separators == count * (width - 1)
    if not is_even or frame[frame[0].isna()].isna().all(axis=1).any():
        return None
    return frame.set_axis(lines) if len(frame) == count else None


def _matches(text: bytes, character: str, start: int) -> Iterator[tuple[int, np.ndarray]]:
    """Block by block, its offset and which of its bytes are this character."""
    codes, step = np.frombuffer(text, np.uint8), 1 << 20
    return ((k, codes[k : k + step] == ord(character)) for k in range(start, len(codes), step))


def stack(found: Iterable[CellRow], room: int, named: int, **typing: Any) -> pd.DataFrame:
    """Typed columns from rows whose lengths are not yet known to agree.

    Args:
        room: the cells of a usual row, with those that trailing separators make.
        named: the columns that are kept even if they are empty.
    """
    shapes, blank, even = [], [""] * room, io.TextIOWrapper(io.BytesIO(), "utf-8", newline="")
    writer = csv.writer(even)
    for row in found:
        shapes.append((row.line, len(row.cells), row.extent))
        writer.writerow((row.cells + blank)[:room])
        if len(shapes) * room % 100_000 < room:
            require_room(len(shapes), room)
    if not shapes:
        raise InputError("it has no rows of data")
    lines, lengths, extents = np.array(shapes).T
    width = int(extents[lengths <= room].max(initial=named))
    # Where complete rows end in a separator, one that has lost a cell looks unlabeled.
    needed = lengths[extents == width].min() if width in extents else width
    for wrong, cells, wanted, advice in (
        (extents > width, extents, width, ""),
        (lengths < needed, lengths, needed, "; an unlabeled row needs an empty cell or a marker"),
    ):
        if wrong[k := wrong.argmax()]:
            raise InputError(
                f"line {lines[k]} has {cells[k]} cells where {wanted} are expected{advice}"
            )
    (stream := even.detach()).seek(0)
    return _parse(stream, room, **typing).set_axis(lines)


def rows(text: bytes, separator: str) -> Iterator[CellRow]:
    """The rows that hold anything. A space stands for any run of blanks."""
    lines: Iterable[str] = map(bytes.decode, io.BytesIO(text))
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            # A stray quote would otherwise swallow the rows after it into one cell.
            spanning = [cell for cell in cells if "\n" in cell] if reader.line_num > line else []
            if any(cell.count(separator) >= len(cells) - 1 for cell in spanning):
                raise csv.Error("a quote is not closed on its line")
            if any(stripped := list(map(str.strip, cells))):
                yield CellRow(line, stripped)
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {line} cannot be split into cells: {error}") from None


def find_separator(text: bytes) -> str:
    """The separator that splits most lines, and leaves the most digits in well-formed numbers."""
    filled = itertools.islice(filter(bytes.strip, io.BytesIO(text)), _SAMPLE_LINES)
    sample = [line.decode()[:2000] for line in filled]

    def score(separator: str) -> float:
        split = [
            next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            for line in (line.expandtabs() if separator == " " else line for line in sample)
        ]
        cells = [cell.strip() for row in split if len(row) > 1 for cell in row]
        if separator == " " and sum(map(_is_joined, cells)) > len(sample) / 2:
            return 0
        digits = sum(map(str.isdigit, "".join(filter(numbers.is_number, cells))))
        # With few numbers, as in a table of words, the lines that were split alike decide.
        widths = [len(row) for row in split if len(row) > 1]
        evidence = digits + widths.count(statistics.mode(widths or [0]))
        return evidence / _SPACE_HANDICAP if separator == " " else evidence

    return max("\t;|, ", key=score)


def _is_joined(cell: str) -> bool:
    """As in the line `12 kg,yes`, where the space is no separator."""
    return bool(re.search(r"[,;|]", cell)) and not numbers.is_number(cell)


def _tabs_are_padding(text: bytes) -> bool:
    """Whether runs of tabs only align the columns: rows differ in tabs, but not in values."""
    shapes = set()
    for row in rows(text, "\t") if b"\t\t" in text else ():
        if row.filled > 1 and any(map(numbers.is_number, row.cells)):
            shapes.add((len(row.cells), row.extent, row.filled))
            if any(filled != row.filled for *_, filled in shapes):
                return False
    return len({shape[0] for shape in shapes}) > 1 and len({shape[1] for shape in shapes}) > 1
