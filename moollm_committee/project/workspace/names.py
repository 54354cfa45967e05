"""The names of a workspace's files: what a model means by a path, and what a folder holds."""

import fnmatch
import posixpath
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from difflib import get_close_matches
from itertools import accumulate
from pathlib import Path

from moollm_committee.errors import InputError
from moollm_committee.project.workspace.index import IndexedFile
from moollm_committee.text import plural, printable

LISTING_CHARACTERS = 4_000


class FileTree:
    def __init__(
        self, files: Mapping[str, IndexedFile], places: Mapping[str, str], roots: Sequence[Path]
    ) -> None:
        """`places` has where in the folder an attached file lies, if its name does not say."""
        self._files = files
        self._roots = [_tidy(root.as_posix()) for root in roots]
        at: dict[str, str] = {}
        for name in sorted(files, key=lambda name: (name in places, name)):
            at[unused(_tidy(places.get(name, name)), at)] = name
        self._at = dict(sorted(at.items()))  # Names, by where they are listed.
        self._places = {name: place for place, name in at.items()}
        self._known = {_tidy(name): name for name in files} | self._at

    def find(self, path: str) -> str | None:
        if path in self._files:
            return path
        return next(filter(None, map(self._known.get, self._readings(path))), None)

    def missing(self, path: str) -> InputError:
        """It goes by the visible names alone, so it is the same for a hidden file as for none."""
        shown = printable(path[:200])
        if self._folder(path) is not None:
            return InputError(f'"{shown}" is a folder.', "Use list_files to see what it holds.")
        near = " or ".join(f'"{name}"' for name in self._near(_tidy(path[-200:])))
        remedy = f"Did you mean {near}?" if near else "Use list_files or search to find it."
        return InputError(f'There is no file or folder "{shown}".', remedy)

    def listing(self, path: str) -> str:
        if (folder := self._folder(path)) is not None:
            lines = self._contents(folder)
        elif name := self.find(path):
            lines = [self._line(name)]
        elif not (lines := self._matches(path)):
            raise self.missing(path)
        fit = sum(size < LISTING_CHARACTERS for size in accumulate(len(it) + 1 for it in lines))
        if more := len(lines[fit:]):
            lines[fit:] = [
                f'{more:,} more are left off. List a pattern, such as "{folder or ""}t*".'
            ]
        return "\n".join(lines) or "There are no files."

    def _contents(self, folder: str) -> list[str]:
        """Its folders, then its files. A folder with one file in it gives way to that file."""
        entries: dict[str, list[str]] = defaultdict(list)
        for place, name in self._at.items():
            if place.startswith(folder):
                entry, slash, _ = place.removeprefix(folder).partition("/")
                entries[folder + entry + slash].append(name)
        folders = [
            f"{printable(it)} ({len(names):,} files)" for it, names in entries.items() if names[1:]
        ]
        return folders + [self._line(names[0]) for names in entries.values() if not names[1:]]

    def _matches(self, pattern: str) -> list[str]:
        globs = (it.replace("**/", "*") for it in self._readings(pattern[:500]))
        places = {place for glob in globs for place in fnmatch.filter(self._at, glob)}
        return [self._line(self._at[place]) for place in sorted(places)]

    def _line(self, name: str) -> str:
        file, place = self._files[name], self._places[name]
        facts = file.problem.removeprefix("is ").rstrip(".") or plural(file.lines, "line")
        if place == _tidy(name):
            return f"{printable(name)} ({facts})"
        return f"{printable(place)} ({facts}, attached as {printable(name)})"

    def _folder(self, path: str) -> str | None:
        """What the places of its files begin with."""
        starts = (it and f"{it}/" for it in self._readings(path))
        return next(
            (it for it in starts if not it or any(p.startswith(it) for p in self._at)), None
        )

    def _readings(self, path: str) -> Iterator[str]:
        yield (tidy := _tidy(path.strip().strip("\"'`")))
        for root in self._roots:
            if f"{tidy}/".startswith(f"{root}/"):
                yield tidy[len(root) + 1 :]

    def _near(self, path: str) -> list[str]:
        by_ending: dict[str, list[str]] = defaultdict(list)
        for place in self._at:
            by_ending[posixpath.basename(place).lower()].append(place)
        endings = get_close_matches(posixpath.basename(path).lower(), by_ending, 2, 0.75)
        places = [place for ending in endings for place in by_ending[ending]]
        return [self._at[it] for it in get_close_matches(path, places, 3, 0)]


def unused(name: str, taken: Container[str]) -> str:
    """`name`, or else the first such as `notes (2).md` that is free."""
    stem, suffix = posixpath.splitext(name)
    number = 1
    while name in taken:
        number += 1
        name = f"{stem} ({number}){suffix}"
    return name


def _tidy(path: str) -> str:
    tidy = posixpath.normpath(path.replace("\\", "/")).lstrip("/")
    return "" if tidy == "." else tidy
