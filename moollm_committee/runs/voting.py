"""When the members of a run last had their say, and whether they will have another."""

from moollm_committee.journal.events import Began
from moollm_committee.journal.state import RunState
from moollm_committee.seat_names import HUMAN
from moollm_committee.specs.protocols.types import Ask, Step, walk


def last_vote(state: RunState) -> Began | None:
    """The latest round that asked for votes or, where nobody votes, the latest of the debate."""
    protocol = state.plan.protocol
    voting = {step.id for step in protocol.all_steps() if _is_vote(step)}
    spoken = [began for began in state.rounds[::-1] if {*began.speakers} - {HUMAN}]
    held = (it for it in spoken if (it.step in voting if voting else it.stage == "DEBATE"))
    return next(held, None)


def is_over(state: RunState, due: str) -> bool:
    """`due` is the stage that comes next. A revision would still open the vote again."""
    if due in ("DEBATE", "ANSWER"):
        return False
    protocol = state.plan.protocol
    return not any(it.stage == due and _is_vote(it) for it in walk(protocol.steps))


def _is_vote(step: Step) -> bool:
    if not isinstance(step, Ask) or step.single:
        return False
    return any(field.is_vote for field in step.returns.fields.values())
