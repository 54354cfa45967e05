"""From a step's shape to the schema that is sent, and from a valid reply to the recorded value."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from moollm_committee.engine.citing import Citable
from moollm_committee.messages import Schema
from moollm_committee.plain_text import outline
from moollm_committee.rules import votes
from moollm_committee.specs.protocols.shapes import Shape

_TYPICAL_ITEMS = 3
_SENTENCE_TOKENS = 28
_TEXT_TOKENS, _LISTED_TEXT_TOKENS = 170, 50  # Where no length is stated.


@dataclass(frozen=True)
class SchemaBuilder:
    """What a shape depends on: the ballot, the files, and the values of `one of` expressions."""

    options: Sequence[str]
    citable: Citable
    choices: Callable[[str], Any]
    small: bool = False

    def schema(self, shape: Shape) -> Schema | None:
        """None if nothing could be filled in, as for a citation when no file is attached."""
        schema = self._bare(shape)
        return schema and schema | ({"description": shape.about} if shape.about else {})

    def recorded(self, shape: Shape, value: Any) -> Any:
        """A vote becomes its choice and stance, and a citation is looked up in its file."""
        if value is None:
            return [] if shape.kind == "list" else "" if shape.optional else None
        if shape.kind == "citation":
            return self.citable.check(value["file"], value["quote"])
        if shape.kind == "location":
            return self.citable.pinpoint(value["file"], value["quote"], value.get("line"))
        if shape.item:
            items = [self.recorded(shape.item, item) for item in value]
            if shape.source and shape.item.kind == "object":
                subjects = votes.as_list(self.choices(shape.source))
                return [{"about": it, **item} for it, item in zip(subjects, items, strict=True)]
            return items
        if shape.kind != "object":
            return value
        fields: dict[str, Any] = {}
        for name, field in shape.fields.items():
            if field.is_vote:
                fields |= {"_type": "position", **self._votes(field)[value[name]]._asdict()}
            else:
                fields[name] = self.recorded(field, value.get(name))
        return fields

    def _votes(self, shape: Shape) -> dict[str, votes.Position]:
        listed = votes.positions if shape.kind == "position" else votes.choices
        return listed(votes.ballot(self.options))

    def _list(self, shape: Shape) -> Schema | None:
        assert shape.item
        item = self.schema(shape.item)
        # An item that must point at something cannot exist when there is nothing to point at.
        pointers = (name for name, field in shape.item.fields.items() if field.kind == "enum")
        if not item or any(name not in item["properties"] for name in pointers):
            return None
        if not shape.source:
            return {"type": "array", "items": item, **_bounds(shape, "minItems", "maxItems")}
        subjects = votes.as_list(self.choices(shape.source))
        listed = " ".join(f"({n}) {_quoted(outline(it))}" for n, it in enumerate(subjects, 1))
        about = f"one for each of these, in order: {listed}"
        length = {"minItems": len(subjects), "maxItems": len(subjects), "description": about}
        return {"type": "array", "items": item, **length} if subjects else None

    def _quotation(self, with_line: bool) -> Schema | None:
        if not (file := self.citable.file_schema(self.small)):
            return None
        quote = {"type": "string", "x-quoted": True, "description": "copied exactly from the file"}
        line = {"line": {"type": "integer", "description": "where the quote begins"}}
        schema = closed({"file": file, "quote": quote} | (line if with_line else {}))
        return schema | {"required": ["file", "quote"]}

    def _bare(self, shape: Shape) -> Schema | None:
        match shape.kind:
            case "text":
                bound = {} if shape.sentences is None else {"x-sentences": shape.sentences}
                return {"type": "string", **bound, **({} if shape.optional else {"minLength": 1})}
            case "bool":
                return {"type": "boolean"}
            case "integer" | "number":
                return {"type": shape.kind, **_bounds(shape, "minimum", "maximum")}
            case "enum":
                choices = shape.choices or votes.as_list(self.choices(shape.source or ""))
                return enum(list(dict.fromkeys(map(str, choices))))
            case "position" | "choice":
                says = {label: _spoken(vote) for label, vote in self._votes(shape).items()}
                return {"type": "string", "enum": list(says), "x-says": says}
            case "citation" | "location":
                return self._quotation(with_line=shape.kind == "location" and not self.small)
            case "list":
                return self._list(shape)
        fields = {name: self.schema(field) for name, field in shape.fields.items()}
        asked = {name: schema for name, schema in fields.items() if schema}
        return closed(asked) | {"required": [it for it in asked if not shape.fields[it].optional]}


def closed(properties: dict[str, Schema]) -> Schema:
    """An object as providers' strict modes want it: every key required, and no other."""
    required = list(properties)
    return {
        "type": "object",
        "properties": properties,
        "required": required,
        "additionalProperties": False,
    }


def inside(schema: Schema, path: str) -> Schema | None:
    """The field at a dotted path or, if that is a list, its items. None if it was left out."""
    for name in path.split("."):
        if not (field := schema["properties"].get(name)):
            return None
        schema = field.get("items", field)
    return schema


def enum(choices: list[str]) -> Schema | None:
    return {"type": "string", "enum": choices} if choices else None


def describe(schema: Schema) -> str:
    """An object's fields in words."""
    lines = []
    for name, field in schema["properties"].items():
        inner = field.get("items", field)
        lead = inner.get("x-lead", "").replace("<choice>", "...")
        notes = [
            kind_in_words(field),
            inner.get("description"),
            lead and f"it might begin {_quoted(lead)}",
        ]
        notes.insert(0, field.get("description") if field is not inner else None)
        lines.append(f'- "{name}": {"; ".join(filter(None, notes))}')
        if inner["type"] == "object":
            lines += (f"  {line}" for line in describe(inner).splitlines())
    return "\n".join(lines)


def as_json(schema: Schema) -> str:
    """The schema for a prompt to end with. A length that a protocol asks for is put in words."""

    def plain(field: Schema) -> Schema:
        kept = {k: v for k, v in field.items() if k not in ("x-sentences", "additionalProperties")}
        if "x-sentences" in field:
            notes = field.get("description"), kind_in_words(field)
            kept["description"] = "; ".join(filter(None, notes))
        if "items" in field:
            kept["items"] = plain(field["items"])
        if "properties" in field:
            kept["properties"] = {name: plain(it) for name, it in field["properties"].items()}
        return kept

    # A backtick can only be inside a string, where its escape cannot close the fence.
    text = json.dumps(plain(schema), ensure_ascii=False, separators=(",", ":"))
    return "```json\n{}\n```".format(text.replace("`", "\\u0060"))


def typical_tokens(schema: Schema, text: int = _TEXT_TOKENS) -> int:
    """About how long a reply is, for estimates."""
    if schema["type"] == "object":
        fields = schema["properties"].items()
        return sum(len(name) // 4 + 3 + typical_tokens(field, text) for name, field in fields)
    if schema["type"] == "array":
        items = max(schema.get("minItems", 0), min(_TYPICAL_ITEMS, schema.get("maxItems", 99)))
        return int(items * typical_tokens(schema["items"], _LISTED_TEXT_TOKENS))
    if schema["type"] != "string" or "enum" in schema:
        return 5
    return (
        int(_SENTENCE_TOKENS * (schema["x-sentences"] or 0.5)) if "x-sentences" in schema else text
    )


def kind_in_words(schema: Schema) -> str:
    if "enum" in schema:
        return "one of " + ", ".join(map(_quoted, schema["enum"]))
    match schema["type"]:
        case "array":
            ends = (str(schema[key]) for key in ("minItems", "maxItems") if key in schema)
            length = "".join(f"{end} to " for end in dict.fromkeys(ends)).removesuffix("to ")
            return f"a list of {length}items, each {kind_in_words(schema['items'])}"
        case "integer" | "number":
            span = (
                f" from {schema['minimum']} to {schema['maximum']}" if "maximum" in schema else ""
            )
            return f"a {'whole ' * (schema['type'] == 'integer')}number{span}"
        case "string":
            words = {None: "text", 0: "a few words", 1: "one sentence"}
            return words.get(n := schema.get("x-sentences"), f"up to {n} sentences")
    return "true or false" if schema["type"] == "boolean" else "an object with"


def _bounds(shape: Shape, low: str, high: str) -> dict[str, float]:
    if shape.low is None or shape.high is None:
        return {}
    number = float if shape.kind == "number" else int
    return {low: number(shape.low), high: number(shape.high)}


def _spoken(vote: votes.Position) -> str:
    """What follows "I vote" in a lead-in."""
    if vote.choice == votes.ABSTAIN:
        return "to wait" if vote.stance == "defer" else "to get the missing facts first"
    choice = vote.choice if vote.choice in votes.MOTION else f"for {vote.choice}"
    return f"{choice}, on conditions" if vote.stance == "conditional" else choice


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
