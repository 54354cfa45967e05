"""A review as SARIF 2.1.0, which code hosts and editors read."""

import os
import re
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from urllib.parse import quote

from moollm_committee.digests import text_digest
from moollm_committee.errors import InputError
from moollm_committee.journal.outcome import EXIT_CODES, Json
from moollm_committee.journal.state import RunState
from moollm_committee.reports import review, wording
from moollm_committee.reports.disclosure import Disclosure
from moollm_committee.rules.findings import Finding, where
from moollm_committee.text import one_line

SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)

_LEVELS = {"critical": "error", "high": "error", "medium": "warning", "low": "note"}
_INCOMPLETE = "incomplete-review"
_PROPERTIES = ("id", "severity", "found", "raised_by", "status", "outvoted", "blocks")


def log(shown: Disclosure) -> Json:
    state, outcome = shown.state, shown.outcome
    if not review.is_review(state.plan):
        remedy = "Choose another format, or make one with: committee review"
        raise InputError(f"SARIF holds findings, and run {state.id} is not a review.", remedy)
    rules = [_rule(it, f"A finding of {it} severity", level) for it, level in _LEVELS.items()]
    rules.append(_rule(_INCOMPLETE, "The review is incomplete", "error"))
    invocation: Json = {
        "executionSuccessful": review.is_complete(outcome),
        "toolExecutionNotifications": list(_notifications(shown)),
    }
    if outcome.status in EXIT_CODES:
        invocation["exitCode"] = EXIT_CODES[outcome.status]
    driver = {"name": "moollm-committee", "version": version("moollm-committee"), "rules": rules}
    run = {
        "tool": {"driver": driver},
        "invocations": [invocation],
        "results": list(_results(shown)),
        "properties": {"run": state.id, "headline": review.headline(outcome)},
    }
    return {"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}


def _rule(id: str, about: str, level: str) -> Json:
    return {"id": id, "shortDescription": {"text": about}, "defaultConfiguration": {"level": level}}


def _results(shown: Disclosure) -> Iterator[Json]:
    state, outcome = shown.state, shown.outcome
    if not review.is_complete(outcome):  # Many readers show results alone, and would show a pass.
        causes = [*wording.obstacles(outcome), *wording.warnings(outcome, state.names)]
        yield {
            "ruleId": _INCOMPLETE,
            "level": "error",
            "message": _message(review.headline(outcome), *causes),
            "locations": _locations(state, None),
        }
    for finding in review.findings_of(outcome):
        identity = f"{finding['file']}\n{one_line(finding['quote'])}"
        yield {
            "ruleId": finding["severity"],
            "level": "note" if finding["outvoted"] else _LEVELS[finding["severity"]],
            "message": _message(
                finding["title"],
                finding["problem"],
                finding["fix"] and f"Fix: {finding['fix']}",
                f"{where(finding)}; {review.standing(finding, state.names)}.",
                *(f"{who}: {said}" for who, said in review.remarks(finding, state.names)),
            ),
            "locations": _locations(state, finding),
            "partialFingerprints": {"quotation/v1": text_digest(identity)},
            "properties": {key: it for key, it in finding.items() if key in _PROPERTIES},
        }


def _locations(state: RunState, finding: Finding | None) -> list[Json]:
    """GitHub refuses a result with no file, so one with none that is real gets the first."""
    files = {file.name: file.listing for file in state.plan.files}
    name = finding and finding["file"]
    if not (finding and name and (finding["found"] or name in files)):
        name = next((name for name, listing in files.items() if listing), None)
    if not name:
        return []
    uri = Path(name).as_uri() if Path(name).is_absolute() else quote(os.fsencode(name))
    place: Json = {"artifactLocation": {"uri": uri}}
    if finding and finding["line"] and not ((listing := files.get(name)) and listing.converted):
        place["region"] = {"startLine": finding["line"]}
        if not finding["old_line"]:
            place["region"]["snippet"] = {"text": finding["quote"]}
    return [{"physicalLocation": place}]


def _notifications(shown: Disclosure) -> Iterator[Json]:
    outcome = shown.outcome
    said = {
        "error": [*wording.obstacles(outcome), *wording.warnings(outcome, shown.state.names)],
        "warning": [f"Not reviewed: {it}" for it in review.not_reviewed(outcome)],
    }
    for level, texts in said.items():
        yield from ({"level": level, "message": _message(text)} for text in texts)


def _message(*paragraphs: str) -> Json:
    """SARIF reads `[a](b)` as a link and `{0}` as a placeholder, even in plain text."""
    text = "\n\n".join(filter(None, paragraphs))
    return {"text": re.sub(r"[{}]", r"\g<0>\g<0>", text.replace("](", "] ("))}
