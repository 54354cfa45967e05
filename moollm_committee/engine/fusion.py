"""Speed of light: a whole block as one call, whose reply splits into the usual entries."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import Any

from moollm_committee.engine import prompts
from moollm_committee.engine.aids import without_aids
from moollm_committee.engine.asking import ask_required
from moollm_committee.engine.context import Context
from moollm_committee.engine.host import Allowance, Call, Host, Wording
from moollm_committee.engine.schemas import closed, describe
from moollm_committee.engine.turns import CheckError, SeatTurn, lineup, shown
from moollm_committee.errors import InputError
from moollm_committee.journal.events import Draft
from moollm_committee.messages import Schema
from moollm_committee.record import Entry
from moollm_committee.specs.plan import Plan
from moollm_committee.specs.protocols.types import Ask, StepBlock

_BRIEF = (
    "Write this part of the deliberation in one reply, playing every member below. Keep each true "
    "to their own card: they disagree where their values do, and nobody gives way to be agreeable. "
    "Each round answers the rounds before it."
)
_AT_FULL_STRENGTH = (
    "Give each turn the work that you would give it alone. The members are there to catch each "
    "other's mistakes, so do not settle the answer first and then script it. The reply has a key "
    "for each round, and under that a key for each turn."
)


def check_fusable(plan: Plan, identity: Callable[[str], object]) -> None:
    """Refuses speed of light where one call could not keep the protocol's promises."""
    protocol = plan.protocol
    blocks = [s for s in protocol.all_steps() if isinstance(s, StepBlock) and s.fusable]
    reasons = [reason for block in blocks for reason in _objections(plan, block, identity)]
    if protocol.isolation and not blocks:
        reasons.append("its isolation rules keep its seats apart, so it has nothing to fuse")
    if reasons:
        raise InputError(
            f"{protocol.name} cannot run at speed of light: {reasons[0]}.",
            "Use --mode per-persona.",
        )


def _objections(plan: Plan, block: StepBlock, identity: Callable[[str], object]) -> Iterator[str]:
    steps = [step for step in block.steps if isinstance(step, Ask)]
    seats = {id: plan.seats[id] for step in steps for id in plan.roles[step.role]}
    seen = {selector.name for step in steps for selector in step.sees}
    touched = seen | {name for step in steps for name in (step.id, step.name, step.role)}
    touched |= {role for role, ids in plan.roles.items() if seats.keys() & set(ids)}
    for rule in plan.protocol.isolation:
        if touched & {rule.keep, *(selector.name for selector in rule.forbidden)}:
            yield f'fusing "{block.id}" would break the isolation rule on line {rule.line}'
    for step in plan.protocol.all_steps():
        if isinstance(step, Ask) and step.private and touched & {step.id, step.name}:
            yield f'one call would show every seat the private replies of "{step.id}"'
    lessons = plan.inputs.get("lessons", []) if "lessons" in seen else []
    for id, seat in seats.items():
        if seat.card.knows or seat.private_files or any(it.get("for") == id for it in lessons):
            yield f"one call would show every seat what only {seat.card.name} knows"
    if len({identity(seat.model) for seat in seats.values()}) > 1:
        models = ", ".join(sorted({seat.model for seat in seats.values()}))
        yield f"its seats have different models ({models})"


async def fuse(
    host: Host, context: Context, block: StepBlock, steps: Sequence[Ask], count: int
) -> None:
    """Makes `steps` the block's call number `count`."""
    rounds: list[tuple[Ask, list[SeatTurn]]] = []
    for step in steps:
        pairs = lineup(context, step)
        n = context.begin(step, (seat for seat, _ in pairs))
        rounds.append(
            (step, [SeatTurn(context, step, n, i, *pair) for i, pair in enumerate(pairs)])
        )
    turns = [turn for _, in_round in rounds for turn in in_round]
    call = _call(context, f"{block.path}#{count}", turns) if turns else None
    entries = await ask_required(host, context, call, block.title) if call else []
    for step, _ in rounds:
        made = (entry for entry in entries if entry.step == step.id)
        context.record.publish((step.id, step.name), made, single=step.single)


def _call(context: Context, place: str, turns: list[SeatTurn]) -> Call:
    seats = tuple(dict.fromkeys(turn.seat for turn in turns))
    view = {entry.id: entry for turn in turns for entry in turn.view}
    sources = tuple(dict.fromkeys(id for turn in turns for id in turn.sources))
    rounds = [list(group) for _, group in groupby(turns, lambda turn: turn.step.id)]
    for turn in turns:
        turn.asked_at = place

    def accept(reply: dict[str, Any]) -> list[Entry]:
        entries: list[Entry] = []
        for turn in turns:
            try:
                earlier = (entry.id for entry in entries)
                entries.append(turn.entry(reply[turn.step.id][_key(turn)], (*sources, *earlier)))
            except CheckError as error:
                raise CheckError(f"{turn.step.id}.{_key(turn)}: {error.message}") from error
        return entries

    def drafts(reply: dict[str, Any]) -> list[Draft]:
        rounds = {id: slots for id, slots in reply.items() if isinstance(slots, dict)}
        slots = ((turn, rounds.get(turn.step.id, {}).get(_key(turn))) for turn in turns)
        return [turn.draft(slot) for turn, slot in slots if isinstance(slot, dict)]

    return Call(
        place=place,
        round=turns[0].round,
        seats=seats,
        view=sources,
        model=context.seat(seats[0]).model,
        material=shown(context, sorted(view.values(), key=lambda entry: (entry.round, entry.slot))),
        wording=partial(_wording, context, seats, rounds),
        schema=_schema(rounds, small=False),
        allowance=_allowance(rounds),
        accept=accept,
        drafts=drafts,
    )


def _allowance(rounds: list[list[SeatTurn]]) -> Allowance:
    """What one seat of each round could look up, since all share what is found."""
    each = [[turn.allowance for turn in turns] for turns in rounds]
    every = [allowance for in_round in each for allowance in in_round]
    earlier = {id(lookup): lookup for it in every for lookup in it.earlier}
    return Allowance(
        tuple(dict.fromkeys(tool for it in every for tool in it.tools)),
        sum(first.lookups for first, *_ in each),
        tuple(earlier.values()),
    )


def _wording(
    context: Context, seats: tuple[str, ...], rounds: list[list[SeatTurn]], small: bool
) -> Wording:
    cards = ((id, prompts.card(context.seat(id), context.names[id], small)) for id in seats)
    task = prompts.sections(
        f"## Your task\n{_BRIEF}",
        "" if small else _AT_FULL_STRENGTH,
        (f"### Card: {id}\n{card}" for id, card in cards),
        (_round(turns, "Task", [turn.task(small) for turn in turns]) for turns in rounds),
    )
    return Wording(task, _schema(rounds, small), _form(rounds) if small else "")


def _schema(rounds: list[list[SeatTurn]], small: bool) -> Schema:
    def keyed(turns: list[SeatTurn]) -> Schema:
        return closed({_key(turn): turn.schema_for(small) for turn in turns})

    return closed({turns[0].step.id: keyed(turns) for turns in rounds})


def _form(rounds: list[list[SeatTurn]]) -> str:
    def fields(turn: SeatTurn) -> str:
        return f"\n{describe(without_aids(turn.schema_for(small=True)))}"

    return prompts.sections(
        "Reply in JSON with a key for each round, and under it a key for each turn.",
        (_round(turns, "Fields", list(map(fields, turns))) for turns in rounds),
    )


def _round(turns: list[SeatTurn], label: str, texts: list[str]) -> str:
    """What is the same for every turn of a round is said once."""
    heading = f'### Round "{turns[0].step.id}", with the turns {", ".join(map(_key, turns))}'
    if len(set(texts)) == 1:
        return f"{heading}\n{label}: {texts[0]}"
    each = (f"{label} of {_key(turn)}: {text}" for turn, text in zip(turns, texts, strict=True))
    return "\n".join([heading, *each])


def _key(turn: SeatTurn) -> str:
    return f"{turn.seat}_to_{turn.target}" if turn.target else turn.seat
