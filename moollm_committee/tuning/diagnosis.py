"""Reads the signs of a debate from a run's record, and proposes changes to dials."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple

from moollm_committee.journal.events import Requested
from moollm_committee.journal.state import RunState
from moollm_committee.plain_text import type_of
from moollm_committee.record import Entry, is_aside
from moollm_committee.rules import health
from moollm_committee.rules.votes import Position
from moollm_committee.specs.dials import Dial, wording
from moollm_committee.specs.protocols.shapes import VOTE_FIELDS
from moollm_committee.specs.yaml.definitions import STAGES
from moollm_committee.tuning.adjustments import STEP, level_of, turned

DEBATE = STAGES[0]
UP, DOWN = 1, -1


class Proposal(NamedTuple):
    fault: str
    seat: str
    dial: str
    before: int
    after: int


@dataclass(frozen=True)
class Examination:
    """A run's first debate. Revisions are left out, since a trial stops before them."""

    state: RunState

    @cached_property
    def entries(self) -> list[Entry]:
        return [entry for entry in self.state.record if entry.round < self._end]

    @cached_property
    def requests(self) -> list[Requested]:
        return [it for it in self.state.requests if it.round < self._end and not is_aside(it.place)]

    @cached_property
    def ballots(self) -> list[health.Ballot]:
        """Each round of positions, and each count of some other kind of vote."""
        found, uncounted = [], False
        for _, group in groupby(self.entries, lambda entry: entry.round):
            first, *rest = group
            uncounted |= first.kind == "turn"
            if type_of(first.value) == "position":
                subject, votes = (
                    "",
                    {str(it.by): it.value for it in (first, *rest) if it.kind == "turn"},
                )
            elif type_of(first.value) == "tally" and uncounted:
                subject, votes = first.name, first.value["votes"]
            else:
                continue
            uncounted = False
            cast = {seat: Position(it["choice"], it["stance"]) for seat, it in votes.items()}
            found += [health.Ballot(subject, cast)] if len(cast) > 1 else []
        return found

    @cached_property
    def speeches(self) -> list[health.Speech]:
        """The members' turns or, in a protocol that seats no member, everyone's."""
        turns = [entry for entry in self.entries if entry.kind == "turn"]
        members = {id for id, seat in self.state.seats.items() if seat.member}
        turns = [entry for entry in turns if entry.by in members] or turns
        return [health.Speech(str(it.by), " ".join(_prose(it.value))) for it in turns]

    @cached_property
    def signs(self) -> health.Signs:
        return health.signs(self.ballots, self.speeches)

    @property
    def faults(self) -> dict[str, float]:
        return health.faults(self.signs)

    def proposals(self, tried: Collection[tuple[str, str]] = ()) -> list[Proposal]:
        """For each fault, the likeliest cure among the seats' dials that have not been tried."""
        found: list[Proposal] = []
        for fault in self.faults:
            taken = {*tried, *((it.seat, it.dial) for it in found)}
            options = (
                [it for it in self._turned(fault, *cure) if (it.seat, it.dial) not in taken]
                for cure in self._cures(fault)
            )
            found += next(filter(None, options), [])
        return found

    @cached_property
    def _end(self) -> int:
        later = (it.round for it in self.state.rounds if it.stage != DEBATE and it.speakers)
        return next(later, len(self.state.rounds) + 1)

    def _turned(self, fault: str, speaker: str, dial: str, way: int) -> Iterator[Proposal]:
        """A trial is wasted on a level that has the same wording, so it goes one further."""
        for seat in self._dialled_by(speaker):
            card = self.state.plan.seats[seat].card
            before = level_of(card, dial)
            for after in (turned(card, dial, way * step) for step in (STEP, STEP + 1)):
                if wording(dial, Dial(after)) != wording(dial, Dial(before)):
                    yield Proposal(fault, seat, dial, before, after)
                    break

    def _cures(self, fault: str) -> list[tuple[str, str, int]]:
        """Speakers, dials and which way to turn them, best first."""
        if fault == health.DEAD_AIR:
            return [(seat, "initiative", UP) for seat in health.stalest(self.speeches)]
        votes = self.ballots[-1].votes
        if fault == health.EXCESSIVE_CONFLICT:
            turns = {"paranoia": DOWN, "stubbornness": DOWN}
        elif all(vote.choice != "yes" for vote in votes.values()):
            turns = {"risk_tolerance": UP, "stubbornness": UP}
        else:
            turns = {"paranoia": UP, "rigour": UP}
        # The highest dial is the likeliest cause of a deadlock, and the nearest to a dissent.
        cures = [(seat, dial, way) for dial, way in turns.items() for seat in votes]
        return sorted(cures, key=lambda cure: -level_of(self.state.seats[cure[0]].card, cure[1]))

    def _dialled_by(self, speaker: str) -> tuple[str, ...]:
        """A seat that was cast during the run takes its dials from its role's seats."""
        plan = self.state.plan
        if speaker in plan.seats:
            return (speaker,)
        cast = self.state.cast.items()
        return next(plan.roles[role] for role, seats in cast if speaker in (s.id for s in seats))


def _prose(value: Any) -> Iterator[str]:
    """A reply's own words: no vote, and no quotation from a file."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from _prose(item)
    elif isinstance(value, dict) and type_of(value) != "citation":
        yield from _prose([v for key, v in value.items() if key not in ("_type", *VOTE_FIELDS)])
