"""`committee show`."""

import click

from moollm_committee.cli.flags import private_flag
from moollm_committee.cli.output import json_flag, print_document
from moollm_committee.journal.store import Journal
from moollm_committee.reports.disclosure import disclose
from moollm_committee.reports.formats import FORMATS, render
from moollm_committee.reports.summary import with_transcript

format_flag = click.option(
    "--format",
    type=click.Choice(FORMATS, case_sensitive=False),
    default="text",
    help="Markdown and HTML give a record to share, and SARIF a review's findings. "
    "The default is text.",
)


@click.command()
@click.argument("reference", metavar="RUN")
@format_flag
@private_flag
@json_flag
def show(reference: str, format: str, private: bool, as_json: bool) -> None:
    """Print RUN: an id, a unique prefix or "last"."""
    journal = Journal()
    state = journal.state(reference)
    outcome = state.current(journal.is_held(state.id))
    if format == "text" and not as_json:
        from moollm_committee.cli import printing
        from moollm_committee.reports.writers.terminal import draw

        printing.show(*map(draw, with_transcript(disclose(state, outcome, private))))
    else:
        print_document(render(state, outcome, "json" if as_json else format, private))
