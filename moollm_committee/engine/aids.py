"""What a small model is given to keep it on course.

Each aid is a key of the reply's schema:

- `x-lead` gives a string's first words.
- `x-says`, on an enum, maps each value to the words that replace `<choice>` in a later `x-lead`.
- `x-alone`, on a boolean, is a question to put by itself, with the material and no other answer.
- `x-apart`, on a boolean, says that its description holds all that is needed to answer it. That is
  put by itself, without the material.
- `x-quoted` says that a string is copied from the file that the field before it names. That file's
  heading ends in ": " and its name.

A back end that fills in blanks holds the model to them all. To any other, the leads are hints.
A capable model is shown none of them.
"""

from collections.abc import Callable, Iterator

from moollm_committee.engine.schemas import kind_in_words
from moollm_committee.messages import Schema
from moollm_committee.text import slug

SENTENCES = 2  # For a text of no stated length. One inside a list gets a single sentence.
ITEMS = 3  # A small model fills a list to its limit, and soon only repeats itself.

_AIDS = ("x-lead", "x-says", "x-alone", "x-apart", "x-quoted")


def suited(schema: Schema, small: bool) -> Schema:
    return shortened(schema) if small else without_aids(schema)


def without_aids(schema: Schema) -> Schema:
    return _each(schema, lambda field: {k: v for k, v in field.items() if k not in _AIDS})


def shortened(schema: Schema) -> Schema:
    """With a bound on every text and every list."""
    return _bounded(_each(schema, _short), SENTENCES)


def form_for_blanks(schema: Schema) -> str:
    """A model that only fills in blanks is told only what they cannot show it."""
    fields = schema["properties"].items()
    bounded = ((name, it) for name, it in fields if it.keys() & {"x-sentences", "maximum"})
    limits = "; ".join(f"{name}: {kind_in_words(field)}" for name, field in bounded)
    return "\n".join(dict.fromkeys(filter(None, [limits, *_meanings(schema, "")])))


def _short(field: Schema) -> Schema:
    if "items" not in field:
        return field
    fewest, enough = field.get("minItems", 0), len(field["items"].get("enum", ())) or ITEMS
    if field["items"].get("x-sentences") == 0:  # Names, as on a ballot, must all have room.
        enough = field.get("maxItems", enough)
    most = max(fewest, min(enough, field.get("maxItems", enough)))
    return field | {"items": _bounded(field["items"], 1), "minItems": fewest, "maxItems": most}


def _bounded(schema: Schema, sentences: int) -> Schema:
    def bound(field: Schema) -> Schema:
        is_text = field.get("type") == "string" and "enum" not in field
        return (
            {"x-sentences": 0 if "x-quoted" in field else sentences} | field if is_text else field
        )

    return _each(schema, bound)


def _each(schema: Schema, change: Callable[[Schema], Schema]) -> Schema:
    if "items" in schema:
        schema = schema | {"items": _each(schema["items"], change)}
    if fields := schema.get("properties"):
        schema = schema | {"properties": {name: _each(it, change) for name, it in fields.items()}}
    return change(schema)


def _meanings(schema: Schema, name: str) -> Iterator[str]:
    if "x-apart" in schema:
        return
    if "description" in schema and slug(schema["description"], "_", limit=999) != name:
        yield f"{name}: {schema['description']}"
    if "items" in schema:
        yield from _meanings(schema["items"], name)
    for key, field in schema.get("properties", {}).items():
        yield from _meanings(field, key)
