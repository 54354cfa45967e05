"""Between the API's small types and those of the engine, which are free to change."""

from typing import cast

from moollm_committee.api.types import Notice, Result, Status, Turn
from moollm_committee.journal import events
from moollm_committee.journal.state import RunState
from moollm_committee.plain_text import outline, type_of
from moollm_committee.record import Entry
from moollm_committee.runs import Outcome, Signal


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
    said = outcome.deliberation
    return Result(
        run=state.id,
        status=cast(Status, outcome.status),
        winner=outcome.decision.winner if outcome.decision else None,
        recommendation=outline(said.recommendation, state.names) or None,
        confidence=said.confidence,
        data=outcome.to_json(),
        _state=state,
    )
