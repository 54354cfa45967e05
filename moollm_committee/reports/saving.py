"""What --out gets from a protocol that writes no files of its own."""

from pathlib import Path

from msgspec.structs import replace

from moollm_committee.journal.outcome import Outcome
from moollm_committee.journal.state import RunState
from moollm_committee.project import outputs
from moollm_committee.reports.formats import render
from moollm_committee.reports.review import is_review

_FORMATS = {"decision.md": "markdown", "result.json": "json"}
_REVIEW_FORMATS = {"review.md": "markdown", "result.json": "json", "review.sarif": "sarif"}


def with_record(state: RunState, outcome: Outcome) -> Outcome:
    """Writes a finished run's record, if one is due, and adds its files to the outcome."""
    if not (state.plan.out and state.finished) or outcome.files:
        return outcome
    formats = _REVIEW_FORMATS if is_review(state.plan) else _FORMATS
    folder = outputs.claim_given(Path(state.plan.out), list(formats), state.id)
    outcome = replace(outcome, files=[str(folder / name) for name in formats])
    outputs.write(folder, {name: render(state, outcome, it) for name, it in formats.items()})
    return outcome
