"""The questions that the chair put to single members, with their answers."""

from collections.abc import Iterator

from moollm_committee.journal.outcome import Outcome
from moollm_committee.journal.state import RunState
from moollm_committee.record import Entry
from moollm_committee.reports.blocks import Block, Fields
from moollm_committee.reports.values import Values
from moollm_committee.seat_names import HUMAN
from moollm_committee.text import plural

HEADING = "Questions to members"


def answered(state: RunState) -> Iterator[tuple[Entry, Entry]]:
    for answer in (it for it in state.asides.values() if it.to == HUMAN and it.value):
        yield state.asides[answer.sources[0]], answer


def exchanges(outcome: Outcome, state: RunState, values: Values) -> Block:
    pairs: list[tuple[str, Block]] = []
    for question, answer in answered(state):
        name = values.name(answer.by or "")
        pairs += [(f"The chair to {name}", question.value), (name, values.block(answer.value))]
    note = "These had no part in the result, and were not checked."
    if later := state.calls - outcome.usage.calls:
        note += f" They took {plural(later, 'call')} more than the run's count."
    return Fields([("", note), *pairs]) if pairs else ""
