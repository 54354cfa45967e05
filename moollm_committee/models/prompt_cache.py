"""Keeps track of what a provider has cached, so that calls pay to write each prefix only once.

An entry can be read only once the reply to its writer has begun. So of the calls that would write
the same prefix, the first goes ahead and the others wait for it, if there is enough to save.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec.structs import replace

from moollm_committee.messages import (
    WORTH_CACHING,
    Image,
    Request,
    Text,
    Thoughts,
    ToolResult,
    tokens_in,
)

LIFETIME = 300.0  # Seconds from an entry's last use. Claude's is the shortest.


class _Prefix(NamedTuple):
    key: int
    tokens: int
    last: Text | ToolResult


@dataclass
class CacheTurn:
    """One request's use of the cache."""

    request: Request  # With marks on the longest prefix to read, and on those to write.
    is_awaited: bool = False  # Other calls wait for its reply to begin.
    settled: asyncio.Event = field(default_factory=asyncio.Event)
    writes: list[int] = field(default_factory=list)


class PromptCache:
    def __init__(self) -> None:
        self._used: dict[int, float] = {}  # The readable entries, from the stalest.
        self._writers: dict[int, CacheTurn] = {}

    @asynccontextmanager
    async def turn(self, request: Request, waiting: Callable[[], None]) -> AsyncIterator[CacheTurn]:
        prefixes = _prefixes(request) if request.cached else []
        if not prefixes:
            yield CacheTurn(request)
            return
        while writer := self._worth_waiting_for(prefixes):
            writer.is_awaited = True
            waiting()
            await writer.settled.wait()
        turn = self._begin(request, prefixes)
        try:
            await asyncio.sleep(0)  # The rest of its round can now line up behind it.
            yield turn
            self.answered(turn.request)
        finally:
            self._settle(turn)

    def answered(self, request: Request) -> None:
        """The reply to `request` has begun, so what it wrote can be read."""
        turns = (it for it in self._writers.values() if it.request.messages is request.messages)
        if turn := next(turns, None):
            for key in turn.writes:
                self._touch(key)
            self._settle(turn)

    def _worth_waiting_for(self, prefixes: list[_Prefix]) -> CacheTurn | None:
        held = self._longest_held(prefixes)
        enough = (held.tokens if held else 0) + WORTH_CACHING
        longer = (it.key for it in reversed(prefixes) if it.tokens >= enough)
        return next(filter(None, map(self._writers.get, longer)), None)

    def _begin(self, request: Request, prefixes: list[_Prefix]) -> CacheTurn:
        held = self._longest_held(prefixes)
        # Other calls go on from the shared material, and this call from its latest look-up.
        last_of_kind = {type(it.last): it for it in prefixes}
        ends = [it for it in prefixes if it.last.mark or it is last_of_kind[type(it.last)]]
        ends = [it for it in ends if it.tokens >= WORTH_CACHING and it.key not in self._writers]
        marked = [*ends, held] if held else ends
        turn = CacheTurn(_with_marks(request, [it.last for it in marked]))
        for prefix in marked:
            if prefix.key in self._used:
                self._touch(prefix.key)
            else:
                turn.writes.append(prefix.key)
                self._writers[prefix.key] = turn
        return turn

    def _longest_held(self, prefixes: list[_Prefix]) -> _Prefix | None:
        while (
            self._used and time.monotonic() - self._used[key := next(iter(self._used))] > LIFETIME
        ):
            del self._used[key]
        return next((it for it in reversed(prefixes) if it.key in self._used), None)

    def _touch(self, key: int) -> None:
        self._used.pop(key, None)
        self._used[key] = time.monotonic()

    def _settle(self, turn: CacheTurn) -> None:
        while turn.writes:
            del self._writers[turn.writes.pop()]
        turn.settled.set()


def _prefixes(request: Request) -> list[_Prefix]:
    """One for each shared part and tool result. Providers put the tools and the effort first."""
    key = hash((repr(request.tools), request.settings.effort))
    prefixes, tokens = [], 0
    for part in request.parts:
        if isinstance(part, Thoughts):
            continue
        key = hash((key, part if isinstance(part, Image) else part.text))
        tokens += tokens_in(part)
        if isinstance(part, ToolResult) or (isinstance(part, Text) and part.shared):
            prefixes.append(_Prefix(key, tokens, part))
    return prefixes


def _with_marks(request: Request, marked: list[Text | ToolResult]) -> Request:
    ids = set(map(id, marked))
    messages = []
    for message in request.messages:
        parts = (
            replace(it, mark=id(it) in ids) if isinstance(it, Text | ToolResult) else it
            for it in message.parts
        )
        messages.append(replace(message, parts=tuple(parts)))
    return replace(request, messages=tuple(messages))
