"""The models of seats for which no flag, card or committee has chosen one."""

import os
import re
from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from moollm_committee.models.catalog import EMBEDDED, is_embedded
from moollm_committee.runs.seating import Roles
from moollm_committee.specs.config import Config
from moollm_committee.specs.plan import SPEED_OF_LIGHT, Plan, Seat
from moollm_committee.specs.protocols.types import EVALUATOR, MEMBERS, Ask, Protocol, StepBlock
from moollm_committee.text import identifier


def default_model(config: Config) -> str:
    return for_all(config) or config.model or EMBEDDED


def for_all(config: Config, parent: Plan | None = None) -> str | None:
    """The one model that the user's settings give to every seat, if they do."""
    if parent and any(seat.by_default for seat in parent.seats.values()):
        return None  # A fork keeps those seats' models, whatever the settings now say.
    return os.environ.get("COMMITTEE_MODEL", "").strip() or (None if config.seats else config.model)


def fill(
    seats: Mapping[str, Seat],
    roles: Roles,
    protocol: Protocol,
    mode: str,
    config: Config,
    parent: Plan | None,
) -> tuple[dict[str, Seat], list[str]]:
    """Gives a model to each seat that lacks one, with notes on any that may come as a surprise."""
    unfilled = [id for id, seat in seats.items() if not seat.model]
    named = configured(seats, roles, config)
    earlier = {id: it.model for id, it in parent.seats.items() if it.by_default} if parent else {}
    models = {
        id: seat.model or earlier.get(id) or named.get(id) or default_model(config)
        for id, seat in seats.items()
    }
    notes = []

    members = _members(seats, roles)
    lead = next((id for id in members if not is_embedded(models[id], config)), None)
    asked = {id for id in unfilled if named.get(id, config.model) == EMBEDDED}
    left = [id for id in unfilled if models[id] == EMBEDDED and id not in {*members, *asked}]
    if lead and left:
        models |= dict.fromkeys(left, models[lead])
        notes.append(
            f"With no model chosen for {', '.join(left)}, "
            f"{seats[lead].card.name}'s is used: {models[lead]}."
        )

    speaking = set(_fused(protocol, roles)) if mode == SPEED_OF_LIGHT else set()
    fused = [id for id in unfilled if id in speaking]
    if len({models[id] for id in fused}) > 1:
        model = next((models[id] for id in fused if models[id] != EMBEDDED), EMBEDDED)
        models |= dict.fromkeys(fused, model)
        notes.append(f"At speed of light one call plays {', '.join(fused)}, so all are on {model}.")

    filled = {id: replace(seats[id], model=models[id], by_default=True) for id in unfilled}
    return {**seats, **filled}, notes


def configured(seats: Mapping[str, Seat], roles: Roles, config: Config) -> dict[str, str]:
    """What `seats` in config.yml gives to those of a run. The narrowest name wins."""
    models = {identifier(name): model for name, model in config.seats.items()}
    found = {}
    for id, seat in seats.items():
        original = re.sub(r"_\d+$", "", id)  # --size makes maya_2 from maya.
        held = sorted((it for it in roles if id in roles[it]), key=lambda it: len(roles[it]))
        names = (id, identifier(seat.card.name), original, *held)
        if model := next((models[name] for name in names if name in models), None):
            found[id] = model
    return found


def _members(seats: Mapping[str, Seat], roles: Roles) -> list[str]:
    """Those who argue, unlike a clerk or an evaluator. Not every protocol calls them members."""
    own = [id for id, it in seats.items() if it.member and id not in roles.get(EVALUATOR, ())]
    return list(roles.get(MEMBERS) or own or next(iter(roles.values())))


def _fused(protocol: Protocol, roles: Roles) -> Iterator[str]:
    for block in protocol.all_steps():
        if isinstance(block, StepBlock) and block.fusable:
            for step in block.steps:
                yield from roles.get(step.role, ()) if isinstance(step, Ask) else ()
