"""A folder and a run's attached files, as a model's tools see them."""

import os
import re
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from threading import Lock

from msgspec.structs import replace

from moollm_committee.digests import text_digest
from moollm_committee.errors import InputError, StorageError
from moollm_committee.project.attachments.screen import Policy, name_in
from moollm_committee.project.workspace.excerpts import Excerpts, read_lines
from moollm_committee.project.workspace.index import SearchIndex
from moollm_committee.project.workspace.names import FileTree, unused
from moollm_committee.project.workspace.search import search
from moollm_committee.project.workspace.standing import Standing
from moollm_committee.project.workspace.survey import Survey, survey
from moollm_committee.project.workspace.visibility import WorkspaceScreen
from moollm_committee.specs.attachment import Attachment

# As in a.py:12, a.py:12-30, a.py#L12-L30, or a.js:1:8001 for a character of a long line.
_PLACE = re.compile(r"(?::|#L)(\d{1,9})(?:-L?(\d{1,9})|:(\d{1,9}))?\s*$")
_SAVED_AS = (".md", ".html", ".txt", ".json", ".yml", ".yaml")  # As a run's record may be.


class Workspace:
    """Call `index` first. From then on any thread may call the tools, which touch no file."""

    def __init__(
        self, root: Path | None, attached: Sequence[Attachment], project: Path, policy: Policy
    ) -> None:
        self._given = root and project / root
        self._root = self._given and Path(os.path.realpath(self._given))
        self._attached = {file.name: file for file in attached}
        self._project = project
        self._policy = policy
        self._lock = Lock()
        self._index = SearchIndex()
        self._tree = FileTree({}, {}, [])
        self._standing = Standing((), ())

    def index(self, progress: Callable[[int, int], None]) -> Survey:
        """`progress` gets the files done and their total, which is 0 until they are counted.

        It may raise to stop the work, and what was done is then kept for the next run.
        """
        try:
            with self._lock:
                found = self._survey(progress)
                self._attach(lambda: progress(len(found.files), len(found.files)))
        except sqlite3.Error as error:
            remedy = "Free some space in the folder for temporary files."
            raise StorageError(f"The workspace cannot be indexed: {error}.", remedy) from error
        return found

    def search(self, query: str) -> Excerpts:
        with self._lock:
            return search(self._index, self._standing, query)

    def read_file(self, path: str, start: int | None = None, end: int | None = None) -> Excerpts:
        name, column = self._tree.find(path), 1
        if not name and (place := _PLACE.search(path)):
            name = self._tree.find(path := path[: place.start()])
            first, last, at = (int(it or 0) for it in place.groups())
            start, end = start or first, end or last
            column = max(1, at) if start == first else 1
        if not name:
            raise self._tree.missing(path)
        if problem := self._index.files[name].problem:
            raise InputError(f"{name} {problem}", "It cannot be read here. Go on without it.")
        if (start or 0) < 0:
            raise InputError("Lines are counted from 1.", "Give a start of 1 or more.")
        with self._lock:
            file = self._index.read(name)
        return read_lines(file, start or 1, end if end and end > 0 else None, column)

    def is_hearsay(self, name: str) -> bool:
        with self._lock:
            return name.endswith(_SAVED_AS) and self._index.read(name).is_hearsay

    def list_files(self, path: str = "") -> str:
        return self._tree.listing(path)

    def close(self) -> None:
        with self._lock:
            self._index.database.close()

    def _survey(self, progress: Callable[[int, int], None]) -> Survey:
        if not self._root:
            self._index.open()
            return Survey({}, [])
        with closing(WorkspaceScreen(self._root, self._project, self._policy)) as screen:
            return survey(self._index, screen, progress)

    def _attach(self, tick: Callable[[], None]) -> None:
        """They keep their names, so it is the folder's files that give way."""
        index = self._index
        places = dict(self._also_in(self._root)) if self._root else {}
        for place in set(places.values()):
            index.remove(place)
        for name, file in self._attached.items():
            tick()
            if other := index.files.get(name):
                free = unused(name, {*index.files, *self._attached})
                index.add(replace(index.remove(name), name=free), problem=other.problem)
            index.add(file)
        index.database.commit()
        self._tree = FileTree(index.files, places, self._spellings())
        self._standing = Standing(index.files, self._attached)

    def _also_in(self, root: Path) -> Iterator[tuple[str, str]]:
        """Each attached file that the folder has too, with its name there."""
        for name, file in self._attached.items():
            start = root if file.listing else self._project  # A review's names are git's.
            place = name_in(root, Path(os.path.realpath(start / name)))
            if (twin := self._index.files.get(place)) and twin.digest == text_digest(file.text):
                yield name, place

    def _spellings(self) -> list[Path]:
        """What a model may put before a name."""
        roots = [it for it in (self._root, self._given) if it]
        return [*roots, *(Path(name_in(self._project, it)) for it in roots)]
