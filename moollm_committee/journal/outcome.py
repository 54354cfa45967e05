"""What a run reports: the one JSON value of `ask --json`."""

from typing import Any

from moollm_committee.errors import CommitteeError
from moollm_committee.journal.state import RunState

Outcome = dict[str, Any]

EXIT_CODES = {
    "accepted": 0,
    "decided": 0,
    "failed": 1,
    "invalid": 2,
    "escalated": 3,
    "paused": 4,
    "interrupted": 130,
}


def outcome(
    state: RunState, status: str, fields: dict[str, Any] | None = None, **more: Any
) -> Outcome:
    plan, usage = state.plan, state.usage
    # Unless the run is under way, a request that never ended was lost with its process.
    unsettled = 0.0 if status == "running" else state.unsettled
    answered = [request for request in state.requests if request.place in state.replies]
    return {
        "run": state.id,
        "status": status,
        **(fields or blank_fields(plan.question)),
        "usage": {
            "calls": state.calls,
            "input_tokens": usage.input_tokens,
            "output_tokens": usage.output_tokens,
            "cached_tokens": usage.cached_tokens,
            "cost": None if usage.cost is None else round(usage.cost + unsettled, 8),
            "lost_cost": round(state.lost + unsettled, 8),
            "seconds": round(state.seconds, 2),
        },
        "committee": plan.committee,
        "protocol": plan.protocol.name,
        "mode": plan.mode,
        "simulated": any(len(request.seats) > 1 for request in answered),
        "models": {seat: request.model for request in answered for seat in request.seats},
        "absent": absences(state),
        "notes": list(state.notes),
        "files": [],
        **more,
    }


def current(state: RunState, is_held: bool) -> Outcome:
    """The outcome of any run. One that has none is running or, if nobody holds it, was killed."""
    return state.outcome or outcome(state, "running" if is_held else "interrupted")


def unstarted(
    error: CommitteeError, status: str = "invalid", question: str | None = None
) -> Outcome:
    """The outcome of a run that never started."""
    return {
        "run": None,
        "status": status,
        **blank_fields(question),
        "usage": {"calls": 0, "input_tokens": 0, "output_tokens": 0, "cost": 0.0},
        "error": {"message": error.message, "remedy": error.remedy},
    }


def blank_fields(question: str | None) -> dict[str, Any]:
    deliberation: dict[str, Any] = {
        "question": question,
        "positions": {},
        "key_tensions": [],
        "evidence_gaps": [],
        "recommendation": None,
        "confidence": None,
        "for_evaluator": False,
    }
    return {"deliberation": deliberation, "decision": None, "result": {}, "evaluation": None}


def absences(state: RunState) -> list[dict[str, Any]]:
    return [
        {"seat": gone.seat, "step": gone.step, "round": gone.round, "reason": gone.reason}
        for gone in state.absences.values()
    ]
