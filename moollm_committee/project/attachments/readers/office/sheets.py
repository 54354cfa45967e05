"""Gets the cells that hold something out of a workbook, however far apart they lie.

openpyxl's public readers make up every cell that a range spans, which can be billions, so this
uses the parser under them.
"""

import re
import warnings
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import closing, contextmanager
from io import BytesIO
from typing import Any, NamedTuple
from zipfile import ZipFile

from openpyxl import Workbook, load_workbook
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from moollm_committee.project.attachments.readers.office.package import Package, is_on
from moollm_committee.project.attachments.readers.writing import check_cells

_LAST_COLUMN = 16_384
_STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/")


class SheetCell(NamedTuple):
    value: object  # None for a formula that was saved without its result.
    formula: str  # Given where `value` is None or 0.
    number_format: str
    is_error: bool
    is_struck: bool


@contextmanager
def open_workbook(package: Package) -> Iterator[Workbook]:
    with (
        warnings.catch_warnings(action="ignore"),  # About styles and features we do not use.
        closing(load_workbook(_transitional(package), read_only=True, keep_links=False)) as book,
    ):
        yield book


class SparseSheet:
    def __init__(self, sheet: Any) -> None:
        rows: dict[int, dict[int, SheetCell]] = {}
        with sheet._get_source() as source:
            self._parser = _ResultParser(source, sheet)
            for row, cells in self._parser.parse():
                for found in cells:
                    if cell := _cell(sheet, found):
                        rows.setdefault(row, {})[found["column"]] = cell
        self.rows = dict(sorted(rows.items()))  # By row, and then by column.

    def merged_downwards(self) -> Iterator[tuple[int, int, int]]:
        """The row and column of each place that a cell above it covers, and that cell's row."""
        rows, covered = list(self.rows), 0
        ranges = self._parser.merged_cells
        for merged in ranges.mergeCell if ranges else ():
            top, column = merged.min_row, merged.min_col
            if column in self.rows.get(top, ()):
                below = rows[bisect_right(rows, top) : bisect_right(rows, merged.max_row)]
                check_cells(covered := covered + len(below))
                yield from ((row, column, top) for row in below)

    def is_row_hidden(self, row: int) -> bool:
        return is_on(self._parser.row_dimensions.get(str(row), {}).get("hidden"))

    def hidden_columns(self) -> set[int]:
        hidden: set[int] = set()
        for span in self._parser.column_dimensions.values():
            if is_on(span.get("hidden")):
                hidden.update(range(int(span["min"]), min(int(span["max"]), _LAST_COLUMN) + 1))
        return hidden


class _ResultParser(WorkSheetParser):
    """Gives each cell's result and, where that may be missing, its formula."""

    def __init__(self, source: Any, sheet: Any) -> None:
        book = sheet.parent
        super().__init__(
            source,
            sheet._shared_strings,
            data_only=True,
            epoch=book.epoch,
            date_formats=book._date_formats,
            timedelta_formats=book._timedelta_formats,
        )

    def parse_cell(self, element: Any) -> Any:
        cell: dict[str, Any] = dict(super().parse_cell(element))
        if (written := element.find(FORMULA_TAG)) is None:
            return cell
        # A formula's empty string is a result, and has the type "str".
        is_missing = element.get("t", "n") == "n" and element.findtext("{*}v", "") in ("", "0")
        is_missing |= element.find("{*}v") is None
        if is_missing or written.get("ref"):  # Later cells may share this one's formula.
            formula = self.parse_formula(element)  # type: ignore[no-untyped-call]
            if is_missing:
                cell["formula"] = formula if isinstance(formula, str) else f"={written.text or ''}"
        return cell


def _cell(sheet: Any, found: Any) -> SheetCell | None:
    formula, value = found.pop("formula", ""), found["value"]
    if not formula and (value is None or not str(value).strip()):
        return None
    styled: Any = ReadOnlyCell(sheet, **found)
    is_error = found["data_type"] == "e" and value is not None
    return SheetCell(value, formula, styled.number_format, is_error, bool(styled.font.strike))


def _transitional(package: Package) -> BytesIO:
    """openpyxl finds no sheets in a Strict file, which differs in its namespaces."""
    archive = package.archive
    if not _STRICT.search(archive.read("_rels/.rels")):
        return BytesIO(package.data)
    with ZipFile(result := BytesIO(), "w") as copy:
        for name in archive.namelist():
            usual = _STRICT.sub(rb"http://schemas.openxmlformats.org/\1/2006/", archive.read(name))
            copy.writestr(name, usual)
    return result
