"""Keeps a folder's index from one run to the next.

A run works on its own copy and puts a whole new file in the old one's place, so runs need no locks.
A file is named by a checksum of its bytes and of the code that wrote it, so that one that is
damaged or out of date is never opened.
"""

import hashlib
import os
import sqlite3
import sys
import sysconfig
import tempfile
import time
from contextlib import closing, suppress
from functools import cache
from pathlib import Path

from moollm_committee.digests import text_digest
from moollm_committee.specs.config import index_folder

KEPT_DAYS = 30
KEPT_FOLDERS = 20

_SOURCES = (
    "project/attachments/**/*.py",
    "project/workspace/*.py",
    "journal/privacy.py",
    "limits.py",
    "redaction.py",
    "text.py",
)


class IndexCache:
    """No fault of the cache stops a run. At worst the folder is read again."""

    def __init__(self, root: Path) -> None:
        self._folder = index_folder()
        self._key = text_digest(str(root))[:16]

    def load(self, into: sqlite3.Connection) -> None:
        for file in self._files():
            with suppress(OSError, sqlite3.Error):
                if file == self._place_for(file):
                    uri = f"{file.absolute().as_uri()}?immutable=1&mode=ro"
                    with closing(sqlite3.connect(uri, uri=True)) as cached:
                        cached.backup(into)
                    os.utime(file)
                    break
        self._prune()

    def save(self, database: sqlite3.Connection) -> str:
        """Returns a note for the user if it could not."""
        try:
            self._folder.mkdir(0o700, parents=True, exist_ok=True)
            earlier = self._files()
            handle, name = tempfile.mkstemp(".partial", f"{self._key}-", self._folder)
            os.close(handle)
            partial = Path(name)
            try:
                with closing(sqlite3.connect(partial)) as copy:
                    copy.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
                    database.backup(copy)
                saved = partial.replace(self._place_for(partial))
            finally:
                partial.unlink(missing_ok=True)
            for file in set(earlier) - {saved}:
                file.unlink(missing_ok=True)
        except (OSError, sqlite3.Error) as error:
            why = getattr(error, "strerror", error)
            return f"The index cannot be kept in {self._folder} ({why}), so each run builds it."
        return ""

    def _files(self) -> list[Path]:
        with suppress(OSError):
            return list(self._folder.glob(f"{self._key}-*.db"))
        return []

    def _place_for(self, file: Path) -> Path:
        with file.open("rb") as content:
            checksum = hashlib.file_digest(content, lambda: hashlib.sha256(_version()))
        return self._folder / f"{self._key}-{checksum.hexdigest()[:16]}.db"

    def _prune(self) -> None:
        with suppress(OSError):
            ages = sorted((time.time() - it.stat().st_mtime, it) for it in self._folder.iterdir())
            for place, (age, file) in enumerate(ages):
                if place >= KEPT_FOLDERS or age > KEPT_DAYS * 86_400:
                    file.unlink()


@cache
def _version() -> bytes:
    """All that decides what is stored, so that nobody has to remember to raise a number."""
    package = Path(__file__).parents[2]
    code = [it.read_bytes() for glob in _SOURCES for it in sorted(package.glob(glob))]
    libraries = Path(sysconfig.get_path("purelib"))  # Its time moves with any installation.
    tools = (sys.version, sqlite3.sqlite_version, libraries.exists() and libraries.stat().st_mtime)
    return b"".join([*code, repr(tools).encode()])
