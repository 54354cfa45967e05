"""Who saw what, worked out from the journaled requests. It never claims more than they show."""

from typing import Any, Literal, NamedTuple

from msgspec.structs import replace

from moollm_committee.backends import backend_of
from moollm_committee.journal.events import Requested
from moollm_committee.journal.state import RunState
from moollm_committee.record import Entry, Record

Grade = Literal["sealed", "relayed", "open", "shared", "unaudited"]

MEANINGS: dict[Grade, str] = {
    "sealed": "nothing of the author's reached the reader, directly or not",
    "relayed": "it could reach the reader only through another step",
    "open": "the reader was shown the author's own words",
    "shared": "one call played both",
    "unaudited": "the reader is an agent that can read the disk",
}


class Pair(NamedTuple):
    reader: str
    author: str
    grade: Grade
    via: tuple[str, ...] = ()  # For a relayed pair, the steps that the reader was shown.


def pairs(state: RunState) -> list[Pair]:
    record = _record(state)
    seats = [id for id in state.seats if any(id in request.seats for request in state.requests)]
    found = []
    for reader in seats:
        requests = [request for request in state.requests if reader in request.seats]
        seen = [record.entries[id] for it in requests for id in it.view if id in record.entries]
        # The reader's own entries relay nothing that it had not already been shown.
        others = {entry.id: entry for entry in seen if entry.by != reader}
        behind = {id: {path[-1].by for path in record.ancestry([id])} for id in others}
        for author in (seat for seat in seats if seat != reader):
            carriers = [others[id] for id, authors in behind.items() if author in authors]
            found.append(_graded(reader, author, requests, carriers))
    return found


def calls(state: RunState) -> list[dict[str, Any]]:
    return [
        {
            "call": number,
            "place": request.place,
            "seats": list(request.seats),
            "model": request.model,
            "saw": list(request.view),
            "reused": request.reused,
        }
        for number, request in enumerate(state.requests, 1)
    ]


def view_in_a_line(request: Requested, state: RunState) -> str:
    """A request's view in a line: `question; proposals (a); reviews (c>a)`."""
    groups: dict[str, list[str]] = {}
    given = {"question": True, "files": state.plan.source_names, **state.plan.inputs}
    for id in request.view:
        if entry := state.entries.get(id):
            authors = groups.setdefault(entry.step, [])
            authors += [">".join(filter(None, [entry.by, entry.to]))] if entry.by else []
        elif given.get(name := id.partition("/")[0], True):
            groups.setdefault(name, [])
    return "; ".join(f"{step} ({', '.join(by)})" if by else step for step, by in groups.items())


def _graded(reader: str, author: str, requests: list[Requested], carriers: list[Entry]) -> Pair:
    if any(author in request.seats for request in requests):
        return Pair(reader, author, "shared")
    if any(entry.by == author for entry in carriers):
        return Pair(reader, author, "open")
    if any(backend_of(request.model).kind == "agent" for request in requests):
        return Pair(reader, author, "unaudited")
    via = tuple(dict.fromkeys(entry.step for entry in carriers))
    return Pair(reader, author, "relayed" if via else "sealed", via)


def _record(state: RunState) -> Record:
    """The entries, each descended from whatever any request for it was made from."""
    views: dict[str, list[str]] = {}
    for request in state.requests:
        views.setdefault(request.place, []).extend(request.view)
    record = Record()
    for entry in state.record:
        sources = dict.fromkeys([*views.get(entry.id, ()), *entry.sources])
        known = tuple(id for id in sources if id in state.entries)
        record.entries[entry.id] = replace(entry, sources=known)
    return record
