"""A review as people read it: how it came out, its findings, and what it did not cover."""

import re
from collections.abc import Iterator

from moollm_committee.journal.outcome import Outcome
from moollm_committee.journal.state import RunState
from moollm_committee.reports import asides, wording
from moollm_committee.reports.blocks import Block, Cell, Code, Fields, Items, Line, Report, Section
from moollm_committee.reports.disclosure import Disclosure
from moollm_committee.rules.findings import Finding, where
from moollm_committee.seat_names import Names
from moollm_committee.specs.plan import Plan
from moollm_committee.specs.protocols.types import Compute
from moollm_committee.text import plural

_VERDICTS = {
    "overstated": "thinks it overstated",
    "wrong": "thinks it wrong",
    "unsure": "is unsure",
}
_FENCED = re.compile(r"^ *```.*\n((?s:.*?))\n *``` *$", re.MULTILINE)
_LISTED = 50  # Of the files that were not reviewed. The JSON has them all.


def is_review(plan: Plan) -> bool:
    rules = {step.rule for step in plan.protocol.all_steps() if isinstance(step, Compute)}
    return "findings" in rules and "findings" in plan.protocol.output.result


def findings_of(outcome: Outcome) -> list[Finding]:
    return list(outcome.result.get("findings", ()))


def is_complete(outcome: Outcome) -> bool:
    return outcome.finished and not outcome.absent


def headline(outcome: Outcome) -> str:
    if outcome.finished:
        return outcome.headline()
    return "Under way" if outcome.status == "running" else "Incomplete: the review did not finish"


def not_reviewed(outcome: Outcome) -> list[str]:
    return [f"{it['file']} {it['reason']}" for it in outcome.result.get("not_reviewed", ())]


def standing(finding: Finding, names: Names) -> str:
    """`raised by Ines; confirmed by Omar`."""

    def by(deed: str, *verdicts: str) -> str:
        seats = [it["seat"] for it in finding["verdicts"] if it["verdict"] in verdicts]
        if "stands" in verdicts:
            seats = [seat for seat in seats if seat not in finding["raised_by"]]
        return f"{deed} by {_names(seats, names)}" if seats else ""

    marks = [by("confirmed", "stands"), by("CHALLENGED", "wrong", "overstated")]
    marks += ["outvoted" * finding["outvoted"], "fails the review" * finding["blocks"]]
    return "; ".join(filter(None, [f"raised by {_names(finding['raised_by'], names)}", *marks]))


def remarks(finding: Finding, names: Names) -> Iterator[tuple[str, str]]:
    """Each doubt, and each duplicate in its own words, since a merge may be mistaken."""
    for it in finding["verdicts"]:
        if it["verdict"] in _VERDICTS:
            yield f"{names.get(it['seat'], it['seat'])} {_VERDICTS[it['verdict']]}", it["reason"]
    for twin in (it for it in finding["duplicates"] if it["problem"] != finding["problem"]):
        is_elsewhere = twin["line"] and (twin["file"], twin["line"]) != _place(finding)
        place = f", at {twin['file']}:{twin['line']}" if is_elsewhere else ""
        label = f"As {names.get(twin['seat'], twin['seat'])} put it"
        label += f" in {twin['id']}" if twin["id"] else ""
        yield label, f"{twin['title']} ({twin['severity']}{place}). {twin['problem']}"


def summary(outcome: Outcome, state: RunState) -> Iterator[Block]:
    """For the terminal. The verdict comes again last, where a long list leaves the reader."""
    colour = {"for": "green", "against": "red"}.get(_tone(outcome), "yellow")
    verdict = Line(headline(outcome), f"bold {colour}")
    yield from (verdict, Line(_coverage(outcome)))
    yield from (Line(warning, "yellow") for warning in wording.warnings(outcome, state.names))
    yield from (Section(heading, body) for heading, body in _sections(outcome, state.names))
    if outcome.files:
        yield Section("Files written", Items(outcome.files))
    yield from (Line(text, "dim") for text in ("", *wording.footnotes(outcome, state)))
    yield from [verdict] if findings_of(outcome) else []


def record(report: Report, shown: Disclosure) -> Report:
    """A decision record, with the findings in place of a decision."""
    outcome = shown.outcome
    shared = ("Rubric scores", asides.HEADING, "Private knowledge")
    kept = {k: it for k, it in report.sections.items() if k in shared}
    return report._replace(
        kind="Review",
        verdict=Cell(headline(outcome), tone=_tone(outcome)),
        standing=_coverage(outcome),
        recommendation="",
        sections=dict(_sections(outcome, shown.state.names)) | kept,
    )


def _sections(outcome: Outcome, names: Names) -> Iterator[tuple[str, Block]]:
    for it in findings_of(outcome):
        yield f"{it['id']}, {it['severity']}: {it['title']}", _finding(it, names)
    if left_out := not_reviewed(outcome):
        more = [f"{len(left_out) - _LISTED:,} more"] if left_out[_LISTED:] else []
        yield "Not reviewed", Items([*left_out[:_LISTED], *more])


def _finding(finding: Finding, names: Names) -> Block:
    place = Line(f"{where(finding)} · {standing(finding, names)}", "dim")
    quoted = [("", Code(finding["quote"]))] if finding["quote"] else []
    said = [("", finding["problem"]), ("Fix", finding["fix"]), *remarks(finding, names)]
    return Fields([("", place), *quoted, *((label, _with_code(it)) for label, it in said if it)])


def _with_code(text: str) -> Block:
    """A reviewer's fenced code keeps its layout. The rest stays literal, as everywhere."""
    if len(pieces := _FENCED.split(text)) == 1:
        return text
    blocks = (Code(it) if n % 2 else it.strip() for n, it in enumerate(pieces))
    return Fields([("", block) for block in blocks if block])


def _coverage(outcome: Outcome) -> str:
    if not outcome.finished:
        return "Any findings below are those made so far."
    read, left_out = len(outcome.result.get("reviewed", ())), len(not_reviewed(outcome))
    counts = [read and f"{plural(read, 'file')} reviewed", left_out and f"{left_out:,} left out"]
    scope = ", ".join(it for it in counts if isinstance(it, str))
    note = wording.standing(outcome) if outcome.evaluation else outcome.result.get("note")
    return " ".join(filter(None, [scope and f"{scope}.", note]))


def _tone(outcome: Outcome) -> str:
    if outcome.status in ("escalated", "failed"):
        return "against"
    is_clean = outcome.finished and outcome.models and not findings_of(outcome)
    return "for" if is_clean else "neutral"


def _names(seats: list[str], names: Names) -> str:
    return ", ".join(names.get(seat, seat) for seat in dict.fromkeys(seats))


def _place(finding: Finding) -> tuple[str | None, int | None]:
    return finding["file"], finding["line"]
