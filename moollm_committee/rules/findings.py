"""A review's findings: merged, marked and ordered. None is ever dropped."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TypedDict

from moollm_committee.rules.votes import as_list
from moollm_committee.text import fold, one_line, plural

SEVERITIES = ("critical", "high", "medium", "low")

_SAME_TITLE = 0.5  # The share of their words that two titles for one line must have in common.
_WORDING = ("id", "title", "severity", "file", "line", "quote", "problem", "fix")

Reply = Mapping[str, Any]


class Verdict(TypedDict):
    seat: str
    verdict: str  # stands, overstated, wrong or unsure.
    reason: str


class Finding(TypedDict):
    id: str
    title: str
    severity: str
    file: str | None
    line: int | None  # None in a PDF, and where the quotation was not found.
    page: int | None
    old_line: int | None  # For a line that the change removes.
    quote: str
    found: bool
    problem: str
    fix: str
    raised_by: list[str]
    status: str  # confirmed, unchallenged or challenged.
    outvoted: bool
    blocks: bool
    verdicts: list[Verdict]
    duplicates: list[dict[str, Any]]  # In the words of the others who raised it.


class Findings(TypedDict):
    _type: str
    findings: list[Finding]
    latest: list[str]  # The ids of those that wait to be judged.
    to_judge: dict[str, list[str]]  # For each seat, those of them that it did not raise.
    blocking: int
    summary: str


def findings(
    raised: Any, verdicts: Any = None, earlier: Any = None, fail_on: str | None = None
) -> Findings:
    """`raised` are replies with `findings`. `verdicts` are replies that judge those by their ids.

    The findings of an `earlier` result are kept, and the numbering goes on from them.
    """
    if fail_on not in (None, *SEVERITIES):
        raise ValueError(f"fail_on is one of {', '.join(SEVERITIES)}")
    replies, kept = as_list(raised), earlier["findings"] if earlier else []
    new = _distinct(_finding(it, reply["by"]) for reply in replies for it in reply["findings"])
    taken = [it["id"] for it in kept] + [twin["id"] for it in kept for twin in it["duplicates"]]
    last = max((int(id[1:]) for id in taken if id), default=0)
    for n, finding in enumerate(new, last + 1):
        finding["id"] = f"F{n}"
    waiting = new if verdicts is None else []
    judged = _distinct([*kept, *_judged(new, as_list(verdicts))])
    every = [_marked(finding, fail_on) for finding in judged]
    to_judge = {
        seat: [it["id"] for it in waiting if seat not in it["raised_by"]]
        for seat in (reply["by"] for reply in replies)
    }
    return {
        "_type": "findings",
        "findings": every,
        "latest": [it["id"] for it in waiting],
        "to_judge": {seat: ids for seat, ids in to_judge.items() if ids},
        "blocking": sum(it["blocks"] for it in every),
        "summary": counted(every),
    }


def counted(every: Sequence[Finding]) -> str:
    """`3 findings (1 high, 2 low)`."""
    counts = {level: sum(it["severity"] == level for it in every) for level in SEVERITIES}
    levels = ", ".join(f"{n} {level}" for level, n in counts.items() if n)
    return f"{plural(len(every), 'finding')} ({levels})" if every else "no findings"


def where(finding: Finding) -> str:
    """`cart.py:12`, which terminals and editors can open, or why there is no such place."""
    file = finding["file"]
    if not finding["found"]:
        return f"quotation NOT FOUND in {file}" if file else "no file"
    if finding["page"]:
        return f"{file}, page {finding['page']}"
    removed = f", removed line {finding['old_line']}" if finding["old_line"] else ""
    return f"{file}:{finding['line']}{removed}"


def outline(result: Findings) -> str:
    """As a prompt quotes them. It names nobody, so that a finding is judged on its merits."""
    latest = result["latest"]
    shown = [it for it in result["findings"] if it["id"] in latest or not latest]
    return "\n\n".join("\n".join(_lines(it)) for it in shown) or "No findings."


def _lines(finding: Finding) -> Iterator[str]:
    yield f"{finding['id']}, {finding['severity']}: {one_line(finding['title'])}"
    fields = {"at": where(finding), "quote": finding["quote"]}
    fields |= {"problem": finding["problem"], "fix": finding["fix"]}
    fields |= {f"judged {it['verdict']}": it["reason"] for it in finding["verdicts"]}
    for label, text in fields.items():
        yield from [f"  {label}: " + "\n    ".join(text.splitlines())] if text else []


def _finding(said: Reply, seat: str) -> Finding:
    if said["severity"] not in SEVERITIES:
        raise ValueError(f"a severity is one of {', '.join(SEVERITIES)}")
    place = said.get("location") or {}
    return {
        "id": "",
        "title": one_line(said["title"]),
        "severity": said["severity"],
        "file": place.get("file"),
        "line": place.get("line"),
        "page": place.get("page"),
        "old_line": place.get("old_line"),
        "quote": place.get("quote", ""),
        "found": place.get("found", False),
        "problem": said.get("problem", ""),
        "fix": said.get("fix", ""),
        "raised_by": [seat],
        "status": "unchallenged",
        "outvoted": False,
        "blocks": False,
        "verdicts": [],
        "duplicates": [],
    }


def _distinct(every: Iterable[Finding]) -> list[Finding]:
    """The gravest first, with those that code can tell are the same made one."""
    kept: list[Finding] = []
    for finding in sorted(every, key=_rank):
        if (same := next((n for n, it in enumerate(kept) if _alike(it, finding)), None)) is None:
            kept.append(finding)
        else:
            kept[same] = _merged(kept[same], finding)
    return kept


def _rank(finding: Finding) -> tuple[int, bool, str, int]:
    place = finding["line"] or finding["page"] or 0
    return SEVERITIES.index(finding["severity"]), not finding["found"], finding["file"] or "", place


def _alike(one: Finding, other: Finding) -> bool:
    """One line can have two faults, so the place alone does not settle it."""
    if one["file"] != other["file"] or not _overlap(one, other):
        return False
    mine, theirs = (set(re.findall(r"\w+", fold(it["title"]))) for it in (one, other))
    return len(mine & theirs) > _SAME_TITLE * len(mine | theirs)


def _overlap(one: Finding, other: Finding) -> bool:
    if not (one["line"] and other["line"]):
        return fold(one["quote"]) == fold(other["quote"])
    first, second = sorted((one, other), key=_first_line)
    return _first_line(second) <= _first_line(first) + first["quote"].count("\n")


def _first_line(finding: Finding) -> int:
    return finding["line"] or 0


def _merged(*pair: Finding) -> Finding:
    """It has the higher severity, and the words of the one whose quotation was found."""
    main, other = sorted(pair, key=lambda it: (not it["found"], _rank(it)))
    wording = {key: value for key, value in other.items() if key in _WORDING}
    return {
        **main,
        "severity": min(main["severity"], other["severity"], key=SEVERITIES.index),
        "raised_by": list(dict.fromkeys([*main["raised_by"], *other["raised_by"]])),
        "verdicts": [*main["verdicts"], *other["verdicts"]],
        "duplicates": [
            *main["duplicates"],
            {"seat": other["raised_by"][0], **wording},
            *other["duplicates"],
        ],
    }


def _judged(new: Sequence[Finding], replies: Sequence[Reply]) -> list[Finding]:
    """With their verdicts, and with those that a reviewer calls the same made one."""
    by_id = {it["id"]: it.copy() for it in new}
    said = [(reply["by"], it) for reply in replies for it in reply["verdicts"]]
    for seat, it in said:
        verdict = Verdict(seat=seat, verdict=it["verdict"], reason=it["reason"])
        by_id[it["about"]]["verdicts"] = [*by_id[it["about"]]["verdicts"], verdict]
    for _, it in said:
        one, other = by_id[it["about"]], by_id.get(it.get("same_as", "").strip(" .").upper())
        if other and other is not one and it["verdict"] != "wrong":
            both = _merged(one, other)
            by_id = {id: both if old in (one, other) else old for id, old in by_id.items()}
    return list({it["id"]: it for it in by_id.values()}.values())


def _marked(finding: Finding, fail_on: str | None) -> Finding:
    """To call a finding overstated is to challenge it, and also to grant that it is real."""

    def seats(*verdicts: str) -> set[str]:
        return {it["seat"] for it in finding["verdicts"] if it["verdict"] in verdicts}

    backers = {*finding["raised_by"], *seats("stands", "overstated")}
    status = "confirmed" if len(backers) > 1 else "unchallenged"
    outvoted = len(seats("wrong") - backers) > len(backers)
    failing = SEVERITIES[: SEVERITIES.index(fail_on) + 1] if fail_on else ()
    return {
        **finding,
        "status": "challenged" if seats("wrong", "overstated") else status,
        "outvoted": outvoted,
        "blocks": finding["severity"] in failing and not outvoted,
    }
