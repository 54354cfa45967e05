"""Reads and changes config.yml."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec
from ruamel.yaml.comments import CommentedMap

from moollm_committee.errors import InputError, suggest
from moollm_committee.specs.config import Config, config_folder
from moollm_committee.specs.yaml.definitions import CONFIG
from moollm_committee.specs.yaml.documents import MAX_BYTES, Document, Location, read_text
from moollm_committee.specs.yaml.editing import parse_for_editing, put, save, to_text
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
    for name, server in keys.get("tools", {}).items():
        if ("run" in server) == ("url" in server):
            fix = "Give run, for a program to start, or url, and not both."
            document.report(("tools", name), f'it is not clear how to reach "{name}".', fix)
        if not all(isinstance(it, str) and it.isidentifier() for it in server.get("env", ())):
            fix = "Write their names alone, as in env: [SEARCH_KEY], and set them in your shell."
            document.report(("tools", name, "env"), "env cannot hold the values of variables.", fix)
    document.raise_problems()
    return msgspec.convert(keys, Config)


def change_config(changes: Mapping[tuple[str, ...], Any]) -> None:
    """Sets the value at each path of keys, or removes it if it is None. Comments are kept."""
    path = config_path()
    load_config()  # A faulty file is reported, not rewritten.
    data = parse_for_editing(read_text(path, MAX_BYTES) if path.exists() else "", str(path))
    for (*tables, key), value in changes.items():
        holder = data
        for table in tables:
            if holder.get(table) is None:
                holder[table] = CommentedMap()
            holder = holder[table]
        if value is None:
            if holder.pop(key, None) is None:
                raise InputError(f'"{key}" is not set.', suggest(key, holder))
        elif tables:
            put(holder, key, value)
        else:
            holder[key] = value
    text = to_text(data)
    read_config(Document(str(path), text))
    save(path, text)


def seat_key(seat: str, config: Config) -> str:
    """A seat's name as the file already spells it, so that it is not listed twice."""
    return next((key for key in config.seats if identifier(key) == identifier(seat)), seat)


def _check_params(document: Document, params: dict[str, Any], at: Location) -> None:
    for name in params:
        for pattern, fix in _NOT_PARAMS.items():
            if re.fullmatch(pattern, identifier(name).replace("_", "")):
                document.report((*at, name), f'"{name}" cannot be one of the params.', fix)
    if isinstance(inner := params.get("extra_body"), dict):
        _check_params(document, inner, (*at, "extra_body"))
