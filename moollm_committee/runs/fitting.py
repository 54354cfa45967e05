"""Decides which attached files are shown whole, when a window cannot hold them all."""

from collections.abc import Callable

from msgspec.structs import replace

from moollm_committee.engine.forecast import Expected
from moollm_committee.engine.room import LOOKUP_TOKENS
from moollm_committee.messages import estimate_tokens
from moollm_committee.runs.costs import Costs
from moollm_committee.runs.parts import split
from moollm_committee.specs.plan import Plan
from moollm_committee.specs.protocols.types import StepBlock

_ALWAYS_SHOWN = 1_000  # Tokens. Leaving out so little would help no window.
_MOST_SHOWN = 15_000  # Once seats have to search, little is gained by showing every call more.
_LARGEST_PART = 30_000  # However large the window, one reply lists only so many findings.
_SMALLEST_PART = 500
_SHARE_OF_ROOM = 0.5  # Code has more tokens than is estimated, and look-ups need room too.


def fitted(plan: Plan, costs_of: Callable[[Plan], Costs]) -> Plan:
    """The files that fit are shown, in the order given. It may block while a library loads."""
    blocks = (it for it in plan.protocol.all_steps() if isinstance(it, StepBlock))
    if any(it.in_parts for it in blocks) and any(file.listing for file in plan.files):
        return _in_parts(plan, costs_of)
    sizes = {file.name: estimate_tokens(file.shown) for file in plan.files if file.text}
    # The evaluator needs no tools: code shows it the passages that bear on the work.
    can_do_without = "search" in plan.all_tools or not plan.protocol.sees("files")
    if sum(sizes.values()) <= _ALWAYS_SHOWN or not can_do_without:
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


def _in_parts(plan: Plan, costs_of: Callable[[Plan], Costs]) -> Plan:
    """All that is under review is shown. Other files are too, unless they would crowd it out."""

    def room_in(plan: Plan) -> int:
        costs = costs_of(replace(plan, parts=({},)))
        if not any(map(costs.window, {seat.model for seat in plan.seats.values()})):
            return _LARGEST_PART
        return min(int(_spare(costs, _likely) * _SHARE_OF_ROOM), _LARGEST_PART)

    reviewed = [file for file in plan.files if file.listing]
    background = tuple(file.name for file in plan.files if file.text and not file.listing)
    room, searched = room_in(plan), replace(plan, unshown=background)
    if background and "search" in plan.all_tools and (more := room_in(searched)) > 2 * room:
        plan, room = searched, more
    parts = split(reviewed, max(room, _SMALLEST_PART))
    if len(parts) == 1:
        return plan
    note = f"It is too much for one prompt, so it is reviewed in {len(parts)} parts."
    return replace(plan, parts=parts, notes=(*plan.notes, note))


def _fixed(call: Expected) -> int:
    return call.fixed_tokens


def _likely(call: Expected) -> int:
    return call.input_tokens + call.output_tokens


def _spare(costs: Costs, size: Callable[[Expected], int]) -> int:
    """What is left of the window in the call that comes nearest to filling it."""
    calls = ((costs.window(call.model), call) for call in costs.calls.worst_case)
    return min((window - size(call) for window, call in calls if window), default=0)
