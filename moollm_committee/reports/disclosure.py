"""What a reader is shown of a run. Private words stay out, wherever they were copied to."""

import json
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass
from typing import Any

import msgspec
from msgspec.structs import replace

from moollm_committee.journal.events import LookedUp
from moollm_committee.journal.outcome import Json, Outcome
from moollm_committee.journal.privacy import (
    INCLUDED,
    NOTICE,
    WITHHELD,
    Censor,
    first_told,
    knew_more,
    told_in_private,
)
from moollm_committee.journal.state import RunState
from moollm_committee.plain_text import is_blank, type_of
from moollm_committee.record import Entry, ToolOutput
from moollm_committee.rules import copies
from moollm_committee.seat_names import HUMAN
from moollm_committee.specs.protocols.shapes import Shape
from moollm_committee.specs.protocols.types import Ask

_MADE_OF_REPLIES = ("deliberation", "decision", "result", "pending")
_MAY_QUOTE = (*_MADE_OF_REPLIES, "evaluation", "absent", "error", "notes")
_BY_VOTER = {"groups", "votes", "dissent", "changed", "opposed", "conditional"}
_LEFT_OUT = (
    "Private knowledge and private messages are left out, but members may have repeated them "
    "in other words."
)


@dataclass(frozen=True)
class Disclosure:
    state: RunState  # A copy in which private words are masked, unless they are included.
    outcome: Outcome
    entries: dict[str, Entry]  # Those that may be shown, in the record's order.
    knowledge: dict[str, list[str]]  # By the name of the seat that holds it.
    notice: str  # What became of the private parts, if the run has any.


def disclose(state: RunState, outcome: Outcome, private: bool = False) -> Disclosure:
    record = state.record
    has_messages = any(entry.private for entry in record)
    has_secrets = has_messages or bool(told_in_private(state))
    if private or not has_secrets:
        entries = {entry.id: entry for entry in record}
        return Disclosure(state, outcome, entries, _knowledge(state), INCLUDED * has_secrets)
    messages, censor = _Messages(state), Censor(state, _said_in_private(state))
    # Masking walks any value, so the outcome goes through it as JSON.
    data = outcome.to_json()
    if messages.is_secret_ballot(data["decision"]):
        data["deliberation"]["positions"] = {}
    data |= {key: messages.without(data[key]) for key in data.keys() & _MADE_OF_REPLIES}
    data = _censored(data, censor)
    entries = {}
    for entry in (it for it in record if not it.private):
        value = censor(messages.without(entry.value))
        was_emptied = is_blank(value) and not is_blank(entry.value)
        entries[entry.id] = replace(entry, value=WITHHELD if was_emptied else value)
    masked = _masked(state, entries, censor)
    if has_messages and outcome.pending and outcome.pending.material:
        data["pending"]["material"] = WITHHELD  # It quotes entries in a form of its own.
    notice = NOTICE if censor.count else _LEFT_OUT
    return Disclosure(masked, Outcome.from_json(data), entries, {}, notice)


def shareable(state: RunState, outcome: Outcome) -> Json:
    """For programs: private knowledge is masked, and every key stays."""
    censor, data = Censor(state), outcome.to_json()
    censored = _censored(data, censor)
    return {"withheld": NOTICE, **censored} if censor.count else data


def _censored(data: Json, censor: Censor) -> Json:
    return data | {key: censor(data[key]) for key in _MAY_QUOTE if key in data}


def _masked(state: RunState, entries: dict[str, Entry], censor: Censor) -> RunState:
    """With every text that a model had a hand in, so that no writer can show one by mistake."""
    masked = copy(state)
    masked.entries = state.entries | entries
    masked.absences = {
        place: replace(it, reason=censor(it.reason)) for place, it in state.absences.items()
    }
    since = first_told(state)
    masked.lookups = {
        place: [_masked_lookup(it, censor, knew_more(it, since)) for it in made]
        for place, made in state.lookups.items()
    }
    # Asked why, a seat is likely to tell what only it knows, or how it voted in secret.
    masked.asides = {
        place: replace(it, value=censor(it.value))
        for place, it in state.asides.items()
        if since.keys().isdisjoint({it.by, it.to} - {HUMAN})
    }
    masked.cast = {
        role: tuple(
            replace(it, card=replace(it.card, name=censor(it.card.name)), brief=censor(it.brief))
            for it in seats
        )
        for role, seats in state.cast.items()
    }
    return masked


def _masked_lookup(lookup: LookedUp, censor: Censor, knows_more: bool) -> LookedUp:
    """A seat may search for or calculate with what only it knows, and never say so."""
    call, output = lookup.call, lookup.output
    if knows_more:
        call, output = replace(call, arguments=WITHHELD), ToolOutput(WITHHELD, failed=output.failed)
    else:
        arguments = json.dumps(censor(call.values)) if call.values else censor(call.arguments)
        passages = tuple(replace(it, text=censor(it.text)) for it in output.passages)
        call = replace(call, arguments=arguments)
        output = replace(output, text=censor(output.text), passages=passages)
    return replace(lookup, call=replace(call, name=censor(call.name)), output=output)


class _Messages:
    """Takes private replies, and the names behind private votes, out of a value."""

    def __init__(self, state: RunState) -> None:
        hidden = {entry.id: entry for entry in state.record if entry.private}
        turns = (entry for entry in hidden.values() if entry.kind == "turn")
        counts = (e.value for e in state.values("tally") if hidden.keys() & e.sources)
        self.ballots = {_ballot(count) for count in counts}
        self.replies = {_key(entry.value | {"by": entry.by, "to": entry.to}) for entry in turns}

    def without(self, value: Any) -> Any:
        if isinstance(value, list | tuple):
            return [self.without(item) for item in value if not self._is_reply(item)]
        if not isinstance(value, dict) or type_of(value) == "graph":
            return value
        kept = {} if self._is_reply(value) else value
        if self.is_secret_ballot(value):
            kept = {key: type(it)() if key in _BY_VOTER else it for key, it in value.items()}
        return {key: self.without(item) for key, item in kept.items()}

    def is_secret_ballot(self, value: dict[str, Any] | None) -> bool:
        """Whether it is a count of private votes, which may be shown but not signed."""
        return value is not None and "dissent" in value and _ballot(value) in self.ballots

    def _is_reply(self, value: Any) -> bool:
        return isinstance(value, dict) and "by" in value and _key(value) in self.replies


def _ballot(count: dict[str, Any]) -> bytes:
    """What a tally has in common with the decision that was made from it."""
    return _key({key: count.get(key) for key in ("counts", "dissent")})


def _key(reply: dict[str, Any]) -> bytes:
    return msgspec.json.encode(reply, order="sorted")


def _said_in_private(state: RunState) -> set[str]:
    """The spellings of what seats said in private before anyone said it openly."""
    steps = state.plan.protocol.all_steps()
    shapes = {step.id: step.returns for step in steps if isinstance(step, Ask)}
    choices = (choice for tally in state.values("tally") for choice in tally.value["counts"])
    public = set(map(copies.spelling, [*state.names, *choices]))
    private: set[str] = set()
    for entry in state.record:
        if entry.step in shapes:
            texts = _words(shapes[entry.step], entry.value)
            said = {key for text in texts for key in copies.wholes(text)}
            (private if entry.private else public).update(said - public)
    return private


def _words(shape: Shape, value: Any) -> Iterator[str]:
    """The free text in a reply."""
    if value is None:
        return
    if shape.kind == "text":
        yield value
    elif shape.kind in ("citation", "location"):
        yield value["quote"]
    elif shape.item:
        for item in value:
            yield from _words(shape.item, item)
    for name, field in shape.fields.items():
        yield from _words(field, value.get(name))


def _knowledge(state: RunState) -> dict[str, list[str]]:
    held = {
        seat.card.name: [*seat.card.knows, *(f"{f.name}:\n{f.text}" for f in seat.private_files)]
        for seat in state.seats.values()
    }
    return {name: facts for name, facts in held.items() if facts}
