"""Which model each seat should get, and how config.yml would say so."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import cycle
from typing import Any

from moollm_committee.models.catalog import may_be_same, resolve
from moollm_committee.setup.sources import Source
from moollm_committee.specs.config import Config
from moollm_committee.specs.config_file import seat_key
from moollm_committee.specs.protocols.types import EVALUATOR

DEFAULT = "default"  # The model of every seat that a proposal does not list.
MOST_FROM_OLLAMA = 2  # It may have to unload one model to run another.

Proposal = dict[str, str]
"""Models by seat, with `DEFAULT` first."""


def propose(sources: Sequence[Source], members: Sequence[str], failed: Collection[str]) -> Proposal:
    """Members take the families in turn, and those who check another's work get another family."""
    usable = [it for it in sources if it.models and not _is_broken(it, failed)]
    models = [model for it in usable for model in it.models if model not in failed]
    strong = [model for model in models if not any(model in it.small for it in usable)]
    if not models:
        return {}
    first, *others = _one_of_each_family(strong or models, usable)
    # adversarial-planning refuses to run on one model, so any other is better than none.
    rivals = (model for model in (*others, *strong, *models) if differ(first, model))
    return {
        DEFAULT: first,
        **dict(zip(members, cycle([first, *others]), strict=False)),
        "clerk": first,
        EVALUATOR: next(iter(others), first),
        "planner": first,
        "challenger": next(rivals, first),
    }


def differ(one: str, other: str, config: Config | None = None) -> bool:
    a, b = (resolve(name, config or Config(), None) for name in (one, other))
    return not (a.identity == b.identity or may_be_same(a, b))


def current(seat: str, config: Config) -> str | None:
    """What config.yml gives to one of a proposal's seats."""
    return config.model if seat == DEFAULT else config.seats.get(seat_key(seat, config))


def changes(
    proposal: Proposal, sources: Sequence[Source], config: Config
) -> dict[tuple[str, ...], Any]:
    """Nothing is removed, since the comments beside it would go too."""
    default = proposal[DEFAULT]
    # A seat on the default needs no line, unless some role's line might give it another model.
    others = config.seats.keys() - {seat_key(seat, config) for seat in proposal}
    implied = None if others else default
    found: dict[tuple[str, ...], Any] = {("model",): default} if config.model != default else {}
    for seat, model in proposal.items():
        if seat != DEFAULT and model != (current(seat, config) or implied):
            found["seats", seat_key(seat, config)] = model
    for model, api_base in new_endpoints(proposal, sources, config).items():
        found["aliases", model] = {"model": model, "api_base": api_base}
    return found


def new_endpoints(
    proposal: Proposal, sources: Sequence[Source], config: Config
) -> Mapping[str, str]:
    """The models that need an alias, of their own name, to hold their source's address."""
    return {
        model: source.api_base
        for source in sources
        for model in proposal.values()
        if source.api_base and model in source.models and model not in config.aliases
    }


def _is_broken(source: Source, failed: Collection[str]) -> bool:
    """A bad key or login fails every model. Ollama's fail one by one, as when one is too large."""
    return source.kind != "ollama" and source.models[0] in failed


def _one_of_each_family(models: Sequence[str], sources: Sequence[Source]) -> Iterator[str]:
    local = {model for it in sources if it.kind == "ollama" for model in it.models}
    chosen: dict[str, str] = {}
    for model in models:
        # The maker's word for its models, whoever serves them: claude, gpt, qwen.
        family = re.split("[^a-z]", resolve(model, Config(), None).identity)[0]
        if model not in local or len(local.intersection(chosen.values())) < MOST_FROM_OLLAMA:
            chosen.setdefault(family, model)
    return iter(chosen.values())
