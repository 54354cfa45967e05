"""Decides which attached files are shown whole, when a window cannot hold them all."""

from collections.abc import Callable

from msgspec.structs import replace

from moollm_committee.engine.forecast import Expected
from moollm_committee.engine.room import LOOKUP_TOKENS
from moollm_committee.messages import estimate_tokens
from moollm_committee.runs.costs import Costs
from moollm_committee.specs.plan import Plan

_ALWAYS_SHOWN = 1_000  # Tokens. Leaving out so little would help no window.
_MOST_SHOWN = 15_000  # Once seats have to search, little is gained by showing every call more.


def fitted(plan: Plan, costs_of: Callable[[Plan], Costs]) -> Plan:
    """The files that fit are shown, in the order given. It may block while a library loads."""
    sizes = {file.name: estimate_tokens(file.text) for file in plan.files if file.text}
    if sum(sizes.values()) <= _ALWAYS_SHOWN or "search" not in plan.all_tools:
        return plan
    costs = costs_of(plan)
    if not any(map(costs.window, {seat.model for seat in plan.seats.values()})):
        return plan
    if _spare(costs, _likely) >= 0:
        return plan
    without = costs_of(replace(plan, unshown=tuple(sizes)))
    if _spare(without, _fixed) < 2 * LOOKUP_TOKENS:
        return plan  # The window is too small to search in, so the run is refused.
    room = _spare(without, _likely) - LOOKUP_TOKENS
    if room < 0 and _spare(costs, _fixed) > 0:
        return plan  # The debate is what may not fit, and the run is warned of that.
    room, unshown = min(max(room // 2, _ALWAYS_SHOWN), _MOST_SHOWN), []
    for name, size in sizes.items():
        if size <= room:
            room -= size
        else:
            unshown.append(name)
    return replace(plan, unshown=tuple(unshown))


def _fixed(call: Expected) -> int:
    return call.fixed_tokens


def _likely(call: Expected) -> int:
    return call.input_tokens + call.output_tokens


def _spare(costs: Costs, size: Callable[[Expected], int]) -> int:
    """What is left of the window in the call that comes nearest to filling it."""
    calls = ((costs.window(call.model), call) for call in costs.calls.worst_case)
    return min((window - size(call) for window, call in calls if window), default=0)
