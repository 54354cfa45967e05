"""Reads config.yml."""

from pathlib import Path
from typing import Any

import msgspec

from moollm_committee.specs.config import Config, config_folder
from moollm_committee.specs.yaml.definitions import CONFIG
from moollm_committee.specs.yaml.documents import Document, Location
from moollm_committee.specs.yaml.validation import checked

# A parameter must not move a key, change what is asked, or spend more than a cap has reserved.
_NOT_PARAMS = {
    "Give it as the alias's model, api_base or api_key_env.": (
        *("model", "custom_llm_provider", "api_base", "base_url", "api_key"),
    ),
    "Give it as the alias's max_tokens.": (
        *("max_tokens", "max_completion_tokens", "max_output_tokens", "num_predict", "n_predict"),
    ),
    "Give it as the alias's window.": ("num_ctx",),
    "Give it as the alias's effort.": ("reasoning_effort",),
    "Remove it. Each call sets that for itself.": (
        *("messages", "prompt", "tools", "response_format", "stream", "timeout", "n", "best_of"),
        *("fallbacks", "context_window_fallback_dict", "max_retries", "num_retries"),
    ),
}


def config_path() -> Path:
    other = config_folder() / "config.yaml"
    usual = other.with_suffix(".yml")
    return other if other.is_file() and not usual.is_file() else usual


def load_config() -> Config:
    path = config_path()
    return read_config(Document.read(path)) if path.is_file() else Config()


def read_config(document: Document) -> Config:
    keys = checked(document, document.data or {}, CONFIG)
    for name, alias in keys.get("aliases", {}).items():
        _check_params(document, alias.get("params", {}), ("aliases", name, "params"))
    document.raise_problems()
    return msgspec.convert(keys, Config)


def _check_params(document: Document, params: dict[str, Any], at: Location) -> None:
    for fix, names in _NOT_PARAMS.items():
        for name in params.keys() & names:
            document.report((*at, name), f'"{name}" cannot be one of the params.', fix)
    if isinstance(inner := params.get("extra_body"), dict):
        _check_params(document, inner, (*at, "extra_body"))
