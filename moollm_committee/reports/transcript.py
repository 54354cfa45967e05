"""The transcript as a chain of thought: numbered entries, with their revisions and branches."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from moollm_committee.journal.events import Absent, Began
from moollm_committee.record import Entry
from moollm_committee.reports import wording
from moollm_committee.reports.disclosure import Disclosure
from moollm_committee.text import plural


class Link(NamedTuple):
    number: int
    entry: Entry
    revises: int | None  # The same author's previous version of the same name.


class Strand(NamedTuple):
    """One entry, or several turns that were made at once from the same sources."""

    links: list[Link]
    parents: list[int]  # Those of the sources that are in the latest round.

    @property
    def caption(self) -> str:
        if len(self.links) < 2:
            return ""
        return f"{len(self.links)} parallel branches from {span(self.parents) or 'the question'}"


class Round(NamedTuple):
    began: Began
    strands: list[Strand]
    absences: list[Absent]
    withheld: int

    @property
    def omission(self) -> str:
        return f"{plural(self.withheld, 'private message')} left out." if self.withheld else ""


def rounds(shown: Disclosure) -> Iterator[Round]:
    """Private entries use up their numbers, so a number means the same in every copy."""
    numbers: dict[str, int] = {}
    latest: dict[tuple[str, str | None, str | None], int] = {}
    for began, entries, absences in wording.rounds(shown.state, private=True):
        links = []
        for entry in entries:
            number = numbers[entry.id] = len(numbers) + 1
            if entry.id in shown.entries:
                version = entry.name, entry.by, entry.to
                revises = None if entry.kind == "remark" else latest.get(version)
                links.append(Link(number, shown.entries[entry.id], revises))
                latest[version] = number
        strands = []
        for _, group in groupby(links, _origin):
            siblings = list(group)
            sources = siblings[0].entry.sources if len(siblings) > 1 else ()
            read = [shown.state.entries[id] for id in sources if id in numbers]
            last = max((entry.round for entry in read), default=0)
            parents = sorted(numbers[entry.id] for entry in read if entry.round == last)
            strands.append(Strand(siblings, parents))
        yield Round(began, strands, absences, len(entries) - len(links))


def span(numbers: Sequence[int]) -> str:
    """Ascending numbers as a range or, if there are gaps, as a list."""
    if len(numbers) > 1 and numbers[-1] - numbers[0] == len(numbers) - 1:
        return f"{numbers[0]}–{numbers[-1]}"
    return ", ".join(map(str, numbers))


def _origin(link: Link) -> object:
    return link.entry.sources if link.entry.kind == "turn" else link.number
