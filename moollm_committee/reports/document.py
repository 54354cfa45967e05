"""The decision record: what it says and in what order, whichever format then writes it."""

import re
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from textwrap import shorten

from moollm_committee.journal.outcome import Outcome
from moollm_committee.plain_text import type_of
from moollm_committee.record import Entry
from moollm_committee.reports import asides, checkpoint, facts, memo, review, wording
from moollm_committee.reports.blocks import Block, Cell, Fields, Items, Report, Table
from moollm_committee.reports.disclosure import Disclosure
from moollm_committee.reports.position_changes import movement
from moollm_committee.reports.transcript import numbered_rounds
from moollm_committee.reports.values import Values
from moollm_committee.rules.votes import gist
from moollm_committee.seat_names import Names
from moollm_committee.text import one_line, plural, title

TITLE_LENGTH = 200

# Types whose last value is drawn in full, whether or not the protocol's result names it.
_FIGURES = {"scorecard": "Scorecard", "graph": "Argument graph"}


def compose(shown: Disclosure) -> Report:
    state, outcome, values = shown.state, shown.outcome, Values(shown.state)
    question = state.plan.question
    heading = one_line(re.split(r"\n\s*\n", question)[0])
    if len(heading) > TITLE_LENGTH and "?" in question:
        heading = gist(question)
    if len(heading) > TITLE_LENGTH:
        heading = shorten(heading, TITLE_LENGTH, placeholder="…").strip("…") or heading
        heading = f"{heading[:TITLE_LENGTH]}…"
    report = Report(
        title=heading,
        question=question if heading != question and state.plan.question_is_source else "",
        status=outcome.status,
        date=date.fromtimestamp(state.created).isoformat(),
        committee=state.plan.committee_name,
        protocol=state.plan.protocol.name,
        verdict=_verdict(outcome, values),
        sides=wording.sides(outcome, values.names) if outcome.finished else "",
        standing=_standing(shown),
        doubts=_doubts(outcome),
        lead=memo.lead(outcome, state.plan.protocol, values),
        recommendation=memo.recommendation(outcome, state, values),
        conditions=memo.conditions(outcome, values),
        alerts=list(_alerts(outcome, values.names)),
        sections=dict(_sections(shown, values)),
        rounds=list(numbered_rounds(shown, values, brief=True)),
        notice=shown.notice,
        seats=_seats(shown),
        footnotes=[*wording.footnotes(outcome, state), *_provenance(shown)],
        kind="Decision" if state.plan.protocol.roles else "Evaluation",
    )
    return review.record(report, shown) if review.is_review(state.plan) else report


def _standing(shown: Disclosure) -> str:
    text, rounds = wording.standing(shown.outcome), shown.state.rounds
    is_live = shown.outcome.status == "running" and rounds
    return f"{text} Now: {rounds[-1].title}" if is_live else text


def _verdict(outcome: Outcome, values: Values) -> Cell:
    if not outcome.finished:  # Its status is the news, and a vote may yet change.
        return Cell()
    text, tone = outcome.answer(values.names), ""
    if decision := outcome.decision:
        tone = values.tone(decision.winner) if outcome.follows_the_vote else "neutral"
    return Cell(text.capitalize() if text.islower() else text, outcome.count(values.names), tone)


def _alerts(outcome: Outcome, names: Names) -> Iterator[str]:
    yield from wording.obstacles(outcome)
    if outcome.decision and not outcome.finished:
        yield f"The vote is {outcome.headline(names)}.\n{wording.sides(outcome, names)}".strip()
    yield from wording.warnings(outcome, names)


def _sections(shown: Disclosure, values: Values) -> Iterator[tuple[str, Block]]:
    typed: dict[str | None, list[Entry]] = {}
    for entry in shown.entries.values():
        typed.setdefault(type_of(entry.value), []).append(entry)
    if material := checkpoint.material(shown, values, without=_FIGURES):
        yield checkpoint.HEADING, material
    yield from memo.case(shown.outcome, values)
    yield from _vote(shown.outcome, values)
    if moves := movement(shown, values):
        yield "How positions moved", moves
    figures = {kind: typed[kind][-1].value for kind in _FIGURES if kind in typed}
    details: list[tuple[str, Block]] = []
    rest = {} if material else memo.the_rest(shown.outcome, shown.state.plan.protocol)
    for heading, value in rest.items():
        if (kind := type_of(value)) in _FIGURES:
            figures[kind] = value
        elif isinstance(value, int | float) or (isinstance(value, str) and value.isidentifier()):
            details.append((heading, values.block(value)))
        else:
            yield heading, values.block(value)
    yield from ((_FIGURES[kind], values.block(value)) for kind, value in figures.items())
    if (grade := shown.outcome.evaluation) and grade.checked:
        yield facts.HEADING, facts.in_full(grade, folded=True)
    if attempts := [entry.value for entry in typed.get("evaluation", ())]:
        best = shown.outcome.evaluation and shown.outcome.evaluation.best_attempt
        explained = next((it for it in attempts if it["attempt"] == best), attempts[-1])
        yield "Rubric scores", values.grades(attempts, explained)
    if details:
        yield "Details", Fields(details)
    if asked := asides.exchanges(shown.outcome, shown.state, values):
        yield asides.HEADING, asked
    if shown.knowledge:
        held = [(name, Items(facts)) for name, facts in shown.knowledge.items()]
        yield "Private knowledge", Fields(held)


def _doubts(outcome: Outcome) -> Block:
    failed = facts.failures(outcome.evaluation)
    return Fields([("", failed[0]), ("", Items(failed[1]))]) if failed else ""


def _vote(outcome: Outcome, values: Values) -> Iterator[tuple[str, Block]]:
    if (decision := outcome.decision) and not decision.is_one_voice:
        groups: dict[str, list[str]] = {}
        for seat, position in outcome.deliberation.positions.items():
            groups.setdefault(position["choice"], []).append(seat)
        winner = decision.winner if outcome.follows_the_vote else None
        yield "The vote", values.tally(winner, decision.counts, groups)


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
    if state.plan.follows:
        yield f"A follow-up to run {state.plan.follows}."
    if state.start.parent:
        yield f"A fork of run {state.start.parent}."
    for change in state.calibrations:
        name = state.names.get(change.seat, change.seat)
        yield f"The chair set {name}'s {title(change.dial).lower()} to {change.level}."
    yield from shown.outcome.notes
