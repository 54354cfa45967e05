"""A run's turns as blocks: one at a time while it runs, and as numbered rounds in its record."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from msgspec import structs

from moollm_committee.journal.events import Absent, Began, Draft, Seated
from moollm_committee.journal.state import RunState
from moollm_committee.plain_text import fields, type_of
from moollm_committee.record import Entry
from moollm_committee.reports.blocks import (
    Block,
    Cell,
    Contribution,
    Line,
    Prose,
    Round,
    Section,
    Table,
)
from moollm_committee.reports.disclosure import Disclosure
from moollm_committee.reports.lookups import folded
from moollm_committee.reports.values import Values, graph_in_brief
from moollm_committee.reports.wording import in_words, percent
from moollm_committee.seat_names import HUMAN
from moollm_committee.text import plural, title


def contribution(item: Entry | Draft, values: Values) -> Contribution:
    """Who speaks, to whom and with what vote, and their words."""
    value, vote, words = item.value, None, ""
    is_position = type_of(value) == "position"
    # A draft is the reply as the model writes it, so nothing has marked its vote yet.
    if is_position or (isinstance(item, Draft) and "vote" in value):
        shown = fields(value, values.names)
        if sure := percent(shown.get("confidence")):
            del shown["confidence"]
        words = f"{shown.pop('vote', '')}{sure and f', {sure} sure'}"
        vote = values.vote(value) if is_position else None
        body: Block = values.fields(shown)
    elif item.by == HUMAN and isinstance(value, str):
        body = value  # What a person typed is not Markdown.
    else:
        body = values.block(value)
    speaker = values.seat(item.by or "")
    return Contribution(
        speaker=speaker.text,
        colour=speaker.colour,
        body=body,
        alias=(isinstance(item, Entry) and item.alias) or "",
        to="the chair" if item.to == HUMAN else values.name(item.to or ""),
        private=isinstance(item, Entry) and item.private,
        vote=vote,
        vote_in_words=in_words(words),
        lookups=folded(values.lookups_for(item)),
    )


def absence(absent: Absent, values: Values) -> Line:
    return Line(f"{values.name(absent.seat)} is absent: {absent.reason}", "yellow")


def casting(seated: Seated, state: RunState) -> Section:
    """Announces the seats that a role was given, each with what is particular to it."""
    values, common = Values(state), state.plan.protocol.roles[seated.role].brief
    rows = [
        [values.seat(it.id), Cell(Prose(it.brief.removeprefix(common).strip()))]
        for it in seated.seats
    ]
    return Section(title(seated.role), Table("plain", (), rows))


def by_round(state: RunState, private: bool) -> Iterator[tuple[Began, list[Entry], list[Absent]]]:
    """Each round in which something happened. Remarks made before the first open it."""
    entries: defaultdict[int, list[Entry]] = defaultdict(list)
    absences: defaultdict[int, list[Absent]] = defaultdict(list)
    for entry in state.record:
        if state.is_notable(entry) and (private or not entry.private):
            entries[max(entry.round, 1)].append(entry)
    for absent in state.absences.values():
        absences[absent.round].append(absent)
    for began in state.rounds:
        if entries[began.round] or absences[began.round]:
            yield began, entries[began.round], absences[began.round]


def numbered_rounds(shown: Disclosure, values: Values, brief: bool) -> Iterator[Round]:
    """Private entries use up their numbers, so a number means the same in every copy.

    If `brief`, a graph is only counted, since the record draws its last state.
    """
    numbers: dict[str, int] = {}
    latest: dict[tuple[str, str | None, str | None], int] = {}
    for began, entries, absences in by_round(shown.state, private=True):
        numbers |= {entry.id: n for n, entry in enumerate(entries, len(numbers) + 1)}
        visible = [shown.entries[entry.id] for entry in entries if entry.id in shown.entries]
        strands = []
        for _, group in groupby(visible, lambda it: it.sources if it.kind == "turn" else it.id):
            siblings, strand = list(group), []
            for entry in siblings:
                if brief and type_of(entry.value) == "graph":
                    entry = structs.replace(entry, value=graph_in_brief(entry.value))
                version, number = (entry.name, entry.by, entry.to), numbers[entry.id]
                is_new = entry.kind == "remark" or shown.state.plan.parts
                revises = None if is_new else latest.get(version)
                strand.append(replace(contribution(entry, values), number=number, revises=revises))
                latest[version] = number
            strands.append((_caption(siblings, numbers, shown.state), strand))
        notes = [absence(absent, values) for absent in absences]
        if withheld := len(entries) - len(visible):
            notes.append(Line(f"{plural(withheld, 'private message')} left out.", "dim"))
        yield Round(
            began.round, began.title, strands, notes, _span([numbers[it.id] for it in visible])
        )


def _caption(siblings: Sequence[Entry], numbers: dict[str, int], state: RunState) -> str:
    """For turns that were made at once from the same sources: those of the latest round."""
    if len(siblings) < 2:
        return ""
    read = [state.entries[id] for id in siblings[0].sources if id in numbers]
    last = max((entry.round for entry in read), default=0)
    parents = sorted(numbers[entry.id] for entry in read if entry.round == last)
    return f"{len(siblings)} parallel branches from {_span(parents) or 'the question'}"


def _span(numbers: Sequence[int]) -> str:
    """Ascending numbers as a range or, if there are gaps, as a list."""
    if len(numbers) > 1 and numbers[-1] - numbers[0] == len(numbers) - 1:
        return f"{numbers[0]}–{numbers[-1]}"
    return ", ".join(map(str, numbers))
