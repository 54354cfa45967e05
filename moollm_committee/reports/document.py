"""The decision record: what it says and in what order, whichever format then writes it."""

from collections.abc import Iterator
from datetime import date
from pathlib import Path
from textwrap import shorten
from typing import Any

from moollm_committee.journal.outcome import Outcome
from moollm_committee.plain_text import counted, type_of
from moollm_committee.record import Entry
from moollm_committee.reports import review, wording
from moollm_committee.reports.blocks import Block, Cell, Fields, Items, Quote, Report, Table
from moollm_committee.reports.disclosure import Disclosure
from moollm_committee.reports.position_changes import movement
from moollm_committee.reports.transcript import numbered_rounds
from moollm_committee.reports.values import Values
from moollm_committee.rules.votes import ABSTAIN, MOTION, UNDECIDED, gist
from moollm_committee.text import plural, title

TITLE_LENGTH = 200

# Types whose last value is drawn in full, whether or not the protocol's result names it.
_FIGURES = {"scorecard": "Scorecard", "graph": "Argument graph"}
_GIVEN_LATER = ("Criteria missed", "Files written")  # With the rubric, and in the footnotes.


def compose(shown: Disclosure) -> Report:
    state, outcome, values = shown.state, shown.outcome, Values(shown.state)
    question = state.plan.question
    heading = question.splitlines()[0]
    if len(heading) > TITLE_LENGTH and "?" in question:
        heading = gist(question)
    if len(heading) > TITLE_LENGTH:
        heading = shorten(heading, TITLE_LENGTH, placeholder="…").strip("…") or heading
        heading = f"{heading[:TITLE_LENGTH]}…"
    said = wording.sections(outcome, values.names)
    conditions = said.pop("Conditions", "")
    report = Report(
        title=heading,
        question="" if heading == question else question,
        status=outcome.status,
        date=date.fromtimestamp(state.created).isoformat(),
        committee=state.plan.committee_name,
        protocol=state.plan.protocol.name,
        verdict=_verdict(outcome, values),
        standing=_standing(shown),
        recommendation=values.block(outcome.deliberation.recommendation),
        conditions=values.block(conditions),
        alerts=[*wording.obstacles(outcome), *wording.warnings(outcome, values.names)],
        sections=dict(_sections(shown, said, values)),
        rounds=list(numbered_rounds(shown, values, brief=True)),
        notice=shown.notice,
        seats=_seats(shown),
        footnotes=[*wording.footnotes(outcome, state), *_provenance(shown)],
    )
    return review.record(report, shown) if review.is_review(state.plan) else report


def _standing(shown: Disclosure) -> str:
    text, rounds = wording.standing(shown.outcome), shown.state.rounds
    is_live = shown.outcome.status == "running" and rounds
    return f"{text} Now: {rounds[-1].title}" if is_live else text


def _verdict(outcome: Outcome, values: Values) -> Cell:
    text, note, tone = outcome.headline(values.names), "", ""
    if decision := outcome.decision:
        winner, counts = decision.winner, decision.counts
        text = outcome.result.get("headline") or values.names.of(winner or UNDECIDED)
        note = counted(counts, values.names)
        if counts.keys() - {*MOTION, ABSTAIN}:  # Options are too long to list twice.
            note = f"{counts[winner]} of {plural(sum(counts.values()), 'vote')}" if winner else ""
        tone = "neutral" if winner is None else values.tone(winner)
    return Cell(text.capitalize() if text.islower() else text, note, tone)


def _sections(
    shown: Disclosure, said: dict[str, Any], values: Values
) -> Iterator[tuple[str, Block]]:
    typed: dict[str | None, list[Entry]] = {}
    for entry in shown.entries.values():
        typed.setdefault(type_of(entry.value), []).append(entry)
    yield from _vote(shown.outcome, said, values)
    if moves := movement(shown, values):
        yield "How positions moved", moves
    figures = {kind: typed[kind][-1].value for kind in _FIGURES if kind in typed}
    details: list[tuple[str, Block]] = []
    for heading, value in said.items():
        if (kind := type_of(value)) in _FIGURES:
            figures[kind] = value
        elif isinstance(value, int | float) or (isinstance(value, str) and value.isidentifier()):
            details.append((heading, values.block(value)))
        elif heading not in _GIVEN_LATER:
            yield heading, values.block(value)
    yield from ((_FIGURES[kind], values.block(value)) for kind, value in figures.items())
    if attempts := [entry.value for entry in typed.get("evaluation", ())]:
        best = shown.outcome.evaluation and shown.outcome.evaluation.best_attempt
        explained = next((it for it in attempts if it["attempt"] == best), attempts[-1])
        yield "Rubric scores", values.grades(attempts, explained)
    if details:
        yield "Details", Fields(details)
    if shown.knowledge:
        held = [(name, Items(facts)) for name, facts in shown.knowledge.items()]
        yield "Private knowledge", Fields(held)


def _vote(outcome: Outcome, said: dict[str, Any], values: Values) -> Iterator[tuple[str, Block]]:
    """The tally, and in place of the dissent's lines in `said`, each dissenter's own words."""
    if not (decision := outcome.decision):
        return
    groups: dict[str, list[str]] = {}
    for seat, position in outcome.deliberation.positions.items():
        groups.setdefault(position["choice"], []).append(seat)
    yield "The vote", values.tally(decision.winner, decision.counts, groups)
    heading = "Dissent" if decision.winner else "Reasons"
    if said.pop(heading, None):
        voices: list[tuple[str, Block]] = []
        for vote in decision.dissent:
            cell = values.vote(vote)
            who = ", ".join(filter(None, [f"{values.name(vote['seat'])}: {cell.text}", cell.note]))
            voices.append(("", Quote(vote["reason"], who) if vote["reason"] else who))
        yield heading, Fields(voices)


def _seats(shown: Disclosure) -> Table:
    models = shown.outcome.models
    rows = [
        [Cell(seat.card.name, title(seat.card.propensity)), Cell(models[id])]
        for id, seat in shown.state.seats.items()
        if id in models
    ]
    return Table("plain", ["Seat", "Model"], rows)


def _provenance(shown: Disclosure) -> Iterator[str]:
    state = shown.state
    if state.plan.files:
        yield f"Attached: {', '.join(file.name for file in state.plan.files)}."
    if (root := state.plan.workspace_root) and state.indexed:
        yield f"Workspace: {root.name}, with {plural(state.indexed.files, 'file')}."
    if state.plan.servers:
        yield f"Tool servers: {', '.join(state.plan.servers)}."
    if written := list(map(Path, shown.outcome.files)):
        folder = written[0].parent
        if folder.is_relative_to(state.plan.project):  # A reader has no use for the rest.
            folder = folder.relative_to(state.plan.project)
        yield f"Files written to {folder}: {', '.join(path.name for path in written)}."
    if state.start.parent:
        yield f"A fork of run {state.start.parent}."
    for change in state.calibrations:
        name = state.names.get(change.seat, change.seat)
        yield f"The chair set {name}'s {title(change.dial).lower()} to {change.level}."
    yield from shown.outcome.notes
