"""`committee audit`."""

from itertools import groupby

import click

from moollm_committee.cli.output import json_flag, print_json, print_table
from moollm_committee.cli.printing import show
from moollm_committee.errors import InputError, suggest
from moollm_committee.journal.events import Requested
from moollm_committee.journal.state import RunState
from moollm_committee.journal.store import Journal
from moollm_committee.reports import audit as report
from moollm_committee.reports import lookups
from moollm_committee.reports.blocks import Items, Section
from moollm_committee.reports.writers import terminal
from moollm_committee.text import printable


@click.command()
@click.argument("reference", metavar="RUN")
@click.option("--call", metavar="NUMBER|PLACE", help="Print the exact prompt of one call.")
@json_flag
def audit(reference: str, call: str | None, as_json: bool) -> None:
    """Show what each call of RUN saw, what each seat looked up, and how seats were kept apart."""
    journal = Journal()
    state = journal.state(reference)
    if call:
        requested = _find(state, call)
        request = journal.request(requested.request)
        system, user = request.text("system"), request.text("user")
        if as_json:
            sent = {"system": system, "user": user, "schema": request.schema}
            print_json({"place": requested.place, "model": requested.model, **sent})
        else:
            click.echo(printable(f"[system]\n{system}\n\n[user]\n{user}"))
    elif as_json:
        pairs = [pair._asdict() for pair in report.pairs(state)]
        made = [lookups.as_json(it) for it in state.lookups_by(state.seats, asides=True)]
        print_json({"run": state.id, "calls": report.calls(state), "lookups": made, "pairs": pairs})
    else:
        _print(state)


def _print(state: RunState) -> None:
    calls = [
        (str(n), it.place, report.view_in_a_line(it, state))
        for n, it in enumerate(state.requests, 1)
    ]
    print_table([("CALL", "PLACE", "SAW"), *calls], cut=False)
    _print_lookups(state)
    pairs = {(pair.reader, pair.author): pair for pair in report.pairs(state)}
    seats = list(dict.fromkeys(reader for reader, _ in pairs))
    grid = [(r, *(pairs[r, a].grade if a != r else "-" for a in seats)) for r in seats]
    click.echo()
    print_table([("READER \\ AUTHOR", *seats), *grid], cut=False)
    click.echo()
    for pair in pairs.values():
        if pair.via:
            click.echo(f"{pair.author} reaches {pair.reader} through: {', '.join(pair.via)}")
    used = {pair.grade for pair in pairs.values()}
    legend = [f"{grade}: {meaning}." for grade, meaning in report.MEANINGS.items() if grade in used]
    click.echo("\n".join(["", *legend, f"For a prompt: committee audit {state.id} --call NUMBER"]))


def _print_lookups(state: RunState) -> None:
    for _, group in groupby(
        state.lookups_by(state.seats, asides=True), lambda lookup: lookup.place
    ):
        made = list(group)
        who = ", ".join(state.names.get(seat, seat) for seat in made[0].seats)
        heading = f"{who} looked up, for {made[0].place}"
        show(terminal.draw(Section(heading, Items([lookups.described(it) for it in made]))))


def _find(state: RunState, call: str) -> Requested:
    numbered = {str(number): request for number, request in enumerate(state.requests, 1)}
    placed = {request.place: request for request in state.requests}
    if found := numbered.get(call) or placed.get(call):
        return found
    remedy = f"Use 1 to {len(numbered)}." if call.isdecimal() else suggest(call, placed)
    raise InputError(f'Run {state.id} has no call "{call}".', remedy)
