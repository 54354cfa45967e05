"""Finds the key and the address for a hosted model, so that litellm is left to guess neither."""

import os
from importlib import import_module
from typing import NamedTuple

from moollm_committee.errors import InputError
from moollm_committee.models import failures
from moollm_committee.models.backend import Model
from moollm_committee.models.hosted.litellm_facts import OLLAMA, litellm, speaks_openai

# These also find credentials in files and roles, so an empty environment proves nothing.
_CLOUDS = ("bedrock", "sagemaker", "vertex_ai")
_NO_KEY = "none"  # A self-hosted server needs no key, but the client library insists on one.
_AZURE_ENDPOINTS = {
    "azure": "AZURE_API_BASE",
    "azure_text": "AZURE_API_BASE",
    "azure_ai": "AZURE_AI_API_BASE",
}
_AZURE_KEYS = ("AZURE_API_KEY", "AZURE_OPENAI_API_KEY")


class Credentials(NamedTuple):
    api_key: str | None  # None where litellm reads the provider's own variables.
    api_base: str | None


def credentials(model: Model, provider: str) -> Credentials:
    """Raises InputError if the environment lacks something."""
    if model.keyless:
        if provider.startswith(_CLOUDS):  # These sign in whatever key they are given.
            message = f"{model.id} would send your cloud credentials to --api-base."
            raise InputError(message, f"If you mean that, add --model {model.id}.")
        return Credentials(_NO_KEY, model.api_base)
    if provider.startswith("vertex_ai"):
        _check_vertex_sdk(model)
    variable = _AZURE_ENDPOINTS.get(provider)
    if variable and not (model.api_base or os.environ.get(variable)):
        raise InputError(
            f"{model.id} has no endpoint.",
            f"Set {variable} to your Azure resource's URL, or give it with --api-base.",
        )
    if model.api_key_env:
        if not (key := os.environ.get(model.api_key_env, "").strip()):
            raise _lacking(model, [model.api_key_env])
        return Credentials(key, model.api_base)
    if provider == "openai" and (api_base := model.api_base or _base_from_environment()):
        return Credentials(os.environ.get("OPENAI_API_KEY") or _NO_KEY, api_base)
    if missing := _missing_variables(model, provider):
        raise _lacking(model, missing)
    return _own(model) if speaks_openai(provider) else Credentials(None, model.api_base)


def _own(model: Model) -> Credentials:
    """Left to itself, litellm falls back on OpenAI's key and address."""
    try:
        _, _, key, endpoint = litellm.get_llm_provider(model.id, api_base=model.api_base)
    except litellm.BadRequestError as error:
        reason = failures.explain(model.id, error).message
        raise InputError(reason, "Check that provider's settings.") from None
    if endpoint:
        return Credentials(str(key or _NO_KEY), model.api_base)
    # Some of litellm's providers read OpenAI's variables, and others go to OpenAI.
    if api_base := _base_from_environment():
        return Credentials(str(key or _NO_KEY), api_base)
    raise InputError(f"{model.id} has no endpoint.", "Give one with --api-base, or in an alias.")


def _base_from_environment() -> str | None:
    for variable in ("OPENAI_BASE_URL", "OPENAI_API_BASE"):
        if url := os.environ.get(variable, "").strip():
            if not url.lower().startswith(("http://", "https://")):
                message = f"{variable} is not an http or https URL."
                raise InputError(message, "Write it like http://localhost:8000/v1.")
            return url
    return None


def _check_vertex_sdk(model: Model) -> None:
    """Every model there needs Google's library to sign in, and a few need its whole SDK."""
    route = import_module("litellm.llms.vertex_ai.common_utils").get_vertex_ai_model_route
    needs_all = route(model.name or model.id).name in ("GEMMA", "MODEL_GARDEN")
    try:
        import_module("vertexai" if needs_all else "google.auth")
    except ImportError:
        raise InputError(
            f"{model.id} needs Google Cloud's SDK, which is not installed.",
            "Run pip install google-cloud-aiplatform, or use gemini/<model> with GEMINI_API_KEY.",
        ) from None


def _missing_variables(model: Model, provider: str) -> list[str]:
    if provider in OLLAMA or provider.startswith(_CLOUDS):
        return []
    if provider == "azure":  # litellm would name all of Azure's variables if any one were unset.
        return [] if any(map(os.environ.get, _AZURE_KEYS)) else ["AZURE_API_KEY"]
    report = litellm.validate_environment(model.id, api_base=model.api_base)
    missing = [] if report["keys_in_environment"] else report["missing_keys"]
    return [name for name in missing if not os.environ.get(name)]


def _lacking(model: Model, variables: list[str]) -> InputError:
    joint = " or " if all(name.endswith("_API_KEY") for name in variables) else " and "
    return InputError(
        f"{model.id} needs {joint.join(variables)} in the environment.",
        "Set that, or choose another model. --model local needs no key.",
    )
