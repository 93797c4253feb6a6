"""Excel's .xlsx: the values of one sheet. No formula is evaluated."""

import io
import itertools
import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from svmproblems.datasets.record import ReadOptions
from svmproblems.errors import InputError
from svmproblems.tables import header, numbers
from svmproblems.tables.header import CellRow
from svmproblems.tables.table import UNCOMPUTED, RawTable, listing, quoted, spelled


def read(content: bytes, options: ReadOptions) -> RawTable:
    import openpyxl

    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        sheets = (archive.read(name) for name in archive.namelist() if "worksheets/" in name)
        tags = {tag for xml in sheets for tag in re.findall(rb"[<:](mergeCell|f)[ >]", xml)}
    # The streaming mode is lean, but blind to merged cells.
    book = openpyxl.load_workbook(io.BytesIO(content), read_only=not tags, data_only=True)
    for sheet in book.worksheets:
        _fill_merged_rows(sheet) if tags else sheet.reset_dimensions()
    sheet = _choose(book.worksheets, options.sheet)
    if b"f" in tags:
        _mark_uncomputed(sheet, openpyxl.load_workbook(io.BytesIO(content))[sheet.title])
    stored = dict(_rows(sheet))
    frame = pd.DataFrame(list(stored.values()), index=list(stored), dtype=object)
    top = header.find_top(_sample(iter(stored.items()), frame.shape[1]), options)
    frame = frame.loc[top.body[0].line :]
    table = header.tabulate(frame.where(frame.notna()).infer_objects(), top, options, "row")
    if len(book.worksheets) == 1:
        return table
    return replace(table, notes=(f"Read the sheet {quoted(sheet.title)}.", *table.notes))


def _mark_uncomputed(values: Any, formulas: Any) -> None:
    """A formula that gave empty text has a type of text. One that never ran has none."""
    for cell in itertools.chain.from_iterable(formulas.iter_rows()):
        stored = values[cell.coordinate]
        if cell.data_type == "f" and stored.value is None and stored.data_type == "n":
            stored.value = UNCOMPUTED


def _fill_merged_rows(sheet: Any) -> None:
    """A cell merged down a column, as a group's label often is, holds for each of its rows."""
    for area in list(sheet.merged_cells.ranges):
        if area.min_col == area.max_col:
            value = sheet.cell(area.min_row, area.min_col).value
            sheet.unmerge_cells(area.coord)
            for row, column in area.cells:
                sheet.cell(row, column, value)


def _rows(sheet: Any) -> Iterator[tuple[int, list[Any]]]:
    """Numbers stay numbers, and all else becomes text."""
    for line, values in enumerate(sheet.iter_rows(min_row=1, values_only=True), start=1):
        cells = [
            v if v is None or type(v) in (int, float) else str(v).strip() or None for v in values
        ]
        while cells and cells[-1] is None:
            cells.pop()
        if cells:
            yield line, cells


def _sample(rows: Iterator[tuple[int, list[Any]]], width: int = 0) -> list[CellRow]:
    """The first rows as text, only to tell the header from the data."""
    return [
        CellRow(
            line, ["" if v is None else spelled(v) for v in cells] + [""] * (width - len(cells))
        )
        for line, cells in itertools.islice(rows, header.SAMPLE_ROWS)
    ]


def _choose(sheets: list[Any], wanted: str | None) -> Any:
    if wanted is None:
        matches = [sheet for sheet in sheets if _holds_a_table(sheet)] or sheets[:1]
    else:
        matches = [sheet for sheet in sheets if sheet.title.casefold() == wanted.casefold()]
    if len(matches) != 1:
        cause = "several sheets hold tables" if matches else f"there is no sheet {wanted!r}"
        titles = listing(quoted(sheet.title) for sheet in matches or sheets)
        raise InputError(f"{cause}: choose one of {titles} with --sheet NAME")
    return matches[0]


def _holds_a_table(sheet: Any) -> bool:
    sample = _sample(_rows(sheet))
    return sum(row.filled > 1 and any(map(numbers.is_number, row.cells)) for row in sample) > 1
