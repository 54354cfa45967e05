"""Finds the JSON objects in what a model wrote, and mends slips that leave no doubt."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import jiter
from json_repair import repair_json

_THOUGHT_OR_OBJECT = re.compile(
    r'<(think|thinking)>.*?(?:</\1>|\Z)|(?P<object>\{)\s*(?:"(?P<key>[^"\n]*)"\s*:|\})', re.DOTALL
)
_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"?', re.DOTALL)
_STRING_OR_BRACE = re.compile(_STRING.pattern + "|[{}]", re.DOTALL)

# The escapes that are taken as escapes. No one means a backspace, or a form feed or a carriage
# return in mid-word, or a tab before "imes": those are \beta, \frac, \rho and \times.
_ESCAPE = r"""\\(?:
    ["\\/] | u[0-9a-fA-F]{4} | [fr](?![a-z])
    | (?!(?:times|theta|tilde|nabla)\b | text[a-z]*\{) [nt]
)"""
_INLINE_MATHS = r'\\\( [^"\n]{0,200}? \\\)'
_WINDOWS_PATH = r"[A-Z]: (?=(?:\\[a-z][\w.-]*+)*? \\(?![nrt]|u[0-9a-fA-F]{4})[^\W_]) (?:\\[\w.-]+)+"
_BACKSLASH = re.compile(
    rf"(?P<verbatim>{_INLINE_MATHS}|{_WINDOWS_PATH}) | (?P<escape>{_ESCAPE}) | \\(?!\Z)", re.VERBOSE
)
# Where the writer has plainly escaped nothing, \neq and \new are not line breaks either.
_VERBATIM_BACKSLASH = re.compile(rf"(?!\\[nt][a-z]) (?P<escape>{_ESCAPE}) | \\", re.VERBOSE)

# json_repair rewrites escapes and code fences, so it sees Unicode's noncharacters in their place.
_MASKS = {"\\\\": "\ufdd0", '\\"': "\ufdd1", "\\": "\ufdd2", "`": "\ufdd3"}
_LAYOUT = re.compile(r"[\s,]|\\[nrt]?|(?<=\.\d)0+\b")


class Candidate(NamedTuple):
    keys: tuple[str, ...]  # Of a broken object, only the first.
    value: dict[str, Any] | None  # None if it is broken.


def objects(text: str) -> Iterator[Candidate]:
    """The outermost objects, apart from drafts inside a thought."""
    for first_key, source in _sources(text):
        source = _with_backslashes_kept(source)
        value = _parsed(source)
        if value is None:
            value = _repaired(source)
        yield Candidate((first_key,) if value is None else tuple(value), value)


def read_partial(text: str) -> dict[str, Any]:
    """As much of the first object as has been written."""
    _, source = next(_sources(text), ("", ""))
    source = _STRING.sub(lambda it: it[0].replace("\n", r"\n"), _with_backslashes_kept(source))
    try:
        value = jiter.from_json(source.encode(errors="replace"), partial_mode="trailing-strings")
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}


def _sources(text: str) -> Iterator[tuple[str, str]]:
    """Each object's first key, and its text up to its closing brace or the end."""
    at = 0
    while start := _THOUGHT_OR_OBJECT.search(text, at):
        at = _end_of_object(text, start.start()) if start["object"] else start.end()
        if start["object"]:
            yield start["key"] or "", text[start.start() : at]


def _end_of_object(text: str, start: int) -> int:
    depth = 0
    for token in _STRING_OR_BRACE.finditer(text, start):
        depth += (token[0] == "{") - (token[0] == "}")
        if not depth:
            return token.end()
    return len(text)


def _with_backslashes_kept(source: str, pattern: re.Pattern[str] = _BACKSLASH) -> str:
    """Escapes each backslash that was meant as itself."""

    def mend(match: re.Match[str]) -> str:
        if match.lastgroup == "verbatim":
            return _with_backslashes_kept(match[0], _VERBATIM_BACKSLASH)
        return match["escape"] or r"\\"

    return pattern.sub(mend, source)


def _parsed(source: str) -> dict[str, Any] | None:
    try:
        value = json.loads(source, strict=False)  # Models put real line breaks in strings.
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def _repaired(source: str) -> dict[str, Any] | None:
    """With its commas put right and its bare quotations escaped, if nothing else is wrong.

    json_repair makes an object of almost anything, by closing, dropping or filling in what it must.
    So its work is taken only if every word, bracket and quote mark is still where it was.
    """
    if not source.endswith("}") or any(mask in source for mask in _MASKS.values()):
        return None
    for plain, mask in _MASKS.items():
        source = source.replace(plain, mask)
    try:
        repair = repair_json(source, ensure_ascii=False)
    except (ValueError, RecursionError):
        return None
    if _LAYOUT.sub("", repair) != _LAYOUT.sub("", source):
        return None
    if any(string.count('"') % 2 for string in _STRING.findall(repair)):
        return None  # It has ended a string in the middle of a quotation.
    for plain, mask in _MASKS.items():
        repair = repair.replace(mask, plain)
    return _parsed(repair)
