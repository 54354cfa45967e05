"""A change in a git repository as files under review, each screened as an attached file is."""

import os
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from fnmatch import fnmatch
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from moollm_committee import limits
from moollm_committee.errors import InputError
from moollm_committee.git import git, git_bytes
from moollm_committee.project.attachments import formats
from moollm_committee.project.attachments.collect import Attached, left_out_notes
from moollm_committee.project.attachments.screen import Policy, Screen
from moollm_committee.project.revisions import Revisions
from moollm_committee.rules.listings import from_patch
from moollm_committee.specs.attachment import Attachment, Listing

CONTEXT_LINES = 8

_NO_FILE = "000000"
_NOT_FILES = {"120000": "is a link.", "160000": "is a submodule."}  # By git's modes.
_GENERATED = (
    *("*.lock", "*-lock.json", "*-lock.yaml", "go.sum"),
    *("*.min.js", "*.min.css", "*.js.map", "*.sarif"),
)
_SOURCE_CODE = (".html", ".htm")  # In a change, it is the markup that matters.
_PLAIN = ("--no-ext-diff", "--no-textconv", "--no-color")
# Paths are never patterns, the index is left as it is, and GIT_DIFF_OPTS would change the context.
_EXACT = {"GIT_LITERAL_PATHSPECS": "1", "GIT_OPTIONAL_LOCKS": "0", "GIT_DIFF_OPTS": ""}


class _Side(NamedTuple):
    """A file before or after. Without a `blob`, it is the one in the working folder."""

    path: Path
    mode: str = ""
    blob: str = ""


class _Change(NamedTuple):
    old: _Side | None
    new: _Side | None

    @property
    def sides(self) -> list[_Side]:
        return [side for side in self if side]

    @property
    def path(self) -> Path:
        return self.sides[-1].path


def changed_files(
    root: Path, revisions: Revisions, paths: Sequence[Path], policy: Policy
) -> Attached:
    """What differs under `paths`, or anywhere in `root`. Names start at `root`."""
    changes = sorted(_changes(root, revisions, paths), key=lambda change: change.path)
    if len(changes) > limits.WORKSPACE_FILES:
        raise _too_large(f"{limits.WORKSPACE_FILES:,} files")
    files: dict[Path, Attachment] = {}
    left_out: dict[Path, str] = {}
    with closing(Screen(root, replace(policy, by_user=False))) as screen:
        screen.learn([*policy.cards, *filter(os.path.isfile, (it.path for it in changes))])
        size = 0
        for change in changes:
            try:
                file = files[change.path] = _read(change, screen, change.path in paths)
                size += len(file.shown)
            except InputError as error:
                left_out[change.path] = error.message
            if len(files) > limits.FILES or size > limits.CHARACTERS:
                raise _too_large(f"{limits.FILES:,} files or {limits.CHARACTERS:,} characters")
        reasons = {screen.name(path): why for path, why in left_out.items()}
        return Attached(list(files.values()), [*left_out_notes(reasons), *screen.notes], reasons)


def _too_large(limit: str) -> InputError:
    remedy = "Name the folders to review, or leave files out with --exclude."
    return InputError(f"The change is over the limit of {limit}.", remedy)


def _changes(root: Path, revisions: Revisions, paths: Sequence[Path]) -> Iterator[_Change]:
    within = ("--", *(os.path.relpath(path, root) for path in paths))
    for path in paths:
        if not os.path.lexists(path) and not revisions.have(root, path):
            cause = f"{os.path.relpath(path, root)} is neither here nor in the commits compared."
            raise InputError(cause, "Check the path.")
    listed = ("--raw", "-z", "--no-abbrev", "--find-renames", "--relative", *_PLAIN)
    fields = iter(git(root, "diff", *listed, *revisions.compared, *within, **_EXACT).split("\0"))
    changes: dict[Path, _Change] = {}
    for summary in filter(None, fields):
        old_mode, new_mode, old_blob, new_blob, status = summary.removeprefix(":").split()
        old_path = root / next(fields)
        path = root / next(fields) if status.startswith(("R", "C")) else old_path
        changes[path] = _Change(
            None if old_mode == _NO_FILE else _Side(old_path, old_mode, old_blob),
            None if new_mode == _NO_FILE else _Side(path, new_mode, revisions.end and new_blob),
        )
    if not revisions.end:
        untracked = git(root, "ls-files", "-z", "--others", "--exclude-standard", *within, **_EXACT)
        for path in (root / name for name in untracked.split("\0") if name):
            # One that was only taken out of the index is listed as deleted too.
            changes[path] = _Change(changes[path].old if path in changes else None, _Side(path))
    yield from changes.values()


def _read(change: _Change, screen: Screen, is_named: bool) -> Attachment:
    """Raises InputError, with words that read on from the file's name, if it is left out."""
    for side in change.sides:
        if why := _objection(side, screen, is_named):
            raise InputError(why)
    name = screen.name(change.path)
    old, new = (_text(side, name, screen) if side else Attachment(name, "") for side in change)
    if why := screen.withheld(change.path):  # Reading may have shown it to be private.
        raise InputError(why)
    if new.is_hearsay and not change.old and not is_named:
        raise InputError("is the record of an earlier run.")
    listing = Listing(_kind(change, screen), _rows(old.text, new.text), _is_converted(change.path))
    if listing.kind == "changed" and not listing.rows:
        raise InputError("differs only in its format, its line ends or a masked secret.")
    if not (old.text or new.text):
        raise InputError("is empty.")
    return Attachment(name, new.text, new.pages, listing=listing)


def _objection(side: _Side, screen: Screen, is_named: bool) -> str:
    path = side.path
    if side.mode in _NOT_FILES or path.is_symlink():
        return _NOT_FILES.get(side.mode, "is a link.")
    if not side.blob and path.is_dir():
        return "is a repository of its own."
    if formats.is_picture(path.name):
        return "is a picture."
    if not is_named and any(fnmatch(path.name, pattern) for pattern in _GENERATED):
        return "is written by a tool. Name it to review it."
    if screen.is_excluded(path, screen.project):
        return "matches --exclude."
    screen.check_named(path)
    return screen.withheld(path)


def _text(side: _Side, name: str, screen: Screen) -> Attachment:
    if side.blob:
        formats.check_size(int(git(screen.project, "cat-file", "-s", side.blob)))
        data = git_bytes(screen.project, "cat-file", "blob", side.blob)
    else:
        data = formats.read_bytes(side.path)
    suffix = side.path.suffix.lower() if _is_converted(side.path) else ""
    return screen.cleared(formats.convert(data, name, suffix), side.path)


def _is_converted(path: Path) -> bool:
    return path.suffix.lower() in formats.READERS.keys() - {*_SOURCE_CODE}


def _kind(change: _Change, screen: Screen) -> str:
    if not (change.old and change.new):
        return "new file" if change.new else "deleted file"
    old, new = change.old, change.new
    kind = "changed" if old.path == new.path else f"renamed from {screen.name(old.path)}"
    return f"{kind}, mode {old.mode} to {new.mode}" if new.mode not in ("", old.mode) else kind


def _rows(old: str, new: str) -> str:
    """The texts are compared after screening, so that no secret can hide in half a hunk."""
    with TemporaryDirectory() as folder:
        for name, text in (("old", old), ("new", new)):
            Path(folder, name).write_bytes(text.encode(errors="replace"))
        options = ("--no-index", "--text", f"--unified={CONTEXT_LINES}", *_PLAIN)
        patch = git_bytes(Path(folder), "diff", *options, "old", "new", fine=(0, 1), **_EXACT)
    return from_patch(patch.decode(errors="replace"))
