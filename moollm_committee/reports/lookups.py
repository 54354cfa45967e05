"""What seats searched, read and computed, as people read it."""

import json
from collections import Counter
from collections.abc import Sequence
from typing import Any

from moollm_committee.journal.events import LookedUp
from moollm_committee.journal.privacy import WITHHELD
from moollm_committee.record import Passage
from moollm_committee.reports.blocks import Block, Code, Fields, Folded, Items
from moollm_committee.text import listed, one_line, plural

_OUTPUT_LINES, _OUTPUT_LENGTH = 20, 1_500  # The audit's JSON has all of it.
_VERBS = {"search": "Searched for", "read_file": "Read", "list_files": "Listed"}
_NOUNS = {"read_file": "read", "list_files": "listing", "calculate": "calculation"}


def folded(lookups: Sequence[LookedUp]) -> Folded | None:
    if not lookups:
        return None
    counts = Counter(lookup.call.name for lookup in lookups)
    summary = ", ".join(_counted(tool, count) for tool, count in counts.items())
    return Folded(f"Looked up: {summary}", Items([described(it) for it in lookups]))


def described(lookup: LookedUp) -> Block:
    """A file's passages are given by their places, and other output in its own words."""
    tool, output = lookup.call.name, lookup.output
    if lookup.call.arguments == WITHHELD:
        return f"Used {tool}: {WITHHELD}"
    values = lookup.call.values or {}
    if tool == "calculate" and isinstance(code := values.get("code"), str):
        return Fields([("Calculated", Code(code)), _outcome(output.text, output.failed)])
    if tool not in _VERBS:
        text = "\n".join([*(passage.text for passage in output.passages), output.text])
        return Fields([(f"Used {tool}", _arguments(lookup)), _outcome(text, output.failed)])
    subject = one_line(str(values.get("query") or values.get("path") or _arguments(lookup)))
    places = listed(list(map(_place, output.passages)), most=10)
    if output.failed:
        return Fields([(_VERBS[tool], subject), ("Failed", one_line(output.text))])
    if tool == "search":
        return Fields([(_VERBS[tool], subject), ("Found", places or "nothing")])
    return Fields([(_VERBS[tool], places or subject)])


def as_json(lookup: LookedUp) -> dict[str, Any]:
    call, output = lookup.call, lookup.output
    return {
        "place": lookup.place,
        "seats": list(lookup.seats),
        "tool": call.name,
        "arguments": call.arguments if call.values is None else call.values,
        "output": output.text,
        "passages": [{"file": it.file, "line": it.line, "text": it.text} for it in output.passages],
        "failed": output.failed,
        "reused": lookup.reused,
    }


def _counted(tool: str, count: int) -> str:
    if tool == "search":
        return f"{count} search{'es' * (count > 1)}"
    return plural(count, _NOUNS[tool]) if tool in _NOUNS else f"{plural(count, 'use')} of {tool}"


def _arguments(lookup: LookedUp) -> str:
    if (values := lookup.call.values) is None:
        return lookup.call.arguments
    return json.dumps(values, ensure_ascii=False) if any(values.values()) else "."


def _outcome(text: str, failed: bool) -> tuple[str, Block]:
    kept = "\n".join(text.strip()[:_OUTPUT_LENGTH].split("\n")[:_OUTPUT_LINES])
    return "Failed" if failed else "Result", Code(kept if kept == text.strip() else f"{kept}\n…")


def _place(passage: Passage) -> str:
    more = passage.text.count("\n")
    return f"{passage.file}:{passage.line}" + (f"-{passage.line + more}" if more else "")
