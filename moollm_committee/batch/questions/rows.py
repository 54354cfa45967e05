"""Reads a file of questions, and checks every row before any is asked."""

import json
import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from moollm_committee.batch.questions.cells import COLUMNS, RawRow, Tell, column_key
from moollm_committee.batch.questions.formats import read_records
from moollm_committee.digests import text_digest
from moollm_committee.errors import FileError, InputError, Problem, suggest
from moollm_committee.text import fold

_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{([^{}]+)\}")
_YES_NO = {"yes": "yes", "true": "yes", "y": "yes", "no": "no", "false": "no", "n": "no"}


class Row(Struct, frozen=True):
    id: str
    where: str  # As the user finds it: "row 4", "line 4" or "item 4".
    question: str
    context: str = ""
    files: tuple[str, ...] = ()  # Paths and globs, as written.
    options: tuple[str, ...] = ()
    expected: str | None = None  # Spelt as in `options`, if there are any.
    private_facts: tuple[str, ...] = ()
    extra: dict[str, Any] = {}  # The other columns.


def read_rows(
    path: Path,
    *,
    template: str | None = None,
    sheet: str | None = None,
    tell: Tell = lambda note: None,
) -> list[Row]:
    """`template` builds each question from columns, as in "Should we renew {Client}?"."""
    records = read_records(path, _needed_columns(template), sheet, tell)
    rows: list[Row] = []
    problems: list[Problem] = []
    given_ids: dict[str, str] = {}
    for record in records:
        fields, faults = _fields(record, template)
        if (name := fields.get("id")) in given_ids:
            cause = f'repeats the id "{name}" of {given_ids[name]}.'
            faults.append(InputError(cause, "Give each question its own id."))
        elif name:
            given_ids[name] = record.where
        for fault in faults:
            cause = f"{record.where} {fault.message}"
            problems.append(Problem(str(path), record.line, cause, fault.remedy))
        if not faults:
            extra = {k: v for k, v in record.cells.items() if column_key(k) not in COLUMNS}
            rows.append(Row(where=record.where, extra=extra, **fields))
    if problems:
        raise FileError(problems)
    return _with_ids(rows)


def _needed_columns(template: str | None) -> list[str]:
    if template is None:
        return ["question"]
    if names := [name for name in _PLACEHOLDER.findall(template) if name]:
        return names
    remedy = 'Put column names in braces: "Should we renew {Client}?"'
    raise InputError("--question names no column, so every row would ask the same.", remedy)


def _fields(record: RawRow, template: str | None) -> tuple[dict[str, Any], list[InputError]]:
    """The fields that can be read, and what is wrong with the others."""
    if record.fault:
        return {}, [record.fault]
    fields: dict[str, Any] = {}
    readers: dict[str, Callable[[], Any]] = {
        "id": lambda: record.text("id"),
        "question": lambda: _question(record, template or "{question}"),
        "context": lambda: record.prose("context"),
        "files": lambda: record.items("files"),
        "options": lambda: _options(record),
        "expected": lambda: _expected(record.text("expected"), fields.get("options", ())),
        "private_facts": lambda: record.items("private_facts", sentences=True),
    }
    faults = []
    for name, read in readers.items():
        try:
            fields[name] = read()
        except InputError as fault:
            faults.append(fault)
    return fields, faults


def _question(record: RawRow, template: str) -> str:
    def fill(match: re.Match[str]) -> str:
        if not (column := match[1]):
            return match[0][0]  # A doubled brace stands for one.
        if fold(value := record.text(column)):
            return value
        remedy = "Fill it in, or remove the row."
        if column_key(column) not in map(column_key, record.cells):
            remedy = f"Its fields are: {', '.join(record.cells) or 'none'}."
        raise InputError(f'has no "{column}".', remedy)

    return _PLACEHOLDER.sub(fill, template).strip()


def _options(record: RawRow) -> tuple[str, ...]:
    options = record.items("options")
    if len(options) == 1:
        raise InputError(f'has only the option "{options[0]}".', 'Separate options with "|".')
    if len(set(map(fold, options))) < len(options):
        raise InputError("lists an option twice.", "Keep one.")
    return options


def _expected(text: str, options: tuple[str, ...]) -> str | None:
    if not fold(text):
        return None
    if not options:
        return _YES_NO.get(gist(text), text)
    for meaning in (fold, gist):
        for option in options:
            if meaning(option) == meaning(text):
                return option
    raise InputError(f'expects "{text}", which is not an option.', suggest(text, options))


def gist(answer: str) -> str:
    """The form in which two spellings of one answer compare equal: `True`, `yes.` and `Y`."""
    word = fold(answer).removesuffix(".")
    return _YES_NO.get(word, word)


def _with_ids(rows: list[Row]) -> list[Row]:
    """A missing id comes from what is asked, so that moving rows does not disturb a resume."""
    uses = Counter(row.id for row in rows)
    named = list(rows)
    # Rows that ask the same are numbered by their other cells, not by their place.
    for n, row in sorted(enumerate(rows), key=lambda pair: repr((pair[1].expected, pair[1].extra))):
        if not row.id:
            asked = (row.question, row.context, *row.files, *row.options, *row.private_facts)
            name = "q" + text_digest(json.dumps([fold(text) for text in asked]))[:10]
            uses[name] += 1
            named[n] = replace(row, id=name if uses[name] == 1 else f"{name}-{uses[name]}")
    return named
