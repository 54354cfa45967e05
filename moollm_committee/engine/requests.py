"""Builds the whole request for a call, to suit the profile of its model."""

from typing import NamedTuple

from msgspec.structs import replace

from moollm_committee.engine import aids, prompts, tools
from moollm_committee.engine.host import Call, Wording
from moollm_committee.engine.room import least_limit, reply_limit
from moollm_committee.engine.schemas import as_json, describe, typical_tokens
from moollm_committee.messages import (
    Message,
    ModelSettings,
    Profile,
    Request,
    Schema,
    Text,
    Tool,
    tokens_in,
)


class Attempt(NamedTuple):
    """One try at a call, and what the earlier tries at it have shown."""

    seed: int
    correction: str = ""
    cut_offs: int = 0
    malformed: bool = False  # A reply was not the JSON that was asked for.


class Findings(NamedTuple):
    """What a call has looked up so far, and how it can look up more."""

    quoted: tuple[str, ...] = ()  # Sections of the prompt.
    conversation: tuple[Message, ...] = ()  # Tool calls and results, which follow the prompt.
    tools: tuple[Tool, ...] = ()
    every_tool: tuple[Tool, ...] = ()  # Of the run. Calls share a cache only if they list the same.
    allowed: int = 0  # Look-ups, from the start of the conversation.
    is_long: bool = False  # The conversation is likely to be worth caching.
    query: tuple[str, Schema] | None = None  # What a model that calls no tools is asked first.


def build_request(
    call: Call, profile: Profile, chosen: ModelSettings, attempt: Attempt, findings: Findings
) -> Request:
    """`chosen` is what the user set."""
    wording = call.wording(profile.small)
    if findings.query:
        wording = Wording(prompts.sections(wording.task, findings.query[0]), findings.query[1])
    schema = aids.suited(wording.schema, profile.small)
    shared = sum(map(tokens_in, call.material))
    cached = uses_cache(profile, shared, findings.is_long) and not attempt.malformed
    offered = findings.every_tool if cached else findings.tools if findings.allowed else ()
    form = reply_form(wording, profile)
    task = prompts.sections(wording.task, attempt.correction, _about_tools(findings, offered), form)
    messages = (
        Message("system", (Text(prompts.preamble(profile.small)),)),
        Message("user", (*call.material, *map(Text, findings.quoted), Text(task))),
        *findings.conversation,
    )
    read = sum(tokens_in(part) for message in messages for part in message.parts)
    typical = typical_tokens(schema)
    temperature = None if profile.own_temperature else call.temperature
    settings = replace(
        chosen,
        max_tokens=reply_limit(typical, profile, chosen, read, attempt.cut_offs),
        least_tokens=0 if attempt.cut_offs else least_limit(typical, chosen),
        temperature=temperature if chosen.temperature is None else chosen.temperature,
        seed=attempt.seed,
    )
    return Request(call.model, messages, schema, settings, offered, cached)


def uses_cache(profile: Profile, shared_tokens: int, is_long: bool = False) -> bool:
    """It means doing without the provider's check of the schema, which a small model needs."""
    caching = None if profile.small else profile.caching
    return bool(caching and (is_long or shared_tokens >= caching.least))


def reply_form(wording: Wording, profile: Profile) -> str:
    if profile.schemas == "blanks":
        return aids.form_for_blanks(wording.schema)
    schema = aids.suited(wording.schema, profile.small)
    if profile.small:
        return wording.form or f"Reply in JSON with:\n{describe(schema)}"
    return f"## Your reply's JSON Schema\n{as_json(schema)}"


def _about_tools(findings: Findings, offered: tuple[Tool, ...]) -> str:
    if not findings.allowed:
        return tools.NONE_ALLOWED if offered else ""
    return tools.invitation(findings.allowed, () if offered == findings.tools else findings.tools)
