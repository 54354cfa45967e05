"""Writes a reply's JSON for a small model, which fills in only the blanks.

Text that is forced through a grammar comes out in odd tokens, which derail the model, and at the
speed of writing. Put into the prompt, it has its usual tokens and goes at the speed of reading.
"""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from moollm_committee.messages import Schema
from moollm_committee.models.embedded import grammar
from moollm_committee.rules.citations import passages

Fill = Callable[[str, str], str]
"""What the model writes after some text, when it is held to a grammar."""


class LoneQuestion(NamedTuple):
    text: str
    apart: bool  # It is put without the material.


def lone_questions(schema: Schema) -> Iterator[LoneQuestion]:
    """Asked in a row, these would each get a copy of the answer before."""
    if question := _lone_question(schema):
        yield question
    for field in schema.get("properties", {}).values():
        yield from lone_questions(field)


class BlankFiller:
    def __init__(
        self, fill: Fill, prompt: Sequence[str], answers: Mapping[LoneQuestion, bool]
    ) -> None:
        """`prompt` is in its sections. `answers` are those to the schema's `lone_questions`."""
        self.text = ""
        self._fill = fill
        self._answers = answers
        self._prompt = prompt
        self._dotted = grammar.dotted_names("\n".join(prompt))
        self._tail = ""  # The punctuation that the model put after its last value.

    def write(self, schema: Schema, choice: str = "", gap: str = "") -> None:
        """Adds one value, after `gap`. `choice` is what stands for `<choice>` in a lead."""
        if question := _lone_question(schema):
            self._settled(self._answers[question], gap)
        elif len(schema.get("enum", ())) == 1:
            self._settled(schema["enum"][0], gap)
        elif "enum" in schema or schema["type"] not in ("object", "array", "string"):
            self._blank(grammar.scalar(schema, gap))
        elif schema["type"] == "string":
            lead = schema.get("x-lead", "").replace("<choice>", choice).strip()
            self.text += gap + _json(lead)[:-1]
            self._blank(grammar.rest_of_string(schema, bool(lead), self._dotted))
        elif schema["type"] == "object":
            self._object(schema, choice, gap)
        else:
            self._array(schema, choice, gap)

    def _object(self, schema: Schema, choice: str, gap: str) -> None:
        self.text += gap + "{"
        last = None
        for n, (name, field) in enumerate(schema["properties"].items()):
            self.text += f"{', ' if n else ''}{_json(name)}:"
            start = len(self.text)
            # Left to itself, a small model quotes what the file might have said.
            quotable = field.get("x-quoted") and self._passages(str(last))
            self.write({"enum": quotable} if quotable else field, choice, " ")
            last = json.loads(self.text[start:])
            if "x-says" in field:
                choice = field["x-says"].get(last, str(last))
        self._close("}")

    def _array(self, schema: Schema, choice: str, gap: str) -> None:
        fewest, most = schema["minItems"], schema["maxItems"]
        is_wanted = fewest or (most and "]" not in self._fill(self.text, grammar.list_start(gap)))
        self.text += gap + "["
        for n in range(most if is_wanted else 0):
            if n and n >= fewest and self._ends_list():
                break
            self.text += "," if n else ""
            self.write(schema["items"], choice, " " if n else "")
        self._close("]")

    def _ends_list(self) -> bool:
        """Only the first mark counts: barred from going on after a comma, a model adds brackets."""
        return (self._tail or self._fill(self.text, grammar.LIST_GAP)).startswith("]")

    def _passages(self, file: str) -> list[str]:
        sections = (section.partition("\n") for section in self._prompt)
        return passages(next((text for top, _, text in sections if top.endswith(f": {file}")), ""))

    def _settled(self, value: object, gap: str) -> None:
        self.text, self._tail = self.text + gap + _json(value), ""

    def _blank(self, rules: str) -> None:
        written = self._fill(self.text, rules)
        value = written.rstrip(grammar.CLOSERS)
        self.text, self._tail = self.text + value, written[len(value) :]

    def _close(self, bracket: str) -> None:
        self.text += bracket
        self._tail = self._tail.partition(bracket)[2]


def _lone_question(schema: Schema) -> LoneQuestion | None:
    if "x-apart" in schema:
        return LoneQuestion(f"{schema['description']} Answer yes or no.", apart=True)
    return LoneQuestion(schema["x-alone"], apart=False) if schema.get("x-alone") else None


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
