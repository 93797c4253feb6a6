"""The table of verdicts as a file for a spreadsheet, and how to know our files again."""

import csv
import math
import re
import zipfile
from contextlib import suppress
from pathlib import Path

from svmproblems import files
from verify.reports import finding_tables
from verify.reports.record import Cell, Table
from verify.reports.text import printable

TITLE = "All answers"
_HEADER = ",".join(["answer", *finding_tables.COLUMNS]).encode()
_COMMAND = b"python -m verify.check "
_CREATOR = "svmverify check"
_LARGEST_REPORT = 1 << 28
# A name that Excel would turn into a number or a date: 007, 1e5, 3-4, may1.
_CONVERTED = re.compile(
    r"[\d\s.,:/%$()e+-]*((jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*)?[\d\s.,/-]*", re.I
)


def write(path: str, table: Table) -> None:
    rows = [[_plain(cell) for cell in row] for row in (table.header, *table.rows)]
    if Path(path).suffix.lower() == ".xlsx":
        _write_workbook(path, rows)
        return
    with files.atomic_write(path) as file:
        # Without the mark, Excel does not read UTF-8. Without the need, other programs trip on it.
        if not all(str(cell).isascii() for row in rows for cell in row):
            file.write("\N{ZERO WIDTH NO-BREAK SPACE}")
        for name, *rest in rows:
            cells = [_kept_as_text(str(name)), *rest]
            csv.writer(file).writerow(
                files.text_cell(c) if isinstance(c, str) else c for c in cells
            )


def is_earlier_output(path: Path) -> bool:
    """Whether the marking of a folder wrote this file. Marks with a column added are hers."""
    with suppress(OSError, KeyError, zipfile.BadZipFile):
        if not path.is_file():
            return False
        with path.open("rb") as file:
            start = file.read(256).removeprefix(b"\xef\xbb\xbf").lstrip()
            if start.startswith((b'{\n "format_version"', b"<!DOCTYPE html>")):
                content = start + file.read(_LARGEST_REPORT)
                return _COMMAND in content and TITLE.encode() in content
            if start.startswith(b"PK"):
                return _is_untouched_workbook(zipfile.ZipFile(file))
        return start.startswith(_HEADER + b"\r\n")
    return False


def _plain(cell: Cell) -> Cell:
    if isinstance(cell, str):
        return printable(cell)
    return cell if cell is None or math.isfinite(cell) else str(cell)


def _kept_as_text(name: str) -> str:
    return f"./{name}" if _CONVERTED.fullmatch(name) and re.search(r"\d", name) else name


def _write_workbook(path: str, rows: list[list[Cell]]) -> None:
    from openpyxl import Workbook

    book = Workbook()
    book.properties.creator = book.properties.lastModifiedBy = _CREATOR
    sheet = book.active
    for row in rows:
        sheet.append(row)
    for column in sheet.columns:
        width = max(len(str(cell.value)) for cell in column) + 2
        sheet.column_dimensions[column[0].column_letter].width = min(width, 100)
        for cell in column:
            if isinstance(cell.value, str):
                cell.data_type = "s"  # never a formula
    with files.atomic_write(path, binary=True) as file:
        book.save(file)


def _is_untouched_workbook(book: zipfile.ZipFile) -> bool:
    """A spreadsheet program puts its user's name here when it saves."""
    with book.open("docProps/core.xml") as properties:
        return f">{_CREATOR}</cp:lastModifiedBy>".encode() in properties.read(1 << 16)
