"""`committee runs`."""

import sys
from shutil import get_terminal_size

import click

from moollm_committee.cli.output import json_flag, print_json, print_table
from moollm_committee.journal.index import Index
from moollm_committee.reports.run_list import HEADINGS, rows

_ROOMY = 120  # Columns that hold a whole date and the count, as well as the question.


@click.command()
@click.option(
    "--limit", metavar="N", type=click.IntRange(1, 2**62), default=20, help="How many to list."
)
@json_flag
def runs(limit: int, as_json: bool) -> None:
    """List the latest runs, with forks and trials under the run that they came from."""
    index = Index()
    if as_json:
        print_json([it.as_json() for it in index.runs(limit)])
    elif families := index.families(limit):
        is_narrow = sys.stdout.isatty() and get_terminal_size().columns < _ROOMY
        print_table([HEADINGS, *rows(families, brief=is_narrow)])
    else:
        click.echo(
            'There are no runs yet. Start one with: committee ask "Should we ...?"', err=True
        )
