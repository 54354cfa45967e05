"""The one way to a model: queues, budgets and retries around each kind of backend."""

import asyncio
import json
import math
from collections import defaultdict
from collections.abc import Iterator
from contextlib import AbstractAsyncContextManager, suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial

from msgspec import structs, to_builtins

from moollm_committee.errors import BudgetError, ProviderError, ToolsRefusedError
from moollm_committee.messages import (
    IMAGE_TOKENS,
    Image,
    Message,
    ModelSettings,
    Profile,
    Reply,
    Request,
    Text,
    Thoughts,
    most_tokens,
)
from moollm_committee.models.backend import Backend, Model, Observer, RequestAdapted, RetryableError
from moollm_committee.models.budget import Budget
from moollm_committee.models.catalog import backend_class
from moollm_committee.models.pacing import Pace, Retries, pause
from moollm_committee.specs.config import Config, Price

TRIES = 4
FRAMING_TOKENS = 500  # Providers add role markers, and instructions that go with a schema.

_PROBE = Message("user", (Text("Say OK."),))


class Gateway:
    """Serves every run of one event loop. A `patient` one waits through an outage.

    The first `check`, `price` or `profile` of a model blocks while libraries load, so an event loop
    makes it in a thread. `complete` does that by itself.
    """

    def __init__(self, config: Config, *, concurrency: int = 16, patient: bool = False) -> None:
        self.refused: ProviderError | None = None
        self._config = config
        self.patient = patient
        self._backends: dict[Model, Backend] = {}
        self._checked: set[Model] = set()
        self._arrivals = asyncio.Lock()  # Keeps calls in order while a model is checked.
        self._slots = asyncio.Semaphore(concurrency)
        self._embedded_slot = asyncio.Lock()  # In sequence, each call reuses the last one's prefix.
        self._paces: defaultdict[str, Pace] = defaultdict(Pace)

    def check(self, model: Model) -> None:
        """Raise InputError unless the model can be called. No request is made."""
        if model not in self._checked:
            self._backend(model).check()
            self._checked.add(model)

    def price(self, model: Model) -> Price | None:
        return self._backend(model).price

    def profile(self, model: Model) -> Profile:
        return self._backend(model).profile

    def worst_cost(self, model: Model, input_tokens: int, max_tokens: int) -> float:
        return self._backend(model).worst_cost(input_tokens, max_tokens)

    async def complete(
        self, model: Model, request: Request, budget: Budget, observer: Observer, *, stream: bool
    ) -> Reply:
        async with self._arrivals:
            if model not in self._checked:
                await asyncio.to_thread(self.check, model)
        backend = self._backends[model]
        _check_abilities(backend, request)
        slot = self._embedded_slot if model.kind == "embedded" else self._slots
        call = _Call(
            backend, request, budget, observer, stream, slot, self._paces[backend.provider]
        )
        try:
            return await (call.patiently() if self.patient else call.with_retries(Retries(TRIES)))
        except ProviderError as error:
            if error.fault == "refused":
                self.refused = self.refused or error
            raise

    async def aclose(self) -> None:
        for backend in list(self._backends.values()):
            await backend.aclose()

    def _backend(self, model: Model) -> Backend:
        if model not in self._backends:
            self._backends.setdefault(model, self._open(model))  # Another thread may be first.
        return self._backends[model]

    def _open(self, model: Model) -> Backend:
        prices = self._config.prices
        price = prices.get(model.alias or model.id) or prices.get(model.id)
        backend: Backend = backend_class(model.id)(model, price)
        return backend


@dataclass(frozen=True)
class _Call:
    backend: Backend
    request: Request
    budget: Budget
    observer: Observer
    stream: bool
    slot: AbstractAsyncContextManager[None]
    pace: Pace
    is_probe: bool = False

    async def patiently(self) -> Reply:
        while True:
            await self.pace.until_up(self.observer)
            outages = self.pace.outages
            try:
                return await self.with_retries(Retries(TRIES, patient=True))
            except RetryableError:
                if not await self.pace.outlast(outages, self._probe, self.observer):
                    # The request is at fault, unless an outage ended just before the probe.
                    return await self.with_retries(Retries(1))

    async def with_retries(self, retries: Retries) -> Reply:
        while True:
            try:
                return await self._send()
            except RequestAdapted:
                continue  # A backend has only a few forms to try.
            except RetryableError as failure:
                wait = retries.wait_after(failure)
                if failure.kind == "throttled":
                    self.pace.cool_down(wait)
                await pause(wait, failure.label, self.observer)

    async def _probe(self) -> RetryableError | None:
        tiny = Request(self.request.model, (_PROBE,), {}, ModelSettings(max_tokens=16))
        try:
            await replace(self, request=tiny, stream=False, is_probe=True).with_retries(Retries(1))
        except RetryableError as failure:
            return None if failure.kind == "unreadable" else failure  # It did answer.
        except ProviderError as error:
            if error.fault == "refused":
                raise
        return None

    async def _send(self) -> Reply:
        waiting = partial(self.observer.status, "waiting for the cache to fill")
        async with self.backend.cache.turn(self.request, waiting) as turn, self.slot:
            worst, limit = await self._reserve()
            settings = structs.replace(self.request.settings, max_tokens=limit)
            request = structs.replace(turn.request, settings=settings)
            cost, reply = 0.0, None
            try:
                self.observer.sending(worst)
                cost = worst  # From here on, whatever ends unexplained may be billed in full.
                # Only a stream shows when a reply begins.
                stream = self.stream or turn.is_awaited
                reply = await self.backend.send(request, self.observer, stream)
                if not reply.metered and self.budget.caps_cost and worst:
                    reply = self._at_worst(reply, worst)
                cost = reply.usage.cost or 0.0
                return reply
            except RequestAdapted:
                cost = 0.0
                raise
            except ProviderError as error:
                cost = worst if error.billed else 0.0
                if error.fault == "too_long" and limit > min(_limits(self.request.settings)):
                    # Windows and rate limits count the room for a reply too.
                    self.backend.too_long = min(self.backend.too_long, self._tokens + limit)
                    raise RequestAdapted from error
                raise
            finally:
                self.budget.settle(worst, cost)
                if reply is None or self.is_probe:
                    self.observer.settled(cost)

    async def _reserve(self) -> tuple[float, int]:
        """The worst cost, and the highest limit on the reply that the model and the cap allow."""
        backend, (*higher, lowest) = self.backend, _limits(self.request.settings)
        for limit in higher:
            if self._tokens + limit < backend.too_long:
                with suppress(BudgetError):
                    worst = await self._reserve_for(limit)
                    break
        else:
            worst = await self._reserve_for(limit := lowest)
        if backend.output_limit(limit) < backend.output_limit(self.request.settings.max_tokens):
            cause = "the cap on cost" if backend.too_long == math.inf else "what its server takes"
            self.observer.notice(f"{backend.model.id} had less room for replies, to fit {cause}.")
        return worst, limit

    async def _reserve_for(self, limit: int) -> float:
        """Waits for room in the budget. Meanwhile another call may change the model's ceiling."""
        while True:
            await self.pace.until_cool(self.observer)
            await self.backend.prepare(self.observer)
            worst = self.backend.worst_cost(self._tokens, limit)
            if worst and self.budget.caps_cost:
                self.backend.check_cappable()
            if self.budget.reserve(worst):
                return worst
            await self.budget.settlement()

    @cached_property
    def _tokens(self) -> int:
        return most_input(self.request)

    def _at_worst(self, reply: Reply, worst: float) -> Reply:
        self.observer.notice(
            f"{self.backend.model.id} reported no usage for a reply. Under a cap on cost, "
            "each such reply counts at its worst."
        )
        return structs.replace(reply, usage=structs.replace(reply.usage, cost=worst))


def most_input(request: Request) -> int:
    """A count of tokens that the request's prompt stays under."""
    thoughts = [part for part in request.parts if isinstance(part, Thoughts)]
    structured = json.dumps(to_builtins([request.schema, *request.tools, *thoughts]))
    images = sum(isinstance(part, Image) for part in request.parts)
    return most_tokens(request.text() + structured) + images * IMAGE_TOKENS + FRAMING_TOKENS


def _limits(settings: ModelSettings) -> Iterator[int]:
    """The limit on a reply, and then the lower ones that would do."""
    yield (limit := settings.max_tokens)
    while limit > settings.least_tokens > 0:
        yield (limit := max(limit // 2, settings.least_tokens))


def _check_abilities(backend: Backend, request: Request) -> None:
    profile, name = backend.profile, backend.model.id
    if (request.tools or request.has_tool_calls) and not profile.tools:
        raise ToolsRefusedError(f"{name} cannot call tools.")
    if not profile.images and any(isinstance(part, Image) for part in request.parts):
        raise ProviderError(f"{name} cannot read images.", "Choose another model.", "rejected")
