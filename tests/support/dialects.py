"""Loopback servers that hold requests to the documented rules of four providers' APIs."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from moollm_committee.messages import Schema
from tests.support.server import Answer, Json, Seen, Server, Status, chat_request, text_of

_BASIC = {"type", "enum", "description", "title", "items", "properties", "required", "anyOf"}
_RANGES = {"minimum", "maximum", "minItems", "maxItems"}
_DELTAS = {
    "text": ("text_delta", "text"),
    "input": ("input_json_delta", "partial_json"),
    "thinking": ("thinking_delta", "thinking"),
    "signature": ("signature_delta", "signature"),
}
THOUGHT = {"type": "thinking", "thinking": "I had better look that up.", "signature": "c2lnbmVk"}


class _Strict(Server):
    model: str  # A name that makes litellm speak this API.
    key_variable: str | None

    def violation(self, seen: Seen) -> Status | None:
        return next((Status(400, broken, {}) for broken in self.broken_rules(seen)), None)

    def broken_rules(self, seen: Seen) -> Iterator[str]:
        raise NotImplementedError


class OpenAI(_Strict):
    model = "openai/gpt-4o"
    key_variable = "OPENAI_API_KEY"

    def broken_rules(self, seen: Seen) -> Iterator[str]:
        if "stream_options" in seen.body and not seen.stream:
            yield "The 'stream_options' parameter is only allowed when 'stream' is enabled."
        if not 0 <= (seen.temperature or 0) <= 2:
            yield "Invalid 'temperature': expected a value from 0 to 2."
        wanted = seen.body.get("response_format", {})
        if wanted.get("type") == "json_object" and "json" not in seen.prompt.lower():
            yield "'messages' must contain the word 'json' to use 'response_format'."
        if wanted.get("json_schema", {}).get("strict"):
            for broken in self._broken_schema_rules(seen.schema):
                yield f"Invalid schema for response_format: {broken}."

    def _broken_schema_rules(self, schema: Schema) -> Iterator[str]:
        if schema.get("type") != "object":
            yield "the root must be an object"
        yield from _unknown_keywords(schema, _BASIC | _RANGES | {"additionalProperties"})
        yield from _open_objects(schema)
        for node in _nodes(schema):
            if "type" not in node and "anyOf" not in node:
                yield "schema must have a 'type' key"
            if set(node.get("required", ())) != set(node.get("properties", ())):
                yield "'required' must include every key in properties"


class Anthropic(_Strict):
    """Takes a schema as an output format or, as older models must, as a forced tool."""

    model = "anthropic/claude-sonnet-4-5"
    key_variable = "ANTHROPIC_API_KEY"
    root = ""

    def read(self, path: str, body: Json) -> Seen | None:
        if path != "/v1/messages":
            return None
        texts = [body.get("system", ""), *(message["content"] for message in body["messages"])]
        prompt = "\n\n".join(filter(None, map(text_of, texts)))
        output = body.get("output_config", {}).get("format", {})
        is_forced = body.get("tool_choice", {}).get("type") == "tool"
        schema = body["tools"][0]["input_schema"] if is_forced else output.get("schema")
        stream = body.get("stream", False)
        seen = Seen(body["model"], body.get("temperature"), prompt, schema, stream, body)
        seen.tools = [] if is_forced else [tool["name"] for tool in body.get("tools", ())]
        seen.results = [
            text_of(it["content"]) for it in _blocks(body) if it["type"] == "tool_result"
        ]
        return seen

    def broken_rules(self, seen: Seen) -> Iterator[str]:
        body = seen.body
        if "anthropic-version" not in seen.headers:
            yield "anthropic-version: header is required"
        if "max_tokens" not in body:
            yield "max_tokens: Field required"
        for name in body.keys() & {"seed", "response_format", "stream_options", "output_format"}:
            yield f"{name}: Extra inputs are not permitted"
        if not 0 <= (seen.temperature or 0) <= 1:
            yield "temperature: range: 0..1"
        yield from _out_of_turn([m["role"] for m in body["messages"]], "assistant")
        blocks = _blocks(body)
        if seen.results and not seen.tools:
            yield "Requests which include tool_use or tool_result blocks must define tools."
        for message in body["messages"][1::2] if "thinking" in body else ():
            if message["content"][0] != THOUGHT:
                yield "messages.1.content.0: Invalid `signature` in `thinking` block."
        if not all(block["text"].strip() for block in blocks if block["type"] == "text"):
            yield "messages: text content blocks must contain non-whitespace text"
        if sum("cache_control" in block for block in blocks) > 4:
            yield "A maximum of 4 blocks with cache_control may be provided."
        if seen.schema and "tools" not in body:
            yield from _unknown_keywords(seen.schema, _BASIC | {"additionalProperties", "minItems"})
            yield from _open_objects(seen.schema)
            if any(node.get("minItems", 0) > 1 for node in _nodes(seen.schema)):
                yield "schema: 'minItems' values other than 0 or 1 are not supported"

    def error(self, status: Status) -> Json:
        kinds = {401: "authentication", 404: "not_found", 429: "rate_limit", 529: "overloaded"}
        kind = kinds.get(status.code, "api" if status.code >= 500 else "invalid_request")
        usual = {"type": f"{kind}_error", "message": status.message}
        return {"type": "error", "error": usual | status.fields}

    def whole(self, seen: Seen, answer: Answer) -> Json:
        blocks = self._content(seen, answer)
        tool = blocks[-1]["type"] == "tool_use"
        return {
            "id": "msg_1",
            "type": "message",
            "role": "assistant",
            "model": seen.model,
            "content": blocks,
            "stop_reason": answer.ending(
                "tool_use" if tool else "end_turn", "max_tokens", "refusal"
            ),
            "stop_sequence": None,
            "usage": {
                "input_tokens": answer.input_tokens - answer.cached_tokens - answer.cache_writes,
                "cache_read_input_tokens": answer.cached_tokens,
                "cache_creation_input_tokens": answer.cache_writes,
                "output_tokens": answer.output_tokens,
            },
        }

    def streamed(self, seen: Seen, answer: Answer) -> Iterator[str]:
        def event(kind: str, **data: Any) -> str:
            return f"event: {kind}\ndata: {json.dumps({'type': kind, **data})}\n\n"

        whole = self.whole(seen, answer)
        usage = whole["usage"] | {"output_tokens": 1}
        yield event(
            "message_start", message=whole | {"content": [], "stop_reason": None, "usage": usage}
        )
        for index, block in enumerate(whole["content"]):
            empty = {key: type(it)() if key in _DELTAS else it for key, it in block.items()}
            yield event("content_block_start", index=index, content_block=empty)
            yield event("ping")
            for key in (key for key in block if key in _DELTAS):
                text = json.dumps(block[key]) if key == "input" else block[key]
                for piece in [text] if key == "signature" else replace(answer, text=text).pieces:
                    kind, field = _DELTAS[key]
                    yield event(
                        "content_block_delta", index=index, delta={"type": kind, field: piece}
                    )
            yield event("content_block_stop", index=index)
        ending = {"stop_reason": whole["stop_reason"], "stop_sequence": None}
        yield event("message_delta", delta=ending, usage={"output_tokens": answer.output_tokens})
        yield event("message_stop")

    def _content(self, seen: Seen, answer: Answer) -> list[Json]:
        calls = answer.calls
        if "tools" in seen.body and not (seen.tools or answer.fault):
            calls = [(seen.body["tools"][0]["name"], json.loads(answer.text))]
        uses = [
            {"type": "tool_use", "id": f"toolu_{n}", "name": name, "input": arguments}
            for n, (name, arguments) in enumerate(calls, len(seen.results))
        ]
        thoughts = [THOUGHT] if answer.calls and "thinking" in seen.body else []
        return [*thoughts, *uses] or [{"type": "text", "text": answer.text}]


class Gemini(_Strict):
    model = "gemini/gemini-2.5-flash"
    key_variable = "GEMINI_API_KEY"
    root = "/v1beta"

    def read(self, path: str, body: Json) -> Seen | None:
        route = re.match(
            r"/v1beta/models/(.+):(generateContent|streamGenerateContent\?.*alt=sse)", path
        )
        if not route:
            return None
        settings = body.get("generationConfig", {})
        system = _either_case(body, "system_instruction")
        prompt = "\n\n".join(text_of(turn["parts"]) for turn in [system, *body["contents"]] if turn)
        schema = _either_case(settings, "response_json_schema")
        stream = route[2] != "generateContent"
        seen = Seen(route[1], settings.get("temperature"), prompt.rstrip(), schema, stream, body)
        groups = (_either_case(it, "function_declarations") for it in body.get("tools", ()))
        seen.tools = [function["name"] for group in groups for function in group]
        parts = (part for turn in body["contents"] for part in turn["parts"])
        responses = filter(None, (_either_case(part, "function_response") for part in parts))
        seen.results = [it["response"]["content"] for it in responses]
        return seen

    def broken_rules(self, seen: Seen) -> Iterator[str]:
        settings = seen.body.get("generationConfig", {})
        yield from _out_of_turn([turn["role"] for turn in seen.body["contents"]], "model")
        if not -(2**31) <= settings.get("seed", 0) < 2**31:
            yield "Invalid value at 'generation_config.seed' (TYPE_INT32)"
        if seen.tools and _either_case(settings, "response_mime_type"):
            yield "Function calling with a response mime type: 'application/json' is unsupported"
        if seen.schema and not seen.tools:
            if _either_case(settings, "response_mime_type") != "application/json":
                yield "A response schema needs the response mime type application/json."
            extras = {"additionalProperties", "propertyOrdering"}
            yield from _unknown_keywords(seen.schema, _BASIC | _RANGES | extras)

    def error(self, status: Status) -> Json:
        names = {400: "INVALID_ARGUMENT", 404: "NOT_FOUND", 429: "RESOURCE_EXHAUSTED"}
        name = names.get(status.code, "UNAVAILABLE" if status.code >= 500 else "PERMISSION_DENIED")
        usual = {"code": status.code, "message": status.message, "status": name}
        return {"error": usual | status.fields}

    def whole(self, seen: Seen, answer: Answer) -> Json:
        reply = self._part(answer.text)
        reply["candidates"][0]["finishReason"] = answer.ending("STOP", "MAX_TOKENS", "SAFETY")
        if answer.calls:
            calls = [{"functionCall": {"name": name, "args": it}} for name, it in answer.calls]
            reply["candidates"][0]["content"]["parts"] = calls
        reply["usageMetadata"] = {
            "promptTokenCount": answer.input_tokens,
            "cachedContentTokenCount": answer.cached_tokens,
            "candidatesTokenCount": answer.output_tokens,
            "totalTokenCount": answer.input_tokens + answer.output_tokens,
        }
        return reply

    def streamed(self, seen: Seen, answer: Answer) -> Iterator[str]:
        *earlier, last = answer.pieces or [""]
        ending = self.whole(seen, answer)
        if not answer.calls:
            ending["candidates"][0]["content"]["parts"] = [{"text": last}]
        for data in [*map(self._part, earlier), ending]:
            yield f"data: {json.dumps(data)}\r\n\r\n"

    def _part(self, text: str) -> Json:
        return {
            "candidates": [{"index": 0, "content": {"role": "model", "parts": [{"text": text}]}}]
        }


class Ollama(_Strict):
    """Like the real one, it streams, and trims a long prompt in silence, unless told not to."""

    model = "ollama_chat/llama3.2"
    key_variable = None
    root = ""
    stream_type = "application/x-ndjson"

    def read(self, path: str, body: Json) -> Seen | None:
        if path != "/api/chat":
            return None
        schema = body["format"] if isinstance(body.get("format"), dict) else None
        temperature = body.get("options", {}).get("temperature")
        seen = chat_request(body, temperature, schema, body.get("stream", True))
        if body.get("truncate", True):
            seen.prompt = seen.prompt[-self._room(body) :]
        return seen

    def broken_rules(self, seen: Seen) -> Iterator[str]:
        if not all(
            isinstance(message.get("content", ""), str) for message in seen.body["messages"]
        ):
            yield "cannot unmarshal array into messages.content of type string"
        if not seen.schema and seen.body.get("format", "json") != "json":
            yield 'invalid format: expected "json" or a JSON schema'
        if len(seen.prompt) > self._room(seen.body):
            yield "the input length exceeds the context length"

    def error(self, status: Status) -> Json:
        return {"error": status.message}

    def whole(self, seen: Seen, answer: Answer) -> Json:
        reply = self._part(seen, answer.text)
        if calls := [{"function": {"name": name, "arguments": it}} for name, it in answer.calls]:
            reply["message"]["tool_calls"] = calls
        return reply | {
            "done": True,
            "done_reason": answer.ending("stop", "length", "stop"),
            "prompt_eval_count": answer.input_tokens,
            "eval_count": answer.output_tokens,
        }

    def streamed(self, seen: Seen, answer: Answer) -> Iterator[str]:
        ending = self.whole(seen, answer)
        ending["message"]["content"] = ""
        for data in [*(self._part(seen, piece) for piece in answer.pieces), ending]:
            yield f"{json.dumps(data)}\n"

    def _room(self, body: Json) -> int:
        """In characters."""
        return 4 * int(body.get("options", {}).get("num_ctx", 4096))

    def _part(self, seen: Seen, text: str) -> Json:
        message = {"role": "assistant", "content": text}
        return {
            "model": seen.model,
            "created_at": "2026-01-01T00:00:00Z",
            "message": message,
            "done": False,
        }


DIALECTS = (OpenAI, Anthropic, Gemini, Ollama)


def _blocks(body: Json) -> list[Json]:
    contents = [body.get("system", []), *(message["content"] for message in body["messages"])]
    return [block for content in contents if isinstance(content, list) for block in content]


def _nodes(schema: Schema) -> Iterator[Schema]:
    yield schema
    items = [schema["items"]] if "items" in schema else []
    for child in [*items, *schema.get("properties", {}).values(), *schema.get("anyOf", ())]:
        yield from _nodes(child)


def _unknown_keywords(schema: Schema, known: set[str]) -> Iterator[str]:
    for node in _nodes(schema):
        yield from (f"schema keyword '{name}' is not permitted" for name in node.keys() - known)


def _open_objects(schema: Schema) -> Iterator[str]:
    for node in _nodes(schema):
        if node.get("type") == "object" and node.get("additionalProperties") is not False:
            yield "every object in the schema must set 'additionalProperties' to false"


def _out_of_turn(roles: list[str], other: str) -> Iterator[str]:
    if roles != ["user", other] * (len(roles) // 2) + ["user"]:
        yield f"roles must alternate between user and {other}, beginning and ending with user"


def _either_case(fields: Json, name: str) -> Any:
    """Google's JSON takes a field in snake case or in camel case."""
    return fields.get(name) or fields.get(re.sub("_(.)", lambda match: match[1].upper(), name))
