"""The small language in which a step says what it returns."""

import re
from collections.abc import Iterator
from typing import Any, Literal

import msgspec
from msgspec import Struct

from moollm_committee.errors import suggest
from moollm_committee.specs.yaml.documents import Document, Location

MAX_ITEMS = 50
VOTE_FIELDS = ("choice", "stance")  # What a position or a choice becomes in the record.

_FIELD = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,63}")
_RANGE = re.compile(r"(-?\d{1,9}(?:\.\d+)?)\s*\.\.\s*(-?\d{1,9}(?:\.\d+)?)", re.ASCII)
_SENTENCES = re.compile(r"([1-9]\d?) sentences?", re.ASCII)


class Shape(Struct, frozen=True, omit_defaults=True):
    kind: Literal[
        "text", "bool", "integer", "number", "enum", "position", "choice",
        "citation", "location", "list", "object",
    ]  # fmt: skip
    about: str = ""
    sentences: int | None = None  # For text. 0 is a phrase, and None sets no bound.
    optional: bool = False  # Text that may be empty.
    low: float | None = None  # The bounds of a number, or of a list's length.
    high: float | None = None
    choices: tuple[str, ...] = ()
    # An expression for the choices, or for what a list's items are about.
    source: str | None = None
    item: "Shape | None" = None
    fields: "dict[str, Shape]" = {}

    @property
    def is_vote(self) -> bool:
        return self.kind in ("position", "choice")

    def parts(self) -> Iterator["Shape"]:
        yield self
        for part in [self.item] if self.item else self.fields.values():
            yield from part.parts()

    @property
    def may_be_empty(self) -> bool:
        return self.optional or (self.kind == "list" and self.low == 0)

    def fits(self, other: "Shape", at_top: bool = True) -> bool:
        """Whether every reply of this shape has the other. Lengths of text bind nobody."""
        same = ("kind", "optional", "choices", "source")
        if any(getattr(self, key) != getattr(other, key) for key in same):
            return False
        if other.low is not None and other.high is not None:
            ends = self.low, self.high
            if not all(end is not None and other.low <= end <= other.high for end in ends):
                return False
        if self.item and other.item:
            return self.item.fits(other.item, at_top=False)
        spare = {n for n, it in other.fields.items() if it.optional or (at_top and it.may_be_empty)}
        needed = other.fields.keys() - spare
        return needed <= self.fields.keys() <= other.fields.keys() and all(
            field.fits(other.fields[name], at_top=False) for name, field in self.fields.items()
        )

    def prose(self) -> Iterator[str]:
        """The names of the fields that hold text. One inside another is `outer.inner`."""
        for name, field in self.fields.items():
            inner = field.item or field
            yield from [name] if inner.kind == "text" else (f"{name}.{it}" for it in inner.prose())


_WORDS = {
    "text": Shape("text"),
    "optional text": Shape("text", optional=True),
    "sentence": Shape("text", sentences=1),
    "phrase": Shape("text", sentences=0),
    "bool": Shape("bool"),
    "integer": Shape("integer"),
    "number": Shape("number"),
    "position": Shape("position"),
    "choice": Shape("choice"),
    "citation": Shape("citation"),
    "location": Shape("location"),
}


def read_returns(document: Document, fields: dict[str, Any], at: Location) -> Shape:
    shape = _shape(document, fields, at)
    votes = [name for name, field in shape.fields.items() if field.is_vote]
    if sum(part.is_vote for part in shape.parts()) > min(1, len(votes)):
        fix = 'Keep one, as a field of the reply itself. Use "one of options" for the others.'
        document.report(at, "a reply holds one position or choice at most.", fix)
    reserved = {"by", "to", *(VOTE_FIELDS if votes else ())} - set(votes)
    for name in reserved & shape.fields.keys():
        document.report((*at, name), f'the engine adds the field "{name}".', "Use another name.")
    return shape


def bounds(written: object) -> tuple[float, float] | None:
    """`3` or `2..9` as a pair."""
    match = _RANGE.fullmatch(str(written).strip()) or _RANGE.fullmatch(f"{written}..{written}")
    if not match or float(match[1]) > float(match[2]):
        return None
    return float(match[1]), float(match[2])


def _shape(document: Document, written: Any, at: Location) -> Shape:
    if isinstance(written, dict) and written:
        for name in written:
            if not _FIELD.fullmatch(name):
                fix = "Use ASCII letters, digits and underscores, and quote a shape with a comma."
                document.report((*at, name), f'"{name}" cannot name a field.', fix)
        fields = {name: _shape(document, field, (*at, name)) for name, field in written.items()}
        return Shape("object", fields=fields)
    if isinstance(written, list):
        return _list(document, written, at)
    words, _, about = (part.strip() for part in str(written).partition(" -- "))
    if shape := _scalar(words):
        return msgspec.structs.replace(shape, about=about)
    known = [*_WORDS, "2 sentences", "1..5", "a | b", "one of EXPRESSION"]
    document.report(at, f'"{words}" is not a shape.', suggest(words, known))
    return Shape("text")


def _list(document: Document, written: list[Any], at: Location) -> Shape:
    if len(written) == 2 and str(written[1]).startswith("each "):
        item = _shape(document, written[0], (*at, 0))
        return Shape("list", item=item, source=str(written[1]).removeprefix("each "))
    length = bounds(written[1]) if len(written) == 2 else None
    if len(written) != 1 and not (length and 0 <= length[0] <= length[1] <= MAX_ITEMS):
        fix = f"Write [text], [text, 1..3] (up to {MAX_ITEMS}) or [text, each EXPRESSION]."
        document.report(at, "a list takes one shape and an optional length.", fix)
        return Shape("list", item=Shape("text"))
    low, high = length or (None, None)
    return Shape("list", item=_shape(document, written[0], (*at, 0)), low=low, high=high)


def _scalar(words: str) -> Shape | None:
    if words in _WORDS:
        return _WORDS[words]
    if words.startswith("one of "):
        return Shape("enum", source=words.removeprefix("one of "))
    if match := _SENTENCES.fullmatch(words):
        return Shape("text", sentences=int(match[1]))
    if ".." in words and (pair := bounds(words)):
        kind: Any = "number" if "." in words.replace("..", "") else "integer"
        return Shape(kind, low=pair[0], high=pair[1])
    choices = tuple(dict.fromkeys(choice.strip() for choice in words.split("|")))
    return Shape("enum", choices=choices) if len(choices) > 1 and all(choices) else None
