"""What the commands need from whatever shows them: the screen, or a pipe."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from rich.console import RenderableType

from moollm_committee.errors import CommitteeError
from moollm_committee.journal.outcome import Pending
from moollm_committee.runs import Run
from moollm_committee.tui.commands.drafts import FileDraft


class View(Protocol):
    def show(self, *parts: RenderableType, wide: bool = False) -> None:
        """Adds a reply to the transcript. A `wide` one gets the whole width."""

    def complain(self, error: CommitteeError) -> None: ...

    def status(self, text: str) -> None:
        """Says what a command is waiting for."""

    def page(
        self, title: str, parts: Sequence[RenderableType], sources: Sequence[RenderableType] = ()
    ) -> None:
        """Shows something that is read and then put away. Its `sources` are one key away."""

    def follow(self, run: Run | None, replay: bool = False, keep: bool = False) -> None:
        """Shows this run's turns from now on and, with `replay`, those that it already has.

        With `keep`, they come under what is there.
        """

    async def consult(self, run: Run, pending: Pending) -> bool:
        """Puts the run's pause to the person. True if it was answered."""

    async def confirm(self, question: str) -> bool:
        """Asks before something that costs money."""

    async def pick(self, title: str, rows: Mapping[str, Sequence[str]]) -> str | None:
        """Lists some rows, and returns the key of the one that was chosen, if any was."""

    def edit(self, draft: FileDraft) -> None: ...


class Guidance(Exception):
    """A command that is in order at some other time. Its text says what comes next."""
