"""What the Python API gives. Programs rely on these, so fields are only ever added."""

from dataclasses import dataclass, field
from typing import Any, Literal

from moollm_committee.journal.outcome import Outcome
from moollm_committee.journal.state import RunState
from moollm_committee.reports.formats import render

Status = Literal["accepted", "decided", "escalated", "paused", "failed", "interrupted"]


@dataclass(frozen=True, kw_only=True)
class Started:
    """The run is in the journal, and can be resumed by this id whatever happens next."""

    run: str


@dataclass(frozen=True, kw_only=True)
class Turn:
    """One entry of the transcript. One that code made, such as a count, has no speaker."""

    round: str
    speaker: str | None
    to: str | None
    text: str
    choice: str | None
    private: bool


@dataclass(frozen=True, kw_only=True)
class Notice:
    """Something that a person should know, such as that a member is absent."""

    text: str


@dataclass(frozen=True, kw_only=True)
class Result:
    """How a run ended, or why it stopped. `data` is all that `committee ask --json` prints."""

    run: str
    status: Status
    winner: str | None
    recommendation: str | None
    confidence: float | None
    data: dict[str, Any] = field(repr=False)
    _state: RunState = field(repr=False, compare=False)

    def render(
        self,
        format: Literal["text", "markdown", "html", "json", "yaml", "sarif"] = "markdown",
        *,
        private: bool = False,
    ) -> str:
        """The decision record, as `committee show` prints it."""
        return render(self._state, Outcome.from_json(self.data), format, private)

    def _repr_markdown_(self) -> str:
        return self.render()


Event = Started | Turn | Notice | Result
