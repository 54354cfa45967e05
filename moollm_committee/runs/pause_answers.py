"""Reads a person's answer to a pause."""

from collections.abc import Mapping
from typing import Any

from moollm_committee.engine.replies import conform
from moollm_committee.engine.schemas import describe
from moollm_committee.errors import InputError, ReplyError, suggest
from moollm_committee.messages import Schema
from moollm_committee.text import identifier


def checked_answer(given: Mapping[str, Any], schema: Schema) -> dict[str, Any]:
    """Typed text is read as its field's type. Optional text and lists may be left out."""
    fields = schema["properties"]
    names = {identifier(name): name for name in fields}
    answer = {name: blank for name in fields if (blank := _blank(fields[name])) is not None}
    for written, value in given.items():
        if (name := names.get(identifier(written))) is None:
            raise InputError(f'The pause asks for no "{written}".', suggest(written, fields))
        is_one_item = fields[name]["type"] == "array" and not isinstance(value, list)
        answer[name] = [value] if is_one_item else value
    try:
        return conform(answer, schema)
    except ReplyError as error:
        remedy = f"Answer with KEY=VALUE for each of:\n{describe(schema)}"
        raise InputError(f"That answer does not fit ({error.message}).", remedy) from error


def _blank(field: Schema) -> Any:
    if field["type"] == "array":
        return []
    return "" if field["type"] == "string" and not field.keys() & {"enum", "minLength"} else None
