"""What a half-typed line could become."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path

from moollm_committee.reports.formats import FORMATS
from moollm_committee.specs.dials import WORDINGS
from moollm_committee.text import identifier
from moollm_committee.tui.commands import choosing, records
from moollm_committee.tui.commands.drafts import editable
from moollm_committee.tui.commands.registry import COMMANDS, named
from moollm_committee.tui.commands.session import Session
from moollm_committee.tui.commands.words import SETTABLE

MAX_PATHS = 500


def complete(session: Session, line: str) -> list[tuple[str, str, str]]:
    """Each completion as the whole line, the word that it adds and a hint."""
    head, space, typed = line.lstrip().rpartition(" ")
    if not space:
        return [
            (it.name + " " * bool(it.takes), it.name, it.about)
            for it in COMMANDS.values()
            if typed and it.name.startswith(typed.upper())
        ]
    word, *given = head.split()
    command = named(word)
    words = _words(session, command.name, given, typed) if command else ()
    return [
        (f"{head} {it}{'' if it.endswith(('/', '=')) else ' '}", it, "")
        for it in words
        if any(form.lower().startswith(typed.lower()) for form in (it, it.partition("/")[2] or it))
    ]


def _words(session: Session, name: str, given: list[str], typed: str) -> Iterable[str]:
    library, seats = session.client.library, session.seats
    members = [id for id, seat in seats.items() if seat.member]
    match name, [word.lower() for word in given]:
        case "ATTACH", _:
            return _paths(library.project, typed)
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
        "SAY": [f"@{id}" for id in seats if typed and id != "evaluator"],
        "SET": [f"{key}=" for key in (*inputs, *(it.replace("_", "-") for it in SETTABLE))],
    }
    return () if given else first.get(name, ())


def _paths(project: Path, typed: str) -> list[str]:
    folder = typed[: typed.rfind("/") + 1]
    with suppress(OSError, ValueError, RuntimeError):
        found = islice((project / Path(folder).expanduser()).iterdir(), MAX_PATHS)
        visible = (path for path in found if not path.name.startswith("."))
        return sorted(f"{folder}{path.name}{'/' * path.is_dir()}" for path in visible)
    return []
