"""Deterministic replies that fit a schema."""

import hashlib
import re
from typing import Any

from moollm_committee.messages import Schema

_WORDS = (
    "amber basil cedar delta ember fable grove harbor iris jade kelp lunar maple north onyx pearl "
    "quill river slate tulip umber vale willow xenon yarrow zinc atlas birch coral dune elm fern"
)


def fill(schema: Schema, prompt: str = "", path: str = "") -> Any:
    """The first enum value, true, the maximum, at least one item, or a sentence of its own."""
    if "enum" in schema:
        return schema["enum"][0]
    match schema.get("type"):
        case "object":
            fields = schema.get("properties", {}).items()
            return {name: fill(field, prompt, f"{path}/{name}") for name, field in fields}
        case "array":
            count = min(max(1, _fewest(schema)), schema.get("maxItems", 1000))
            return [fill(schema["items"], prompt, f"{path}/{n}") for n in range(count)]
        case "boolean":
            return True
        case "integer" | "number":
            return schema.get("maximum", schema.get("minimum", 1))
    return _sentence(f"{path} {prompt}")


def fill_around(given: Any, schema: Schema, prompt: str, path: str = "") -> Any:
    """`given`, with what it leaves out filled in and the keys that the schema lacks dropped."""
    if isinstance(given, dict) and "properties" in schema:
        return {
            name: fill_around(given[name], field, prompt, f"{path}/{name}")
            if name in given
            else fill(field, prompt, f"{path}/{name}")
            for name, field in schema["properties"].items()
        }
    if isinstance(given, list) and "items" in schema:
        return [fill_around(v, schema["items"], prompt, f"{path}/{n}") for n, v in enumerate(given)]
    return given


def prose(size: int, seed: str = "") -> str:
    """So many bytes of sentences, none of which is likely to come twice."""
    return " ".join(_sentence(f"{seed} {n}") for n in range(size // 30 + 1))[:size]


def _sentence(seed: str) -> str:
    digest = hashlib.sha256(seed.encode(errors="replace")).digest()
    words = _WORDS.split()
    return " ".join(words[byte % len(words)] for byte in digest[:7]).capitalize() + "."


def _fewest(schema: Schema) -> int:
    """Anthropic rejects most values of `minItems`, so litellm puts it in words."""
    stated = re.search(r"minimum number of items: (\d+)", schema.get("description", ""))
    return int(stated[1]) if stated else schema.get("minItems", 1)
