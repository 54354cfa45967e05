"""The text of a workspace's files and a full-text index of it, in a database of this run's own."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from moollm_committee.digests import text_digest
from moollm_committee.rules.terms import indexed
from moollm_committee.specs.attachment import Attachment
from moollm_committee.text import well_formed

STRETCH = 1_500  # Text is ranked in stretches of so many characters.
_OVERLAP = 150  # So that a phrase is found where two stretches meet.
_PER_FILE = 1 << 20  # A stretch's row is its file's times this, plus its own number.
_SCHEMA = """
    CREATE TABLE IF NOT EXISTS files (id INTEGER PRIMARY KEY, name TEXT, facts BLOB);
    CREATE TABLE IF NOT EXISTS texts (id INTEGER PRIMARY KEY, text TEXT);
    CREATE VIRTUAL TABLE IF NOT EXISTS stretches
        USING fts5(text, defined, content='', tokenize='porter ascii');
    CREATE VIRTUAL TABLE IF NOT EXISTS paths USING fts5(path, content='', tokenize='porter ascii');
"""
_DEFINITION = re.compile(
    r"\n[ \t]*+(?:[a-z()]++ ){0,3}?"
    r"(?:class|def|enum|fn|fun|func|function|interface|module|struct|trait|type|#define) "
    r"(?:\([^()\n]*\) )?(\w+)"
)
_REACH = 80
_BREAK = re.compile(r"[^\w,]")
_LAST_WORD = re.compile(r"[^\w,](?=[\w,]*+\Z)")


class IndexedFile(Struct, frozen=True):
    name: str
    stamp: str = ""  # It changes when the file does. Without one, the file is read every time.
    problem: str = ""  # Why it has no text, in words that read on from the name.
    masked: int = 0
    digest: str = ""
    lines: int = 0
    pages: tuple[int, ...] = ()


class Stretch(NamedTuple):
    file: str
    number: int

    def span(self, text: str) -> tuple[int, int]:
        return _span(text, self.number)


class SearchIndex:
    """For one thread at a time."""

    def __init__(self) -> None:
        # With no name, SQLite spills to a private file that goes when the process does.
        self.database = sqlite3.connect("", check_same_thread=False)
        self.files: dict[str, IndexedFile] = {}
        self._ids: dict[str, int] = {}
        self._names: dict[int, str] = {}

    def open(self) -> None:
        """Takes up whatever has been put in the database."""
        self.database.executescript(_SCHEMA)
        decoder = msgspec.msgpack.Decoder(IndexedFile)
        for row, facts in self.database.execute("SELECT id, facts FROM files"):
            self._enter(row, decoder.decode(facts))

    @property
    def size(self) -> int:
        """In stretches."""
        return int(self.database.execute("SELECT count(*) FROM stretches_docsize").fetchone()[0])

    def clear(self) -> None:
        """Without a trace, whereas `remove` leaves a file's terms in the database for a while."""
        with closing(sqlite3.connect("")) as empty:
            empty.backup(self.database)
        self.files, self._ids, self._names = {}, {}, {}
        self.open()

    def add(self, file: Attachment, stamp: str = "", problem: str = "", masked: int = 0) -> None:
        text = well_formed(file.text)
        lines = text.count("\n") + (text[-1:] not in "\n")
        problem = "is a picture, so it has no text." if file.picture else problem
        digest = text_digest(file.text)
        facts = IndexedFile(file.name, stamp, problem, masked, digest, lines, file.pages)
        added = "INSERT INTO files (name, facts) VALUES (?, ?) RETURNING id"
        [(row,)] = self.database.execute(added, (file.name, msgspec.msgpack.encode(facts)))
        self.database.execute("INSERT INTO texts VALUES (?, ?)", (row, text))
        self._post(None, row, file.name, text)
        self._enter(row, facts)

    def remove(self, name: str) -> Attachment:
        file, row = self.read(name), self._ids.pop(name)
        self._post("delete", row, name, file.text)
        for table in ("files", "texts"):
            self.database.execute(f"DELETE FROM {table} WHERE id = ?", [row])
        del self.files[name], self._names[row]
        return file

    def read(self, name: str) -> Attachment:
        [(text,)] = self.database.execute("SELECT text FROM texts WHERE id = ?", [self._ids[name]])
        return Attachment(name, text, self.files[name].pages)

    def holding(self, characters: str) -> list[Stretch]:
        """Where each file first has these very characters. It reads them all."""
        finding = "SELECT id, instr(text, ?) AS at FROM texts WHERE at"
        rows = self.database.execute(finding, [well_formed(characters)])
        return [Stretch(self._names[row], (at - 1) // STRETCH) for row, at in rows]

    def count(self, match: str) -> int:
        return int(self._matching("SELECT count(*) FROM stretches(?)", match)[0][0])

    def stretches(self, match: str, most: int) -> dict[Stretch, float]:
        """The best first. Ties go by name, since rows go by when a file last changed."""
        rows = self._matching(
            f"SELECT name, stretches.rowid % {_PER_FILE} AS number, -bm25(stretches) AS score "
            f"FROM stretches(?) CROSS JOIN files ON id = stretches.rowid / {_PER_FILE} "
            f"ORDER BY score DESC, name, number LIMIT {most}",
            match,
        )
        return {Stretch(name, number): score for name, number, score in rows}

    def defining(self, match: str) -> list[str]:
        finding = f"SELECT DISTINCT rowid / {_PER_FILE} FROM stretches(?)"
        return [self._names[row] for (row,) in self._matching(finding, f"defined: {match}")]

    def paths(self, match: str) -> dict[str, float]:
        rows = self._matching("SELECT rowid, -bm25(paths) FROM paths(?)", match)
        return {self._names[row]: score for row, score in rows}

    def _matching(self, statement: str, match: str) -> list[Any]:
        return self.database.execute(statement, [match]).fetchall() if match else []

    def _enter(self, row: int, facts: IndexedFile) -> None:
        self.files[facts.name], self._ids[facts.name], self._names[row] = facts, row, facts.name

    def _post(self, command: str | None, row: int, name: str, text: str) -> None:
        """The tables keep no copy of the terms, so a deletion has to give them again."""
        self.database.execute(
            "INSERT INTO paths (paths, rowid, path) VALUES (?, ?, ?)", (command, row, indexed(name))
        )
        self.database.executemany(
            "INSERT INTO stretches (stretches, rowid, text, defined) VALUES (?, ?, ?, ?)",
            ((command, row * _PER_FILE + n, *terms) for n, terms in enumerate(_terms(text))),
        )


def defined_in(text: str) -> list[str]:
    """The names of functions and types, in most languages."""
    return _DEFINITION.findall(f"\n{text}")


def _terms(text: str) -> Iterator[tuple[str, str]]:
    for number in range(-(-len(text) // STRETCH)):
        part = text[slice(*_span(text, number))]
        yield indexed(part), indexed(" ".join(defined_in(part)))


def _span(text: str, number: int) -> tuple[int, int]:
    """It reaches out to whole words, where there are any."""
    start, end = number * STRETCH, min(len(text), (number + 1) * STRETCH + _OVERLAP)
    before = _LAST_WORD.search(text, max(0, start - _REACH), start)
    after = _BREAK.search(text, end, end + _REACH)
    return before.end() if before else start, after.start() if after else end
