"""Gathers a reply from a provider's response, whole or streamed."""

import asyncio
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import replace

from moollm_committee.messages import Reply, Request, Thoughts, ToolCall, Usage, estimate_tokens
from moollm_committee.models.backend import Observer
from moollm_committee.models.hosted.bookkeeping import forget_words
from moollm_committee.models.hosted.content_parts import join_parts, whole_response
from moollm_committee.models.hosted.pricing import reported_cost
from moollm_committee.text import well_formed

REPLY_TIMEOUT = 600.0  # For a whole reply, or for the first word of a streamed one.
TOKENS_IN_TIME = 15_000  # A reply with more room than this has more time, in proportion.
STALL_TIMEOUT = 60.0  # Between two pieces of a streamed reply.

_ENDS_IN_JSON = re.compile(r"\}\s*(```\s*)?\Z")
_WORD = re.compile(r"[^\W_]{1,12}")
_SIGNED = ("thinking_blocks", "reasoning_items", "reasoning_details")
_LEAST_MISSING = 500  # Tokens. A smaller shortfall proves nothing.


@dataclass
class RawReply:
    """A reply, gathered from one message or from the pieces of a stream."""

    text: str = ""
    thought: str = ""
    refusal: str = ""
    finish: str = ""
    calls: list[ToolCall] = field(default_factory=list)
    signed: dict[str, list[dict[str, Any]]] = field(default_factory=dict)  # By litellm's names.
    usage: Any = None  # In litellm's form.
    reported_cost: float | None = None

    @property
    def is_metered(self) -> bool:
        return bool(self.usage and self.usage.prompt_tokens)

    @property
    def is_cut_off(self) -> bool:
        return self.finish == "length"

    def add(self, message: Any, finish: str | None) -> None:
        extras = getattr(message, "provider_specific_fields", None) or {}
        self.text += message.content or ""
        self.thought += getattr(message, "reasoning_content", None) or ""
        self.refusal += getattr(message, "refusal", None) or extras.get("refusal") or ""
        self.finish = finish or self.finish
        for name in _SIGNED:
            for piece in getattr(message, name, None) or extras.get(name) or ():
                _add_thought(self.signed.setdefault(name, []), dict(piece))
        for piece in getattr(message, "tool_calls", None) or ():
            arguments = well_formed(piece.function.arguments or "")
            if piece.function.name:  # In a stream, only a call's first piece names it.
                id, name = piece.id or f"call_{len(self.calls)}", well_formed(piece.function.name)
                self.calls.append(ToolCall(id, name, arguments))
            elif self.calls:
                last = self.calls[-1]
                self.calls[-1] = replace(last, arguments=last.arguments + arguments)

    def tokens(self, request: Request) -> tuple[int, int, int]:
        """Those read, written and cached. They are estimated if the provider counted none."""
        if not self.is_metered:
            return estimate_tokens(request.text()), estimate_tokens(self.thought + self.text), 0
        cached = getattr(self.usage.prompt_tokens_details, "cached_tokens", None) or 0
        return self.usage.prompt_tokens, self.usage.completion_tokens, cached

    @property
    def cache_writes(self) -> int:
        details = self.usage.prompt_tokens_details if self.is_metered else None
        names = "cache_write_tokens", "cache_creation_tokens"  # OpenAI's, and Claude's.
        return next(filter(None, (getattr(details, name, 0) for name in names)), 0)

    def shows_trimming(self, request: Request) -> bool:
        """Whether the provider counted too few tokens to have read the whole prompt."""
        read, _, cached = self.tokens(request)
        prompt = request.text()

        def exceeds(tokens: int) -> bool:
            # Some leave the cached out of `read`.
            return tokens * 3 // 4 - (read + cached) >= _LEAST_MISSING

        # Padding and ruled lines take few tokens for their size, but a word takes one or more.
        return exceeds(estimate_tokens(prompt)) and exceeds(len(_WORD.findall(prompt)))

    def reply(self, usage: Usage) -> Reply:
        filtered = "The provider's filter stopped it." if self.finish == "content_filter" else ""
        refusal = self.refusal or filtered
        is_silent = not (self.text.strip() or self.calls or refusal or self.is_cut_off)
        # A server that waits for an end-of-thought mark files the answer as a thought if none
        # comes. JSON in the middle of a thought is only a draft.
        text = self.thought if is_silent and _ENDS_IN_JSON.search(self.thought) else self.text
        reply = Reply(text, usage, self.is_cut_off, refusal, self.is_metered, tuple(self.calls))
        plain = {"reasoning_content": well_formed(self.thought)} if self.thought else {}
        thoughts = self.calls and (self.signed or plain)
        return replace(reply, thoughts=Thoughts(thoughts)) if thoughts else reply


def _add_thought(blocks: list[dict[str, Any]], piece: dict[str, Any]) -> None:
    """A stream gives a block's words in pieces, and then the signature that closes it."""
    last = blocks[-1] if blocks else {}
    words = next((key for key in ("thinking", "text") if key in last), None)
    if words and last.get("type") == piece.get("type") and not last.get("signature"):
        last |= piece | {words: (last[words] or "") + (piece.get(words) or "")}
    else:
        blocks.append(piece)


def time_allowed(request: Request) -> float:
    return REPLY_TIMEOUT * max(request.settings.max_tokens / TOKENS_IN_TIME, 1)


async def read_stream(
    stream: Any, observer: Observer, deadline: asyncio.Timeout, begun: Callable[[], None]
) -> RawReply:
    draft, convert = RawReply(), stream.chunk_creator

    def received(chunk: Any) -> Any:
        """litellm would drop content that is in parts, and put its own figure for the cost."""
        begun()
        if usage := getattr(chunk, "usage", None):
            draft.reported_cost = reported_cost(usage)
        for choice in getattr(chunk, "choices", None) or ():
            join_parts(getattr(choice, "delta", None))
        return convert(chunk=chunk)

    stream.chunk_creator = received
    try:
        async for chunk in stream:
            before = draft.text
            draft.usage = getattr(chunk, "usage", None) or draft.usage
            for choice in chunk.choices:
                draft.add(choice.delta, choice.finish_reason)
            if draft.text != before:
                observer.delta(draft.text)
                forget_words(stream)
            wait = STALL_TIMEOUT if draft.text else REPLY_TIMEOUT
            deadline.reschedule(asyncio.get_running_loop().time() + wait)
    finally:
        await stream.aclose()
    return draft


async def read_whole(arguments: dict[str, Any]) -> RawReply:
    response = await whole_response(arguments)
    usage = getattr(response, "usage", None)
    draft = RawReply(usage=usage, reported_cost=reported_cost(usage))
    for choice in response.choices:
        draft.add(choice.message, choice.finish_reason)
    return draft
