"""A request in the form that a particular hosted model accepts."""

import re
from copy import deepcopy
from typing import Any, Literal

from msgspec import Struct, to_builtins
from msgspec.structs import replace

from moollm_committee.digests import digest
from moollm_committee.messages import Marks, Message, Request, Text
from moollm_committee.models.chat_format import chat_messages, strict
from moollm_committee.models.hosted.caching import BLOCK_MARKS, openai_options

_ABOUT_EFFORT = re.compile(r"effort|thinking")
_ABOUT_FORMAT = re.compile(
    r"response_?format|output_config|schema|json|structured output|grammar|tool_choice"
)
_ABOUT_ONE_SCHEMA = re.compile(
    r"too (large|big|long|complex|many|deep)|exceed|at most|compil|nesting|invalid schema"
)
_ABOUT_ROLES = re.compile(r"\b(system|developer)\b.*\b(role|message|prompt|instruction)|\broles?\b")
_UNKNOWN_FIELD = re.compile(r"unsupported|not supported|unknown|unrecogni|extra (input|field)")
_NUMBER = re.compile(r"\b\d{1,3}(?:,\d{3})+\b|\b\d{1,9}\b")
_LEAST_STATED, _LEAST_GUESSED = 16, 256  # Tokens.

ABOUT_TOOLS = re.compile(r"(\b|_)tools?(\b|_)|function.?call", re.IGNORECASE)
ABOUT_THOUGHTS = re.compile(r"signature|thinking|reasoning", re.IGNORECASE)

NO_TEMPERATURE = "takes no temperature, so it uses its own"


def no_effort(effort: str) -> str:
    return f'does not take the effort "{effort}", so none is sent'


class Dialect(Struct, frozen=True):
    """What a model accepts. It starts hopeful, and each rejection takes one thing away."""

    temperature: bool = True
    seed: bool = True
    refused_efforts: frozenset[str] = frozenset()
    system_role: bool = True
    streams: bool = True
    stream_usage: bool = True
    marks: Marks | None = None
    schemas: bool = True
    refused_schemas: frozenset[str] = frozenset()  # Their digests.
    json_mode: bool = True
    # Most servers hold a reply to its format from the first token, so no tool can be called.
    format_beside_tools: bool = False
    limit: Literal["max_tokens", "max_completion_tokens"] | None = "max_tokens"
    ceiling: int | None = None  # The highest limit that the server may take.

    def adapted(self, complaint: str, sent: Request) -> tuple["Dialect", str] | None:
        """The next form to try after a 400 and what it gives up, or None if none could help."""
        complaint, effort = complaint.lower(), sent.settings.effort
        if self.temperature and "temperature" in complaint:
            return replace(self, temperature=False), NO_TEMPERATURE
        if self.seed and re.search(r"(\b|_)seed\b", complaint):
            return replace(self, seed=False), "takes no seed, so none is sent"
        if self.stream_usage and "stream_options" in complaint:
            return replace(self, stream_usage=False), "streams no usage, so tokens are estimated"
        if self.streams and re.search(r"to stream\b|.stream. (is|does) not", complaint):
            return replace(self, streams=False), "does not stream, so replies arrive whole"
        if self.marks and re.search("prompt_cache|cache_?(control|point)", complaint):
            return replace(self, marks=None), "takes no cache marks, so it may cost more"
        if self.limit == "max_tokens" and "max_completion_tokens" in complaint:
            return replace(self, limit="max_completion_tokens"), "wants max_completion_tokens"
        # Before the limit, since lowering that cannot make room for Claude's thinking budget.
        if effort and _ABOUT_EFFORT.search(complaint):
            refused = self.refused_efforts | {effort}
            return replace(self, refused_efforts=refused), no_effort(effort)
        if self.limit and re.search(r"max_?(completion_?|output_?|new_)?tokens", complaint):
            return self._lowered(complaint, sent.settings.max_tokens)
        if self._response_format(sent) and _ABOUT_FORMAT.search(complaint):
            return self._loosened(complaint, sent)
        if self.system_role and _ABOUT_ROLES.search(complaint):
            return replace(
                self, system_role=False
            ), "takes no system message, so it gets one message"
        return None

    def arguments(self, request: Request, stream: bool) -> dict[str, Any]:
        """The request as arguments of litellm's `acompletion`."""
        settings, mark = request.settings, BLOCK_MARKS.get(self.marks) if request.cached else None
        messages = chat_messages(self._messages(request), mark)
        arguments: dict[str, Any] = {"messages": list(messages), "stream": stream}
        if self.limit:
            arguments[self.limit] = settings.max_tokens
        if self.temperature and settings.temperature is not None:
            arguments["temperature"] = settings.temperature
        if self.seed:
            arguments["seed"] = settings.seed % 2**31
        if settings.effort:
            arguments["reasoning_effort"] = settings.effort
        if request.tools:
            functions = map(to_builtins, request.tools)
            arguments["tools"] = [{"type": "function", "function": it} for it in functions]
        if self.stream_usage and stream:
            arguments["stream_options"] = {"include_usage": True}
        if response_format := self._response_format(request):
            arguments["response_format"] = response_format
        arguments |= deepcopy(settings.params)  # litellm changes what it is given.
        if self.marks == "openai":
            arguments["extra_body"] = openai_options(request) | arguments.get("extra_body", {})
        return arguments

    def _takes_schema(self, request: Request) -> bool:
        is_wanted = self.schemas and not request.cached
        return is_wanted and digest(strict(request.schema)) not in self.refused_schemas

    def _response_format(self, request: Request) -> dict[str, Any] | None:
        if request.tools and not self.format_beside_tools:
            return None
        if request.schema and self._takes_schema(request):
            named = {"name": "reply", "strict": True, "schema": strict(request.schema)}
            return {"type": "json_schema", "json_schema": named}
        return {"type": "json_object"} if request.schema and self.json_mode else None

    def _loosened(self, complaint: str, sent: Request) -> tuple["Dialect", str]:
        """One step down: from this schema, from all schemas, or from JSON mode."""
        if not self._takes_schema(sent):
            loss = "has no JSON mode, so only the prompt asks for JSON"
            return replace(self, json_mode=False), loss
        if _ABOUT_ONE_SCHEMA.search(complaint):
            refused = self.refused_schemas | {digest(strict(sent.schema))}
            loss = "rejects the schema of some replies, so those are only asked for as JSON"
            return replace(self, refused_schemas=refused), loss
        return replace(self, schemas=False), "rejects the schema, so it is asked for JSON"

    def _lowered(self, complaint: str, sent: int) -> tuple["Dialect", str]:
        """To the highest number in the complaint that could be meant, or else by half."""
        numbers = (int(it.replace(",", "")) for it in _NUMBER.findall(complaint))
        stated = max((n for n in numbers if _LEAST_STATED <= n < sent), default=None)
        if stated is None and (_UNKNOWN_FIELD.search(complaint) or sent // 2 < _LEAST_GUESSED):
            return replace(self, limit=None), "rejects the limit on its reply, so it uses its own"
        ceiling = stated or sent // 2
        return replace(self, ceiling=ceiling), f"has its replies limited to {ceiling:,} tokens"

    def _messages(self, request: Request) -> tuple[Message, ...]:
        first, *rest = request.messages
        if self.system_role or first.role != "system":
            return request.messages
        return replace(rest[0], parts=(Text(first.text), *rest[0].parts)), *rest[1:]
