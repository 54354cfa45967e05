"""llama.cpp grammars (GBNF) for the blanks in a reply.

llama.cpp's own translation of a schema allows stray whitespace, and cuts a string off in
mid-sentence.
"""

import json
import math
import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

from moollm_committee.messages import Schema

LINE_LENGTH = 160
CLAUSES_LENGTH = 110  # Past this a sentence gets no more commas, so it soon ends by itself.
LAST_CLAUSE_LENGTH = 130

# A value's last token often holds the punctuation after it, as in `.",`, so that is allowed.
CLOSERS = ",]}"
_TAIL = r"[,\]}]{0,3}"
LIST_GAP = r'root ::= "," | "]" [,}]?'

_LISTED_NUMBERS = 201
_DOTTED_NAME = re.compile(r"\b[A-Za-z_][\w-]+(?:\.[a-z]\w*)+", re.ASCII)
_MOST_DOTTED_NAMES = 40

# A dot is inside a sentence only in a number, or in a name such as cart.py that the prompt has.
# Were any letter allowed after one, a model with more to say would run on through its last full
# stop. Braces are barred because it would use them to fake the end of its JSON.
_PROSE = rf"""
sentence ::= letter (inner{{0,{CLAUSES_LENGTH - 1}}} | inner{{{CLAUSES_LENGTH}}} late) [.!?。！？]
late ::= (" "? letter){{0,{LAST_CLAUSE_LENGTH}}}
inner ::= " "? letter | [,;:] | " " "("? ("e.g." | "i.e." | "vs.")
letter ::= [^ ,;:"\\{{}}.!?。！？\x00-\x1f] | [0-9] ([.,] [0-9]){{1,3}} | dotted
ink ::= [^ "\\\x00-\x1f] | "\\" ["\\]
char ::= ink | " "
"""


def dotted_names(prompt: str) -> list[str]:
    return [*dict(Counter(_DOTTED_NAME.findall(prompt)).most_common(_MOST_DOTTED_NAMES))]


def scalar(schema: Schema, gap: str) -> str:
    """A choice, a boolean or a number, after `gap`."""
    choices = schema.get("enum") or ([True, False] if schema["type"] == "boolean" else None)
    value = _one_of(choices) if choices else _number(schema)
    return f"root ::= {_literal(gap)} ({value}) {_TAIL}"


def rest_of_string(schema: Schema, after_lead: bool, dotted: Iterable[str]) -> str:
    """Whole sentences, or one short line, and the closing quote."""
    sentences = schema["x-sentences"]
    text = f'sentence (" " sentence){{0,{sentences - 1}}}' if sentences > 1 else "sentence"
    text = text if sentences else f"ink char{{0,{LINE_LENGTH - 1}}}"
    names = " | ".join(map(_literal, ["a.m.", *dotted]))
    root = f"{_literal(' ' * after_lead)} {text} {_literal(chr(34))} {_TAIL}"
    return f"root ::= {root}\ndotted ::= {names}{_PROSE}"


def list_start(gap: str) -> str:
    """Just enough to show whether a list is empty."""
    return rf'root ::= {_literal(gap + "[")} ("]" [,}}]? | "{{"? "\"" | [0-9tf[-])'


def _number(schema: Schema) -> str:
    low, high = schema.get("minimum", -math.inf), schema.get("maximum", math.inf)
    whole = schema["type"] == "integer"
    scale = 1 if whole else 10
    if (high - low) * scale < _LISTED_NUMBERS:
        steps = range(math.ceil(low * scale), math.floor(high * scale) + 1)
        return _one_of([step if whole else step / scale for step in steps] or [low])
    # A wide range is left to the check that every reply gets.
    sign = '"-"? ' if low < 0 else ""
    return sign + '("0" | [1-9] [0-9]{0,11})' + ("" if whole else ' ("." [0-9]{1,12})?')


def _one_of(values: Iterable[Any]) -> str:
    return " | ".join(_literal(json.dumps(value, ensure_ascii=False)) for value in values)


def _literal(text: str) -> str:
    """GBNF escapes quotes and backslashes as JSON does, and JSON text has no control characters."""
    return json.dumps(text, ensure_ascii=False)
