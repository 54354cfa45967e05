"""Which hosted models discount a repeated prefix, and how each is asked to."""

import re
from itertools import islice
from typing import Any

from moollm_committee.digests import digest
from moollm_committee.messages import WORTH_CACHING, Caching, Marks, Request, Text
from moollm_committee.models.hosted.claude import is_claude
from moollm_committee.models.hosted.litellm_facts import facts

BLOCK_MARKS: dict[Marks | None, dict[str, Any]] = {
    "claude": {"cache_control": {"type": "ephemeral"}},
    "openai": {"prompt_cache_breakpoint": {"mode": "explicit"}},
}

_OPENAI_HOSTS = ("openai", "azure", "azure_ai", "openrouter")
_GPT_5_6_OR_LATER = re.compile(r"\bgpt-(5\.[6-9]|[6-9])")
_READ, _WRITE = 0.1, 1.25  # The usual rates of both kinds of model that take marks.


def caching_of(name: str, provider: str) -> Caching | None:
    row, marks = facts(name, provider), _marks(name, provider)
    least = max(row.get("prompt_cache_min_tokens", 0), WORTH_CACHING)
    price, read = row.get("input_cost_per_token"), row.get("cache_read_input_token_cost")
    if not (price and read):
        return Caching(_READ, _WRITE, marks, least) if marks else None
    write = row.get("cache_creation_input_token_cost") or price
    return Caching(read / price, write / price, marks, least)


def openai_options(request: Request) -> dict[str, Any]:
    """Without these, OpenAI would charge for writing each whole prompt, which no call repeats."""
    options: dict[str, Any] = {"prompt_cache_options": {"mode": "explicit"}}
    if request.cached:  # Calls with one key go to the machine that holds their prefix.
        texts = (part.text for part in request.parts if isinstance(part, Text))
        options["prompt_cache_key"] = digest([*islice(texts, 2)])[:32]
    return options


def _marks(name: str, provider: str) -> Marks | None:
    if is_claude(name, provider):
        return "claude"
    is_listed = facts(name, provider).get("supports_prompt_cache_breakpoint")
    is_recent = is_listed or _GPT_5_6_OR_LATER.search(name)
    return "openai" if provider in _OPENAI_HOSTS and is_recent else None
