"""A run's append-only record, and the part of it that one seat may see."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any, Literal, NamedTuple

from msgspec import Struct

Scope = Literal["any", "own", "others", "target", "received"]

ASIDE = "@"  # Begins the place of the chair's question to one seat, as no step's can.


def is_aside(place: str) -> bool:
    return place.startswith(ASIDE)


class Entry(Struct, frozen=True, omit_defaults=True):
    id: str  # Its place, such as debate/cross_examination/maya>frankie#1.
    step: str
    name: str  # What it is published as: the step's `into`, or else its id.
    kind: Literal["input", "turn", "computed", "answer", "command", "remark", "aside"]
    value: Any
    by: str | None = None
    to: str | None = None
    private: bool = False  # Of the seats, only its author and addressee may see it.
    sources: tuple[str, ...] = ()  # The entries that it was made from.
    round: int = 0  # The number of the step's run that made it.
    slot: int = 0  # Its position within that round.
    alias: str | None = None  # What its author was called, in an anonymous step.


class Passage(Struct, frozen=True):
    """Lines of a file, or part of a very long one, as a seat was shown them."""

    file: str
    line: int  # The number of the first, counting from 1 and by line feeds alone.
    text: str


class ToolOutput(Struct, frozen=True, omit_defaults=True):
    text: str = ""  # All of it or, beside passages, a note about them.
    passages: tuple[Passage, ...] = ()
    failed: bool = False
    hearsay: tuple[str, ...] = ()  # The files that it quotes which are records of earlier runs.
    versions: dict[str, str] = {}  # A digest of each file of the workspace that it quotes.


class Selector(Struct, frozen=True, omit_defaults=True):
    """One item of a step's `sees`."""

    name: str
    scope: Scope = "any"
    every: bool = False  # All versions of the name, not only the latest.

    def admits(self, entry: Entry, seat: str | None, target: str | None = None) -> bool:
        match self.scope:
            case "own":
                return entry.by == seat
            case "others":
                return seat not in (entry.by, entry.to)
            case "target":
                return entry.by == target
            case "received":
                return entry.to == seat
        return True

    def __str__(self) -> str:
        words = ["all" * self.every, "" if self.scope == "any" else self.scope, self.name]
        return " ".join(filter(None, words))


class Version(NamedTuple):
    """What one run of one step published. A `single` one reads as a value, not as a list."""

    entries: list[Entry]
    single: bool


class Record:
    def __init__(self) -> None:
        self.entries: dict[str, Entry] = {}
        self.versions: dict[str, list[Version]] = {}

    def publish(self, names: Iterable[str], entries: Iterable[Entry], *, single: bool) -> Version:
        version = Version([], single)
        for name in dict.fromkeys(names):
            self.versions.setdefault(name, []).append(version)
        for entry in entries:
            self.append(version, entry)
        return version

    def append(self, version: Version, entry: Entry) -> None:
        version.entries.append(entry)
        self.entries[entry.id] = entry

    def select(
        self, selector: Selector, seat: str | None = None, target: str | None = None
    ) -> Version:
        """What `selector` shows to `seat`. With no seat, the reader is the engine or a person."""
        versions = self.versions.get(selector.name, [])
        chosen = versions if selector.every else versions[-1:]
        entries = [
            entry
            for version in chosen
            for entry in version.entries
            if selector.admits(entry, seat, target)
            and not (entry.private and seat not in (None, entry.by, entry.to))
        ]
        return Version(entries, single=not selector.every and all(v.single for v in chosen))

    def view(
        self, sees: Iterable[Selector], seat: str | None = None, target: str | None = None
    ) -> list[Entry]:
        """The entries that `sees` shows, once each, in the record's order."""
        seen = {e.id: e for selector in sees for e in self.select(selector, seat, target).entries}
        return sorted(seen.values(), key=lambda entry: (entry.round, entry.slot))

    def ancestry(self, ids: Iterable[str], via: Collection[str] = ()) -> Iterator[list[Entry]]:
        """The shortest path to each entry that `ids` descend from, nearest first.

        A path does not go on through an entry whose step or name is in `via`.
        """
        reached = dict.fromkeys(ids)
        paths = [[self.entries[id]] for id in reached]
        for path in paths:
            yield path
            if path[-1].step in via or path[-1].name in via:
                continue
            for source in path[-1].sources:
                if source not in reached:
                    reached[source] = None
                    paths.append([*path, self.entries[source]])
