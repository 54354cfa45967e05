"""A whole run for the terminal, or as plain text."""

from collections.abc import Iterator

from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table

from moollm_committee.plain_text import outline
from moollm_committee.reports import terminal, transcript
from moollm_committee.reports.disclosure import Disclosure
from moollm_committee.reports.terminal import heading, literal
from moollm_committee.reports.wording import hold_up

WIDTH = 100


def write(shown: Disclosure) -> str:
    console = Console(width=WIDTH, color_system=None, force_jupyter=False)
    with console.capture() as captured:
        for part in parts(shown):
            console.print(part)
    return "".join(f"{line.rstrip()}\n" for line in captured.get().splitlines())


def parts(shown: Disclosure) -> Iterator[RenderableType]:
    state = shown.state
    yield literal(f"{state.plan.question}\n", "bold")
    if shown.notice:
        yield literal(f"{shown.notice}\n", "yellow")
    yield terminal.summary(shown.outcome, state)
    yield from (literal(line, "yellow") for line in hold_up(shown.outcome))
    if shown.knowledge:
        yield heading("Private knowledge")
        yield Padding(literal(outline(shown.knowledge)), (0, 0, 0, 2), expand=False)
    for round in transcript.rounds(shown):
        yield heading(round.began.title)
        for strand in round.strands:
            if strand.caption:
                yield literal(strand.caption, "dim")
            yield from (_numbered(link, shown) for link in strand.links)
        yield from (terminal.absence(absent, state) for absent in round.absences)
        if round.omission:
            yield literal(round.omission, "dim")


def _numbered(link: transcript.Link, shown: Disclosure) -> Table:
    table = Table.grid(padding=(0, 1))
    table.add_column(justify="right", min_width=3, no_wrap=True)
    table.add_column(overflow="fold")
    table.add_row(literal(link.number, "dim"), terminal.turn(link.entry, shown.state))
    if link.revises:
        table.add_row("", literal(f"  (revises {link.revises})", "dim"))
    return table
