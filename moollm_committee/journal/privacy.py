"""What only one seat of a run was told, and how it is kept out of what is shared."""

from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache
from math import inf
from typing import Any

from moollm_committee.journal.events import LookedUp
from moollm_committee.journal.state import RunState
from moollm_committee.plain_text import type_of
from moollm_committee.redaction import replaced
from moollm_committee.rules import copies
from moollm_committee.rules.facts import PRIVATE
from moollm_committee.rules.votes import ABSTAIN, MOTION
from moollm_committee.seat_names import SEAT_FIELDS

WITHHELD = "[private]"
NOTICE = (
    f"Private words were repeated in this run, and are shown as {WITHHELD}. "
    "A paraphrase cannot be caught, so read this before you send it."
)
INCLUDED = "This record includes private knowledge and private messages."

_TAGS = (*SEAT_FIELDS, "_type", "stance", "outcome", "step")  # Code reads these.


class Censor:
    """Masks a run's private knowledge in any value, and whole copies of `messages`."""

    def __init__(self, state: RunState, messages: Collection[str] = ()) -> None:
        self.count = 0
        self._options = state.options
        self._finders = [copies.Finder(messages)] if messages else []
        if told := told_in_private(state):
            self._finders.append(_finder(told, _told_to_all(state), tuple(state.names)))

    def __call__(self, value: Any) -> Any:
        if not self._finders:
            return value
        if isinstance(value, str):
            spans = [span for finder in self._finders for _, span in finder.find(value)]
            self.count += bool(spans)
            return replaced(value, spans, WITHHELD)
        if isinstance(value, list | tuple):
            return list(map(self, value))
        if type_of(value) == "graph":  # The rest of it is structure, which must stay whole.
            nodes = [node | {"text": self(node["text"])} for node in value["nodes"]]
            return value | {"nodes": nodes, "ignored": self(value["ignored"])}
        if isinstance(value, dict) and value.get("source") == PRIVATE:
            # A claim or a figure is cut from its sentence, and may be too short to be found.
            value = value | dict.fromkeys(value.keys() & {"claim", "figure", "sentence"}, WITHHELD)
        return dict(self._fields(value.items())) if isinstance(value, dict) else value

    def document(self, text: str) -> str:
        """A Markdown file, with the notice at its top if anything was masked."""
        masked = self(text)
        return text if masked == text else f"> {NOTICE}\n\n{masked}"

    def _fields(self, fields: Iterable[tuple[str, Any]]) -> Iterable[tuple[str, Any]]:
        for key, item in fields:
            is_tag = key in _TAGS and isinstance(item, str) and item.isidentifier()
            kept = is_tag or (key == "schema" and isinstance(item, dict))
            yield self(key) if key in self._options else key, item if kept else self(item)


def told_in_private(state: RunState) -> tuple[str, ...]:
    """Cards' facts and files, lessons for one seat, and the chair's words to one."""
    seats = state.plan.seats.values()
    lessons = state.plan.inputs.get("lessons") or ()
    return (
        *(fact for seat in seats for fact in seat.card.knows),
        *(file.text for seat in seats for file in seat.private_files),
        *(lesson["action"] for lesson in lessons if "for" in lesson),
        *(remark.value for remark in state.remarks if remark.private),
    )


def first_told(state: RunState) -> dict[str | None, int]:
    """For each seat that has something private, the round in which it came to."""
    private = [entry for entry in state.record if entry.private]
    told = {seat: entry.round for entry in reversed(private) for seat in (entry.by, entry.to)}
    knowing = [id for id, seat in state.seats.items() if seat.card.knows or seat.private_files]
    taught = [lesson.get("for") for lesson in state.plan.inputs.get("lessons") or ()]
    return told | dict.fromkeys([*knowing, *taught], 0)


def knew_more(lookup: LookedUp, since: Mapping[str | None, int]) -> bool:
    """Whether a seat that made it had something private by then. `since` is from `first_told`."""
    return any(since.get(seat, inf) <= lookup.round for seat in lookup.seats)


def _told_to_all(state: RunState) -> tuple[str, ...]:
    plan = state.plan
    return (
        plan.question,
        *plan.inputs.get("options", ()),
        *(file.text for file in plan.files if not file.is_hearsay),
        *(remark.value for remark in state.remarks if not remark.private),
    )


@lru_cache(maxsize=2)  # A live page asks again at every turn.
def _finder(
    private: tuple[str, ...], public: tuple[str, ...], seats: tuple[str, ...]
) -> copies.Finder:
    whole = (copies.spelling(text) for text in private if len(text) < 400)
    finder = copies.Finder([*whole, *(key for text in private for key in copies.parts(text))])
    # A private "no" must not blank the vote.
    common = set(map(copies.spelling, (*seats, *MOTION, ABSTAIN)))
    common |= {key for text in public for key, _ in finder.find(text)}
    finder.spellings -= common
    return finder
