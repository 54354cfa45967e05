"""What a fork takes from its parent, besides the plan and the replies."""

from collections.abc import Sequence

from msgspec.structs import replace

from moollm_committee.errors import InputError, suggest
from moollm_committee.journal.events import (
    Began,
    Calibrated,
    Entered,
    Requested,
    Reseated,
    Stamped,
)
from moollm_committee.journal.state import RunState
from moollm_committee.record import Entry, is_aside
from moollm_committee.specs.plan import Plan
from moollm_committee.text import identifier

Script = tuple[tuple[int, Calibrated | Reseated | Entered], ...]


def check_same_job(before: Plan, after: Plan) -> None:
    """Code worded the question of a grading or a review, and it is none to vote on."""
    remedy = "Change its rubric, model or facts instead, or put a new question."
    if not before.protocol.roles and after.protocol.roles:
        raise InputError(
            f"This run only grades, so {after.protocol.name} has no part in it.", remedy
        )
    if "reviewed" in before.protocol.inputs.keys() - after.protocol.inputs.keys():
        raise InputError(f"{after.protocol.name} is not a protocol for reviews.", remedy)


def rounds_before(parent: RunState, round: str) -> int:
    """How many rounds precede the one named, by its step, title or number."""
    for began in parent.rounds:
        if identifier(round) in (began.step, identifier(began.title), str(began.round)):
            # A fused call holds several rounds, and can only be made again as a whole.
            calls = [it for it in parent.requests if not is_aside(it.place)]
            fused = [it.round for it in calls if len(it.seats) > 1 and it.round < began.round]
            is_fused = began.speakers and all(it.round != began.round for it in calls)
            return (max(fused) if fused and is_fused else began.round) - 1
    steps = dict.fromkeys(began.step for began in parent.rounds if began.speakers)
    raise InputError(f'Run {parent.id} has no round "{round}".', suggest(round, steps))


def script(history: Sequence[Stamped], before: Plan, after: Plan) -> Script:
    """What the chair did in the parent run, and when, unless the fork's own changes overrule it."""
    due = 1
    steps: list[tuple[int, Calibrated | Reseated | Entered]] = []
    for stamped in history:
        match event := stamped.event:
            case Began():
                due = event.round + 1
            case Entered() if event.entry.kind == "remark":
                steps.append((event.entry.round + 1, event))
            case Calibrated() | Reseated():
                later = (it.event for it in history[stamped.seq :])
                calls = (it for it in later if isinstance(it, Requested) and not is_aside(it.place))
                next_call = next((it.round for it in calls), due)
                if kept := _unless_overruled(event, before, after):
                    steps.append((next_call, kept))
    return tuple(steps)


def heard_after(script: Script, round: int, more: Sequence[Entry]) -> Script:
    """With `more` remarks, and with all the chair's words said by the end of that round."""
    steps = [*script, *((remark.round + 1, Entered(remark)) for remark in more)]
    return tuple(
        (round + 1, Entered(replace(event.entry, round=round)))
        if isinstance(event, Entered) and event.entry.round > round
        else (due, event)
        for due, event in steps
    )


def _unless_overruled(
    event: Calibrated | Reseated, before: Plan, after: Plan
) -> Calibrated | Reseated | None:
    both = {
        id: (before.seats[id], after.seats[id]) for id in before.seats.keys() & after.seats.keys()
    }
    if isinstance(event, Calibrated):
        dials = [seat.card.dials.get(event.dial) for seat in both.get(event.seat, ())]
        return event if dials and dials[0] == dials[1] else None
    same = {id for id, (old, new) in both.items() if old.model == new.model}
    models = {id: model for id, model in event.models.items() if id in same}
    api_base = event.api_base if before.api_base == after.api_base else None
    options = {
        k: v for k, v in event.options.items() if before.options.get(k) == after.options.get(k)
    }
    return replace(event, models=models, api_base=api_base, options=options)
