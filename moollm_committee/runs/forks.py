"""What a fork takes from its parent, besides the plan."""

from collections.abc import Sequence

from msgspec.structs import replace

from moollm_committee.errors import InputError, suggest
from moollm_committee.journal.events import (
    Began,
    Calibrated,
    Entered,
    Replied,
    Requested,
    Reseated,
    Stamped,
    Started,
)
from moollm_committee.journal.state import RunState, reseated
from moollm_committee.journal.store import Journal
from moollm_committee.messages import Reply
from moollm_committee.models.access import Access
from moollm_committee.specs.config import Config
from moollm_committee.specs.plan import Plan
from moollm_committee.text import identifier

Script = tuple[tuple[int, Calibrated | Reseated | Entered], ...]


def rounds_before(parent: RunState, round: str) -> int:
    """How many rounds precede the one named, by its step, title or number."""
    for began in parent.rounds:
        if identifier(round) in (began.step, identifier(began.title), str(began.round)):
            # A fused call holds several rounds, and can only be made again as a whole.
            fused = [
                it.round for it in parent.requests if len(it.seats) > 1 and it.round < began.round
            ]
            is_fused = began.speakers and all(it.round != began.round for it in parent.requests)
            return (max(fused) if fused and is_fused else began.round) - 1
    steps = dict.fromkeys(began.step for began in parent.rounds if began.speakers)
    raise InputError(f'Run {parent.id} has no round "{round}".', suggest(round, steps))


def inheritance(journal: Journal, start: Started, config: Config) -> dict[tuple[str, str], Reply]:
    """The parent's replies that a fork may reuse, by their requests' digests and endpoints."""
    replies: dict[tuple[str, str], Reply] = {}
    requests: dict[str, tuple[int, str]] = {}
    for stamped in journal.events(start.parent) if start.parent else ():
        match event := stamped.event:
            case Started():
                plan = event.plan
            case Reseated():
                plan = reseated(plan, event)
            case Requested():
                requests[event.digest] = event.round, _endpoint(event, plan, config)
            case Replied():
                round, endpoint = requests[event.digest]
                if start.shared_rounds is None or round <= start.shared_rounds:
                    replies[event.digest, endpoint] = event.reply
    return replies


def _endpoint(request: Requested, plan: Plan, config: Config) -> str:
    """The first release stored none, so there it is worked out from the plan as it then stood."""
    if request.endpoint is not None:
        return request.endpoint
    own = plan.seats.get(request.seats[0])  # A seat that was cast later is not in the plan.
    names = [own.model] if own else [seat.model for seat in plan.seats.values()]
    models = map(Access(plan, config).model, names)
    return next((model.api_base or "" for model in models if model.id == request.model), "")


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
                next_call = next((it.round for it in later if isinstance(it, Requested)), due)
                if kept := _unless_overruled(event, before, after):
                    steps.append((next_call, kept))
    return tuple(steps)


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
    return replace(
        event, models=models, api_base=event.api_base if before.api_base == after.api_base else None
    )
