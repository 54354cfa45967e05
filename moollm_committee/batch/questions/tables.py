"""Finds the header and the rows in a grid of cells, and reads such a grid from CSV or TSV."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from io import StringIO
from itertools import islice
from typing import NamedTuple

from moollm_committee.batch.questions.cells import COLUMNS, RawRow, column_key
from moollm_committee.errors import InputError
from moollm_committee.project.attachments.readers.writing import check_cells

HEADER_ROWS = 50  # How far down the header may be, under titles and notes.

_DELIMITERS = ",;\t|"
_NO_DELIMITER = "\0"  # For a table of one column.
_DELIMITER_HINT = re.compile(r'\A"?sep=."?\n', re.IGNORECASE)  # Excel hides this line.


class GridRow(NamedTuple):
    row: int  # As a spreadsheet numbers it.
    line: int  # As an editor does, which differs once a cell holds a line break.
    cells: list[str]


def find_header(lines: Sequence[GridRow], needed: Sequence[str]) -> GridRow | None:
    """Of the lines that name every needed column, the one that names the most known ones."""
    wanted = set(map(column_key, needed))
    keyed = [(line, set(map(column_key, line.cells))) for line in lines[:HEADER_ROWS]]
    fitting = [(line, len(keys.intersection(COLUMNS))) for line, keys in keyed if wanted <= keys]
    return max(fitting, key=lambda pair: pair[1])[0] if fitting else None


def no_header(lines: Sequence[GridRow], needed: Sequence[str]) -> InputError:
    top = [[cell.strip() for cell in line.cells if cell.strip()] for line in lines[:HEADER_ROWS]]
    likely = max(top, key=len, default=[])
    present = {column_key(cell): cell for cell in likely}
    missing = next((name for name in needed if column_key(name) not in present), needed[0])
    remedy = 'Name it in a header row, or build the question with --question "… {Column} …".'
    if near := get_close_matches(column_key(missing), present, n=1):
        remedy = f'Is "{present[near[0]]}" meant? Spell the two alike.'
    elif len(likely) > 1:
        remedy += f" The columns seem to be: {', '.join(cell[:30] for cell in likely[:20])}."
    return InputError(f'has no column "{missing}".', remedy)


def table_records(
    lines: Sequence[GridRow], header: GridRow, numbers: Sequence[int] = ()
) -> Iterator[RawRow]:
    """`numbers` are those of the columns, if empty ones were dropped."""
    names = [cell.strip() for cell in header.cells]
    numbers = numbers or range(1, len(names) + 1)
    for name, count in Counter(names).items():
        if name and count > 1:
            raise InputError(f'has two columns called "{name}".', "Rename one.")
    cells_read = 0
    for row, line, cells in lines:
        # Files that were joined together repeat their header.
        is_header = [cell.strip() for cell in cells[: len(names)]] == names
        if row <= header.row or is_header or not "".join(cells).strip():
            continue
        check_cells(cells_read := cells_read + len(names))
        padded = zip(numbers, names, cells + [""] * len(names), strict=False)
        named = {name or f"column {n}": cell for n, name, cell in padded if name or cell.strip()}
        fault = None
        if "".join(cells[len(names) :]).strip():
            fault = InputError(
                "has more cells than the header.", "Quote text that holds a separator."
            )
        yield RawRow(f"row {row}", line, named, fault)


def delimited_records(text: str, needed: Sequence[str]) -> Iterator[RawRow]:
    """The delimiter is the one that yields the widest header."""
    text, hints = _DELIMITER_HINT.subn("", text)
    tops = {delimiter: _top(text, delimiter) for delimiter in _NO_DELIMITER + _DELIMITERS}
    headers = {d: header for d, top in tops.items() if (header := find_header(top, needed))}
    if not headers:
        widest = max(tops.values(), key=lambda top: sum(len(line.cells) > 1 for line in top))
        raise no_header(widest, needed)
    delimiter = max(headers, key=lambda each: len(headers[each].cells))
    header = headers[delimiter]
    while not header.cells[-1].strip():  # Or an unquoted separator could hide under the blank.
        header.cells.pop()
    lines = [each._replace(line=each.line + hints) for each in _lines(text, delimiter, strict=True)]
    return table_records(lines, header)


def _top(text: str, delimiter: str) -> list[GridRow]:
    return list(islice(_lines(text, delimiter, strict=False), HEADER_ROWS))


def _lines(text: str, delimiter: str, *, strict: bool) -> Iterator[GridRow]:
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    reader = csv.reader(StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=strict)
    row, line = 1, 1
    try:
        for cells in reader:
            yield GridRow(row, line, cells)
            row, line = row + 1, reader.line_num + 1
    except csv.Error as error:
        remedy = 'Put the whole cell in quotes, and write a quote inside it as "".'
        raise InputError(f"has a stray or unclosed quote in row {row}.", remedy) from error
