"""What a half-typed line could become."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from moollm_committee.files import expand_home
from moollm_committee.reports.formats import FORMATS
from moollm_committee.specs.dials import WORDINGS
from moollm_committee.specs.library import SUFFIXES
from moollm_committee.specs.protocols.types import EVALUATOR
from moollm_committee.text import identifier
from moollm_committee.tui.commands import choosing, records
from moollm_committee.tui.commands.drafts import editable
from moollm_committee.tui.commands.registry import COMMANDS, named
from moollm_committee.tui.commands.session import Session
from moollm_committee.tui.commands.words import SETTABLE, first_word

MAX_PATHS = 50  # More are reached by typing on.

_MENTION = re.compile(r"(?<![\w@])@([\w-]*)\Z")
_WORD = re.compile(r"""  "[^"]*"?  |  '[^']*'?  |  \S+  |  (?<!\S)\Z  """, re.VERBOSE)
_MOST_WORDS = 8  # In a file's name.
_ANY_FILE = ("",)
_NO_FILE = ()


class Completion(NamedTuple):
    before: str  # All that would then come before the cursor.
    after: str
    word: str  # As it is listed.
    hint: str = ""


def complete(session: Session, before: str, after: str = "") -> list[Completion]:
    """For a cursor between `before` and `after`."""
    if after[:1].isalnum():  # A word is being corrected.
        return []
    word, rest = first_word(before)
    if before.lstrip() == word and not word.startswith("@"):
        return [
            Completion(it.name + " " * bool(it.takes), after.removeprefix(" "), it.name, it.about)
            for it in COMMANDS.values()
            if word and it.name.startswith(word.upper())
        ]
    name = command.name if (command := named(word)) else ""
    paths = _paths(session.client.library.project, name, before, after)
    if name == "ASK" and not rest:
        return _seats(session, before, "", after)
    if name not in ("ATTACH", "SET") and (mention := _MENTION.search(before)):
        return _seats(session, before[: mention.start()], mention[1], after)
    given = rest.split()
    typed = "" if before[-1:].isspace() or not given else given.pop()
    words = [
        _ended(before.removesuffix(typed) + it, after, it)
        for it in (_words(session, name, given) if name else ())
        if any(form.lower().startswith(typed.lower()) for form in (it, it.partition("/")[2] or it))
    ]
    return [*words, *paths]


def _ended(before: str, after: str, word: str, hint: str = "") -> Completion:
    """With a space to go on from, unless the word itself goes on."""
    if before.endswith(("/", "=")):
        return Completion(before, after, word, hint)
    return Completion(f"{before} ", after.removeprefix(" "), word, hint)


def _seats(session: Session, head: str, typed: str, after: str) -> list[Completion]:
    return [
        _ended(f"{head}@{id}", after, f"@{id}", seat.card.role.replace("_", " "))
        for id, seat in session.seats.items()
        if id != EVALUATOR and id.startswith(identifier(typed))
    ]


def _words(session: Session, name: str, given: list[str]) -> Iterable[str]:
    library, seats = session.client.library, session.seats
    members = [id for id, seat in seats.items() if seat.member]
    match name, [word.lower() for word in given]:
        case "CALIBRATE", [seat] if identifier(seat) in seats:
            return {**seats[identifier(seat)].card.dials, **WORDINGS}
        case ("CALIBRATE", []) | ("FORK", ["card"]):
            return members
        case "FORK", ["from"] if session.run:
            return dict.fromkeys(it.step for it in session.run.state.rounds if it.speakers)
        case "FORK", ["mode" | "protocol" | "rubric" as kind]:
            return choosing.choices(session, kind)
        case "CONVENE" | "MODE" | "PROTOCOL" | "RUBRIC", []:
            return choosing.choices(session, "committee" if name == "CONVENE" else name.lower())
        case "EDIT", []:
            return editable(library)
    inputs = session.preview.protocol.inputs if session.preview else {}
    first: dict[str, Iterable[str]] = {
        "EXPORT": FORMATS,
        "FORK": records.FORKS,
        "HELP": COMMANDS,
        "INSPECT": seats,
        "MODEL": ["local", *session.client.config.aliases, *(f"{id}=" for id in seats)],
        "OPEN": ["last"],
        "SET": [f"{key}=" for key in (*inputs, *(it.replace("_", "-") for it in SETTABLE))],
    }
    return () if given else first.get(name, ())


def _paths(project: Path, name: str, before: str, after: str) -> Iterator[Completion]:
    argument = re.split(r"\s+", before.lstrip(), maxsplit=1)[1]
    endings: tuple[str, ...]
    if takes_words := name in ("ATTACH", "EXPORT"):
        endings = _ANY_FILE if name == "ATTACH" else _NO_FILE  # EXPORT writes over no file.
        # A name with spaces may be typed without quotes, so any word could be its first.
        starts = [word.start() for word in _WORD.finditer(argument)][-_MOST_WORDS:]
    elif name in ("CONVENE", "EDIT") and argument:
        endings, starts = tuple(SUFFIXES), [0]
    elif name == "SET" and (key := re.match(r"workspace=|[\w-]+=(@)", argument, re.IGNORECASE)):
        endings, starts = _ANY_FILE if key[1] else _NO_FILE, [key.end()]
    else:
        return
    for start in starts:
        typed = argument[start:]
        head = before.removesuffix(typed)
        quote = typed[0] if typed.startswith(('"', "'")) else ""
        found = _entries(project, typed.replace(quote, ""), endings)
        for path in found:
            word = Path(path).name + "/" * path.endswith("/")
            mark = quote or '"' * (takes_words and " " in path)
            rest = after.removeprefix(quote)
            if path.endswith("/"):  # The cursor stays inside the quotes, to go on from.
                yield Completion(f"{head}{mark}{path}", mark + rest, word)
            else:
                yield _ended(f"{head}{mark}{path}{mark}", rest, word)
        if found:
            return


def _entries(project: Path, typed: str, endings: tuple[str, ...]) -> list[str]:
    """The folders, and the files with one of those endings, whose paths start as typed."""
    if typed == "~":
        return ["~/"]
    folder = typed[: typed.rfind("/") + 1]
    start = typed.removeprefix(folder).lower()
    with suppress(OSError, ValueError), os.scandir(project / expand_home(folder)) as entries:
        found = (
            folder + it.name + "/" * it.is_dir()
            for it in entries
            if it.name.lower().startswith(start)
            and (start or not it.name.startswith("."))
            and it.name.isprintable()
            and (it.is_dir() or it.name.lower().endswith(endings))
        )
        return sorted(found, key=str.lower)[:MAX_PATHS]
    return []
