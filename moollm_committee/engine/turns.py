"""One seat's turn. Its prompt, schema and checks are made from its view and nothing else."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

from moollm_committee.engine import prompts
from moollm_committee.engine.anonymity import NO_MASK, Mask
from moollm_committee.engine.citing import Citable
from moollm_committee.engine.context import Context
from moollm_committee.engine.host import Allowance, Call, RunError, Wording
from moollm_committee.engine.schemas import (
    SchemaBuilder,
    closed,
    inside,
)
from moollm_committee.errors import ReplyError
from moollm_committee.journal.events import Draft, LookedUp
from moollm_committee.messages import Image, Schema, Text
from moollm_committee.record import Entry, Selector
from moollm_committee.rules.votes import as_list
from moollm_committee.seat_names import HUMAN
from moollm_committee.specs.protocols import expressions
from moollm_committee.specs.protocols.filters import FILE_TEXTS, NAMES, UNSHARED
from moollm_committee.specs.protocols.isolation import find_leak, inputs_read
from moollm_committee.specs.protocols.types import REMARKS, SEAT_NAMES, Ask
from moollm_committee.specs.yaml.definitions import LEAD_INS
from moollm_committee.text import one_line


def lineup(context: Context, step: Ask) -> list[tuple[str, str | None]]:
    """Each seat that a step asks, with its target, in the order that they enter the record."""
    seats = context.seats_of(step.role)
    if step.who:
        seats = _seats(context, step, step.who, among=seats)
    if not step.per:
        return [(seat, None) for seat in seats]
    return [
        (seat, target)
        for seat in seats
        for target in _seats(context, step, step.per, **seat_scope(context, step, seat))
    ]


def seat_scope(context: Context, step: Ask, seat: str) -> dict[str, Any]:
    """What `me`, `card`, `next` and `others` mean to a seat."""
    peers = context.seats_of(context.plan.protocol.roles[step.role].among or step.role)
    others = [peer for peer in peers if peer != seat]
    persona = context.seat(seat).card
    card = {
        "name": persona.name,
        "challenges": [id for id in persona.challenges if id in others],
        "lead_ins": dict.fromkeys(LEAD_INS, "") | persona.lead_ins,
        "knows": list(persona.knows),
    }
    following = peers[(peers.index(seat) + 1) % len(peers)]
    return {"me": seat, "card": card, "next": following, "others": others}


def shown(
    context: Context, entries: Iterable[Entry], mask: Mask = NO_MASK
) -> tuple[Text | Image, ...]:
    """Entries as a prompt quotes them."""
    cache = context.rendered if mask is NO_MASK else {}
    names = context.names.including(mask.labels)
    for entry in (entries := list(entries)):
        if entry.id in cache:
            continue
        if entry.name == "files":
            cache[entry.id] = prompts.files(context.plan_in_view)
        else:
            texts = prompts.material(entry, context.title_of(entry), mask.on(entry.value), names)
            cache[entry.id] = [Text(text, shared=True) for text in texts]
    return tuple(part for entry in entries for part in cache[entry.id])


class SeatTurn:
    def __init__(
        self, context: Context, step: Ask, count: int, slot: int, seat: str, target: str | None
    ) -> None:
        self.context = context
        self.step = step
        self.seat = seat
        self.target = target
        self.round = context.round
        self.slot = slot
        self.place = f"{step.path}/{seat}{f'>{target}' if target else ''}#{count}"
        self.asked_at = self.place  # Or at that of a fused call.
        self.mask = Mask.for_reader(context, seat) if step.anonymous else NO_MASK
        reader = None if seat == HUMAN else seat
        view = context.record.view([*step.sees, Selector(REMARKS, every=True)], reader, target)
        self.view = self.mask.entries(view)
        read = context.record.view(map(Selector, inputs_read(context.plan.protocol, step)), reader)
        self._visible = {entry.id for entry in (*view, *read)}
        ids = [*(entry.id for entry in (*view, *read)), *context.origins(step.role)]
        self.sources = tuple(dict.fromkeys(ids))
        self._given: dict[str, Any] = (
            {} if seat == HUMAN else seat_scope(context, step, seat) | {"target": target}
        )
        # A member vouches for what she cites. A clerk may pass on what code has already found.
        reports = seat != HUMAN and not context.seat(seat).member
        citable = Citable(
            context.plan_in_view, self._lookups, [it.value for it in view] if reports else []
        )
        self._schemas = SchemaBuilder(self.lookup("options") or (), citable, self.value)

    def call(self) -> Call:
        self.check_isolation(self.sources)
        seat = self.context.seat(self.seat)
        own = seat.card.temperature
        temperature = self.step.temperature if own is None else own
        return Call(
            place=self.place,
            round=self.round,
            seats=(self.seat,),
            view=self.sources,
            model=seat.model,
            material=shown(self.context, self.view, self.mask),
            wording=self._wording,
            schema=self.schema,
            temperature=temperature,
            allowance=self.allowance,
            accept=lambda reply: [self.entry(reply, self.sources)],
            drafts=lambda reply: [self.draft(reply)],
        )

    @property
    def name(self) -> str:
        return self.mask.labels.get(self.seat) or self.context.names[self.seat]

    @property
    def allowance(self) -> Allowance:
        """A seat is reminded of a look-up only where it sees the turn that it made it for."""
        plan = self.context.plan
        if not (tools := plan.tools(self.step)):
            return Allowance()
        own = [entry for entry in self.view if entry.by == self.seat]
        earlier = (it for it in self._lookups() if any(map(it.is_behind, own)))
        return Allowance(tools, plan.max_lookups(self.step), tuple(earlier))

    def _lookups(self) -> Iterator[LookedUp]:
        """The seat's own up to this turn. On a resume, the journal has later ones too."""
        made = self.context.state.lookups_by([self.seat])
        return (it for it in made if it.round < self.round or it.place == self.asked_at)

    @cached_property
    def schema(self) -> Schema:
        """What any model's reply must fit. A small one may be asked for fewer fields."""
        whole, short = self.schema_for(small=False), self.step.worded_for(small=True).returns.fields
        return whole | {"required": [name for name in whole["required"] if name in short]}

    def task(self, small: bool = False) -> str:
        return self.text(self.step.worded_for(small).prompt)

    def schema_for(self, small: bool) -> Schema:
        if not small:
            return self._schemas.schema(self.step.returns) or closed({})
        builder = replace(self._schemas, small=True)
        schema = builder.schema(self.step.worded_for(small).returns) or closed({})
        for path, template in self.step.lead_ins.items():
            lead, field = one_line(self.text(template)), inside(schema, path)
            if lead and field:
                field["x-lead"] = lead[0].upper() + lead[1:]
        if any("<choice>" in template for template in self.step.lead_ins.values()):
            for field in [it for it in schema["properties"].values() if "enum" in it][:1]:
                field.setdefault("x-says", {})
        return schema

    def _wording(self, small: bool) -> Wording:
        seat = self.context.seat(self.seat)
        task = prompts.sections(
            f"## Your part\n{prompts.card(seat, self.name, small)}",
            prompts.knowledge(seat),
            f"## Your task\n{self.task(small)}",
        )
        return Wording(task, self.schema_for(small))

    def entry(self, reply: dict[str, Any], sources: tuple[str, ...]) -> Entry:
        """The entry for a reply that fits the schema. Raises ReplyError if it fails a check."""
        value = self._schemas.recorded(self.step.returns, reply)
        failed = (check for check in self.step.checks if not self.value(check.that, reply=value))
        if reasons := [self.text(check.otherwise, reply=value) for check in failed]:
            raise CheckError(" ".join(reasons))
        step = self.step
        return Entry(
            self.place, step.id, step.name, "answer" if self.seat == HUMAN else "turn",
            self.mask.off(value), self.seat, self.target, step.private, sources,
            self.round, self.slot, self.mask.labels.get(self.seat),
        )  # fmt: skip

    def draft(self, reply: dict[str, Any]) -> Draft:
        return Draft(self.place, self.round, self.seat, self.target, self.mask.off(reply))

    def check_isolation(self, sources: tuple[str, ...]) -> None:
        context, protocol = self.context, self.context.plan.protocol
        roles = context.roles_of(self.seat)
        if leak := find_leak(
            protocol.isolation, context.record, self.step, self.seat, roles, sources
        ):
            problem = leak.problem(protocol.file)
            raise RunError(f"{problem.file}:{problem.line}: {problem.cause}", problem.fix)

    def value(self, source: str, **given: Any) -> Any:
        with self.context.blaming(self.step):
            return expressions.evaluate(
                source, lambda n: given[n] if n in given else self.lookup(n)
            )

    def text(self, template: str, **given: Any) -> str:
        with self.context.blaming(self.step):
            return expressions.render(
                template, lambda n: given[n] if n in given else self.lookup(n)
            )

    def lookup(self, name: str) -> Any:
        if name == NAMES:
            return self.context.names | {label: label for label in self.mask.labels.values()}
        if name in (FILE_TEXTS, UNSHARED):
            return self.context.lookup(name)
        if name in ("me", "next", "target"):
            return self.mask.labels.get(self._given[name], self._given[name])
        if name in SEAT_NAMES:
            value = self._given[name]
        else:
            value = self.context.lookup(name, lambda entry: entry.id in self._visible)
        if name == "others" or name in self.context.plan.protocol.roles:
            return self.mask.seats(value)
        return self.mask.replies(value) if isinstance(value, list) else self.mask.on(value)


class CheckError(ReplyError):
    """A well-formed reply that fails one of its step's checks."""


def _seats(
    context: Context, step: Ask, source: str, among: list[str] | None = None, **given: Any
) -> list[str]:
    ids = [id for id in as_list(context.value(source, step, **given)) if id is not None]
    allowed = list(context.names) if among is None else among
    for id in ids:
        if id not in allowed:
            raise RunError(
                f'{context.plan.protocol.place_of(step)}: "{id}" is not a seat here.',
                f"who and per give seats' ids, such as {', '.join(allowed)}.",
            )
    return list(dict.fromkeys(ids))
