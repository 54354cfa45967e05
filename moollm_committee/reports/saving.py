"""What --out gets from a protocol that writes no files of its own."""

from pathlib import Path

from msgspec.structs import replace

from moollm_committee.journal.outcome import Outcome
from moollm_committee.journal.state import RunState
from moollm_committee.project import outputs
from moollm_committee.reports.formats import render

_FORMATS = {"decision.md": "markdown", "result.json": "json"}


def with_record(state: RunState, outcome: Outcome) -> Outcome:
    """Writes a finished run's record, if one is due, and adds its files to the outcome."""
    if not (state.plan.out and state.finished) or outcome.files:
        return outcome
    folder = outputs.claim_given(Path(state.plan.out), list(_FORMATS), state.id)
    outcome = replace(outcome, files=[str(folder / name) for name in _FORMATS])
    outputs.write(folder, {name: render(state, outcome, it) for name, it in _FORMATS.items()})
    return outcome
