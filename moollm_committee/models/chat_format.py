"""Messages and schemas in OpenAI's chat format, which litellm and llama.cpp both take."""

from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from copy import deepcopy
from typing import Any

from moollm_committee.messages import Image, Message, Schema, Text, Thoughts, ToolCall, ToolResult

Json = dict[str, Any]

_PORTABLE = {"type", "enum", "description", "minimum", "maximum", "minItems", "maxItems"}


def chat_messages(messages: Iterable[Message], mark: Json | None = None) -> Iterator[Json]:
    """`mark` is what the provider wants added to a block at which a cached prefix ends."""
    for message in messages:
        for part in message.parts:
            if isinstance(part, ToolResult):
                yield _result(part, mark or {})
        shown = [part for part in message.parts if isinstance(part, Text | Image)]
        is_plain = all(isinstance(it, Text) and not (mark and it.shared) for it in shown)
        texts = (part.text for part in shown if isinstance(part, Text))
        content = "\n\n".join(texts) if is_plain else _blocks(shown, mark or {})
        if calls := [_call(part) for part in message.parts if isinstance(part, ToolCall)]:
            thoughts = next((it.fields for it in message.parts if isinstance(it, Thoughts)), {})
            calling = {"role": message.role, "content": content or None, "tool_calls": calls}
            yield calling | deepcopy(thoughts)
        elif content:
            yield {"role": message.role, "content": content}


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


def _blocks(parts: Sequence[Text | Image], mark: Json) -> list[Json]:
    blocks: list[Json] = []
    for n, part in enumerate(parts, 1):
        if isinstance(part, Image):
            url = f"data:{part.media_type};base64,{b64encode(part.data).decode()}"
            blocks.append({"type": "image_url", "image_url": {"url": url}})
        elif part.text.strip():
            text = part.text + "\n\n" * (n < len(parts))
            blocks.append({"type": "text", "text": text, **deepcopy(mark if part.mark else {})})
    return blocks


def _result(result: ToolResult, mark: Json) -> Json:
    """Claude wants its mark on the result as a whole, and OpenAI on a block inside it."""
    message = {"role": "tool", "tool_call_id": result.call, "content": result.text}
    if not mark or "cache_control" in mark:
        return message | deepcopy(mark if result.mark else {})
    return message | {"content": _blocks([Text(result.text, mark=result.mark)], mark)}


def _call(call: ToolCall) -> Json:
    # Providers reject a conversation that holds arguments which they cannot read.
    function = {"name": call.name, "arguments": call.arguments if call.values else "{}"}
    return {"id": call.id, "type": "function", "function": function}
