"""The pieces of a call, for tests that drive the gateway directly."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from moollm_committee.messages import Message, ModelSettings, Reply, Request, Schema, Text
from moollm_committee.models.budget import Budget
from moollm_committee.models.catalog import resolve
from moollm_committee.models.gateway import Gateway
from moollm_committee.specs.config import Config

BALLOT: Schema = {
    "type": "object",
    "properties": {
        "vote": {"type": "string", "enum": ["yes", "no"], "x-says": {"yes": "aye", "no": "nay"}},
        "reason": {"type": "string", "x-lead": "I say <choice> because", "x-sentences": 1},
        "confidence": {"type": "number", "minimum": 0, "maximum": 1},
        "tags": {
            "type": "array",
            "items": {"type": "string", "x-sentences": 0},
            "minItems": 2,
            "maxItems": 2,
        },
    },
    "required": ["vote", "reason", "confidence", "tags"],
    "additionalProperties": False,
}


@dataclass
class Recorder:
    sent: int = 0
    unanswered: list[float] = field(default_factory=list)
    deltas: list[str] = field(default_factory=list)
    statuses: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)

    def sending(self, worst_cost: float) -> None:
        self.sent += 1

    def settled(self, cost: float) -> None:
        self.unanswered.append(cost)

    def delta(self, text_so_far: str) -> None:
        self.deltas.append(text_so_far)

    def status(self, text: str) -> None:
        self.statuses.append(text)

    def notice(self, text: str) -> None:
        self.notices.append(text)


def ballot(
    system="You sit on a committee.",
    shared=("Should we ship on Friday?",),
    task="Vote, in JSON.",
    schema=BALLOT,
    then=(),
    tools=(),
    cached=False,
    **settings: Any,
) -> Request:
    """`then` are the messages that follow the user's."""
    user = Message("user", (*(Text(text, shared=True) for text in shared), Text(task)))
    messages = (*[Message("system", (Text(system),))] * bool(system), user, *then)
    chosen = ModelSettings(**{"max_tokens": 200, "temperature": 0.5} | settings)
    return Request("", messages, schema, chosen, tools, cached)


class Caller:
    """One model behind a gateway, with a budget and a record of what was observed."""

    def __init__(
        self, name: str, api_base: str | None = None, config: Config | None = None, **options: Any
    ) -> None:
        self.model = resolve(name, config or Config(), api_base)
        self.gateway = Gateway(config or Config(), **options)
        self.budget = Budget(None, None)
        self.heard = Recorder()

    async def __call__(self, *, stream: bool = False, **changes: Any) -> Reply:
        request = ballot(**changes)
        return await self.gateway.complete(
            self.model, request, self.budget, self.heard, stream=stream
        )


async def until(condition: Callable[[], object]) -> None:
    async with asyncio.timeout(120):  # Only so that a broken test ends.
        while not condition():
            await asyncio.sleep(0.005)
