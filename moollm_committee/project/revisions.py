"""Which two states of a git repository a review compares. What a user types is only looked up."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from moollm_committee.errors import InputError, StorageError
from moollm_committee.git import git
from moollm_committee.redaction import without_secrets
from moollm_committee.text import well_formed

_RANGE = re.compile(r"(.*?)(\.{2,3})(.*)", re.DOTALL)
_MESSAGES, _LONGEST = 20, 3_000  # How many, and their characters together.
_LITERAL = {"GIT_LITERAL_PATHSPECS": "1"}
_FETCH = "A shallow clone, as in CI, needs its history fetched first."


class Revisions(NamedTuple):
    """Each is an object's id."""

    start: str
    end: str = ""  # Or else the working folder, with its untracked files.

    @property
    def compared(self) -> list[str]:
        return list(filter(None, self))

    def have(self, root: Path, path: Path) -> bool:
        name = str(path.relative_to(root))
        return any(git(root, "ls-tree", it, "--", name, **_LITERAL) for it in self.compared)

    def messages(self, root: Path, paths: Sequence[Path]) -> str:
        """What the latest commits between the two say that they are for."""
        if not (end := self.end or commit(root, "HEAD")):
            return ""
        shown = ("--no-merges", "--no-show-signature", f"-{_MESSAGES}", "--format=%B")
        within = [str(path.relative_to(root)) for path in paths or [root]]
        log = git(root, "log", *shown, f"{self.start}..{end}", "--", *within, **_LITERAL)
        text = without_secrets(well_formed(log))
        return f"{text[:_LONGEST]}\n(The rest is left off.)" if text[_LONGEST:] else text


def top_of(folder: Path) -> Path:
    """Raises InputError if `folder` is in no repository."""
    try:
        return Path(git(folder, "rev-parse", "--show-toplevel")).resolve()
    except StorageError as error:
        remedy = "Run it in a git repository, or name the files to review without --diff."
        raise InputError(f"There is no change to read. {error.message}", remedy) from error


def commit(root: Path, written: str) -> str | None:
    if written.startswith(("-", "^")) or "\0" in written:
        return None
    try:
        return git(root, "rev-parse", "--verify", "--quiet", f"{written}^{{commit}}")
    except StorageError:
        return None


def resolve(root: Path, reference: str) -> Revisions:
    """`A..B` and `A...B` are as in `git diff`. A lone one is where this branch parted from it."""
    if reference == "HEAD" and not commit(root, "HEAD"):  # With no commit yet, everything is new.
        return Revisions(git(root, "hash-object", "-t", "tree", "--stdin"))
    span = _RANGE.fullmatch(reference)
    first, dots, last = span.groups() if span else (reference, "", "")
    start, end = (_known(root, it or "HEAD") for it in (first, last))
    if dots != "..":
        try:
            start = git(root, "merge-base", start, end)
        except StorageError:
            cause = f'"{first}" and "{last or "HEAD"}" have no commit in common.'
            raise InputError(cause, _FETCH) from None
    return Revisions(start, end if dots else "")


def _known(root: Path, written: str) -> str:
    if not (id := commit(root, written)):
        remedy = f"Give a branch, a tag, a commit or a range such as main..topic. {_FETCH}"
        raise InputError(f'git knows no commit "{written}".', remedy)
    return id
