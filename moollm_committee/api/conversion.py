"""Between the API's small types and those of the engine, which are free to change."""

import os
from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from moollm_committee.api.types import Notice, Result, Turn
from moollm_committee.errors import InputError, suggest
from moollm_committee.journal import events
from moollm_committee.journal.state import RunState
from moollm_committee.plain_text import outline, type_of
from moollm_committee.record import Entry
from moollm_committee.runs import Outcome, Setup, Signal

_PATHS = ("committee", "protocol", "rubric", "out")


def check_options(given: Mapping[str, Any], allowed: type) -> None:
    for name in given.keys() - allowed.__annotations__.keys():
        raise InputError(f'There is no option "{name}".', suggest(name, allowed.__annotations__))


def listed(name: str, items: Any) -> list[Any]:
    """A string is a sequence too, so a type checker lets this slip through."""
    if isinstance(items, str | os.PathLike):
        raise InputError(f"{name} must be a list.", f"Write {name}=[{os.fspath(items)!r}].")
    return list(items)


def setup_of(question: str, options: Mapping[str, Any]) -> Setup:
    names = {field.name for field in fields(Setup)}
    given = {key: value for key, value in options.items() if key in names and value is not None}
    given |= {key: os.fspath(given[key]) for key in _PATHS if key in given}
    given["files"] = list(map(os.fspath, listed("files", given.get("files", ()))))
    given["options"] = listed("options", given.get("options", ()))
    given["question"] = question
    return Setup(**given)


def event_of(signal: Signal, state: RunState) -> Turn | Notice | None:
    match signal.event if isinstance(signal, events.Stamped) else None:
        case events.Entered(entry) if state.is_notable(entry):
            return turn_of(entry, state)
        case events.Absent(seat=seat, reason=reason):
            return Notice(text=f"{state.names.get(seat, seat)} is absent: {reason}")
        case events.Noted(text):
            return Notice(text=text)
    return None


def turn_of(entry: Entry, state: RunState) -> Turn:
    names = state.names
    return Turn(
        round=state.rounds[entry.round - 1].title if entry.round else "",
        speaker=entry.by and names.get(entry.by, entry.by),
        to=entry.to and names.get(entry.to, entry.to),
        text=outline(entry.value, names),
        choice=entry.value["choice"] if type_of(entry.value) == "position" else None,
        private=entry.private,
    )


def result_of(outcome: Outcome, state: RunState) -> Result:
    said = outcome["deliberation"]
    return Result(
        run=state.id,
        status=outcome["status"],
        winner=(outcome["decision"] or {}).get("winner"),
        recommendation=outline(said["recommendation"], state.names) or None,
        confidence=said["confidence"],
        data=outcome,
        _state=state,
    )
