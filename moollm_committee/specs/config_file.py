"""Reads config.yml."""

import re
from pathlib import Path
from typing import Any

import msgspec

from moollm_committee.specs.config import Config, config_folder
from moollm_committee.specs.yaml.definitions import CONFIG
from moollm_committee.specs.yaml.documents import Document, Location
from moollm_committee.specs.yaml.validation import checked
from moollm_committee.text import identifier

# A parameter must not move a key, change what is asked, or spend more than a cap has reserved.
# Providers spell these in many ways, so a name is matched in lower case with no underscores.
_NOT_PARAMS = {
    "model|customllmprovider|apibase|baseurl|apikey": (
        "Give it as the alias's model, api_base or api_key_env."
    ),
    r"max\w*(tokens?|length|len)|n(um)?predict": "Give it as the alias's max_tokens.",
    "numctx": "Give it as the alias's window.",
    "reasoningeffort": "Give it as the alias's effort.",
    "options|generationconfig|inferenceconfig": "Give each of its keys as a param of its own.",
    r"messages|prompt|contents|tools|responseformat|stream|timeout|\w*fallback\w*|\w+retries"
    "|n|bestof|candidatecount|numreturnsequences": "Remove it. Each call sets that for itself.",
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
    for name in params:
        for pattern, fix in _NOT_PARAMS.items():
            if re.fullmatch(pattern, identifier(name).replace("_", "")):
                document.report((*at, name), f'"{name}" cannot be one of the params.', fix)
    if isinstance(inner := params.get("extra_body"), dict):
        _check_params(document, inner, (*at, "extra_body"))
