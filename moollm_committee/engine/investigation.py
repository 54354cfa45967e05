"""What a seat looks up before it replies: how much it still may, and what it is shown of that.

A model that can call tools does so in a conversation. Any other is asked for a query, and code
makes the calls. Once a conversation cannot go on, its look-ups are quoted in the prompt instead.
"""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import zip_longest
from typing import Any

from moollm_committee.engine import tools
from moollm_committee.engine.host import Call, Host
from moollm_committee.engine.replies import read_reply
from moollm_committee.engine.requests import Findings
from moollm_committee.engine.room import lookup_room, recall_room
from moollm_committee.errors import ReplyError
from moollm_committee.journal.events import LookedUp
from moollm_committee.messages import (
    Message,
    Part,
    Profile,
    Reply,
    Text,
    Tool,
    ToolCall,
    ToolResult,
    estimate_tokens,
    tokens_in,
)
from moollm_committee.specs.plan import Plan
from moollm_committee.specs.yaml.definitions import SERVER_TOOLS


def most_lookups(plan: Plan, kinds: Sequence[str], bound: int, profile: Profile) -> int:
    """A query costs a call whether or not it is needed, so it is asked only with cause."""
    if profile.tools and not profile.small:
        return bound
    searches = "search" in kinds and bool(plan.workspace or plan.unshown)
    if profile.small:
        return min(bound, searches)
    return bound if searches or SERVER_TOOLS in kinds else 0


class Investigation:
    def __init__(self, host: Host, call: Call) -> None:
        self.host = host
        self.call = call
        self.is_open = True
        self._made: list[LookedUp] = []
        self._conversation: list[Message] = []
        self._quoted: list[LookedUp] = []

    async def follow(self, n: int, reply: Reply) -> bool:
        """Makes the look-ups that the reply numbered `n` asks for. False if it is no such reply."""
        known = [it for it in self.host.state.lookups.get(self.call.place, ()) if it.reply == n]
        wanted = _query(reply) if reply.is_query else () if reply.cut_off else reply.tool_calls
        if not (reply.is_query or (wanted and (known or self._left))):
            return False
        results = []
        for request, lookup in zip_longest(wanted, known):
            if lookup is None and self._left:
                lookup = await self.host.look_up(self.call, n, request, self._tools)
            if lookup:
                self._made.append(lookup)
            text = tools.result(lookup, self._left) if lookup else tools.NOT_RUN
            results.append(ToolResult(request.id, text))
        if reply.is_query:
            self.is_open = bool(wanted)
            self.end_conversation()
        else:
            self._conversation += [_calling(reply), Message("user", tuple(results))]
        return True

    def end_conversation(self) -> None:
        self._conversation, self._quoted = [], list(self._made)

    def findings(self, profile: Profile) -> Findings:
        left, own = self._left, self._tools
        plan, is_native = self.host.state.plan, profile.tools and not profile.small
        if plan.has_more_to_find and self.is_open and self._bound and not (left or self._made):
            self.host.note(
                f"In some turns, {self.call.model} had no room in its window for look-ups."
            )
        # With no tools a model can only reply, but taking them away would forfeit a cache.
        if not (is_native and (left or (profile.caching and profile.caching.marks))):
            self.end_conversation()
        found = self._shown(profile.small)
        if not is_native:
            query = tools.query_form(own, left, profile.small) if left else None
            return Findings(found, query=query)
        # A conversation must begin with the same words each time.
        allowed = self._bound - len(self._quoted) if left or self._conversation else 0
        every = tools.named(plan.all_tools, self.host.server_tools)
        is_long = bool(allowed and plan.has_more_to_find)
        return Findings(found, tuple(self._conversation), own, every, allowed, is_long)

    @property
    def _tools(self) -> tuple[Tool, ...]:
        return tools.named(self.call.allowance.tools, self.host.server_tools)

    @property
    def _profile(self) -> Profile:
        return self.host.model(self.call.model)[0]

    @property
    def _bound(self) -> int:
        plan, (kinds, bound, _) = self.host.state.plan, self.call.allowance
        return most_lookups(plan, kinds, bound, self._profile) if self._tools else 0

    @property
    def _left(self) -> int:
        if not self.is_open or (left := self._bound - len(self._made)) <= 0:
            return 0
        held = sum(map(_tokens, [*self._recalled(), *self._made]))
        return left if held <= self._room() else 0

    def _room(self) -> int:
        return lookup_room(self._profile, sum(map(tokens_in, self.call.material)))

    def _recalled(self) -> list[LookedUp]:
        """The latest of what it found for its earlier turns, as far as there is room."""
        earlier = () if self._profile.small else self.call.allowance.earlier
        room, kept = recall_room(self._room()) if earlier else 0, []
        for lookup in reversed(earlier):
            if (size := _tokens(lookup)) <= room:
                room -= size
                kept.append(lookup)
        return kept[::-1]

    def _shown(self, small: bool) -> tuple[str, ...]:
        if small:
            found = (passage for lookup in self._quoted for passage in lookup.output.passages)
            return tuple(tools.found_by_file(found))
        return tuple(map(tools.recalled, [*self._recalled(), *self._quoted]))


def _tokens(lookup: LookedUp) -> int:
    return estimate_tokens(tools.recalled(lookup))


def _calling(reply: Reply) -> Message:
    said: list[Part | None] = [reply.thoughts, Text(reply.text) if reply.text.strip() else None]
    return Message("assistant", (*filter(None, said), *reply.tool_calls))


def _query(reply: Reply) -> list[ToolCall]:
    """One that cannot be read asks for nothing, and the turn goes on."""
    with suppress(ReplyError):
        return list(_calls(read_reply(reply, tools.ANY_QUERY)))
    return []


def _calls(query: dict[str, Any]) -> Iterator[ToolCall]:
    if "search_for" in query:
        yield ToolCall("", "search", json.dumps({"query": query["search_for"]}, ensure_ascii=False))
    for use in query.get("look_ups", ()):
        yield ToolCall("", use["tool"], use["arguments"])
