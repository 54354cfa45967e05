"""The console without a terminal: commands from standard input, and plain text back."""

import asyncio
import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress

import click
from rich.console import Console, RenderableType

from moollm_committee.cli.output import print_table
from moollm_committee.cli.printing import PIPED_WIDTH, show
from moollm_committee.cli.progress import Progress
from moollm_committee.engine.schemas import describe
from moollm_committee.errors import CommitteeError, InputError
from moollm_committee.journal.outcome import EXIT_CODES, Pending
from moollm_committee.reports import asides
from moollm_committee.reports.checkpoint import for_the_chair
from moollm_committee.reports.transcript import absence, by_round, contribution
from moollm_committee.reports.values import Values
from moollm_committee.reports.writers import terminal
from moollm_committee.reports.writers.terminal import literal
from moollm_committee.runs import Run
from moollm_committee.text import decode, printable
from moollm_committee.tui.commands import overview
from moollm_committee.tui.commands.dispatch import execute
from moollm_committee.tui.commands.drafts import FileDraft
from moollm_committee.tui.commands.registry import Quit
from moollm_committee.tui.commands.session import Opener


class Lines:
    """The `View` of a pipe. It never waits: a pause is answered by a later line, or not at all."""

    def __init__(self) -> None:
        self.console = Console(
            force_terminal=False, width=PIPED_WIDTH, markup=False, emoji=False, highlight=False
        )
        self.code = 0  # To exit with, if there is no run.
        self._following = ExitStack()

    def show(self, *parts: RenderableType, wide: bool = False) -> None:
        show(*parts, on=self.console)

    def complain(self, error: CommitteeError) -> None:
        self.code = EXIT_CODES["invalid" if isinstance(error, InputError) else "failed"]
        click.echo(printable(str(error)), err=True)

    def status(self, text: str) -> None:
        """A pipe has no line to rewrite."""

    def page(
        self, title: str, parts: Sequence[RenderableType], sources: Sequence[RenderableType] = ()
    ) -> None:
        self.show(terminal.heading(title), *parts)

    def follow(self, run: Run | None, replay: bool = False, keep: bool = False) -> None:
        self._following.close()
        if run:
            self.show(literal(f"Run {run.id}"))
            if replay:
                self.show(overview.subject(run.state.plan))
                values = Values(run.state)
                for began, entries, absences in by_round(run.state, private=True):
                    turns = (contribution(entry, values) for entry in entries)
                    absent = (absence(it, values) for it in absences)
                    self.show(terminal.heading(began.title), terminal.draw(*turns, *absent))
                for pair in asides.answered(run.state):
                    self.show(terminal.draw(*(contribution(entry, values) for entry in pair)))
            self._following.enter_context(Progress(run, self.console))

    async def consult(self, run: Run, pending: Pending) -> bool:
        example = " ".join(f"{name}=..." for name in pending.schema["properties"])
        asked = [pending.prompt, describe(pending.schema), f"Write: ANSWER {example}"]
        material = terminal.draw(for_the_chair(run.state, run.outcome))
        self.show("", material, literal("\n".join(asked)))
        return False

    async def confirm(self, question: str) -> bool:
        """A script has said what it wants already."""
        return True

    async def pick(self, title: str, rows: Mapping[str, Sequence[str]]) -> None:
        self.show(literal(title))
        print_table([tuple(row) for row in rows.values()], indent="  ")

    def edit(self, draft: FileDraft) -> None:
        """Prints the file, which is all that a pipe can do for it."""
        advice = f"Edit this as {draft.name}. It is read again when it changes."
        self.show(literal(draft.saved), literal(advice))
        for problem in draft.problems(draft.saved):
            self.show(literal(problem))


def read_commands(open_session: Opener) -> int:
    """Returns the exit code of the latest run, if there was one."""
    view = Lines()
    with asyncio.Runner() as loop:
        session = open_session(view)
        try:
            with suppress(Quit):
                for data in sys.stdin.buffer:
                    if (line := decode(data)) is None:
                        raise InputError("Standard input is not text.", "Pipe in UTF-8 commands.")
                    if line.strip() and not line.lstrip().startswith("#"):
                        loop.run(execute(session, line))
        finally:
            loop.run(session.close())
    status = session.latest and session.latest.outcome.status
    return EXIT_CODES.get(status, EXIT_CODES["paused"]) if status else view.code
