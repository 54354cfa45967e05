"""What a run could ask for, worked out from its plan before any call is made."""

import json
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from moollm_committee import limits
from moollm_committee.engine import evaluation, prompts
from moollm_committee.engine.context import Context
from moollm_committee.engine.host import RunError
from moollm_committee.engine.requests import room_for
from moollm_committee.engine.schemas import SchemaBuilder, describe, typical_tokens
from moollm_committee.engine.turns import lineup, shown
from moollm_committee.journal.events import Stamped, Started
from moollm_committee.journal.state import RunState
from moollm_committee.messages import Schema, estimate_tokens, most_tokens
from moollm_committee.record import Selector
from moollm_committee.seat_names import HUMAN
from moollm_committee.specs.plan import SPEED_OF_LIGHT, Plan, Seat
from moollm_committee.specs.protocols.expressions import uses
from moollm_committee.specs.protocols.isolation import inputs_read
from moollm_committee.specs.protocols.revision import revisions
from moollm_committee.specs.protocols.types import CRITIQUE, EVALUATOR, Ask, Step, StepBlock, Stop

_PREAMBLE = estimate_tokens(prompts.PREAMBLE)
_UNSEEN = 1_000  # Tokens for what is worded only at the time: headings, counts and options.


class Expected(NamedTuple):
    """One call. Its token counts are estimates, but `fixed_tokens` is text that exists already."""

    step: str
    model: str
    fixed_tokens: int
    input_tokens: int
    output_tokens: int
    most_fixed: int  # If that text is dense.
    most_heard: int  # If every reply that it is shown was as long as allowed.


class Forecast(NamedTuple):
    first_pass: list[Expected]  # The longest way to a first grade.
    worst_case: list[Expected]  # With every revision. A reply that is sent back adds to both.


def forecast(plan: Plan, max_tokens: Mapping[str, int] | None = None) -> Forecast:
    """`max_tokens` has the limits that the user set, by model."""
    walk = _Walk(plan, max_tokens or {})
    _, first = walk.steps(plan.protocol.steps)
    rubric = plan.rubric
    stops = [step for step in plan.protocol.all_steps() if isinstance(step, Stop)]
    graded = {name for stop in stops for name in stop.output.deliverable}
    if not (rubric and graded):
        return Forecast(first, first)
    schema, seat = evaluation.grading_schema(rubric), plan.seats[EVALUATOR]
    given = walk.given([Selector("question"), Selector("files")])
    task = evaluation.grading_task(rubric) + describe(schema) + _own(seat)
    fixed = estimate_tokens(given) + estimate_tokens(task) + _PREAMBLE
    most = _most(given + task, schema), sum(walk.longest.get(name, 0) for name in graded)
    work = max(walk.latest.get(name, 0) for name in graded)
    output = walk.latest[CRITIQUE] = typical_tokens(schema)
    walk.longest[CRITIQUE] = walk.room(seat.model, output)
    grade = Expected(evaluation.STEP.title, seat.model, fixed, fixed + work, output, *most)
    ways = revisions(plan.protocol, tuple(sorted(graded)))
    revision = max((way for steps in ways for way in walk.steps(steps) if way), key=len, default=[])
    again = [*revision, grade] * plan.max_revisions if revision else []
    return Forecast([*first, grade], [*first, grade, *again])


class _Walk:
    """Takes every branch that depends on a reply, and only the real one where inputs decide."""

    def __init__(self, plan: Plan, max_tokens: Mapping[str, int]) -> None:
        self.plan = plan
        self.max_tokens = max_tokens
        self.context = Context(RunState("", [Stamped(1, 0, Started(plan))]), lambda event: None)
        self.unknown = {name for step in plan.protocol.all_steps() for name in (step.id, step.name)}
        self.unknown -= plan.inputs.keys()  # Until a step rewrites them.
        self.unknown |= {name for name, role in plan.protocol.roles.items() if role.cast_from}
        self.unknown |= {"round", "absent", "manifest", CRITIQUE}
        self.latest: dict[str, int] = {}  # Tokens in the latest version of each name.
        self.total: dict[str, int] = {}
        self.longest: dict[str, int] = {}  # The same two, at their worst.
        self.longest_total: dict[str, int] = {}
        self.calls = 0

    def steps(self, steps: Sequence[Step]) -> tuple[list[Expected] | None, list[Expected]]:
        """The longest way through (None if there is none), and the longest that ends at a stop."""
        through: list[Expected] = []
        stopped: list[Expected] = []
        for step in steps:
            certain = self.is_known(step.when)
            if certain and step.when and not self.context.value(step.when, step):
                continue
            for _ in range(step.repeat if isinstance(step, StepBlock) else 1):
                onward, ended = self.step(step)
                if ended or onward is None:
                    stopped = max(stopped, through + ended, key=len)
                if onward is None and certain:
                    return None, stopped
                through += onward or []
        return through, stopped

    def step(self, step: Step) -> tuple[list[Expected] | None, list[Expected]]:
        if isinstance(step, Stop):
            return None, []
        self.unknown.add(step.name)
        if not isinstance(step, StepBlock):
            return self.ask(step) if isinstance(step, Ask) and step.role != HUMAN else [], []
        through, stopped = self.steps(step.steps)
        if through and step.fusable and self.plan.mode == SPEED_OF_LIGHT:
            first, output = through[0], sum(call.output_tokens for call in through)
            through = [
                Expected(
                    step.title,
                    first.model,
                    first.fixed_tokens,
                    first.input_tokens + output // 2,
                    output,
                    max(call.most_fixed for call in through) + len(through) * _UNSEEN,
                    max(call.most_heard for call in through),
                )
            ]
        return through, stopped

    def ask(self, step: Ask) -> list[Expected]:
        builder = SchemaBuilder(
            self.plan.inputs["options"], self.plan.files, lambda source: ["..."]
        )
        schema = builder.schema(step.returns) or {"type": "object", "properties": {}}
        output = typical_tokens(schema)
        read = map(Selector, inputs_read(self.plan.protocol, step))
        given, task = self.given(step.sees), step.prompt + describe(schema)
        fixed = estimate_tokens(given) + _PREAMBLE + estimate_tokens(task)
        most = _most(given + task + self.given([it for it in read if it.name != "files"]), schema)
        most_heard = sum(
            (self.longest_total if s.every else self.longest).get(s.name, 0) for s in step.sees
        )
        heard = sum((self.total if s.every else self.latest).get(s.name, 0) for s in step.sees)
        calls = []
        for id in self.speakers(step):
            seat = self.plan.seats[id]
            own = _own(seat)
            known, worst = fixed + estimate_tokens(own), (most + most_tokens(own), most_heard)
            calls.append(Expected(step.title, seat.model, known, known + heard, output, *worst))
        self.count(len(calls))
        for name in {step.id, step.name}:
            self.latest[name] = output * len(calls)
            self.total[name] = self.total.get(name, 0) + self.latest[name]
            self.longest[name] = sum(self.room(call.model, output) for call in calls)
            self.longest_total[name] = self.longest_total.get(name, 0) + self.longest[name]
        return calls

    def room(self, model: str, typical: int) -> int:
        return self.max_tokens.get(model) or room_for(typical)

    def count(self, calls: int) -> None:
        self.calls += calls
        if self.calls > limits.CALLS:
            raise RunError(
                f"{self.plan.protocol.name} could pass the limit of {limits.CALLS:,} calls a run.",
                "Seat fewer members, or repeat less.",
            )

    def speakers(self, step: Ask) -> list[str]:
        if step.role not in self.unknown and self.is_known(step.who) and self.is_known(step.per):
            return [seat for seat, _ in lineup(self.context, step)]
        seats = self.most_seats(step.role)
        if not step.per:
            return seats
        used, protocol = uses(step.per).entries, self.plan.protocol
        asks = (it for it in protocol.all_steps() if isinstance(it, Ask) and it.role != HUMAN)
        roles = used & protocol.roles.keys() | {it.role for it in asks if {it.id, it.name} & used}
        own_role = protocol.roles[step.role].among or step.role
        return seats * sum(len(self.most_seats(role)) for role in roles or [own_role])

    def most_seats(self, name: str) -> list[str]:
        role, seats = self.plan.protocol.roles[name], list(self.plan.roles[name])
        return (seats * role.most)[: role.most] if role.cast_from else seats

    def given(self, sees: Sequence[Selector]) -> str:
        return "".join(shown(self.context, self.context.record.view(sees)))

    def is_known(self, source: str | None) -> bool:
        return source is None or not uses(source).entries & self.unknown


def _own(seat: Seat) -> str:
    return prompts.sections(prompts.card(seat, seat.id), prompts.knowledge(seat))


def _most(text: str, schema: Schema) -> int:
    return most_tokens(prompts.PREAMBLE + text + json.dumps(schema)) + _UNSEEN
