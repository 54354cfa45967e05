"""Turns the paths, folders and globs that a user names into the files of a run."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from heapq import nlargest
from pathlib import Path

from msgspec import Struct

from moollm_committee import limits
from moollm_committee.errors import FileError, InputError, Problem
from moollm_committee.options import StrPath
from moollm_committee.project.attachments.folders import Folder, Found
from moollm_committee.project.attachments.formats import READERS, blank_pages, is_picture, suffix_of
from moollm_committee.project.attachments.readers.writing import unread_parts
from moollm_committee.project.attachments.screen import (
    PRIVATE_CARD,
    PRIVATE_FILE,
    PRIVATE_RECORD,
    Policy,
    Screen,
)
from moollm_committee.specs.attachment import Attachment
from moollm_committee.text import plural

_WILDCARD = re.compile(r"[*?[]")
_NAMED_FOR_ONE_REASON = 50


class Attached(Struct, frozen=True):
    files: list[Attachment]
    notes: list[str]  # What was left out or masked, and why.
    left_out: dict[str, str] = {}  # By name, each with words that read on from it.


def attach(patterns: Sequence[StrPath], project: Path, policy: Policy | None = None) -> Attached:
    """Reads `patterns` in the order given, and the files of each in the order of their names."""
    if not patterns:
        return Attached([], [])
    with closing(Screen(project, policy or Policy())) as screen:
        collector = _Collector(screen)
        for pattern in (os.fspath(it) for it in patterns):
            try:
                collector.add_pattern(pattern)
            except InputError as error:
                collector.problems.append(Problem(pattern or '""', 0, error.message, error.remedy))
            except (OSError, ValueError, RuntimeError) as error:  # The last is a loop of links.
                cause = f"cannot be read: {getattr(error, 'strerror', error)}."
                collector.problems.append(Problem(pattern, 0, cause, "Check the path."))
        return collector.result()


def value_of(written: str, project: Path) -> tuple[str, list[str]]:
    """An input as typed, and notes. `@FILE` stands for the file's text, and `@@` for an @."""
    if not written.startswith("@") or written.startswith("@@"):
        return written.removeprefix("@"), []
    attached = attach([written[1:]], project)
    if any(file.picture for file in attached.files):
        raise InputError(f"{written} is a picture, and an input is text.", "Attach it with --file.")
    return "\n\n".join(file.text for file in attached.files), attached.notes


def largest(files: Iterable[Attachment]) -> str:
    """For example `a.md (9,000 characters), b.md (40 characters)`."""
    top = nlargest(3, files, key=_size)
    return ", ".join(f"{file.name} ({plural(*_size(file))})" for file in top)


def left_out_notes(reasons: Mapping[str, str]) -> Iterator[str]:
    by_reason: dict[str, list[str]] = {}
    for name, why in reasons.items():
        by_reason.setdefault(why, []).append(name)
    for why, names in by_reason.items():
        yield from (f"Left out {name}, which {why}" for name in names[:_NAMED_FOR_ONE_REASON])
        if more := len(names[_NAMED_FOR_ONE_REASON:]):
            yield f"Left out {more:,} more for the same reason."


def _size(file: Attachment) -> tuple[int, str]:
    return (len(file.picture.data), "byte") if file.picture else (len(file.shown), "character")


def _unless_picture(found: Found) -> Found:
    """A repository is full of icons, and not every model can see."""
    if found.left_out or not is_picture(found.path.name):
        return found
    return Found(found.path, "is a picture. Name it to attach it.")


class _Collector:
    def __init__(self, screen: Screen) -> None:
        self.screen = screen
        self.files: dict[Path, Attachment] = {}  # By their real paths.
        self.characters = 0
        self.picture_sizes: list[int] = []
        self.named: set[Path] = set()
        self.skipped: dict[Path, str] = {}
        self.problems: list[Problem] = []

    @property
    def excess(self) -> str:
        if len(self.files) > limits.FILES:
            return f"{limits.FILES:,} files"
        if len(self.picture_sizes) > limits.PICTURES:
            return f"{limits.PICTURES} pictures"
        if sum(self.picture_sizes) > limits.ALL_PICTURE_BYTES:
            return f"{limits.ALL_PICTURE_BYTES >> 20} MB of pictures"
        return f"{limits.CHARACTERS:,} characters" if self.characters > limits.CHARACTERS else ""

    def add_pattern(self, pattern: str) -> None:
        screen = self.screen
        if not pattern.strip():
            raise InputError("is an empty path.", "Name a file, a folder or a glob.")
        path = root = screen.absolute(pattern)
        # A name that exists is literal, even if it looks like a glob: `pages/[id].tsx`.
        while _WILDCARD.search(str(root)) and not root.exists():
            root = root.parent
        screen.check_named(root)
        if root.is_dir():
            folder, glob = Folder(root, screen), str(path.relative_to(root))
            found = folder.walk(root) if path == root else folder.glob(glob)
            self.add_found(found if is_picture(glob) else map(_unless_picture, found))
        elif not path.exists():
            remedy = f"Check the path, which starts at {screen.project}."
            raise InputError("does not exist.", remedy)
        elif screen.is_excluded(path, screen.project):
            self.skipped[path] = "matches --exclude."  # The shell may have expanded a glob.
        else:
            self.add_file(path)
            self.named.add(path.resolve())

    def add_found(self, found: Iterable[Found]) -> None:
        usable, skipped = 0, {}
        for path, why in found:
            if self.excess:
                return
            try:
                if not why:
                    self.add_file(path)
                    usable += 1
            except InputError as error:
                why = error.message
            if why:
                skipped[path] = why
        self.skipped |= skipped
        if not usable:
            reasons = [f"{self.screen.name(it)} {why}" for it, why in list(skipped.items())[:3]]
            cause = " ".join(["matches no file that can be attached.", *reasons])
            raise InputError(cause, "Check the pattern, or name the files one by one.")

    def add_file(self, path: Path) -> None:
        if not self.excess and (real := path.resolve()) not in self.files:
            self.files[real] = self.screen.read(path)
            self.characters += len(self.files[real].text)
            if picture := self.files[real].picture:
                self.picture_sizes.append(len(picture.data))

    def result(self) -> Attached:
        if self.excess:
            cause = f"the attachments pass the limit of {self.excess}."
            sizes = f"The largest so far are {largest(self.files.values())}."
            remedy = (
                "Attach less, leave files out with --exclude, or give their folder as --workspace."
            )
            self.problems.append(Problem("--file", 0, f"{cause} {sizes}", remedy))
        if self.problems:
            raise FileError(self.problems)
        shared = self.withhold()
        attached = {file.name for file in self.files.values()}
        skipped = {self.screen.name(path): why for path, why in self.skipped.items()}
        left_out = {name: why for name, why in skipped.items() if name not in attached}
        notes = [*left_out_notes(left_out), *shared, *self.screen.notes]
        for file in self.files.values():
            if pages := ", ".join(map(str, blank_pages(file))):
                notes.append(f"Left out the pages of {file.name} that have no text: {pages}.")
            if suffix_of(file.name) in READERS and (parts := unread_parts(file.text)):
                notes.append(f"Did not read {parts} in {file.name}. Its text marks each place.")
        return Attached(list(self.files.values()), notes, left_out)

    def withhold(self) -> list[str]:
        """Last, since a card may be found after the files that it names."""
        screen = self.screen
        notes = []
        screen.learn([*screen.policy.cards, *self.files, *self.skipped])
        for path, file in list(self.files.items()):
            if not (why := screen.withheld(path)):
                continue
            if not (screen.policy.by_user and path in self.named):
                self.skipped[path] = why
                del self.files[path]
            elif why in (PRIVATE_CARD, PRIVATE_FILE, PRIVATE_RECORD):
                notes.append(f"{file.name} {why} You named it, so every seat gets it.")
        return notes
