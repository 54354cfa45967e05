"""Puts a committee's members into a protocol's roles, and finds seats by name."""

import random
from collections.abc import Iterable, Mapping, Sequence
from itertools import cycle

from msgspec.structs import replace

from moollm_committee.errors import InputError, suggest
from moollm_committee.seat_names import HUMAN
from moollm_committee.specs.persona import Persona, overridden
from moollm_committee.specs.plan import Seat
from moollm_committee.specs.protocols.types import EVALUATOR, MEMBERS, Protocol, Role
from moollm_committee.text import identifier, plural, title

Roles = dict[str, tuple[str, ...]]


def seat(
    members: Sequence[Persona], protocol: Protocol, graded: bool, size: int | None
) -> tuple[dict[str, Seat], Roles]:
    """A member takes the role that its id or `role` names. The rest are the `members`.

    A seat's model is empty unless its card has one.
    """
    if any(member.id == HUMAN for member in members):
        raise InputError(f'A member cannot be called "{HUMAN}".', "Give it another name or id.")
    own = {name: role for name, role in protocol.roles.items() if not role.among}
    own[EVALUATOR] = Role()
    takers: dict[str, list[Persona]] = {name: [] for name in own}
    for member in members:
        name = next((n for n in (member.id, identifier(member.role)) if n in own), MEMBERS)
        takers.get(name, []).append(member)
    if size is not None and MEMBERS in own:
        takers[MEMBERS] = takers[MEMBERS][:size]
    if not graded:
        del own[EVALUATOR]
    seats: dict[str, Seat] = {}
    roles: Roles = {}
    for name, role in own.items():
        wanted = max(len(takers[name]), size or 0) if name == MEMBERS else len(takers[name])
        _check_count(protocol, name, role, wanted, len(takers[name]))
        filled = [
            Seat(card, card.model or "", bool(card.model), member=True, brief=role.brief)
            for card in takers[name]
        ]
        filled += (
            Seat(card, "", brief=role.brief) for card in _neutral(name, role, len(filled), wanted)
        )
        seats |= {it.id: it for it in filled}
        roles[name] = tuple(it.id for it in filled)
    for name, role in protocol.roles.items():
        if role.among:
            holder = _holder(name, role, [seats[id] for id in roles[role.among]])
            seats[holder.id] = replace(holder, brief=f"{holder.brief}\n{role.brief}".strip())
            roles[name] = (holder.id,)
    return seats, roles


def repeat_members(seats: dict[str, Seat], roles: Roles, size: int) -> None:
    """Makes the `members` up to `size` with copies, which know what their originals know."""
    originals = [seats[id] for id in roles.get(MEMBERS, ())]
    for n, original in zip(range(len(originals), size), cycle(originals), strict=False):
        copy = n // len(originals) + 1
        card = overridden(original.card, {"name": f"{original.card.name} {copy}"})
        card = replace(card, id=f"{original.id}_{copy}")
        seats[card.id] = replace(original, card=card)
        roles[MEMBERS] += (card.id,)


def deal(facts: Sequence[str], roles: Roles, seed: int) -> dict[str, list[str]]:
    """Facts for each member or, in a protocol with none, for each seat of its first role."""
    dealer = random.Random(f"deal {seed}")
    holders = roles.get(MEMBERS) or next(iter(roles.values()))
    hands: dict[str, list[str]] = {id: [] for id in dealer.sample(holders, len(holders))}
    for fact, id in zip(dealer.sample(list(facts), len(facts)), cycle(hands), strict=False):
        hands[id].append(fact)
    return hands


def models_by_seat(
    chosen: Mapping[str, str], seats: Mapping[str, Seat], roles: Roles
) -> dict[str, str]:
    """Spreads each `--seat` over the seats that it names. A seat's own beats its role's."""
    by_role: dict[str, str] = {}
    by_seat: dict[str, str] = {}
    for written, model in chosen.items():
        if (key := identifier(written)) in roles:
            by_role |= dict.fromkeys(roles[key], model)
        elif key != EVALUATOR:  # There is none when nothing is graded.
            by_seat[find_seat(written, seats, also=roles)] = model
    return by_role | by_seat


def find_seat(written: str, seats: Mapping[str, Seat], also: Iterable[str] = ()) -> str:
    """The id of a seat, given its id or its name in any letter case."""
    ids = {identifier(it.card.name): id for id, it in seats.items()} | {id: id for id in seats}
    if (key := identifier(written)) not in ids:
        raise InputError(f'There is no seat "{written}".', suggest(written, {*seats, *also}))
    return ids[key]


def _check_count(protocol: Protocol, name: str, role: Role, wanted: int, given: int) -> None:
    too_few = name == MEMBERS and 0 < wanted < role.fewest
    if too_few or wanted > role.most or (wanted and not given):
        span = f"{role.fewest} to {role.most}" if role.most > role.fewest else role.most
        members = plural(wanted if given else 0, "member")
        raise InputError(
            f'The role "{name}" of {protocol.name} takes {span}, but has {members}.',
            "Change the committee's members, or choose another protocol.",
        )


def _neutral(name: str, role: Role, filled: int, wanted: int) -> list[Persona]:
    if role.cast_from or role.most == 1:
        return [] if filled else [Persona(name, title(name))]
    numbers = range(filled + 1, role.fewest + 1) if wanted < role.fewest else ()
    return [Persona(f"{name}_{n}", f"{title(name).removesuffix('s')} {n}") for n in numbers]


def _holder(name: str, role: Role, candidates: Sequence[Seat]) -> Seat:
    named = (it for it in candidates if name in (it.id, identifier(it.card.role)))
    return next(named, candidates[0 if role.otherwise == "first" else -1])
