"""Decides which files may reach a model. Every way of naming a file goes through it."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from moollm_committee import limits
from moollm_committee.errors import InputError
from moollm_committee.files import expand_home
from moollm_committee.journal.privacy import INCLUDED
from moollm_committee.project.attachments.formats import extract
from moollm_committee.project.attachments.ignoring import Ignored, ignore_rules
from moollm_committee.project.attachments.private_knowledge import private_cards
from moollm_committee.project.attachments.readers.writing import check_length, page_starts
from moollm_committee.project.batch_folder import is_batch_folder, is_batch_result
from moollm_committee.redaction import MASK, holds_private_key, without_secrets
from moollm_committee.secret_files import is_secret
from moollm_committee.specs.attachment import Attachment
from moollm_committee.specs.config import config_folder, data_folder
from moollm_committee.text import plural

OWN_RECORDS = "holds a tool's own records."
PRIVATE_CARD = "holds a member's private knowledge."
PRIVATE_FILE = "is a member's private file."
PRIVATE_KEY = "holds a private key."
PRIVATE_RECORD = "is a record with private knowledge in it."

_PRIVATE_RECORD = re.compile(r"\s+".join(map(re.escape, INCLUDED.split())) + r"[<\s]")
_RECORDS = {".git", ".committee"}
_IN_OUR_HOME = (
    *("config.yml", "config.yaml", "console.json"),
    *("executions", "journal.db", "journal.db-shm", "journal.db-wal", "locks", "workspaces"),
)


@dataclass(frozen=True, kw_only=True)
class Policy:
    """What is particular to one way in. Each reason reads on from a file's name."""

    exclude: Sequence[str] = ()  # Patterns, as in .gitignore.
    confine: Path | None = None  # Nothing outside this folder is read.
    withheld: Mapping[Path, str] = field(default_factory=dict)  # Files or folders, and why.
    cards: Sequence[Path] = ()  # Cards that may name private files, besides any that are found.
    by_user: bool = True  # The user typed the names, so a withheld file is theirs to attach.
    for_one_seat: bool = False  # The files are a card's own, whoever else knows them too.


class Screen:
    """Close it when done. `notes` tells of whatever it changed, or could not find out."""

    longest = limits.CHARACTERS

    def __init__(self, project: Path, policy: Policy) -> None:
        self.project = project.resolve()
        self.policy = policy
        self.masked: dict[str, int] = {}  # How many secrets, by the file's name.
        self._notes: list[str] = []
        self._excluded = ignore_rules(map(self._as_rule, policy.exclude))
        self._withheld = {path.resolve(): why for path, why in policy.withheld.items()}
        homes = (config_folder().resolve(), data_folder().resolve())
        self._own = {home / name for home in homes for name in _IN_OUR_HOME}
        self._ignored = Ignored()
        self._tops: dict[Path, Path | None] = {}

    def close(self) -> None:
        self._ignored.close()

    @property
    def notes(self) -> list[str]:
        masked = [f"Masked {plural(n, 'secret')} in {name}." for name, n in self.masked.items()]
        unanswered = [
            f"git could not say what it ignores in {self.name(it)}, so only .gitignore was read."
            for it in sorted(self._ignored.unanswered)
        ]
        return masked + self._notes + unanswered

    def name(self, path: Path) -> str:
        return name_in(self.project, path)

    def absolute(self, pattern: str) -> Path:
        return path_from(self.project, pattern)

    def check_named(self, path: Path) -> None:
        """Raises InputError for a file or folder that may not be read even by name."""
        confine, real = self.policy.confine, Path(os.path.realpath(path))
        if confine and not real.is_relative_to(confine.resolve()):
            raise InputError(f"lies outside {confine}.", "Copy it into that folder.")
        if is_secret(path, self.project):
            raise InputError("may hold secrets.", "Attach a copy without them, under another name.")
        if not self.policy.by_user and self._is_record(real):
            raise InputError(OWN_RECORDS, "Attach a copy of what is needed.")

    def is_excluded(self, path: Path, root: Path) -> bool:
        names = {self.name(path), name_in(root, path)} if self.policy.exclude else ()
        return any(self._excluded.match_file(name + "/" * path.is_dir()) for name in names)

    def objection(self, path: Path, root: Path) -> str:
        """Why something that was found under `root`, and not named, is left out."""
        real = path.parent.resolve() / path.name
        if path.name in _RECORDS or real in self._own:
            return OWN_RECORDS
        if is_batch_folder(path):
            return "holds a batch's results."
        if self.is_excluded(path, root):
            return "matches --exclude."
        if is_secret(path, self.project):
            return "may hold secrets."
        if source := self._ignored.by(real, self._top(root)):
            return f"is ignored by {source}."
        return self._link_objection(path, root) if path.is_symlink() else ""

    def learn(self, paths: Iterable[Path]) -> None:
        """Withholds any of these that is a card with private knowledge, and the files it names."""
        for card, files in private_cards(dict.fromkeys(paths)):
            self._withheld[card.resolve()] = PRIVATE_CARD
            if files is None:
                self._notes.append(
                    f"{self.name(card)} is not valid YAML, so any private files that it names "
                    "could not be left out."
                )
            for file in () if self.policy.for_one_seat else files or ():
                self._withheld.setdefault(file.resolve(), PRIVATE_FILE)

    def withheld(self, path: Path) -> str:
        """Why it is not for every seat, by all that has been learnt so far."""
        places = (real := path.resolve(), *real.parents)
        if any(map(is_batch_result, places)):
            return "is a batch's result."
        return next(filter(None, map(self._withheld.get, places)), "")

    def read(self, path: Path) -> Attachment:
        """The file's text with its secrets masked. Raises InputError if it cannot be sent."""
        self.check_named(path)
        return self.cleared(extract(path, self.name(path)), path)

    def cleared(self, file: Attachment, path: Path) -> Attachment:
        """As `read`, for what is or once was at a `path` that has passed `check_named`."""
        check_length(len(file.text), self.longest)
        if holds_private_key(file.text):
            raise InputError(PRIVATE_KEY, "Attach a copy without the key.")
        if _PRIVATE_RECORD.search(file.text):
            self._withheld[path.resolve()] = PRIVATE_RECORD
        bounds = pairwise([*(file.pages or [0]), len(file.text)])
        pages = [without_secrets(file.text[start:end]) for start, end in bounds]
        text = "".join(pages)
        if count := text.count(MASK) - file.text.count(MASK):
            self.masked[file.name] = count
        return Attachment(file.name, text, file.pages and page_starts(pages), file.picture)

    def _link_objection(self, path: Path, root: Path) -> str:
        if not path.is_file():
            return "is a link to a folder or to nothing."
        target, inside = path.resolve(), root.resolve()
        if not (target.is_relative_to(inside) or target.is_relative_to(self.project)):
            return "is a link that leaves the folder."
        if self._is_record(target):
            return "is a link to a tool's own records."
        if self.is_excluded(target, inside):
            return "is a link to a file that matches --exclude."
        top = self._top(root) if target.is_relative_to(inside) else None
        return "is a link to an ignored file." if self._ignored.by(target, top) else ""

    def _top(self, root: Path) -> Path | None:
        """Whoever names an ignored folder wants what is in it, so only its own rules count."""
        if root not in self._tops:
            real = root.resolve()
            self._tops[root] = real if real != real.parent and self._ignored.by(real) else None
        return self._tops[root]

    def _is_record(self, real: Path) -> bool:
        return not (_RECORDS.isdisjoint(real.parts) and self._own.isdisjoint((real, *real.parents)))

    def _as_rule(self, pattern: str) -> str:
        """People exclude by path too, as the shell completes it."""
        if pattern.startswith(("./", "../", "~/")) or Path(pattern).is_absolute():
            return "/" + self.name(self.absolute(pattern)).lstrip("/")
        return pattern


def path_from(folder: Path, written: str) -> Path:
    """Where a path as people type it leads, without following links."""
    return Path(os.path.normpath(folder / expand_home(written)))


def name_in(folder: Path, path: Path) -> str:
    """`path` with forward slashes, relative to `folder` if it lies inside."""
    name = (path.relative_to(folder) if path.is_relative_to(folder) else path).as_posix()
    return os.fsencode(name).decode(errors="replace")
