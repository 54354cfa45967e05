"""Splits a question file of any format into rows."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import jiter

from moollm_committee.batch.questions.cells import COLUMNS, RawRow, Tell, column_key
from moollm_committee.batch.questions.tables import delimited_records
from moollm_committee.batch.questions.workbooks import sheet_records
from moollm_committee.errors import FileError, InputError, Problem
from moollm_committee.specs.yaml.documents import Document, Location, read_bytes
from moollm_committee.text import decode

MAX_BYTES = 64 * 1024 * 1024
MAX_YAML_VALUES = 1_000_000

# Around a file that was copied from a chat. Its line break stays, to keep the line numbers.
_FENCE = re.compile(r"\A```\w*(?=\n)|(?<=\n)```(?=\s*\Z)")


def read_records(path: Path, needed: Sequence[str], sheet: str | None, tell: Tell) -> list[RawRow]:
    """`needed` are the columns that make up the question, by which a header is recognised."""
    try:
        if records := list(_records(path, needed, sheet, tell)):
            return records
        raise InputError("holds no questions.", "Add at least one.")
    except FileError:
        raise
    except InputError as error:  # The readers' messages read on from the file's name.
        raise FileError([Problem(str(path), 0, error.message, error.remedy)]) from error


def _records(path: Path, needed: Sequence[str], sheet: str | None, tell: Tell) -> Iterator[RawRow]:
    data, kind = read_bytes(path, MAX_BYTES), path.suffix.lower()
    if data.startswith(b"PK\x03\x04"):
        return sheet_records(data, needed, sheet, tell)
    if (text := decode(data)) is None:
        remedy = "Save it as XLSX without a password, CSV, TSV, JSON, JSON Lines, YAML or text."
        raise InputError("is not in a format that can be read.", remedy)
    if sheet is not None:
        raise InputError("is not a workbook, so it has no sheets.", "Leave out --sheet.")
    if text.startswith("```"):
        text = _FENCE.sub("", text)
    if not text.strip():
        return iter(())
    if kind in (".yml", ".yaml"):
        return _yaml(Document(str(path), text, MAX_YAML_VALUES), needed)
    if kind in (".json", ".jsonl", ".ndjson") or re.match(r'\s*(\[\s*)?\{\s*"', text):
        return _json(text, needed)
    # Excel saves tables as .txt too.
    first_cells = map(column_key, re.split("[,;\t|]", text.lstrip().partition("\n")[0]))
    if kind in (".csv", ".tsv") or list(needed) != ["question"] or "question" in first_cells:
        return delimited_records(text, needed)
    return _plain(text)


def _plain(text: str) -> Iterator[RawRow]:
    for number, line in _content_lines(text):
        yield RawRow(f"line {number}", number, {"question": line})


def _content_lines(text: str) -> list[tuple[int, str]]:
    """Without blank lines and comments. "#1 priority?" is not a comment."""
    lines = enumerate((line.strip(" \t\ufeff") for line in text.split("\n")), 1)
    return [(n, line) for n, line in lines if line.strip() and not re.match(r"#+(\s|$)", line)]


def _yaml(document: Document, needed: Sequence[str]) -> Iterator[RawRow]:
    document.raise_problems()
    for at, item in _items(document.data, needed):
        yield _record(f"line {document.line(at)}", document.line(at), item)


def _json(text: str, needed: Sequence[str]) -> Iterator[RawRow]:
    """One value, or one a line: people mix up the two file names."""
    try:
        data = _parse(text)
    except InputError:
        lines = _content_lines(text)
        if not lines or not re.fullmatch(r'\{.*\},?|".*"', lines[0][1]):
            raise
        yield from (_json_line(number, line.removesuffix(",")) for number, line in lines)
    else:
        for number, (_, item) in enumerate(_items(data, needed), 1):
            yield _record(f"item {number}", 0, item)


def _json_line(number: int, line: str) -> RawRow:
    try:
        return _record(f"line {number}", number, _parse(line))
    except InputError as error:
        fault = InputError(error.message.replace("line 1 column", "column"), error.remedy)
        return RawRow(f"line {number}", number, {}, fault)


def _parse(text: str) -> Any:
    try:
        return jiter.from_json(text.encode(), catch_duplicate_keys=True)
    except ValueError as error:
        remedy = "Check the quotes, commas and brackets there."
        raise InputError(f"is not valid JSON: {error}.", remedy) from error


def _items(data: Any, needed: Sequence[str]) -> list[tuple[Location, Any]]:
    """The rows of a list, of a list under a key such as `questions`, or of a lone row."""
    if isinstance(data, list):
        return [((n,), item) for n, item in enumerate(data) if item is not None]
    if isinstance(data, dict) and column_key(needed[0]) not in map(column_key, data):
        lists = [key for key, value in data.items() if isinstance(value, list)]
        lists = [key for key in lists if column_key(key) == "questions"] or lists
        if len(lists) == 1 and column_key(lists[0]) not in COLUMNS:
            if misplaced := [key for key in data if column_key(key) in COLUMNS[1:]]:
                cause = f'has "{misplaced[0]}" outside the list of questions.'
                raise InputError(cause, "Give it on each question.")
            return [((lists[0], *at), item) for at, item in _items(data[lists[0]], needed)]
    return [] if data is None else [((), data)]


def _record(where: str, line: int, item: Any) -> RawRow:
    if isinstance(item, str | dict):
        return RawRow(where, line, item if isinstance(item, dict) else {"question": item})
    fault = InputError("is not a question.", 'Write its text, or a mapping with "question".')
    return RawRow(where, line, {}, fault)
