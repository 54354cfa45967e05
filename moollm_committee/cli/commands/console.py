"""`committee console`."""

import gc
import sys
from typing import TYPE_CHECKING, Any

import click

from moollm_committee.cli.flags import flags
from moollm_committee.options import Options, only
from moollm_committee.text import printable

if TYPE_CHECKING:
    from moollm_committee.tui.commands.session import Opener, Session
    from moollm_committee.tui.commands.view import View


@click.command()
@flags(Options)
def console(**given: Any) -> int:
    """Chair a committee live. From a pipe, it reads one command a line and prints plain text."""

    def open_session(view: "View") -> "Session":
        from moollm_committee.runs import Client, RunOptions
        from moollm_committee.tui.commands.session import Session

        return Session(Client(), view, only(given, RunOptions))

    if sys.stdin.isatty() and sys.stdout.isatty():
        return _on_screen(open_session)
    from moollm_committee.cli.piped_console import read_commands

    return read_commands(open_session)


def _on_screen(open_session: "Opener") -> int:
    from moollm_committee.tui.app import ConsoleApp

    # Keys must get through while a thread imports a model's library, which takes seconds: it has
    # to give way often, and not set off full collections, each of which stops every thread.
    sys.setswitchinterval(0.001)
    gc.set_threshold(5_000, 5, 1_000)
    app = ConsoleApp(open_session)
    if error := app.run():
        raise error
    if run := app.controller and app.controller.session.latest:
        from moollm_committee.reports import resuming

        read = f"Read it with: committee show {run.id}"
        onward = read if run.state.finished else resuming.advice(run.outcome)
        click.echo(printable(f"The run is kept. {onward}"), err=True)
    return app.return_code or 0
