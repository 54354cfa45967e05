"""What the Python API takes and gives. Programs rely on these, so fields are only ever added."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from typing import Any, Literal, TypedDict

from moollm_committee.journal.state import RunState
from moollm_committee.reports.formats import render

StrPath = str | PathLike[str]
Status = Literal["accepted", "decided", "escalated", "paused", "failed", "interrupted"]


class ResumeOptions(TypedDict, total=False):
    """Each means what the command's option of the same name means."""

    model: str | None
    seats: Mapping[str, str]
    api_base: str | None
    max_calls: int | None
    max_cost: float | None
    yes: bool


class _SetupOptions(ResumeOptions, total=False):
    committee: StrPath | None
    protocol: StrPath | None
    rubric: StrPath | None
    mode: Literal["per-persona", "speed-of-light"] | None
    files: Sequence[StrPath]
    options: Sequence[str]
    inputs: Mapping[str, Any]
    max_revisions: int | None
    seed: int | None


class Options(_SetupOptions, total=False):
    out: StrPath | None


class BatchOptions(_SetupOptions, total=False):
    question: str | None
    sheet: str | None
    share_facts: bool
    compare: Sequence[str]
    judge: str | None
    repeats: int
    limit: int | None
    concurrency: int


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
        format: Literal["text", "markdown", "html", "json", "yaml"] = "markdown",
        *,
        private: bool = False,
    ) -> str:
        """The decision record, as `committee show` prints it."""
        return render(self._state, self.data, format, private)

    def _repr_markdown_(self) -> str:
        return self.render()


Event = Started | Turn | Notice | Result
