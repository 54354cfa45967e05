"""Turns and summaries as Rich text. Nothing is parsed as markup, so any text stays literal."""

from collections.abc import Iterator
from typing import Any

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from moollm_committee.journal.events import Absent, Draft, Seated
from moollm_committee.journal.outcome import Outcome
from moollm_committee.journal.state import RunState
from moollm_committee.names import Names
from moollm_committee.plain_text import fields, is_blank, money, outline, type_of
from moollm_committee.record import Entry
from moollm_committee.reports import wording
from moollm_committee.reports.indenting import KeepIndent
from moollm_committee.rules.votes import label
from moollm_committee.text import number, plural, printable, title

# Each reads on both a light and a dark background.
PALETTE = (
    "#d9534f",
    "#c98a00",
    "#3d8fd1",
    "#2e9e6b",
    "#a66bd4",
    "#d2649a",
    "#1f9fa8",
    "#8f9a1e",
    "#c4703a",
)
NEUTRAL = "#8a8f98"
STATUS_STYLES = {"accepted": "green", "decided": "green", "failed": "red", "invalid": "red"}


def colours(state: RunState) -> dict[str, str]:
    """Members and cast seats in roster order. Clerks and other neutral seats are grey."""
    cast = {seat.id for seats in state.cast.values() for seat in seats}
    voices = [id for id, seat in state.seats.items() if seat.member or id in cast]
    return dict.fromkeys(state.names, NEUTRAL) | {
        id: PALETTE[n % len(PALETTE)] for n, id in enumerate(voices)
    }


def literal(text: object, style: str = "") -> Text:
    return Text(printable(str(text)), style=style)


def heading(text: str) -> Text:
    return literal(f"\n{text}", "bold underline")


def turn(item: Entry | Draft, state: RunState) -> RenderableType:
    """Who speaks, to whom and with what vote, and under that their words."""
    names, value = state.names, item.value
    if type_of(value) == "evaluation":
        return scorecard([value])
    if item.by is None:
        return _indented(literal(outline(value, names)))
    header = literal(names.get(item.by, item.by), f"bold {colours(state).get(item.by, NEUTRAL)}")
    if isinstance(item, Entry) and item.alias:
        header.append(f" ({item.alias})", "not bold dim")
    if item.to:
        header.append(printable(f" to {names.get(item.to, item.to)}"), "not bold")
    if isinstance(item, Entry) and item.private:
        header.append(", in private", "not bold dim")
    shown = fields(value, names) if isinstance(value, dict) else {"statement": value}
    if "vote" in shown:
        sure = wording.percent(shown.pop("confidence", None))
        vote = f"  {shown.pop('vote')}{sure and f', {sure} sure'}"
        header.append(printable(vote), "not bold italic")
    return Group(header, _indented(_body(shown, names)))


def absence(absent: Absent, state: RunState) -> Text:
    return literal(
        f"{state.names.get(absent.seat, absent.seat)} is absent: {absent.reason}", "yellow"
    )


def cast(seated: Seated, state: RunState) -> RenderableType:
    """Announces the seats that a role was given, each with what is particular to it."""
    table, palette = Table.grid(padding=(0, 2)), colours(state)
    for seat in seated.seats:
        own = seat.brief.removeprefix(state.plan.protocol.roles[seated.role].brief).strip()
        table.add_row(literal(seat.card.name, f"bold {palette[seat.id]}"), literal(own))
    return Group(heading(title(seated.role)), _indented(table))


def scorecard(attempts: list[dict[str, Any]]) -> RenderableType:
    """Scores by criterion, with a column for each attempt and the last one's reasons."""
    table = Table.grid(padding=(0, 2))
    for name, last in attempts[-1]["criteria"].items():
        scores = (number(attempt["criteria"][name]["score"], 3) for attempt in attempts)
        why = "\n".join([last["reason"], *(f"Not met: {check}" for check in last["missed"])])
        table.add_row(literal(title(name)), *scores, literal(why, "dim"))
    last = attempts[-1]
    verdict = f"{'passes' if last['passed'] else 'falls short of'} {last['threshold']:g}"
    totals = (wording.total(it["weighted_total"], it["threshold"]) for it in attempts)
    table.add_row(
        "Total", *totals, verdict, style="bold green" if last["passed"] else "bold yellow"
    )
    return _indented(table)


def transcript(state: RunState, private: bool = True) -> Iterator[RenderableType]:
    for began, entries, absences in wording.rounds(state, private):
        yield heading(began.title)
        yield from (turn(entry, state) for entry in entries)
        yield from (absence(absent, state) for absent in absences)


def summary(outcome: Outcome, state: RunState) -> RenderableType:
    """The verdict first, and then what a reader needs in order to trust it or doubt it."""
    names, said = state.names, outcome.deliberation
    style = STATUS_STYLES.get(outcome.status, "yellow")
    parts: list[RenderableType] = []
    if verdict := outcome.headline(names):
        parts.append(literal(f"Decision: {verdict}", f"bold {style}"))
    parts.append(literal(wording.standing(outcome), style))
    if said.recommendation:
        parts += ["", literal(outline(said.recommendation, names))]
    parts += (literal(warning, "yellow") for warning in wording.warnings(outcome, names))
    if said.positions:
        parts += [heading("Positions"), _positions(outcome, state)]
    for name, value in wording.sections(outcome, names).items():
        parts += [heading(name), _indented(literal(outline(value, names)))]
    parts += ["", *(literal(line, "dim") for line in wording.footnotes(outcome, state))]
    return Group(*parts)


def meter(state: RunState) -> str:
    usage = state.usage
    tokens = plural(usage.input_tokens + usage.output_tokens, "token")
    return f"{plural(state.calls, 'call')}, {tokens}, {money(usage.cost)}"


def _body(shown: dict[str, Any], names: Names) -> Text:
    lines = []
    for name, value in shown.items():
        if name in wording.PROSE and isinstance(value, str):
            lines.append(literal(value))
        elif not is_blank(value):
            key, _, rest = outline({name: value}, names).partition(":")
            lines.append(Text.assemble(literal(f"{title(key)}:", "dim"), literal(rest)))
    return Text("\n").join(lines)


def _positions(outcome: Outcome, state: RunState) -> RenderableType:
    names, palette = state.names, colours(state)
    was = {it.seat: it.was for it in outcome.decision.changed} if outcome.decision else {}
    table = Table.grid(padding=(0, 2))
    for seat, vote in outcome.deliberation.positions.items():
        position = label(vote | {"choice": names.of(vote["choice"])})
        words = literal(", ".join(filter(None, [position, wording.percent(vote["confidence"])])))
        if seat in was:
            words.append(literal(f"  changed from {names.of(was[seat])}", "italic"))
        table.add_row(literal(names.get(seat, seat), f"bold {palette.get(seat, NEUTRAL)}"), words)
    return _indented(table)


def _indented(content: RenderableType) -> RenderableType:
    return Padding(KeepIndent(content) if isinstance(content, Text) else content, (0, 0, 0, 2))
