"""When the members of a run last had their say, and whether they will have another."""

from itertools import dropwhile

from moollm_committee.journal.events import Began
from moollm_committee.journal.state import RunState
from moollm_committee.seat_names import HUMAN
from moollm_committee.specs.protocols.types import Ask, walk


def last_vote(state: RunState) -> Began | None:
    """The debate's latest round of several seats, who vote or estimate, or else of one."""
    debate = [it for it in state.rounds[::-1] if it.stage == "DEBATE" and {*it.speakers} - {HUMAN}]
    return next((it for it in debate if len(it.speakers) > 1), next(iter(debate), None))


def is_over(state: RunState, due: str) -> bool:
    """`due` is the stage that comes next. A revision would still open the vote again."""
    if state.finished or due in ("DEBATE", "ANSWER"):
        return state.finished
    steps = walk(state.plan.protocol.steps)
    to_come = dropwhile(lambda step: step.id != state.rounds[-1].step, steps)
    later = dropwhile(lambda step: step.stage != due, to_come)
    return not any(isinstance(step, Ask) and step.stage == "DEBATE" for step in later)
