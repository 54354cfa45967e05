"""How each seat's position moved from round to round."""

from collections import Counter
from collections.abc import Iterable, Iterator
from statistics import mode

from moollm_committee.plain_text import type_of
from moollm_committee.record import Entry
from moollm_committee.reports.blocks import Cell, Table
from moollm_committee.reports.disclosure import Disclosure
from moollm_committee.reports.values import Values
from moollm_committee.text import number

Stand = tuple[int, str, object, Cell]  # The round, the seat, what it held, and how that is shown.


def movement(shown: Disclosure, values: Values) -> Table | None:
    """Follows votes or, where a protocol has none, a repeated count or a repeated estimate."""
    entries = list(shown.entries.values())
    for source in (_votes, _counts, _estimates):
        stands = list(source(entries, values))
        if len(stands) > len({seat for _, seat, _, _ in stands}):
            break
    else:
        return None
    rounds = list(dict.fromkeys(round for round, *_ in stands))
    tracks: dict[str, dict[int, Cell]] = {}
    latest: dict[str, object] = {}
    for round, seat, held, cell in stands:
        tracks.setdefault(seat, {})[round] = cell._replace(strong=latest.get(seat, held) != held)
        latest[seat] = held
    rows = [
        [Cell(values.name(seat)), *(track.get(round, Cell()) for round in rounds)]
        for seat, track in tracks.items()
    ]
    titles = _told_apart([shown.state.rounds[round - 1].title for round in rounds])
    return Table("moves", ["Member", *titles], rows, "A position in bold is a change of mind.")


def _votes(entries: list[Entry], values: Values) -> Iterator[Stand]:
    for entry in entries:
        if entry.by and type_of(vote := entry.value) == "position":
            yield entry.round, entry.by, (vote["choice"], vote["stance"]), values.vote(vote)


def _counts(entries: list[Entry], values: Values) -> Iterator[Stand]:
    for entry in _most_repeated(entry for entry in entries if type_of(entry.value) == "tally"):
        for seat, vote in entry.value["votes"].items():
            yield entry.round, seat, vote["choice"], values.vote(vote)


def _estimates(entries: list[Entry], values: Values) -> Iterator[Stand]:
    """A turn that is addressed to nobody, and holds one number besides a confidence."""
    numbers = {
        entry.id: [
            v for k, v in entry.value.items() if type(v) in (int, float) and k != "confidence"
        ]
        for entry in entries
        if entry.kind == "turn" and not entry.to and not type_of(entry.value)
    }
    for entry in _most_repeated(it for it in entries if len(numbers.get(it.id, ())) == 1):
        [held] = numbers[entry.id]
        yield entry.round, entry.by or "", held, Cell(number(held, grouped=True), tone="option-0")


def _most_repeated(entries: Iterable[Entry]) -> list[Entry]:
    """Those that were published under the commonest name, and so answer the same question."""
    listed = list(entries)
    name = listed and mode(entry.name for entry in listed)
    return [entry for entry in listed if entry.name == name]


def _told_apart(titles: list[str]) -> Iterator[str]:
    """Numbers the titles that repeat."""
    total, seen = Counter(titles), Counter[str]()
    for text in titles:
        seen[text] += 1
        yield f"{text} {seen[text]}" if total[text] > 1 else text
