"""One hosted model. It makes single requests, and adapts them to what the server accepts."""

import asyncio
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, ClassVar
from weakref import WeakSet

from msgspec.structs import replace

from moollm_committee.errors import ProviderError
from moollm_committee.messages import (
    ModelSettings,
    Reply,
    Request,
    ToolCall,
    Usage,
    estimate_tokens,
)
from moollm_committee.models import failures
from moollm_committee.models.backend import Backend, Model, Observer, RequestAdapted, RetryableError
from moollm_committee.models.hosted.credentials import Credentials, credentials
from moollm_committee.models.hosted.dialect import NO_TEMPERATURE, Dialect, no_effort
from moollm_committee.models.hosted.litellm_facts import (
    OLLAMA,
    facts,
    litellm,
    route,
    speaks_openai,
    takes,
)
from moollm_committee.redaction import keys_among
from moollm_committee.specs.config import Price

REPLY_TIMEOUT = 600.0  # For a whole reply, or for the first word of a streamed one.
STALL_TIMEOUT = 60.0  # Between two pieces of a streamed reply.

_CLAUDE_HOSTS = ("anthropic", "bedrock", "vertex_ai", "azure_ai", "openrouter")
_RATE = re.compile(
    r"(input_cost_per_token|cache_creation_input_token_cost|output_cost_per_(?:reasoning_)?token)"
    r"(?:_above_(\d+)k_tokens)?"
)


@dataclass
class _Draft:
    """A reply, gathered from one message or from the pieces of a stream."""

    text: str = ""
    refusal: str = ""
    finish: str = ""
    thought: bool = False
    usage: Any = None
    calls: list[ToolCall] = field(default_factory=list)

    @property
    def is_metered(self) -> bool:
        return bool(self.usage and self.usage.prompt_tokens)

    def add(self, message: Any, finish: str | None) -> None:
        extras = getattr(message, "provider_specific_fields", None) or {}
        self.text += message.content or ""
        self.refusal += getattr(message, "refusal", None) or extras.get("refusal") or ""
        self.thought |= bool(getattr(message, "reasoning_content", None))
        self.finish = finish or self.finish
        for piece in getattr(message, "tool_calls", None) or ():
            arguments = piece.function.arguments or ""
            if piece.function.name:  # In a stream, only a call's first piece names it.
                self.calls.append(ToolCall(piece.id, piece.function.name, arguments))
            elif self.calls:
                last = self.calls[-1]
                self.calls[-1] = replace(last, arguments=last.arguments + arguments)


class Hosted(Backend):
    _connected: ClassVar[WeakSet["Hosted"]] = WeakSet()

    def __init__(self, model: Model, price: Price | None) -> None:
        super().__init__(model, price)
        self._name, self._vendor = route(model.id)
        self.provider = model.api_base or self._vendor
        self._facts = facts(self._name, self._vendor)
        self._is_listed = bool(self._facts.keys() - {"litellm_provider", "mode"})
        # litellm would refuse an effort for any model of such a server that it does not know.
        is_like_openai = self._vendor == "openai" or speaks_openai(self._vendor)
        self._passes_effort = is_like_openai and not self._is_listed
        if not self._facts:
            # Without a row, litellm searches its table at every call, or even asks Ollama's server.
            litellm.model_cost[f"{self._vendor}/{self._name}"] = {
                "litellm_provider": self._vendor,
                "mode": "chat",
            }
        self._list_price = price is None and "input_cost_per_token" in self._facts
        if self._list_price:
            rates = (self._facts.get(f"{side}_cost_per_token", 0) for side in ("input", "output"))
            self.price = Price(*(round(rate * 1e6, 9) for rate in rates))
        self._rates = list(_rates(self._facts))
        self._is_claude = self._vendor in _CLAUDE_HOSTS and "claude" in self._name
        self.profile = replace(
            self.profile,
            window=model.window or self._facts.get("max_input_tokens"),
            reasons=bool(self._facts.get("supports_reasoning")),
            # Of a model that is not listed, only its server can say.
            tools=bool(self._facts.get("supports_function_calling", not self._is_listed)),
            images=bool(self._facts.get("supports_vision", not self._is_listed)),
        )
        self._dialect = Dialect(seed=takes(self._name, self._vendor, seed=1))
        self._ollama_window = model.window or 8192
        self._credentials = Credentials(None, model.api_base)

    def check(self) -> None:
        self._credentials = credentials(self.model, self._vendor)

    def output_limit(self, max_tokens: int) -> int:
        limits = [max_tokens, self._facts.get("max_output_tokens"), self._dialect.ceiling]
        return min(filter(None, limits))

    def worst_cost(self, input_tokens: int, max_tokens: int) -> float:
        """At the dearest listed rate that could apply, such as for a long prompt."""
        if not self._list_price:
            return super().worst_cost(input_tokens, max_tokens)
        rates = {"input": 0.0, "output": 0.0}
        for side, above, rate in self._rates:
            rates[side] = max(rates[side], rate if input_tokens > above else 0.0)
        return input_tokens * rates["input"] + self.output_limit(max_tokens) * rates["output"]

    def check_cappable(self) -> None:
        if not self._dialect.limit:
            raise ProviderError(
                f"{self.model.id} takes no limit on its reply, so a cap on cost could not hold.",
                "Choose another model, or start the run with --max-calls and no --max-cost.",
                "refused",
            )

    async def send(self, request: Request, observer: Observer, stream: bool) -> Reply:
        dialect, settings = self._dialect, self._accepted(request.settings, observer)
        arguments = self._arguments(replace(request, settings=settings), stream)
        self._connected.add(self)
        response = None
        try:
            async with asyncio.timeout(REPLY_TIMEOUT) as deadline:
                response = await litellm.acompletion(**arguments)
                if stream:
                    return await self._read_stream(request, response, observer, deadline)
            draft = _Draft(usage=getattr(response, "usage", None))
            for choice in response.choices:
                draft.add(choice.message, choice.finish_reason)
            return self._reply(request, draft)
        except TimeoutError:
            raise RetryableError(
                f"{self.model.id} stopped answering.", "stalled", billed=True
            ) from None
        except Exception as cause:
            if not type(cause).__module__.startswith(("litellm", "openai", "httpx", "aiohttp")):
                raise
            keys = self._credentials.api_key, *keys_among(settings.params)
            error = failures.explain(self.model.id, cause, *keys)
        if response is not None:  # The stream had begun.
            error.billed = True
        # A call in flight beside this one may have met the same rejection first.
        elif error.fault == "rejected" and (
            dialect != self._dialect
            or self._adapt(error.message.partition(": ")[2], settings, observer)
        ):
            raise RequestAdapted
        raise error

    async def aclose(self) -> None:
        """litellm pools connections for the whole process, so the last model out closes them."""
        last = {*self._connected} == {self}
        self._connected.discard(self)
        if last:
            pool = litellm.in_memory_llm_clients_cache
            clients = [*pool.cache_dict.values()]
            pool.flush_cache()
            for client in clients:
                with suppress(Exception):  # It may belong to an event loop that has ended.
                    await client.close()

    def _accepted(self, settings: ModelSettings, observer: Observer) -> ModelSettings:
        """Without what this model is known to reject."""
        effort, temperature = settings.effort, settings.temperature
        if self._vendor in OLLAMA and effort in ("xhigh", "max"):
            effort = "high"  # It has no higher, and litellm would turn thinking off.
        if effort and (
            effort in self._dialect.refused_efforts
            or not (self._passes_effort or self._takes(reasoning_effort=effort))
        ):
            observer.notice(f"{self.model.id} {no_effort(effort)}.")
            effort = None
        known = None if self._passes_effort else effort
        if temperature is not None and (
            (self._is_claude and effort not in (None, "none"))
            or not self._takes(temperature=0.5, reasoning_effort=known)
        ):
            observer.notice(f"{self.model.id} {NO_TEMPERATURE}.")
            temperature = None
        limit = self.output_limit(settings.max_tokens)
        return replace(settings, max_tokens=limit, effort=effort, temperature=temperature)

    def _takes(self, **parameters: object) -> bool:
        return takes(self._name, self._vendor, **parameters)

    def _arguments(self, request: Request, stream: bool) -> dict[str, Any]:
        arguments = self._dialect.arguments(request, None, stream)
        if self._passes_effort and "reasoning_effort" in arguments:
            arguments["allowed_openai_params"] = ["reasoning_effort"]
        if self._vendor in OLLAMA:
            # Ollama drops what does not fit its small default window, and does not say so. Each
            # new size reloads the model, so the size only doubles.
            needed = estimate_tokens(request.text()) * 3 // 2 + request.settings.max_tokens
            while self._ollama_window < needed and not self.model.window:
                self._ollama_window *= 2
            arguments["num_ctx"] = self._ollama_window
        return arguments | {
            "model": self.model.id,
            **self._credentials._asdict(),
            "timeout": REPLY_TIMEOUT,
            "max_retries": 0,
        }

    async def _read_stream(
        self, request: Request, chunks: Any, observer: Observer, deadline: asyncio.Timeout
    ) -> Reply:
        draft = _Draft()
        try:
            async for chunk in chunks:
                before = draft.text
                draft.usage = getattr(chunk, "usage", None) or draft.usage
                for choice in chunk.choices:
                    draft.add(choice.delta, choice.finish_reason)
                if draft.text != before:
                    observer.delta(draft.text)
                wait = STALL_TIMEOUT if draft.text else REPLY_TIMEOUT
                deadline.reschedule(asyncio.get_running_loop().time() + wait)
        finally:
            await chunks.aclose()
        return self._reply(request, draft)

    def _reply(self, request: Request, draft: _Draft) -> Reply:
        cut_off = draft.finish == "length"
        if cut_off and draft.thought:  # The next try gets room to think.
            self.profile = replace(self.profile, reasons=True)
        filtered = "The provider's filter stopped it." if draft.finish == "content_filter" else ""
        usage, refusal = self._usage(request, draft), draft.refusal or filtered
        return Reply(draft.text, usage, cut_off, refusal, draft.is_metered, tuple(draft.calls))

    def _usage(self, request: Request, draft: _Draft) -> Usage:
        usage = draft.usage
        if not draft.is_metered:
            read, written = estimate_tokens(request.text()), estimate_tokens(draft.text)
            return Usage(read, written, 0, self.cost(read, written))
        cost = self.cost(usage.prompt_tokens, usage.completion_tokens)
        if self._list_price and cost:  # litellm also knows the rates for caches and long prompts.
            cost = sum(
                litellm.cost_per_token(
                    self._name, custom_llm_provider=self._vendor, usage_object=usage
                )
            )
        cached = getattr(usage.prompt_tokens_details, "cached_tokens", None) or 0
        return Usage(usage.prompt_tokens, usage.completion_tokens, cached, cost)

    def _adapt(self, complaint: str, sent: ModelSettings, observer: Observer) -> bool:
        if change := self._dialect.adapted(complaint, sent):
            self._dialect, loss = change
            observer.notice(f"{self.model.id} {loss}.")
        return change is not None


def _rates(facts: dict[str, Any]) -> Iterator[tuple[str, int, float]]:
    """Each price in a row: its side, the size of prompt above which it holds, and its amount."""
    for key, rate in facts.items():
        if match := _RATE.fullmatch(key):
            yield "output" if "output" in key else "input", 1000 * int(match[2] or 0), rate or 0.0
