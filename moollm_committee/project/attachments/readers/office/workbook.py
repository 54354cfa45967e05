"""Reads an Excel workbook as a table for each sheet, headed by its rows' and columns' names."""

from bisect import bisect_right
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from openpyxl.utils import get_column_letter

from moollm_committee.errors import InputError
from moollm_committee.project.attachments.readers.office.cells import shown
from moollm_committee.project.attachments.readers.office.content import ContentWalker
from moollm_committee.project.attachments.readers.office.package import (
    Package,
    PackagePart,
    is_on,
    setting,
)
from moollm_committee.project.attachments.readers.office.sheets import (
    SheetCell,
    SparseSheet,
    open_workbook,
)
from moollm_committee.project.attachments.readers.writing import (
    AS_ABOVE,
    comment,
    joined,
    struck,
    table_row,
    unread,
)
from moollm_committee.specs.attachment import Attachment


def read_xlsx(data: bytes, name: str) -> Attachment:
    return Attachment(name, joined(_lines(Package(data))).strip())


def _lines(package: Package) -> Iterator[str]:
    main = package.main_part()
    sheets = [(it, _part_of(it, main)) for it in main.root.iterfind("sheets/sheet")]
    people = {
        it.get("id"): it.get("displayName", "") for it in main.elements_in("person", "person")
    }
    # A program that cannot calculate may store 0 for each result, and ask Excel to work it out.
    doubts_zeros = is_on(setting(main.root, "calcPr", attribute="fullCalcOnLoad"))
    with open_workbook(package) as book:
        grids = {sheet.title: sheet for sheet in book.worksheets}
        for sheet, part in sheets:
            title = sheet.get("name", "")
            yield f"## Sheet: {title}{_hidden(sheet.get('state', 'visible') != 'visible')}"
            if title in grids:  # The others hold only a chart.
                yield from _table(SparseSheet(grids[title]), doubts_zeros)
            yield from _comments(part, people)
            yield from _drawings(part)
            yield ""


def _part_of(sheet: Element, main: PackagePart) -> PackagePart:
    if not (part := main.linked(sheet.get("r:id", ""))):
        raise InputError(
            f'is damaged: its sheet "{sheet.get("name")}" is missing.', "Save it again."
        )
    main.package.count_reading(part.path)
    return part


def _table(sheet: SparseSheet, doubts_zeros: bool) -> Iterator[str]:
    """Only the rows and columns in use are laid out, so a stray cell costs one of each."""
    if not sheet.rows:
        yield "(no cells)"
        return
    texts = {
        row: {column: _text(cell, doubts_zeros) for column, cell in cells.items()}
        for row, cells in sheet.rows.items()
    }
    for row, column, _ in sheet.merged_downwards():
        texts[row][column] = AS_ABOVE
    columns = sorted({column for cells in texts.values() for column in cells})
    hidden = sheet.hidden_columns()
    letters = (get_column_letter(it) + _hidden(it in hidden) for it in columns)
    yield table_row(["Row", *letters])
    for row, cells in texts.items():
        used = columns[: bisect_right(columns, max(cells))]
        heading = f"{row}{_hidden(sheet.is_row_hidden(row))}"
        yield table_row([heading, *(cells.get(column, "") for column in used)])


def _text(cell: SheetCell, doubts_zeros: bool) -> str:
    if cell.formula and (cell.value is None or doubts_zeros):
        return f"{cell.formula} [not calculated]"
    text = shown(cell.value, cell.number_format)
    return struck(text) if cell.is_struck else text


def _comments(sheet: PackagePart, people: dict[str | None, str]) -> Iterator[str]:
    threads = list(sheet.elements_in("threadedComment", "threadedComment"))
    for said in threads:
        author = people.get(said.get("personId"), "")
        yield comment(said.findtext("text", ""), author, said.get("ref", ""))
    threaded = {said.get("ref") for said in threads}  # Each has a copy for older programs.
    for note in sheet.elements_in("comments", "comment"):
        if note.get("ref") not in threaded:
            yield comment("".join(it.text or "" for it in note.iter("t")), on=note.get("ref", ""))


def _drawings(sheet: PackagePart) -> Iterator[str]:
    for drawing in sheet.related("drawing"):
        yield from filter(None, ContentWalker(drawing).lines(drawing.root))
    for kind in ("oleObject", "package"):
        yield from (unread("embedded object") for _ in sheet.related(kind))


def _hidden(is_hidden: bool) -> str:
    return " (hidden)" if is_hidden else ""
