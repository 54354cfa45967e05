"""Exactly what a speaker saw, read back from the journal."""

import json
from collections.abc import Iterator

from rich.console import RenderableType

from moollm_committee.journal.events import Requested
from moollm_committee.journal.state import RunState
from moollm_committee.journal.store import Journal
from moollm_committee.messages import Text
from moollm_committee.record import is_aside
from moollm_committee.reports.writers.terminal import heading, literal
from moollm_committee.text import plural

_LINES_AT_ONCE = 40  # A long file is shown in pieces, so that only those in sight are laid out.


def request_behind(state: RunState, place: str) -> Requested | None:
    """The last request for a turn, which at speed of light is one for many turns."""
    newest, entry = state.requests[::-1], state.entries.get(place)
    fused = (it for it in newest if entry and len(it.seats) > 1 and entry.by in it.seats)
    earlier = (it for it in fused if entry and entry.kind == "turn" and it.round <= entry.round)
    return next((it for it in newest if it.place == place), None) or next(earlier, None)


def title_of(state: RunState, requested: Requested) -> str:
    who = ", ".join(state.names.get(seat, seat) for seat in requested.seats)
    when = "Aside" if is_aside(requested.place) else state.rounds[requested.round - 1].title
    return f"What {who} saw · {when}"


def exchange(journal: Journal, state: RunState, requested: Requested) -> Iterator[RenderableType]:
    request, replies = journal.request(requested.request), state.replies.get(requested.place, [])
    settings = request.settings
    tries = [reply for reply in replies if not (reply.tool_calls or reply.is_query)]
    texts = [part for part in request.messages[1].parts if isinstance(part, Text)]
    facts = [
        requested.model,
        settings.temperature is not None and f"temperature {settings.temperature:g}",
        settings.effort and f"effort {settings.effort}",
        len(tries) > 1 and f"the last of {plural(len(tries), 'attempt')}",
        requested.reused and "answered from the run that this is a fork of",
    ]
    yield literal(" · ".join(fact for fact in facts if fact), "dim")
    sections = {
        "Instructions": request.text("system"),
        "Material": "\n\n".join(part.text for part in texts if part.shared),
        "For this turn alone": "\n\n".join(part.text for part in texts if not part.shared),
        "Its look-ups": "\n\n".join(message.text for message in request.messages[2:]),
        "The reply": replies[-1].text if replies else "",
        "The schema that it was held to": json.dumps(request.schema, ensure_ascii=False),
    }
    for name, text in sections.items():
        if text:
            yield heading(name)
            lines = text.split("\n")
            for start in range(0, len(lines), _LINES_AT_ONCE):
                yield literal("\n".join(lines[start : start + _LINES_AT_ONCE]))
