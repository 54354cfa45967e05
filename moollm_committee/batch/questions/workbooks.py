"""Reads the rows of an Excel workbook."""

import warnings
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from contextlib import closing
from datetime import datetime
from io import BytesIO
from typing import Any

from moollm_committee.batch.questions.cells import RawRow, Tell, Uncomputed
from moollm_committee.batch.questions.tables import (
    HEADER_ROWS,
    GridRow,
    check_cells,
    find_header,
    no_header,
    table_records,
)
from moollm_committee.errors import InputError, suggest
from moollm_committee.project.attachments.office import check_expanded_size
from moollm_committee.text import fold, plural

Grid = dict[int, dict[int, str]]
"""The cells that hold something, by row and then by column."""


def sheet_records(
    data: bytes, needed: Sequence[str], sheet: str | None, tell: Tell
) -> Iterator[RawRow]:
    """The rows of the sheet named, or else of the one visible sheet that has the columns."""
    grids = _grids(data, sheet)
    tops = {name: _top(grid) for name, grid in grids.items()}
    headers = {name: head for name, top in tops.items() if (head := find_header(top, needed))}
    if not headers:
        raise no_header(max(tops.values(), key=len, default=[]), needed)
    if len(headers) > 1:
        cause = f"has questions on several sheets: {', '.join(headers)}."
        raise InputError(cause, "Pick one with --sheet.")
    ((name, header),) = headers.items()
    return _records(grids[name], header.row, tell)


def _top(grid: Grid) -> list[GridRow]:
    rows = list(grid)[:HEADER_ROWS]
    return [GridRow(row, row, list(grid[row].values())) for row in rows]


def _records(grid: Grid, header: int, tell: Tell) -> Iterator[RawRow]:
    """Only the columns in use are laid out, so a stray cell costs the same however far it lies."""
    named = {column for column, name in grid[header].items() if name.strip()}
    table = {row: cells for row, cells in grid.items() if row >= header}
    strays = [row for row, cells in table.items() if named.isdisjoint(cells)]
    if strays:
        rows = plural(len(strays), "row")
        tell(f"Left out {rows} with nothing under any heading, starting at row {strays[0]}.")
    for row in strays:
        del table[row]
    columns = sorted({column for cells in table.values() for column in cells})
    check_cells(len(table) * len(columns))
    lines = [GridRow(row, row, [cells.get(n, "") for n in columns]) for row, cells in table.items()]
    return table_records(lines, lines[0], columns)


def _grids(data: bytes, wanted: str | None) -> dict[str, Grid]:
    from openpyxl import load_workbook

    try:
        check_expanded_size(data)
        with (
            warnings.catch_warnings(action="ignore"),  # About styles and features we do not use.
            closing(load_workbook(BytesIO(data), read_only=True)) as book,
        ):
            if wanted is None:
                chosen = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            elif not (chosen := [s for s in book.worksheets if fold(s.title) == fold(wanted)]):
                raise InputError(f'has no sheet "{wanted}".', suggest(wanted, book.sheetnames))
            return {sheet.title: _grid(sheet) for sheet in chosen}
    except InputError:
        raise
    except Exception as error:  # The parser raises nearly anything on a damaged file.
        remedy = "Save it as .xlsx without a password, or as CSV."
        raise InputError("is not a workbook that can be read.", remedy) from error


def _grid(sheet: Any) -> Grid:
    from openpyxl.cell.read_only import ReadOnlyCell

    grid: Grid = {}
    with sheet._get_source() as one, sheet._get_source() as other:
        results, formulas = _parser(sheet, one, True), _parser(sheet, other, False)
        for (row, cells), (_, written) in zip(results.parse(), formulas.parse(), strict=True):
            for cell, formula in zip(cells, written, strict=True):
                if cell["value"] is not None:
                    text = _shown(ReadOnlyCell(sheet, **cell))
                else:
                    is_uncomputed = (formula["data_type"], cell["data_type"]) == ("f", "n")
                    text = Uncomputed("a formula") if is_uncomputed else ""
                if text.strip():
                    grid.setdefault(row, {})[cell["column"]] = text
    rows, filled = sorted(grid), 0
    # A cell merged downwards belongs to each of its rows.
    for merged in results.merged_cells.mergeCell if results.merged_cells else ():
        if value := grid.get(merged.min_row, {}).get(merged.min_col):
            spanned = rows[bisect_left(rows, merged.min_row) : bisect_right(rows, merged.max_row)]
            check_cells(filled := filled + len(spanned))
            for row in spanned:
                grid[row][merged.min_col] = value
    return {row: grid[row] for row in rows}


def _parser(sheet: Any, source: Any, data_only: bool) -> Any:
    """openpyxl's public readers make up every cell that a range spans, which can be billions."""
    from openpyxl.worksheet._reader import WorkSheetParser

    book = sheet.parent
    return WorkSheetParser(
        source,
        sheet._shared_strings,
        data_only=data_only,
        epoch=book.epoch,
        date_formats=book._date_formats,
        timedelta_formats=book._timedelta_formats,
    )


def _shown(cell: Any) -> str:
    """Close to what the spreadsheet shows, with dates in ISO form."""
    match cell.value:
        case error if cell.data_type == "e":
            return Uncomputed(error)
        case bool(truth):
            return str(truth).lower()
        case int(number) | float(number):
            if "%" in cell.number_format:
                return f"{number * 100:.15g}%"
            return f"{number:.15g}" if isinstance(number, float) else str(number)
        case datetime() as moment:
            return str(moment).removesuffix(" 00:00:00")
    return str(cell.value)
