"""Any value of the record as plain text, chosen by the value's type."""

import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any, cast

from msgspec import convert

from moollm_committee.rules import findings
from moollm_committee.rules import graph_outline as graphs
from moollm_committee.rules.facts import Facts
from moollm_committee.rules.votes import UNDECIDED, label
from moollm_committee.seat_names import SEAT_FIELDS, Names
from moollm_committee.text import number, title

_PUT_RIGHT = "Correct each of these, show where it comes from, or take it out:"
# Code, or emphasis around whole words. The stars of 2*3*4 and src/*.py are neither.
_MARKED = re.compile(r"`([^`\n]+)`|(?<![\w*/])(\*{1,3})(?=[^\s*./])([^*\n]+)(?<=\S)\2(?![\w*])")


def type_of(value: object) -> str | None:
    """The tag that code puts on a value that it made. No reply can carry one."""
    return value.get("_type") if isinstance(value, dict) else None


def is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str | list | tuple | dict) and not value)


def says_nothing(value: object) -> bool:
    """Blank, or made only of blanks."""
    if isinstance(value, dict):
        return all(says_nothing(it) for key, it in value.items() if key not in SEAT_FIELDS)
    if isinstance(value, list | tuple):
        return all(map(says_nothing, value))
    return is_blank(value.strip() if isinstance(value, str) else value)


def citations_in(value: Any) -> Iterator[dict[str, Any]]:
    if type_of(value) == "citation":
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from citations_in(item)


def outline(value: Any, names: Names | None = None) -> str:
    """`value` as indented lines. Blank fields are left out."""
    names = names or Names()
    if writer := _WRITERS.get(type_of(value)):
        return writer(value, names)
    if isinstance(value, dict):
        shown = fields(value, names)
        if shown.keys() == {"statement"}:
            return outline(shown["statement"], names)
        return "\n".join(_field(key, item, names) for key, item in shown.items())
    if isinstance(value, list | tuple):
        return "\n".join("- " + _hang(outline(item, names)) for item in value)
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else format(Decimal(str(value)), "f")
    return "" if value is None else str(value)


def fields(value: dict[str, Any], names: Names) -> dict[str, Any]:
    """The fields worth showing, with seats by name and a position as one `vote`."""
    shown = {k: v for k, v in value.items() if not k.startswith("_") and not is_blank(v)}
    if type_of(value) == "position" and "choice" in value:
        rest = {k: v for k, v in shown.items() if k not in ("choice", "stance")}
        shown = {"vote": label(value), **rest}
    words = {k: v for k, v in shown.items() if isinstance(v, str)}
    return shown | {
        k: names.get(v, v) if k in SEAT_FIELDS else names.of(v) for k, v in words.items()
    }


def markdown(value: Any, names: Names | None = None, level: int = 2) -> str:
    """`value` as the body of a Markdown file, with a heading for each field."""
    names = names or Names()
    if isinstance(value, list) and value and all(isinstance(v, dict) and "by" in v for v in value):
        return "\n\n".join(markdown(item, names, level) for item in value)
    if not isinstance(value, dict) or type_of(value) in _WRITERS:
        return outline(value, names)
    shown = fields(value, names)
    byline = ", ".join(f"{key} {shown.pop(key)}" for key in ("by", "to") if key in shown)
    sections = [f"{'#' * level} {title(k)}\n\n{outline(v, names)}" for k, v in shown.items()]
    return "\n\n".join(filter(None, [byline and f"*{title(byline[:1])}{byline[1:]}*", *sections]))


def unmarked(text: str) -> str:
    """A model's words without the marks of emphasis and code, for where those cannot be drawn."""
    return _MARKED.sub(lambda found: found[1] or unmarked(found[3]), text).strip()


def counted(counts: dict[str, int], names: Names) -> str:
    """`3 no, 1 yes, 1 abstain`."""
    ranked = sorted(counts.items(), key=lambda count: -count[1])
    return ", ".join(f"{n} {names.of(choice)}" for choice, n in ranked if n) or "no votes"


def verdict(winner: str | None, counts: dict[str, int], names: Names) -> str:
    return f"{names.of(winner or UNDECIDED)} ({counted(counts, names)})"


def where_found(citation: dict[str, Any]) -> str:
    if citation.get("said"):
        return "something that a member said in the earlier debate, not a source"
    if not citation["found"]:
        part = "what its speaker read of " if citation.get("unread") else ""
        return f"NOT FOUND in {part}{citation['file']}"
    unit = "page" if "page" in citation else "line"
    return f"{citation['file']}, {unit} {citation[unit]}"


def _tally(tally: dict[str, Any], names: Names) -> str:
    result = verdict(tally["winner"], tally["counts"], names)
    if len(result) > 80:  # The lines below show the count without naming long options again.
        result = names.of(tally["winner"] or UNDECIDED)
    lines = [f"Result: {result}"]
    for choice, seats in tally["groups"].items():
        if seats:
            voters = ", ".join(names.get(seat, seat) for seat in seats)
            lines.append(f"- {names.of(choice)}: {voters}")
    return "\n".join(lines)


def _critique(evaluation: dict[str, Any], names: Names) -> str:
    """What a committee needs in order to revise: reasons and missed checks, but no scores."""
    lines = ["Start again: it is far from passing."] if evaluation["rejected"] else []
    if failures := convert(evaluation, Facts).failures():
        lines += [_PUT_RIGHT, *(f"- {it}" for it in failures), "By the rubric:"]
    for name, criterion in evaluation["criteria"].items():
        lines.append(f"- {title(name)}: {_hang(criterion['reason'])}")
        lines += (f"  Not met: {check}" for check in criterion["missed"])
    return "\n".join(lines)


def money(cost: float | None) -> str:
    if cost is None:
        return "cost unknown"
    if 0 < cost < 0.001:
        return f"${number(cost, 2)}"
    return f"${cost:,.2f}" if cost >= 0.1 or not cost else f"${cost:.4f}"


def likely_and_worst(manifest: dict[str, Any]) -> str:
    """`likely $0.90 (the cache saves $2.60), or $5.10 with every revision and no cache`."""
    likely, worst = manifest["estimated_cost"], manifest["worst_case_cost"]
    if not likely:
        return money(likely)
    saving = manifest.get("uncached_cost", likely) - likely  # The first release gave none.
    said = f"likely {money(likely)}" + (f" (the cache saves {money(saving)})" if saving > 0 else "")
    ways = [*filter(None, [_more_calls(manifest)]), *["no cache"] * (saving > 0)]
    return f"{said}, or {money(worst)} with {', and '.join(ways)}" if ways else said


def _more_calls(manifest: dict[str, Any]) -> str:
    """What the worst case has that a first pass does not."""
    lookups = manifest.get("lookups", 0)
    revised = manifest["worst_case_calls"] > manifest["calls"] + lookups
    extras = " and ".join(["revision"] * revised + ["look-up"] * bool(lookups))
    return extras and f"every {extras}"


def _manifest(manifest: dict[str, Any], names: Names) -> str:
    most, worst, cap = manifest["calls"], manifest["worst_case_calls"], manifest["cap_needed"]
    unshown, lookups = manifest.get("unshown_files", []), manifest.get("lookups")
    more = _more_calls(manifest)
    shown = {
        **{key: manifest[key] for key in ("committee", "protocol", "rubric", "mode")},
        "seats": {id: seat["model"] for id, seat in manifest["seats"].items()},
        "files": [name for name in manifest["files"] if name not in unshown],
        "files that are only searched": unshown,
        "workspace": manifest.get("workspace"),
        "tool servers": manifest.get("tool_servers"),
        "commands": manifest["commands"],
        "calls by round": manifest["steps"],
        "calls": f"up to {most}" + (more and f", or {worst} with {more}"),
        "look-ups": lookups and f"up to {lookups}, each of which can take one more call",
        "retries": "a reply that is sent back is tried up to twice more",
        "estimated cost": likely_and_worst(manifest).removeprefix("cost "),
        "--max-cost that covers the worst case": cap and money(cap),
    }
    return outline({key: value for key, value in shown.items() if value}, names)


def _scorecard(scorecard: dict[str, Any], names: Names) -> str:
    def marks(row: dict[str, Any]) -> str:
        return ", ".join(f"{mark:g} from {names.get(by, by)}" for by, mark in row["marks"].items())

    rows = scorecard["rows"]
    return "\n".join(
        f"- {names.get(r['seat'], r['seat'])}: {r['mean']:g} ({marks(r)})" for r in rows
    )


def _execution(execution: dict[str, Any], names: Names) -> str:
    code, changed = execution["exit_code"], bool(execution["diff"])
    unfinished = "timed out" if execution["timed_out"] else "was interrupted"
    shown = {
        "the command": unfinished if code is None else f"exited with code {code}",
        "output": execution["output"].strip(),
        "diff": f"\n{execution['diff']}" if changed else "empty: no file was changed",
        "patch": execution["patch"] if changed else None,
        "apply it with": execution["apply"] if changed else None,
    }
    return outline(shown)


def _citation(citation: dict[str, Any], names: Names) -> str:
    return f'"{citation["quote"]}" ({where_found(citation)})'


def _field(key: str, value: Any, names: Names) -> str:
    text = outline(value, names)
    nested = isinstance(value, list | tuple | dict) and type_of(value) != "citation"
    gap = "\n  " if nested else " "
    return f"{names.label(key) or key.replace('_', ' ')}:{gap}{_hang(text)}"


def _hang(text: str) -> str:
    return "\n  ".join(text.splitlines())


_WRITERS: dict[str | None, Callable[[dict[str, Any], Names], str]] = {
    "citation": _citation,
    "evaluation": _critique,
    "findings": lambda result, names: findings.outline(cast(findings.Findings, result)),
    "graph": lambda graph, names: graphs.outline(graph),
    "manifest": _manifest,
    "execution": _execution,
    "scorecard": _scorecard,
    "tally": _tally,
}
