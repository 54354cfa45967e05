"""`committee runs`."""

import time

import click

from moollm_committee.cli.output import json_flag, print_json, print_table
from moollm_committee.journal.index import Index


@click.command()
@click.option(
    "--limit", metavar="N", type=click.IntRange(1, 2**62), default=20, help="How many to list."
)
@json_flag
def runs(limit: int, as_json: bool) -> None:
    """List stored runs, newest first."""
    listings = Index().runs(limit)
    if as_json:
        print_json([it.as_json() for it in listings])
    elif listings:
        rows = [
            (
                it.id,
                time.strftime("%Y-%m-%d %H:%M", time.localtime(it.created)),
                it.status,
                it.verdict[:32],
                it.question,
            )
            for it in listings
        ]
        print_table([("RUN", "STARTED", "STATUS", "DECISION", "QUESTION"), *rows])
    else:
        click.echo(
            'There are no runs yet. Start one with: committee ask "Should we ...?"', err=True
        )
