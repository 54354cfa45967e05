"""One small call to each model, made as a run would make it."""

import asyncio
from collections.abc import Collection

from moollm_committee.engine.schemas import closed
from moollm_committee.errors import CommitteeError
from moollm_committee.messages import Message, ModelSettings, Request, Text
from moollm_committee.models.budget import Budget
from moollm_committee.models.catalog import resolve
from moollm_committee.models.gateway import Gateway
from moollm_committee.specs.config import Config

_QUESTION = Message("user", (Text('This is a test. Reply with the JSON {"ready": true}.'),))
_SCHEMA = closed({"ready": {"type": "boolean"}})
_SETTINGS = ModelSettings(max_tokens=1024)  # A model may think before it answers.


class _Unwatched:
    def sending(self, worst_cost: float) -> None: ...
    def settled(self, cost: float) -> None: ...
    def delta(self, text_so_far: str) -> None: ...
    def status(self, text: str) -> None: ...
    def notice(self, text: str) -> None: ...


async def try_models(names: Collection[str], config: Config) -> dict[str, str | None]:
    """Why each model failed, or None if it answered."""
    gateway = Gateway(config)

    async def attempt(name: str) -> str | None:
        try:
            model = resolve(name, config, None)  # With no folder, an agent works in an empty one.
            request = Request(model.id, (_QUESTION,), _SCHEMA, _SETTINGS)
            await gateway.complete(model, request, Budget(None, None), _Unwatched(), stream=False)
        except CommitteeError as error:
            return str(error)
        return None

    try:
        return dict(zip(names, await asyncio.gather(*map(attempt, names)), strict=True))
    finally:
        await gateway.aclose()
