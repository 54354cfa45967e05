"""A loopback server that speaks OpenAI's chat API, for real litellm to call.

`python -m tests.support.server --delay 1` prints its URL and serves until it is ended. A GET of
`<url>/requests` returns what it has seen.
"""

import argparse
import json
import re
import socket
import struct
import sys
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

from moollm_committee.messages import Schema, estimate_tokens
from tests.support.filling import fill, fill_around

__all__ = [
    "CutOff",
    "Fault",
    "Refusal",
    "Reset",
    "Seen",
    "Server",
    "Stall",
    "Status",
    "Use",
    "fill",
]

Json = dict[str, Any]


@dataclass
class Seen:
    """One request. Header names are in lower case, and times are `time.monotonic()`."""

    model: str
    temperature: float | None
    prompt: str
    schema: Schema | None
    stream: bool
    body: Json
    headers: dict[str, str] = field(default_factory=dict)
    received: float = 0.0
    answered: float | None = None
    tools: list[str] = field(default_factory=list)  # The names of those on offer.
    results: list[str] = field(default_factory=list)  # Of the conversation's tool calls.


@dataclass
class Status:
    """An error response. By default it spares the client its backoff."""

    code: int
    message: str = "The server says no."
    headers: dict[str, str] = field(default_factory=lambda: {"Retry-After": "0"})
    fields: Json = field(default_factory=dict)  # Beside the message, such as a code.


@dataclass
class Refusal:
    text: str = "I cannot help with that."


class CutOff:
    """Half a reply, ended by the token limit."""


class Reset:
    """The connection is reset, in mid-reply if that is streamed."""


class Stall:
    """Silence until the server closes, in mid-reply if that is streamed."""


@dataclass
class Garbled:
    """A 200 with half its body. The length that is `declared` is that of the half, or the whole."""

    declared: bool = False


@dataclass
class Body:
    """A 200 with this in place of a reply."""

    text: str


Fault = Status | Refusal | CutOff | Reset | Stall | Garbled | Body


class Use:
    """A reply that calls tools: `Use(search={"query": "rent"})`, or pairs to repeat a tool."""

    def __init__(self, *pairs: tuple[str, Any], **by_name: Any) -> None:
        self.calls = [*pairs, *by_name.items()]


@dataclass
class Answer:
    """A reply before it is put into a provider's format."""

    text: str
    fault: Fault | None
    input_tokens: int
    cached_tokens: int
    written: int | None = None  # Output tokens, if they are not those of the text.
    cache_writes: int = 0
    calls: list[tuple[str, Any]] = field(default_factory=list)  # Tools, and their arguments.

    @property
    def output_tokens(self) -> int:
        return self.written or estimate_tokens(self.text)

    @property
    def pieces(self) -> list[str]:
        size = len(self.text) // 8 + 1
        return [self.text[start : start + size] for start in range(0, len(self.text), size)]

    def ending(self, normal: str, cut_off: str, refused: str) -> str:
        return {CutOff: cut_off, Refusal: refused}.get(type(self.fault), normal)


class Server:
    """Assign `respond` to choose replies: None fills the schema, a dict is merged over that, a str
    is sent as it is, and a `Fault` goes wrong. Subclasses speak other APIs."""

    root = "/v1"
    stream_type = "text/event-stream"

    def __init__(self, delay: float = 0.0) -> None:
        self.delay = delay
        self.cached_tokens = 0
        self.usage: Json = {}  # Merged over the usage that is reported in OpenAI's format.
        self.requests: list[Seen] = []
        self.pages: dict[str, object] = {}  # What a GET of each path gives.
        self.respond: Callable[[Seen], Json | str | Use | Fault | None] = lambda seen: None
        self.closing = threading.Event()
        self._http = _Listener(self)
        self.url = f"http://127.0.0.1:{self._http.server_port}{self.root}"

    def __enter__(self) -> Self:
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.closing.set()
        self._http.shutdown()
        self._http.server_close()

    def answer(self, seen: Seen) -> Answer:
        given = self.violation(seen) or self.respond(seen)
        if isinstance(given, Use):
            read = estimate_tokens(seen.prompt + "".join(seen.results))
            return Answer("", None, read, self.cached_tokens, calls=given.calls)
        if isinstance(given, str):
            text = given
        elif isinstance(given, Refusal):
            text = given.text
        else:
            fields = given if isinstance(given, dict) else {}
            text = json.dumps(fill_around(fields, schema_in(seen), seen.prompt))
        if isinstance(given, CutOff):
            text = text[: len(text) // 2]
        fault = given if isinstance(given, Fault) else None
        return Answer(
            text, fault, estimate_tokens(seen.prompt + "".join(seen.results)), self.cached_tokens
        )

    def read(self, path: str, body: Json) -> Seen | None:
        """The request in common terms, or None if the API has no such path."""
        if path != "/v1/chat/completions":
            return None
        schema = body.get("response_format", {}).get("json_schema", {}).get("schema")
        return chat_request(body, body.get("temperature"), schema, body.get("stream", False))

    def violation(self, seen: Seen) -> Status | None:
        """The response to a request that breaks the API's rules. This server has none."""
        return None

    def error(self, status: Status) -> Json:
        usual = {"message": status.message, "type": "error", "param": None, "code": None}
        return {"error": usual | status.fields}

    def whole(self, seen: Seen, answer: Answer) -> Json:
        message = {"role": "assistant", "content": None, _field(answer): answer.text}
        if answer.calls:
            message |= {"content": None, "tool_calls": _tool_calls(seen, answer)}
        choice = {"index": 0, "message": message, "finish_reason": _finish(answer)}
        return _envelope(seen, "chat.completion", [choice]) | {"usage": self._usage(answer)}

    def streamed(self, seen: Seen, answer: Answer) -> Iterator[str]:
        def chunk(delta: Json, finish: str | None = None) -> Json:
            choice = {"index": 0, "delta": delta, "finish_reason": finish}
            return _envelope(seen, "chat.completion.chunk", [choice])

        deltas, finish = self.deltas_of(answer)
        deltas += [{"tool_calls": [call]} for call in _tool_calls(seen, answer)]
        opening = chunk({"role": "assistant", "content": ""})
        chunks = [opening, *map(chunk, deltas), chunk({}, finish)]
        if seen.body.get("stream_options", {}).get("include_usage"):
            chunks.append(chunk({}) | {"choices": [], "usage": self._usage(answer)})
        for data in [*map(json.dumps, chunks), "[DONE]"]:
            yield f"data: {data}\n\n"

    def deltas_of(self, answer: Answer) -> tuple[list[Json], str]:
        """What a stream carries, and why it ends."""
        return [{_field(answer): piece} for piece in answer.pieces], _finish(answer)

    def _usage(self, answer: Answer) -> Json:
        return {
            "prompt_tokens": answer.input_tokens,
            "completion_tokens": answer.output_tokens,
            "total_tokens": answer.input_tokens + answer.output_tokens,
            "prompt_tokens_details": {
                "cached_tokens": answer.cached_tokens,
                "cache_write_tokens": answer.cache_writes,
            },
        } | self.usage


def chat_request(
    body: Json, temperature: float | None, schema: Schema | None, stream: bool
) -> Seen:
    said = [
        (message["role"], text_of(message.get("content") or "")) for message in body["messages"]
    ]
    prompt = "\n\n".join(text for role, text in said if role not in ("tool", "assistant"))
    tools = [tool["function"]["name"] for tool in body.get("tools", ())]
    results = [text for role, text in said if role == "tool"]
    return Seen(
        body["model"], temperature, prompt, schema, stream, body, tools=tools, results=results
    )


def text_of(content: str | list[Json]) -> str:
    return content if isinstance(content, str) else "".join(it.get("text", "") for it in content)


def schema_in(seen: Seen) -> Schema:
    """The one that the API was given or, failing that, the one that the prompt ends with."""
    found = None if seen.schema else re.search(r"```json\n(.+)\n```\Z", seen.prompt)
    return json.loads(found[1]) if found else seen.schema or {}


def _envelope(seen: Seen, kind: str, choices: list[Json]) -> Json:
    return {"id": "reply", "object": kind, "created": 1, "model": seen.model, "choices": choices}


def _tool_calls(seen: Seen, answer: Answer) -> list[Json]:
    return [
        {
            "index": n,
            "id": f"call_{len(seen.results) + n}",
            "type": "function",
            "function": {"name": name, "arguments": it if isinstance(it, str) else json.dumps(it)},
        }
        for n, (name, it) in enumerate(answer.calls)
    ]


def _field(answer: Answer) -> str:
    return "refusal" if isinstance(answer.fault, Refusal) else "content"


def _finish(answer: Answer) -> str:
    return answer.ending("tool_calls" if answer.calls else "stop", "length", "stop")


class _Listener(ThreadingHTTPServer):
    request_queue_size = 1024

    def __init__(self, api: Server) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.api = api

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # Tests kill clients on purpose.
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: _Listener
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        if self.path.endswith("/requests"):
            self._send_json(200, [vars(seen) for seen in self.server.api.requests])
        elif self.path in self.server.api.pages:
            self._send_json(200, self.server.api.pages[self.path])
        else:
            self._send_status(Status(404, "No such path."))

    def do_POST(self) -> None:
        api, received = self.server.api, time.monotonic()
        size = int(self.headers["Content-Length"])
        if len(body := self.rfile.read(size)) < size:
            raise ConnectionAbortedError
        if not (seen := api.read(self.path, json.loads(body))):
            self._send_status(Status(404, "No such path."))
            return
        seen.headers = {name.lower(): value for name, value in self.headers.items()}
        seen.received = received
        if seen.tools:  # Most providers then take the schema only from the prompt.
            seen.schema = schema_in(seen)
        api.requests.append(seen)
        answer = api.answer(seen)
        api.closing.wait(received + api.delay - time.monotonic())
        seen.answered = time.monotonic()
        if isinstance(answer.fault, Status):
            self._send_status(answer.fault)
        elif isinstance(answer.fault, Garbled):
            data = json.dumps(api.whole(seen, answer)).encode()
            length = len(data) // 2 if answer.fault.declared else len(data)
            self._begin(200, {"Content-Type": "application/json", "Content-Length": str(length)})
            self.wfile.write(data[: len(data) // 2])
            self.close_connection = not answer.fault.declared
        elif isinstance(answer.fault, Body):
            self._send_text(200, answer.fault.text)
        elif seen.stream:
            self._send_stream(list(api.streamed(seen, answer)), answer.fault)
        elif isinstance(answer.fault, Reset | Stall):
            self._break_off(answer.fault)
        else:
            self._send_json(200, api.whole(seen, answer))

    def _send_status(self, status: Status) -> None:
        self._send_json(status.code, self.server.api.error(status), status.headers)

    def _send_json(self, code: int, value: object, headers: dict[str, str] | None = None) -> None:
        self._send_text(code, json.dumps(value), headers)

    def _send_text(self, code: int, text: str, headers: dict[str, str] | None = None) -> None:
        data = text.encode()
        usual = {"Content-Type": "application/json", "Content-Length": str(len(data))}
        self._begin(code, usual | (headers or {}))
        self.wfile.write(data)

    def _send_stream(self, events: list[str], fault: Fault | None) -> None:
        self._begin(
            200, {"Content-Type": self.server.api.stream_type, "Transfer-Encoding": "chunked"}
        )
        for number, event in enumerate([*events, ""]):
            if isinstance(fault, Reset | Stall) and number > len(events) // 2:
                self._break_off(fault)
                return
            self.wfile.write(b"%x\r\n%b\r\n" % (len(event.encode()), event.encode()))

    def _begin(self, code: int, headers: dict[str, str]) -> None:
        self.send_response(code)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def _break_off(self, fault: Reset | Stall) -> None:
        if isinstance(fault, Stall):
            self.server.api.closing.wait()
        # Closing without lingering sends a reset.
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.connection.close()
        self.close_connection = True

    def log_message(self, *_: Any) -> None:
        """Keep standard error for the code under test."""


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--delay", type=float, default=0.0, help="seconds before each reply")
    parser.add_argument("--fields", type=json.loads, help="JSON to merge over every reply")
    parser.add_argument("--use", type=json.loads, help="tools to call once in each turn, as JSON")
    given = parser.parse_args()
    with Server(given.delay) as running:
        running.respond = lambda seen: (
            Use(**given.use) if given.use and seen.tools and not seen.results else given.fields
        )
        print(running.url, flush=True)
        running.closing.wait()
