"""Loopback servers that bill input by Claude's and by OpenAI's documented rules for the cache.

Both match a prefix exactly, and count the tools, the reply's schema and the effort as its start.
An entry can be read once its writer's reply has begun. A token is four bytes, and no entry expires.
"""

import hashlib
import json
import threading
from collections.abc import Iterator
from typing import NamedTuple

from tests.support.dialects import Anthropic, OpenAI
from tests.support.server import Answer, Json, Seen, Server, Status

READ, WRITE = 0.1, 1.25  # Times the price of input.
LEAST = 1024  # Tokens. A shorter prefix is not cached.
MOST_WRITES = 4


class Prefix(NamedTuple):
    key: str
    tokens: int
    is_marked: bool


class _Billing(Server):
    head: tuple[str, ...]  # The keys of a request that come before its first block.
    mark: str
    look_back: int  # How many blocks, from a marked one backwards, are tried for an entry.

    def __init__(self, delay: float = 0.0) -> None:
        super().__init__(delay)
        self.charges: list[float] = []  # In tokens at the price of input.
        self._writers: dict[str, list[Seen]] = {}
        self._lock = threading.Lock()

    def answer(self, seen: Seen) -> Answer:
        answer = super().answer(seen)
        if isinstance(answer.fault, Status):
            return answer
        prefixes = list(self._prefixes(seen.body))
        marks = [n for n in self.marks(seen.body, prefixes) if prefixes[n].tokens >= LEAST]
        tried = (prefixes[n] for end in marks for n in range(end + 1) if end - n < self.look_back)
        with self._lock:
            read = max((it.tokens for it in tried if self._is_readable(it, seen)), default=0)
            new = [prefixes[n] for n in marks if prefixes[n].tokens > read][-MOST_WRITES:]
            for prefix in new:
                self._writers.setdefault(prefix.key, []).append(seen)
            total, written = prefixes[-1].tokens, new[-1].tokens - read if new else 0
            self.charges.append(total - read - written + read * READ + written * WRITE)
        answer.input_tokens, answer.cached_tokens, answer.cache_writes = total, read, written
        return answer

    def marks(self, body: Json, prefixes: list[Prefix]) -> list[int]:
        return [n for n, prefix in enumerate(prefixes) if prefix.is_marked]

    def _is_readable(self, prefix: Prefix, reader: Seen) -> bool:
        writers = self._writers.get(prefix.key, ())
        return any(it.answered and it.answered <= reader.received for it in writers)

    def _prefixes(self, body: Json) -> Iterator[Prefix]:
        head = json.dumps([body.get(key) for key in ("model", *self.head)]).encode()
        running, size = hashlib.sha256(head), len(head)
        for message in [{"role": "system", "content": body.get("system", [])}, *body["messages"]]:
            content = message.get("content") or json.dumps(message.get("tool_calls", ""))
            for block in [{"text": content}] if isinstance(content, str) else content:
                text = block.get("text") or json.dumps({**block, self.mark: None})
                running.update(json.dumps([message["role"], text]).encode())
                size += len(text.encode())
                yield Prefix(running.hexdigest(), size // 4, self.mark in block)


class ClaudeBilling(_Billing, Anthropic):
    model = "anthropic/claude-sonnet-5"
    head = ("tools", "tool_choice", "output_config", "thinking")
    mark = "cache_control"
    look_back = 20


class OpenAIBilling(_Billing, OpenAI):
    """The rules of GPT-5.6 and later."""

    model = "openai/gpt-6-sol"
    head = ("prompt_cache_key", "tools", "response_format", "reasoning_effort")
    mark = "prompt_cache_breakpoint"
    look_back = 1

    def marks(self, body: Json, prefixes: list[Prefix]) -> list[int]:
        is_explicit = body.get("prompt_cache_options", {}).get("mode") == "explicit"
        return super().marks(body, prefixes) + [len(prefixes) - 1] * (not is_explicit)


BILLING = (ClaudeBilling, OpenAIBilling)
