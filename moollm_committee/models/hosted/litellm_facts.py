"""litellm itself: importing it quietly, and asking what it knows of a model."""

import gc
import logging
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib import import_module
from typing import Any

from moollm_committee.errors import InputError, suggest

OLLAMA = ("ollama", "ollama_chat")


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
        for name in ("litellm._service_logger", "litellm.llms.github_copilot.per_user_auth"):
            with suppress(ImportError):  # Another release may not have it.
                import_module(name)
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


def facts(name: str, provider: str) -> dict[str, Any]:
    """The model's row in litellm's table. `get_model_info` would price an unknown one at zero."""
    if row := litellm.model_cost.get(f"{provider}/{name}"):
        return dict(row)
    row = litellm.model_cost.get(name, {})
    return dict(row) if row.get("litellm_provider", "").startswith(provider) else {}


@cache
def takes(name: str, provider: str, **parameters: object) -> bool:
    """Whether litellm would send these together. Those that are None are left out."""
    try:
        litellm.get_optional_params(name, custom_llm_provider=provider, **parameters)
    except (litellm.BadRequestError, ValueError):
        return False
    return True


def speaks_openai(provider: str) -> bool:
    """Whether another provider's API is a copy of OpenAI's."""
    listed = import_module("litellm.llms.openai_like.json_loader").JSONProviderRegistry
    return provider in litellm.openai_compatible_providers or bool(listed.exists(provider))
