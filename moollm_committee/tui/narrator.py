"""Turns a run's events into the transcript's blocks, in the order of the record."""

from bisect import insort
from collections.abc import Callable
from functools import partial
from itertools import count
from math import inf
from operator import attrgetter

from rich.console import Group, RenderableType
from rich.rule import Rule

from moollm_committee.journal import events
from moollm_committee.journal.events import Draft, Event
from moollm_committee.journal.state import RunState
from moollm_committee.record import Entry, is_aside
from moollm_committee.reports.colours import NEUTRAL, colours
from moollm_committee.reports.transcript import absence, by_round, casting, contribution
from moollm_committee.reports.values import Values
from moollm_committee.reports.writers import terminal
from moollm_committee.reports.writers.terminal import literal
from moollm_committee.seat_names import HUMAN
from moollm_committee.tui.widgets.scroller import ScrollItem


class Narrator:
    """A block draws itself only when it comes into sight, so adding one costs next to nothing."""

    def __init__(self, blocks: list[ScrollItem]) -> None:
        self.blocks = blocks
        self.drafts: dict[str, str] = {}  # Who is writing at each place.
        self.turns: dict[str, ScrollItem] = {}  # By place.
        self._opened: set[int] = set()
        self._colours: dict[str, str] = {}
        self._run = 0  # How many runs came before this one on the screen.
        self._round = 0
        self._arrivals = count()

    def clear(self) -> None:
        self.blocks.clear()
        self.next_run()

    def next_run(self) -> None:
        """What is on the screen stays there, as text."""
        for block in self.turns.values():
            block.place = ""
        for held in (self.drafts, self.turns, self._opened, self._colours):
            held.clear()
        self._run, self._round = self._run + 1, 0

    def note(self, *parts: RenderableType, colour: str = "") -> None:
        """Adds something that is no turn. It stays under the round that it was said in."""
        self._add(partial(Group, *parts), self._round, inf, colour)

    def hear(self, signal: Event | Draft, state: RunState) -> None:
        match signal:
            case Draft():
                self._turn(signal, state)
            case events.Requested(seats=[seat]):
                to = HUMAN if is_aside(signal.place) else None
                self._turn(Draft(signal.place, signal.round, seat, to, {"statement": "…"}), state)
            case events.Entered(entry) if state.is_notable(entry):
                self._turn(entry, state)
            case events.Aside(entry) if entry.value:
                self._turn(entry, state)
            case events.Entered(entry) | events.Aside(entry):
                self._drop(entry.id)
            case events.Absent():
                self._drop(signal.place)
                self._open(signal.round, state)
                self.note(terminal.draw(absence(signal, Values(state))))
            case events.Seated():
                self._colours.clear()
                self.note(terminal.draw(casting(signal, state)))
            case events.Noted():
                self.note(literal(signal.text, "yellow"))
            case events.Ended():
                for place in [it for it in self.drafts if not is_aside(it)]:
                    self._drop(place)

    def replay(self, state: RunState) -> None:
        for note in state.notes:
            self.hear(events.Noted(note), state)
        unannounced = dict(state.cast)
        for began, entries, absences in by_round(state, private=True):
            for role, seats in list(unannounced.items()):
                if any(seat.id in began.speakers for seat in seats):
                    self.hear(events.Seated(role, unannounced.pop(role)), state)
            for entry in entries:
                self._turn(entry, state)
            for absent in absences:
                self.hear(absent, state)
        for aside in state.asides.values():
            self.hear(events.Aside(aside), state)

    def _turn(self, item: Entry | Draft, state: RunState) -> None:
        place = item.id if isinstance(item, Entry) else item.place

        def draw() -> RenderableType:
            return terminal.draw(contribution(item, Values(state)))

        def words() -> str:
            return repr(contribution(item, Values(state)))

        self._colours = self._colours or colours(state)
        colour = self._colours.get(item.by or "", NEUTRAL)
        if block := self.turns.get(place):
            block.change(draw)
        elif is_aside(place) or (isinstance(item, Entry) and item.kind == "remark"):
            block = self._add(draw, self._round, inf, colour)
        else:
            self._open(item.round, state)
            speakers = state.rounds[item.round - 1].speakers
            rank = speakers.index(item.by) if item.by in speakers else len(speakers)
            block = self._add(draw, item.round, rank, colour)
        block.place, block.words, block.is_reply = place, words, is_aside(place)
        self.turns[place] = block
        if isinstance(item, Draft):
            self.drafts[place] = item.by
        else:
            self.drafts.pop(place, None)

    def _open(self, round: int, state: RunState) -> None:
        self._round = max(self._round, round)
        if round not in self._opened:
            self._opened.add(round)
            title = literal(state.rounds[round - 1].title, "bold")
            self._add(partial(Rule, title, align="left", style=f"dim {NEUTRAL}"), round, -1)

    def _drop(self, place: str) -> None:
        if self.drafts.pop(place, None):
            self.blocks.remove(self.turns.pop(place))

    def _add(
        self, draw: Callable[[], RenderableType], round: int, rank: float, colour: str = ""
    ) -> ScrollItem:
        block = ScrollItem(
            draw, bool(self.blocks), colour, order=(self._run, round, rank, next(self._arrivals))
        )
        insort(self.blocks, block, key=attrgetter("order"))
        return block
