"""Which of its parent's replies a fork may use in place of a call.

That goes by what a call was made from: its step, seat, view and model. The words of the request
do not count, so a release that rewords a prompt leaves earlier runs as cheap to fork as they were.
"""

import re
from collections.abc import Iterator, Sequence, Set
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import asdict, replace

from moollm_committee.digests import text_digest
from moollm_committee.journal.events import Began, LookedUp, Replied, Requested, Resumed, Started
from moollm_committee.journal.state import RunState
from moollm_committee.journal.store import Journal
from moollm_committee.messages import Reply
from moollm_committee.models.access import Access
from moollm_committee.plain_text import is_blank
from moollm_committee.record import Entry
from moollm_committee.specs.config import Config
from moollm_committee.specs.plan import Plan
from moollm_committee.specs.protocols.expressions import uses
from moollm_committee.specs.protocols.isolation import texts_of
from moollm_committee.specs.protocols.types import EVALUATOR, Ask, Step, StepBlock, without_lines

# Of a card, these are not in its seat's prompt.
_UNSPOKEN = ("temperament", "challenges", "model", "source", "known_files", "overrides")
_ALL_SURROUNDINGS = {"challenges", "absent", "round"}


class CallKey(NamedTuple):
    """Two calls with the same key ask the same of the same model."""

    origin: str
    model: str
    endpoint: str
    settings: str


def reusable_replies(
    journal: Journal, start: Started, config: Config
) -> tuple[dict[CallKey, Reply], RunState | None]:
    """And the parent, if there is one."""
    if not (history := journal.events(start.parent) if start.parent else []):
        return {}, None
    parent = RunState(str(start.parent), history[:1])
    plan = parent.plan  # As it was when the calls in flight were made up.
    replies: dict[CallKey, Reply] = {}
    keys: dict[str, CallKey] = {}
    for stamped in history[1:]:
        parent.apply(stamped)
        match event := stamped.event:
            case Began() | Resumed():
                plan = parent.plan
            case Requested() if start.shared_rounds is None or event.round <= start.shared_rounds:
                origin = origin_of(parent, plan, event.place, event.seats, event.view)
                endpoint = _endpoint(event, parent.plan, config)
                keys[event.digest] = CallKey(origin, event.model, endpoint, event.settings)
            case Replied() if event.digest in keys:
                replies[keys[event.digest]] = event.reply
    return replies, parent


def origin_of(
    state: RunState, plan: Plan, place: str, seats: Sequence[str], view: Sequence[str]
) -> str:
    """A digest of what the next call at `place` is made from."""
    entries = (state.entries[id] for id in view if id in state.entries)
    made = [
        place,
        [reply.text for reply in state.replies.get(place, ())],
        [(it.call.text, it.output) for it in _lookups(state, place, seats, view)],
        list(_task(state, plan, place, seats)),
        [_quoted(state, entry) for entry in entries if not is_blank(entry.value)],
    ]
    words = set(re.findall(r"\w+", _json(made)))
    names = {id: name for id, name in state.names.items() if id in words and id != EVALUATOR}
    inputs = ((id, _input(plan, id)) for id in view if id not in state.entries)
    given = [(id, value) for id, value in inputs if not is_blank(value)]
    return text_digest(_json([made, names, given, [_seat(state, plan, id) for id in seats]]))


def _lookups(
    state: RunState, place: str, seats: Sequence[str], view: Sequence[str]
) -> Iterator[LookedUp]:
    """Those that the call may be shown."""
    own = [entry for id in view if (entry := state.entries.get(id)) and entry.by in seats]
    return (
        it for it in state.lookups_by(seats) if it.place == place or any(map(it.is_behind, own))
    )


def _tools(plan: Plan, step: Ask) -> object:
    tools = plan.tools(step)
    return tools and (tools, plan.max_lookups(step), plan.servers)


def _task(state: RunState, plan: Plan, place: str, seats: Sequence[str]) -> Iterator[object]:
    """The step's own words, and whatever they read besides the view."""
    path = place.rpartition("#")[0]
    for step in plan.protocol.all_steps():
        if isinstance(step, StepBlock) and step.path == path:
            asks = [it for it in step.steps if isinstance(it, Ask)]
            # One call holds all the block's turns, so who has a turn is a part of it.
            layout = [it.when for it in step.steps]
            layout += [it for ask in asks for it in (ask.who, ask.per)]
            read = {name for it in layout if it for name in uses(it).entries}
            yield from (without_lines(step), [plan.inputs.get(name) for name in sorted(read)])
            yield [_tools(plan, ask) for ask in asks]
            yield [it.value for it in state.record if {it.step, it.name} & read]
            yield from _surroundings(state, plan, step, seats, _ALL_SURROUNDINGS)
            return
        if isinstance(step, Ask) and step.path == path.rpartition("/")[0]:
            yield from (step.prompt, step.returns, step.small, step.lead_ins)
            yield from (step.temperature, step.anonymous, _tools(plan, step))
            yield place in state.replies and step.checks  # Only a retry is told of them.
            used = [uses(source, template=is_template) for source, is_template in texts_of(step)]
            names = {name for it in used for name in it.names} | {*["others"] * step.anonymous}
            names |= {field for it in used for name, field in it.fields if name == "card"}
            yield from _surroundings(state, plan, step, seats, names)
            return
    # The evaluator is not told the weights or the pass mark.
    criteria = plan.rubric.criteria if plan.rubric else {}
    yield plan.rubric and plan.rubric.name
    yield {name: replace(it, weight=0, required=False) for name, it in criteria.items()}


def _surroundings(
    state: RunState, plan: Plan, step: Step, seats: Sequence[str], names: Set[str]
) -> Iterator[object]:
    """What those of `names` that stand for no entry depend on."""
    if names & {"next", "others", "challenges", *plan.protocol.roles}:
        cast = {role: [seat.id for seat in seated] for role, seated in state.cast.items()}
        yield [cast.get(role, plan.roles[role]) for role in plan.protocol.roles]
    if "challenges" in names:
        yield [plan.seats[id].card.challenges for id in seats if id in plan.seats]
    if "absent" in names:
        yield list(state.absences)
    if "round" in names:
        blocks = (it for it in plan.protocol.all_steps() if isinstance(it, StepBlock))
        yield [(it.repeat, it.until) for it in blocks if f"{step.path}/".startswith(f"{it.path}/")]
        yield [began.step for began in state.rounds]


def _quoted(state: RunState, entry: Entry) -> object:
    title = "" if entry.kind == "remark" else state.rounds[entry.round - 1].title
    return entry.id, title, entry.by, entry.to, entry.private, entry.value


def _seat(state: RunState, plan: Plan, id: str) -> object:
    copies = (it for cast in state.cast.values() for it in cast if it.id == id)
    own = next(((it.card.name, it.brief) for it in copies), None)
    seat = plan.seats[state.original(id)]
    card = {key: value for key, value in asdict(seat.card).items() if key not in _UNSPOKEN}
    return own, card, seat.brief, seat.private_files


def _input(plan: Plan, id: str) -> Any:
    name, _, number = id.partition("/")
    if name == "manifest":
        models = {id: seat.model for id, seat in plan.seats.items()}
        rubric = plan.rubric and plan.rubric.name
        return [plan.protocol.name, plan.mode, models, rubric, plan.max_revisions]
    if name == "files":
        scope = [plan.workspace_root, plan.workspace.exclude] if plan.workspace else []
        return [*plan.files, *plan.unshown, *plan.parts, *map(str, scope)]
    value = {"question": plan.question, **plan.inputs}[name]
    return value[int(number) - 1] if number else value


def _json(value: object) -> str:
    """With 0 and 0.0 alike, since YAML gives one and the journal gives back the other."""

    def plain(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: plain(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return list(map(plain, value))
        return int(value) if isinstance(value, float) and value.is_integer() else value

    return msgspec.json.encode(plain(msgspec.to_builtins(value))).decode()


def _endpoint(request: Requested, plan: Plan, config: Config) -> str:
    """The first release stored none, so there it is worked out from the plan as it then stood."""
    if request.endpoint is not None:
        return request.endpoint
    own = plan.seats.get(request.seats[0])  # A seat that was cast later is not in the plan.
    names = [own.model] if own else [seat.model for seat in plan.seats.values()]
    models = map(Access(plan, config).model, names)
    return next((model.api_base or "" for model in models if model.id == request.model), "")
