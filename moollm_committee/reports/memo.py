"""The body of a result, in the order of a memo: the case first, and then the rest."""

from collections.abc import Iterator
from typing import Any

from moollm_committee.journal.outcome import Outcome, Vote
from moollm_committee.journal.state import RunState
from moollm_committee.plain_text import is_blank, type_of, unmarked
from moollm_committee.reports import wording
from moollm_committee.reports.blocks import Block, Cell, Fields, Items, Prose, Table
from moollm_committee.reports.values import Values
from moollm_committee.rules.votes import ABSTAIN
from moollm_committee.specs.protocols.types import RESULT_KEYS, Protocol
from moollm_committee.text import title

# Any protocol's deliberation may have these fields. Code adds the dissent.
_HEADINGS = {
    "options": "The options",
    "reasons": "Why",
    "working": "The working",
    "case_against": "The strongest case against",
    "minority_view": "Minority view",
    "dissent": "Dissent",
    "key_tensions": "Key tensions",
    "evidence_gaps": "What is unknown",
    "would_change": "What would change the decision",
    "next_steps": "Next steps",
    "action_items": "Action items",
}
_STATED_ELSEWHERE = (
    "question", "positions", "recommendation", "conditions", "confidence", "choice",
    "for_evaluator",
)  # fmt: skip


def lead(outcome: Outcome, protocol: Protocol, values: Values) -> Block:
    """What the protocol puts under its headline. A `text` with a `by` is signed."""
    pairs = [
        (f"{heading}, from {values.name(it['by'])}", values.block(it["text"]))
        if isinstance(it, dict) and it.keys() >= {"by", "text"}
        else (heading, values.block(it))
        for heading, it in _parts(outcome, protocol.lead).items()
    ]
    return Fields(pairs) if pairs else ""


def recommendation(outcome: Outcome, state: RunState, values: Values) -> Block:
    """One voter's reason is signed at its top, which stays in view however long it is."""
    if not wording.has_recommendation(outcome):
        return ""
    text, decision = outcome.deliberation.recommendation, outcome.decision
    reasons = {entry.by: entry.value.get("reason") for entry in state.values("position")}
    for seat, vote in outcome.deliberation.positions.items():
        if decision and (vote["choice"], reasons.get(seat)) == (decision.winner, text):
            voted = f", who voted {values.names.of(vote['choice'])}" * (not decision.is_one_voice)
            return Fields([(f"In the words of {values.name(seat)}{voted}", values.block(text))])
    return values.block(text)


def conditions(outcome: Outcome, values: Values) -> Block:
    """If the deliberation gives none, those that the winning votes came with."""
    if not is_blank(stated := outcome.deliberation.more.get("conditions")):
        return values.block(stated)
    return _voices(outcome.decision.conditional, outcome, values) if outcome.decision else ""


def case(outcome: Outcome, values: Values) -> Iterator[tuple[str, Block]]:
    said = outcome.deliberation.flattened()
    for key, heading in _HEADINGS.items():
        if key == "dissent" and outcome.decision:
            yield from _dissent(outcome, values)
        elif not is_blank(value := said.get(key)):
            yield heading, _DRAWN.get(key, Values.block)(values, value)


def the_rest(outcome: Outcome, protocol: Protocol) -> dict[str, Any]:
    """Whatever else the protocol reports, by heading. No value is given twice."""
    said = outcome.deliberation.flattened()
    found = {key: it for key, it in said.items() if key not in (*_STATED_ELSEWHERE, *_HEADINGS)}
    listed = {} if protocol.sections else outcome.result
    for key, value in (it for it in listed.items() if it[0] not in protocol.lead.values()):
        if isinstance(value, dict) and type_of(value) is None:
            stated = [it for it in said.values() if isinstance(it, str | list | float)]
            repeats = {k for k, v in value.items() if not isinstance(v, bool) and v in stated}
            value = {k: v for k, v in value.items() if k not in ("by", "to", *repeats)}
        if key not in RESULT_KEYS and value != said["recommendation"] and value != said.get(key):
            found.setdefault(key, value)
    rest = {title(key): value for key, value in found.items() if not is_blank(value)}
    return rest | _parts(outcome, protocol.sections)


def _parts(outcome: Outcome, paths: dict[str, str]) -> dict[str, Any]:
    """Those that the result has, and that the headline or the recommendation has not said."""
    found, headline = {}, outcome.result.get("headline", "")
    for heading, path in paths.items():
        value: Any = outcome.result
        for name in path.split("."):
            value = value.get(name) if isinstance(value, dict) else None
        is_headline = isinstance(value, str) and f": {headline}".endswith(f": {unmarked(value)}")
        if not (is_blank(value) or is_headline or value == outcome.deliberation.recommendation):
            found[heading] = value
    return found


def _dissent(outcome: Outcome, values: Values) -> Iterator[tuple[str, Block]]:
    """In each voter's own words, which no clerk has touched."""
    assert outcome.decision
    votes = outcome.decision.dissent
    groups = {"Dissent" if outcome.follows_the_vote else "The minority": votes}
    if outcome.decision.winner is None:
        groups = {
            "What those who abstained need": [it for it in votes if it["choice"] == ABSTAIN],
            "Reasons": [it for it in votes if it["choice"] != ABSTAIN],
        }
    yield from (
        (heading, _voices(group, outcome, values)) for heading, group in groups.items() if group
    )


def _voices(votes: list[Vote], outcome: Outcome, values: Values) -> Block:
    voices: list[tuple[str, Block]] = []
    for vote in votes:
        cell = values.vote(vote)
        who = f"{values.name(vote['seat'])} ({', '.join(filter(None, [cell.text, cell.note]))})"
        voices.append((who, Prose(vote["reason"])) if vote["reason"] else ("", who))
    if voices and outcome.evaluation and outcome.evaluation.checked:
        voices.append(("", "These are members' own words, and were not checked."))
    return Fields(voices) if voices else ""


def _side_by_side(values: Values, rows: Any) -> Block:
    columns = list(rows[0]) if _are_records(rows) else []
    if not columns or not all(
        list(row) == columns and all(isinstance(it, str) for it in row.values()) for row in rows
    ):
        return values.block(rows)
    cells = [[Cell(Prose(it), strong=not n) for n, it in enumerate(row.values())] for row in rows]
    return Table("options", list(map(title, columns)), cells)


def _with_sources(values: Values, reasons: Any) -> Block:
    if not _are_records(reasons) or any(it.keys() != {"reason", "citations"} for it in reasons):
        return values.block(reasons)
    parts = ([it["reason"], *it["citations"]] for it in reasons)
    return Items([Fields([("", values.block(it)) for it in part]) for part in parts])


def _are_records(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(it, dict) for it in value)


_DRAWN = {"options": _side_by_side, "reasons": _with_sources}
