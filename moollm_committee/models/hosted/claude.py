"""Where Claude's API differs from what litellm would send."""

from typing import Any

from moollm_committee.models.hosted.litellm_facts import litellm

_HOSTS = ("anthropic", "bedrock", "vertex_ai", "azure_ai", "openrouter")
_SENT_OUTPUT_FORMAT = ("anthropic", "azure_ai")  # For the other hosts, litellm is up to date.


def is_claude(name: str, provider: str) -> bool:
    return provider in _HOSTS and "claude" in name


def with_output_config(arguments: dict[str, Any], name: str, provider: str) -> dict[str, Any]:
    """Moves the schema to `output_config.format`, from the deprecated `output_format`."""
    if provider not in _SENT_OUTPUT_FORMAT:
        return arguments
    asked = {key: arguments.get(key) for key in ("response_format", "reasoning_effort")}
    native = litellm.get_optional_params(name, custom_llm_provider=provider, **asked)
    if "output_format" not in native:  # There is no schema, or an older model takes it as a tool.
        return arguments
    # This replaces the `output_config` that litellm makes, so it must carry the effort too.
    config = native.get("output_config", {}) | arguments.get("output_config", {})
    config["format"] = native["output_format"]
    return arguments | {"response_format": None, "output_config": config}
