"""`committee watch`."""

import asyncio
import threading
import webbrowser
from contextlib import suppress

import click

from moollm_committee.cli.flags import private_flag
from moollm_committee.journal.store import Journal


@click.command()
@click.argument("reference", metavar="[RUN]", required=False)
@click.option(
    "--port",
    metavar="N",
    type=click.IntRange(0, 65535),
    default=0,
    help="The port on 127.0.0.1. The default is any free one.",
)
@click.option("--no-open", is_flag=True, help="Print the address, and open no browser.")
@private_flag
def watch(reference: str | None, port: int, no_open: bool, private: bool) -> None:
    """Follow RUN live in the browser. With no RUN, follow what is running and list the rest."""
    from moollm_committee.watch.feed import Feed
    from moollm_committee.watch.server import IDLE_SECONDS, Site

    idle = f"{IDLE_SECONDS // 60} idle minutes"

    def ready(url: str) -> None:
        click.echo(url)
        click.echo(f"Serving until Ctrl-C, or {idle}.", err=True)
        if not no_open:  # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()

    site = Site(Feed(Journal(), reference, private))
    with suppress(KeyboardInterrupt):  # That is how a server is meant to be stopped.
        asyncio.run(site.serve(port, ready, IDLE_SECONDS))
        click.echo(f"Stopped after {idle}.", err=True)
