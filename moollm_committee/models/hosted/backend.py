"""One hosted model. It makes single requests, and adapts them to what the server accepts."""

import asyncio
import gc
import logging
import os
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib import import_module
from typing import Any, ClassVar
from weakref import WeakSet

from moollm_committee.errors import InputError, ProviderError, suggest
from moollm_committee.messages import Reply, Request, Usage, estimate_tokens
from moollm_committee.models import failures
from moollm_committee.models.backend import Backend, Observer, RequestAdapted, RetryableError
from moollm_committee.models.catalog import Model
from moollm_committee.models.hosted.dialect import Dialect
from moollm_committee.specs.config import Price

REPLY_TIMEOUT = 600.0  # For a whole reply, or for the first word of a streamed one.
STALL_TIMEOUT = 60.0  # Between two pieces of a streamed reply.
THINKING_TOKENS = 4096  # A reasoning model's thoughts count towards its limit.

_OLLAMA = ("ollama", "ollama_chat")
_CLAUDE_HOSTS = ("anthropic", "bedrock", "vertex_ai", "azure_ai", "openrouter")
# These also find credentials in files and roles, so an empty environment proves nothing.
_CLOUDS = ("bedrock", "sagemaker", "vertex_ai")
_RATE = re.compile(
    r"(input_cost_per_token|cache_creation_input_token_cost|output_cost_per_(?:reasoning_)?token)"
    r"(?:_above_(\d+)k_tokens)?"
)
_NO_KEY = "none"  # A self-hosted server needs no key, but the client library insists on one.


def _import_litellm() -> Any:
    # Otherwise the import fetches a price list and loads any .env file that it finds.
    os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
    os.environ["LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS"] = "True"
    os.environ["LITELLM_MODE"] = "PRODUCTION"
    logging.getLogger("LiteLLM").disabled = True
    warnings.filterwarnings("ignore", module="litellm|pydantic")
    # litellm makes its coroutine in a thread, and drops it if the call is cancelled just then.
    warnings.filterwarnings("ignore", r"coroutine '\w+\.(acompletion|async_)\w*' was never awaited")
    with _without_collections():
        import litellm

        litellm.suppress_debug_info = True
        # Providers report usage. litellm would load, or even download, a tokenizer to count it.
        litellm.disable_token_counter = litellm.disable_hf_tokenizer_download = True
        # The first call would do these on the event loop, and so freeze a console for a moment.
        litellm.get_llm_provider("openai/any")
        import_module("litellm.llms.custom_httpx.http_handler").get_ssl_configuration()
    return litellm


@contextmanager
def _without_collections() -> Iterator[None]:
    """Spares the collector, now and later, a walk through the many objects that are made here."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        if was_collecting:
            gc.enable()


litellm = _import_litellm()


@dataclass
class _Draft:
    """A reply, gathered from one message or from the pieces of a stream."""

    text: str = ""
    refusal: str = ""
    finish: str = ""
    thought: bool = False
    usage: Any = None

    @property
    def is_metered(self) -> bool:
        return bool(self.usage and self.usage.prompt_tokens)

    def add(self, message: Any, finish: str | None) -> None:
        extras = getattr(message, "provider_specific_fields", None) or {}
        self.text += message.content or ""
        self.refusal += getattr(message, "refusal", None) or extras.get("refusal") or ""
        self.thought |= bool(getattr(message, "reasoning_content", None))
        self.finish = finish or self.finish


class Hosted(Backend):
    _connected: ClassVar[WeakSet["Hosted"]] = WeakSet()

    def __init__(self, model: Model, price: Price | None) -> None:
        super().__init__(model, price)
        self._name, self._vendor = route(model.id)
        self.provider = model.api_base or self._vendor
        self._facts = _facts(self._name, self._vendor)
        if not self._facts:
            # Without a row, litellm searches its table at every call, or even asks Ollama's server.
            litellm.model_cost[f"{self._vendor}/{self._name}"] = {
                "litellm_provider": self._vendor,
                "mode": "chat",
            }
        self.window = model.window or self._facts.get("max_input_tokens")
        self._list_price = price is None and "input_cost_per_token" in self._facts
        if self._list_price:
            rates = (self._facts.get(f"{side}_cost_per_token", 0) for side in ("input", "output"))
            self.price = Price(*(round(rate * 1e6, 9) for rate in rates))
        self._rates = list(_rates(self._facts))
        self._thinks = bool(self._facts.get("supports_reasoning"))
        self._dialect = Dialect(
            seed=self._takes(seed=1),
            cache_marks=self._vendor in _CLAUDE_HOSTS and "claude" in self._name,
        )
        self._takes_temperature = self._takes(temperature=0.5)
        self._ollama_window = model.window or 8192
        self._key: str | None = None
        self._api_base = model.api_base

    def check(self) -> None:
        variable = self.model.api_key_env
        if self.model.keyless:
            if self._vendor.startswith(_CLOUDS):  # These sign in whatever key they are given.
                message = f"{self.model.id} would send your cloud credentials to --api-base."
                raise InputError(message, f"If you mean that, add --model {self.model.id}.")
            self._key, missing = _NO_KEY, []
        elif variable:
            self._key = os.environ.get(variable, "").strip()
            missing = [] if self._key else [variable]
        elif self.model.api_base and self._vendor == "openai":
            self._key = os.environ.get("OPENAI_API_KEY") or _NO_KEY
            missing = []
        else:
            missing = self._missing_variables()
            self._key = None if missing else self._own_key()
        if missing:
            joint = " or " if all(name.endswith("_API_KEY") for name in missing) else " and "
            raise InputError(
                f"{self.model.id} needs {joint.join(missing)} in the environment.",
                "Set that, or choose another model. --model local needs no key.",
            )

    def output_limit(self, max_tokens: int) -> int:
        wanted = max_tokens + (THINKING_TOKENS if self._thinks else 0)
        return min(
            filter(None, [wanted, self._facts.get("max_output_tokens"), self._dialect.ceiling])
        )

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
        if request.temperature is not None and not self._takes_temperature:
            self._adapt("temperature", observer)
        dialect, limit = self._dialect, self.output_limit(request.max_tokens)
        self._connected.add(self)
        response = None
        try:
            async with asyncio.timeout(REPLY_TIMEOUT) as deadline:
                response = await litellm.acompletion(**self._arguments(request, limit, stream))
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
            error = failures.explain(self.model.id, cause, self._key)
        if response is not None:  # The stream had begun.
            error.billed = True
        # A call in flight beside this one may have met the same rejection first.
        elif error.fault == "rejected" and (
            dialect != self._dialect
            or self._adapt(error.message.partition(": ")[2], observer, limit)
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

    def _arguments(self, request: Request, limit: int, stream: bool) -> dict[str, Any]:
        arguments = self._dialect.arguments(request, limit, stream)
        if self._vendor in _OLLAMA:
            # Ollama drops what does not fit its small default window, and does not say so. Each
            # new size reloads the model, so the size only doubles.
            needed = estimate_tokens(request.system + request.user) * 3 // 2 + limit
            while self._ollama_window < needed and not self.model.window:
                self._ollama_window *= 2
            arguments["num_ctx"] = self._ollama_window
        return arguments | {
            "model": self.model.id,
            "api_base": self._api_base,
            "api_key": self._key,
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
        self._thinks |= cut_off and draft.thought  # The next try gets room to think.
        filtered = "The provider's filter stopped it." if draft.finish == "content_filter" else ""
        usage, refusal = self._usage(request, draft), draft.refusal or filtered
        return Reply(draft.text, usage, cut_off, refusal, draft.is_metered)

    def _usage(self, request: Request, draft: _Draft) -> Usage:
        usage = draft.usage
        if not draft.is_metered:
            read, written = (
                estimate_tokens(request.system + request.user),
                estimate_tokens(draft.text),
            )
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

    def _adapt(self, complaint: str, observer: Observer, sent: int = 0) -> bool:
        if change := self._dialect.adapted(complaint, sent):
            self._dialect, loss = change
            observer.notice(f"{self.model.id} {loss}.")
        return change is not None

    def _takes(self, **parameter: float) -> bool:
        try:
            litellm.get_optional_params(self._name, custom_llm_provider=self._vendor, **parameter)
        except litellm.UnsupportedParamsError:
            return False
        return True

    def _own_key(self) -> str | None:
        """Where a provider speaks OpenAI's API, litellm falls back on OpenAI's key and address."""
        listed = import_module("litellm.llms.openai_like.json_loader").JSONProviderRegistry
        if not (self._vendor in litellm.openai_compatible_providers or listed.exists(self._vendor)):
            return None
        try:
            _, _, key, endpoint = litellm.get_llm_provider(
                self.model.id, api_base=self.model.api_base
            )
        except litellm.BadRequestError as error:
            reason = failures.explain(self.model.id, error, None).message
            raise InputError(reason, "Check that provider's settings.") from None
        if not endpoint:  # Some of litellm's providers read these, and others go to OpenAI.
            self._api_base = os.environ.get("OPENAI_BASE_URL") or os.environ.get("OPENAI_API_BASE")
            if not self._api_base:
                remedy = "Give one with --api-base, or in an alias."
                raise InputError(f"{self.model.id} has no endpoint.", remedy)
        return str(key or _NO_KEY)

    def _missing_variables(self) -> list[str]:
        if self._vendor in _OLLAMA or self._vendor.startswith(_CLOUDS):
            return []
        report = litellm.validate_environment(self.model.id, api_base=self.model.api_base)
        missing = [] if report["keys_in_environment"] else report["missing_keys"]
        return [name for name in missing if not name.endswith("_VERSION")]


def route(model: str) -> tuple[str, str]:
    """The model's name at its provider, and that provider."""
    prefix, _, name = model.partition("/")
    providers = [provider.value for provider in litellm.LlmProviders]
    if name and prefix in providers:
        return name, prefix
    try:
        name, provider, _, _ = litellm.get_llm_provider(model)
    except litellm.BadRequestError:
        nearest = suggest(prefix, providers) if name else ""
        raise InputError(
            f'"{model}" names no known provider or alias.',
            nearest
            if nearest.endswith("?")
            else f"Write provider/model. For an OpenAI-compatible server, use openai/{model} with "
            "--api-base.",
        ) from None
    return name, provider


def _rates(facts: dict[str, Any]) -> Iterator[tuple[str, int, float]]:
    """Each price in a row: its side, the size of prompt above which it holds, and its amount."""
    for key, rate in facts.items():
        if match := _RATE.fullmatch(key):
            yield "output" if "output" in key else "input", 1000 * int(match[2] or 0), rate or 0.0


def _facts(name: str, provider: str) -> dict[str, Any]:
    """The model's row in litellm's table. `get_model_info` would price an unknown one at zero."""
    if row := litellm.model_cost.get(f"{provider}/{name}"):
        return dict(row)
    row = litellm.model_cost.get(name, {})
    return dict(row) if row.get("litellm_provider", "").startswith(provider) else {}
