"""One hosted model. It makes single requests, and adapts them to what the server accepts."""

import asyncio
import re
from contextlib import suppress
from functools import cache, partial
from typing import Any, ClassVar
from weakref import WeakSet

from msgspec.structs import replace

from moollm_committee.errors import ProviderError, ToolsRefusedError
from moollm_committee.messages import ModelSettings, Reply, Request, Usage
from moollm_committee.models import failures
from moollm_committee.models.backend import Backend, Model, Observer, RequestAdapted, RetryableError
from moollm_committee.models.hosted.bookkeeping import without_bookkeeping
from moollm_committee.models.hosted.caching import caching_of
from moollm_committee.models.hosted.claude import is_claude, with_output_config
from moollm_committee.models.hosted.credentials import Credentials, credentials
from moollm_committee.models.hosted.dialect import (
    ABOUT_THOUGHTS,
    ABOUT_TOOLS,
    NO_TEMPERATURE,
    Dialect,
    no_effort,
)
from moollm_committee.models.hosted.litellm_facts import (
    OLLAMA,
    facts,
    litellm,
    route,
    speaks_openai,
    takes,
)
from moollm_committee.models.hosted.ollama import OllamaWindow
from moollm_committee.models.hosted.pricing import ListPrice
from moollm_committee.models.hosted.reading import RawReply, read_stream, read_whole, time_allowed
from moollm_committee.redaction import keys_among
from moollm_committee.specs.config import Price

# Google warns that these may loop, or reason less well, below their default temperature.
_GEMINI_3_OR_LATER = re.compile(r"gemini-(?:[3-9]|(?:pro|flash|flash-lite)-latest)")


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
        self._has_users_price = price is not None
        self._list_price = None if price else ListPrice.find(self._name, self._vendor)
        if self._list_price:
            self.price = self._list_price.usual
        self._is_claude = is_claude(self._name, self._vendor)
        caching = caching_of(self._name, self._vendor)
        is_unknown = not (self._is_listed or model.small or self._vendor in OLLAMA)
        self.profile = replace(
            self.profile,
            window=model.window or self._facts.get("max_input_tokens"),
            # Of a model that is not listed, only its server can say. Room costs Ollama memory.
            reasons=bool(self._facts.get("supports_reasoning", is_unknown)),
            # For Ollama's older route, litellm only imitates tools, and forces a call of one.
            tools=self._vendor != "ollama"
            and bool(self._facts.get("supports_function_calling", not self._is_listed)),
            images=bool(self._facts.get("supports_vision", not self._is_listed)),
            caching=caching,
            own_temperature=bool(_GEMINI_3_OR_LATER.search(self._name)),
        )
        self._dialect = Dialect(
            seed=self._takes(seed=1),
            marks=caching.marks if caching else None,
            format_beside_tools=self._is_listed and self._vendor in ("openai", "azure"),
        )
        self._ollama_window = OllamaWindow(model.window)
        self._credentials = Credentials(None, model.api_base)

    def check(self) -> None:
        self._credentials = credentials(self.model, self._vendor)

    def output_limit(self, max_tokens: int) -> int:
        limits = [max_tokens, self._facts.get("max_output_tokens"), self._dialect.ceiling]
        return min(filter(None, limits))

    def worst_cost(self, input_tokens: int, max_tokens: int) -> float:
        if self._list_price:
            return self._list_price.worst_cost(input_tokens, self.output_limit(max_tokens))
        return super().worst_cost(input_tokens, max_tokens)

    def check_cappable(self) -> None:
        if not self._dialect.limit:
            raise ProviderError(
                f"{self.model.id} takes no limit on its reply, so a cap on cost could not hold.",
                "Choose another model, or start the run with --max-calls and no --max-cost.",
                "refused",
            )

    async def send(self, request: Request, observer: Observer, stream: bool) -> Reply:
        dialect, stream = self._dialect, stream and self._dialect.streams
        request = replace(request, settings=self._accepted(request.settings, observer))
        self._connected.add(self)
        chunks = None
        try:
            arguments = without_bookkeeping(self._arguments(request, stream))
            async with asyncio.timeout(time_allowed(request)) as deadline:
                if stream:
                    chunks = await litellm.acompletion(**arguments)
                    begun = cache(partial(self.cache.answered, request))
                    draft = await read_stream(chunks, observer, deadline, begun)
                else:
                    draft = await read_whole(arguments)
            return self._reply(request, draft, observer)
        except TimeoutError:
            raise RetryableError(
                f"{self.model.id} stopped answering.", "stalled", billed=True
            ) from None
        except Exception as cause:
            if not type(cause).__module__.startswith(("litellm", "openai", "httpx", "aiohttp")):
                raise
            keys = self._credentials.api_key, *keys_among(request.settings.params)
            error = failures.explain(self.model.id, cause, *keys)
        if chunks is not None:  # The stream had begun.
            error.billed = True
            raise error
        complaint = error.message.partition(": ")[2]
        if self._refuses_tools(complaint, request, observer):
            raise ToolsRefusedError(error.message)
        # A call in flight beside this one may have met the same rejection first.
        if error.fault == "rejected" and (
            dialect != self._dialect or self._adapt(complaint, request, observer)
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
        arguments = self._dialect.arguments(request, stream)
        if self._passes_effort and "reasoning_effort" in arguments:
            arguments["allowed_openai_params"] = ["reasoning_effort"]
        if self._is_claude:
            arguments = with_output_config(arguments, self._name, self._vendor)
        if self._vendor in OLLAMA:
            arguments = self._ollama_window.fitted(arguments, request)
        return arguments | {
            "model": self.model.id,
            **self._credentials._asdict(),
            "timeout": time_allowed(request),
            "max_retries": 0,
        }

    def _reply(self, request: Request, draft: RawReply, observer: Observer) -> Reply:
        if draft.is_cut_off and draft.thought:  # The next try gets room to think.
            self.profile = replace(self.profile, reasons=True)
        if draft.shows_trimming(request):
            observer.notice(
                f"{self.model.id} counted far fewer tokens than it was sent, so it probably saw "
                "only part of a prompt. Give its server a larger window, or attach less."
            )
        read, written, cached = draft.tokens(request)
        caching = self.profile.caching
        change = caching.change(cached, draft.cache_writes) if caching else 0
        cost, saved = self._cost_of(draft, read + change, written), self.cost(-change, 0)
        return draft.reply(Usage(read, written, cached, cost, saved or 0.0))

    def _cost_of(self, draft: RawReply, read: float, written: int) -> float | None:
        """The user's own price goes first, then the provider's word, then litellm's table."""
        if draft.reported_cost is not None and not self._has_users_price:
            return draft.reported_cost
        if self._list_price and draft.is_metered:
            return self._list_price.cost(draft.usage)
        return self.cost(read, written)

    def _refuses_tools(self, complaint: str, sent: Request, observer: Observer) -> bool:
        """Servers say so with any status. Earlier calls may be at fault, if the model changed."""
        if sent.has_tool_calls:
            return bool(ABOUT_THOUGHTS.search(complaint) or ABOUT_TOOLS.search(complaint))
        if sent.tools and ABOUT_TOOLS.search(complaint.replace(self._name, "")):
            self.profile = replace(self.profile, tools=False)
            observer.notice(f"{self.model.id} refuses tools, so it cannot call them itself.")
            return True
        return False

    def _adapt(self, complaint: str, sent: Request, observer: Observer) -> bool:
        if change := self._dialect.adapted(complaint, sent):
            self._dialect, loss = change
            observer.notice(f"{self.model.id} {loss}.")
        return change is not None
