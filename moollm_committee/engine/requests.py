"""Builds the whole request for a call, to suit the profile of its model."""

from typing import NamedTuple

from msgspec.structs import replace

from moollm_committee.engine import aids, prompts
from moollm_committee.engine.host import Call, Wording
from moollm_committee.engine.room import least_limit, reply_limit
from moollm_committee.engine.schemas import as_json, describe, typical_tokens
from moollm_committee.messages import (
    Message,
    ModelSettings,
    Profile,
    Request,
    Text,
    estimate_tokens,
)


class Attempt(NamedTuple):
    """One try at a call, and what the earlier tries at it have shown."""

    seed: int
    correction: str = ""
    cut_offs: int = 0
    malformed: bool = False  # A reply was not the JSON that was asked for.


def build_request(call: Call, profile: Profile, chosen: ModelSettings, attempt: Attempt) -> Request:
    """`chosen` is what the user set."""
    wording = call.wording(profile.small)
    schema = aids.suited(wording.schema, profile.small)
    task = prompts.sections(wording.task, attempt.correction, reply_form(wording, profile))
    preamble = prompts.preamble(profile.small)
    shared = sum(estimate_tokens(part.text) for part in call.material)
    read, typical = shared + estimate_tokens(preamble + task), typical_tokens(schema)
    temperature = None if profile.own_temperature else call.temperature
    settings = replace(
        chosen,
        max_tokens=reply_limit(typical, profile, chosen, read, attempt.cut_offs),
        least_tokens=0 if attempt.cut_offs else least_limit(typical, chosen),
        temperature=temperature if chosen.temperature is None else chosen.temperature,
        seed=attempt.seed,
    )
    messages = Message("system", (Text(preamble),)), Message("user", (*call.material, Text(task)))
    cached = uses_cache(profile, shared) and not attempt.malformed
    return Request(call.model, messages, schema, settings, cached=cached)


def uses_cache(profile: Profile, shared_tokens: int) -> bool:
    """It means doing without the provider's check of the schema, which a small model needs."""
    return bool(profile.caching and not profile.small and shared_tokens >= profile.caching.least)


def reply_form(wording: Wording, profile: Profile) -> str:
    if profile.schemas == "blanks":
        return aids.form_for_blanks(wording.schema)
    schema = aids.suited(wording.schema, profile.small)
    if profile.small:
        return wording.form or f"Reply in JSON with:\n{describe(schema)}"
    return f"## Your reply's JSON Schema\n{as_json(schema)}"
