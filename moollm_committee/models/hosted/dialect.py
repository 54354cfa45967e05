"""A request in the form that a particular hosted model accepts."""

import re
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from moollm_committee.messages import Request, Schema

_PORTABLE = {"type", "enum", "description", "minimum", "maximum", "minItems", "maxItems"}
_ABOUT_FORMAT = re.compile(r"response_?format|schema|json|structured output|grammar|tool_choice")
_ABOUT_ROLES = re.compile(r"\b(system|developer)\b.*\b(role|message|prompt|instruction)|\broles?\b")
_UNKNOWN_FIELD = re.compile(r"unsupported|not supported|unknown|unrecogni|extra (input|field)")
_NUMBER = re.compile(r"\b\d{1,3}(?:,\d{3})+\b|\b\d{1,9}\b")
_LEAST_STATED, _LEAST_GUESSED = 16, 256  # Tokens.


class Dialect(Struct, frozen=True):
    """What a model accepts. It starts hopeful, and each rejection takes one thing away."""

    temperature: bool = True
    seed: bool = True
    system_role: bool = True
    stream_usage: bool = True
    format: Literal["json_schema", "json_object"] | None = "json_schema"
    limit: Literal["max_tokens", "max_completion_tokens"] | None = "max_tokens"
    ceiling: int | None = None  # The highest limit that the server may take.
    cache_marks: bool = False

    def adapted(self, complaint: str, sent: int = 0) -> tuple["Dialect", str] | None:
        """The next form to try after a 400 and what it gives up, or None if none could help.

        `sent` is the limit that the rejected request had.
        """
        complaint = complaint.lower()
        if self.temperature and "temperature" in complaint:
            return replace(self, temperature=False), "takes no temperature, so it uses its own"
        if self.seed and re.search(r"(\b|_)seed\b", complaint):
            return replace(self, seed=False), "takes no seed, so none is sent"
        if self.stream_usage and "stream_options" in complaint:
            return replace(self, stream_usage=False), "streams no usage, so tokens are estimated"
        if self.limit == "max_tokens" and "max_completion_tokens" in complaint:
            return replace(self, limit="max_completion_tokens"), "wants max_completion_tokens"
        if self.limit and re.search(r"max_?(completion_?|output_?|new_)?tokens", complaint):
            return self._lowered(complaint, sent)
        if self.format == "json_schema" and _ABOUT_FORMAT.search(complaint):
            return replace(
                self, format="json_object"
            ), "rejects the schema, so it is asked for JSON"
        if self.format and _ABOUT_FORMAT.search(complaint):
            return replace(self, format=None), "has no JSON mode, so only the prompt asks for JSON"
        if self.system_role and _ABOUT_ROLES.search(complaint):
            return replace(
                self, system_role=False
            ), "takes no system message, so it gets one message"
        return None

    def arguments(self, request: Request, max_tokens: int, stream: bool) -> dict[str, Any]:
        """The request as arguments of litellm's `acompletion`."""
        arguments: dict[str, Any] = {"messages": self._messages(request), "stream": stream}
        if self.limit:
            arguments[self.limit] = max_tokens
        if self.temperature and request.temperature is not None:
            arguments["temperature"] = request.temperature
        if self.seed:
            arguments["seed"] = request.seed % 2**31
        if self.stream_usage and stream:
            arguments["stream_options"] = {"include_usage": True}
        if self.format and request.schema:
            arguments["response_format"] = {"type": self.format}
            if self.format == "json_schema":
                schema = {"name": "reply", "strict": True, "schema": strict(request.schema)}
                arguments["response_format"]["json_schema"] = schema
        return arguments

    def _lowered(self, complaint: str, sent: int) -> tuple["Dialect", str]:
        """To the highest number in the complaint that could be meant, or else by half."""
        numbers = (int(it.replace(",", "")) for it in _NUMBER.findall(complaint))
        stated = max((n for n in numbers if _LEAST_STATED <= n < sent), default=None)
        if stated is None and (_UNKNOWN_FIELD.search(complaint) or sent // 2 < _LEAST_GUESSED):
            return replace(self, limit=None), "rejects the limit on its reply, so it uses its own"
        ceiling = stated or sent // 2
        return replace(self, ceiling=ceiling), f"has its replies limited to {ceiling:,} tokens"

    def _messages(self, request: Request) -> list[dict[str, Any]]:
        if request.system and not self.system_role:
            request = replace(request, system="", shared=(request.system, *request.shared))
        user = {"role": "user", "content": _marked(request) if self.cache_marks else request.user}
        return [{"role": "system", "content": request.system}, user] if request.system else [user]


def strict(schema: Schema) -> Schema:
    """`schema` as strict modes want it: closed, all keys required, only common keywords."""
    result = {key: value for key, value in schema.items() if key in _PORTABLE}
    if "enum" in schema and all(isinstance(value, str) for value in schema["enum"]):
        result["type"] = "string"
    if "items" in schema:
        result["items"] = strict(schema["items"])
    if "properties" in schema:
        properties = {name: strict(field) for name, field in schema["properties"].items()}
        result |= {"properties": properties, "required": [*properties]}
        result["additionalProperties"] = False
    return result


def _marked(request: Request) -> list[dict[str, Any]]:
    """Claude caches up to a mark. Every call shares the first block, and later calls the last."""
    blocks: list[dict[str, Any]] = [
        {"type": "text", "text": f"{text}\n\n"} for text in request.shared if text.strip()
    ]
    for block in blocks[:1] + blocks[-1:]:
        block["cache_control"] = {"type": "ephemeral"}
    return [*blocks, {"type": "text", "text": request.task}]
