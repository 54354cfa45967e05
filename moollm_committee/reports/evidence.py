"""All that a result rests on: the passages behind its facts, and what each seat cited or found."""

from collections.abc import Iterator
from itertools import groupby

from moollm_committee.journal.outcome import Outcome
from moollm_committee.journal.state import RunState
from moollm_committee.plain_text import citations_in
from moollm_committee.reports import facts, lookups
from moollm_committee.reports.blocks import Block, Items, Section
from moollm_committee.reports.values import Values


def evidence(outcome: Outcome, state: RunState) -> Iterator[Block]:
    """For the person in the chair, so nothing private is withheld."""
    values, plan = Values(state), state.plan
    given = [*plan.source_names, *(f"The tool server {name}" for name in plan.servers)]
    yield Section("Given to the committee", Items(given) if given else "Only the question.")
    if (grade := outcome.evaluation) and grade.checked:
        yield Section(facts.HEADING, facts.in_full(grade, folded=False))
    else:
        yield Section(facts.HEADING, "No evaluator checked the facts.")
    for seat, name in state.names.items():
        said = [entry.value for entry in state.record if entry.by == seat]
        cited = {(it["file"], it["quote"]): values.block(it) for it in citations_in(said)}
        if cited:
            yield Section(f"Cited by {name}", Items(list(cited.values())))
    made = sorted(state.lookups_by(state.seats), key=lambda lookup: lookup.seats)
    for seats, theirs in groupby(made, lambda lookup: lookup.seats):
        who = ", ".join(map(values.name, seats))
        yield Section(f"Looked up by {who}", Items(list(map(lookups.described, theirs))))
