"""The fold from a run's events to its state. Resuming, reports and screens all read this."""

from collections import Counter
from collections.abc import Collection, Iterable
from typing import Any

from msgspec.structs import replace

from moollm_committee.journal import events
from moollm_committee.journal.events import Stamped
from moollm_committee.journal.outcome import (
    FINISHED,
    Absence,
    Deliberation,
    Outcome,
    Spending,
    Status,
)
from moollm_committee.messages import Reply, Usage
from moollm_committee.plain_text import is_blank, type_of
from moollm_committee.record import Entry, is_aside
from moollm_committee.rules.votes import as_list
from moollm_committee.seat_names import HUMAN, Names
from moollm_committee.specs.plan import Plan, Seat
from moollm_committee.specs.protocols.types import EVALUATOR


class RunState:
    def __init__(self, id: str, history: Iterable[Stamped]) -> None:
        first, *rest = history
        assert isinstance(first.event, events.Started)
        self.id = id
        self.start = first.event
        self.plan = first.event.plan  # With calibrations and changes of model applied.
        self.seq = first.seq
        self.created = self.updated = first.at
        self.seconds = 0.0  # Time spent running, without the pauses.
        self.rounds: list[events.Began] = []
        self.entries: dict[str, Entry] = {}
        self.remarks: list[Entry] = []
        self.asides: dict[str, Entry] = {}  # By place. An answer that never came is blank.
        self.options = set(self.plan.inputs.get("options", ()))  # All that were ever on the ballot.
        self.cast: dict[str, tuple[Seat, ...]] = {}
        self.requests: list[events.Requested] = []
        self.replies: dict[str, list[Reply]] = {}
        self.lookups: dict[str, list[events.LookedUp]] = {}  # By place.
        self.indexed: events.Indexed | None = None
        self.absences: dict[str, events.Absent] = {}
        self.answers: dict[str, dict[str, Any]] = {}
        self.launches: Counter[str] = Counter()
        self.exits: dict[str, dict[str, Any]] = {}
        self.notes = list(self.plan.notes)
        self.calibrations: list[events.Calibrated] = []
        self.caps = events.Capped()
        self.folder: str | None = None
        self.calls = 0
        self.usage = Usage()
        self.lost = 0.0  # The part of the cost that bought no reply.
        self._settled = 0.0  # The part of the cost that is known.
        self._in_flight: dict[str, float] = {}  # Worst costs, by place.
        self.outcome: Outcome | None = None  # None while it runs, or if it was killed.
        for stamped in rest:
            self.apply(stamped)

    def apply(self, stamped: Stamped) -> None:  # noqa: C901 (one flat case for each event)
        if self.outcome is None and not isinstance(stamped.event, events.Resumed):
            self.seconds += stamped.at - self.updated
        self.seq, self.updated = stamped.seq, stamped.at
        match event := stamped.event:
            case events.Began():
                self.rounds.append(event)
            case events.Seated():
                self.cast[event.role] = event.seats
            case events.Requested():
                self.requests.append(event)
                self.calls += not event.reused
                self._in_flight[event.place] = event.worst_cost
            case events.Replied():
                self.replies.setdefault(event.place, []).append(event.reply)
                self.usage += event.reply.usage
                self._settled += event.reply.usage.cost or 0.0
                self._in_flight.pop(event.place, None)
            case events.Settled():
                self._lose(event.cost)
                self._in_flight.pop(event.place, None)
            case events.LookedUp():
                self.lookups.setdefault(event.place, []).append(event)
            case events.Indexed():
                self.indexed = event
            case events.Entered():
                self.entries[event.entry.id] = event.entry
                self.remarks += [event.entry] if event.entry.kind == "remark" else []
                if event.entry.name == "options":
                    self.options.update(map(str, as_list(event.entry.value)))
            case events.Aside():
                self.asides[event.entry.id] = event.entry
            case events.Absent():
                self.absences[event.place] = event
            case events.Answered():
                self.answers[event.place] = event.answer
            case events.Launched():
                self.launches[event.place] += 1
            case events.Exited():
                self.exits[event.place] = event.result
            case events.Noted():
                self.notes.append(event.text)
            case events.Calibrated():
                self._calibrate(event)
            case events.Reseated():
                self.plan = reseated(self.plan, event)
            case events.Capped():
                self.caps = event
            case events.Claimed():
                self.folder = event.folder
            case events.Resumed():
                self.outcome = None
                for place in self._turns_in_flight:  # The last process was killed.
                    self._lose(self._in_flight.pop(place))
            case events.Ended():
                self.outcome = Outcome.from_json(event.outcome)

    @property
    def spent(self) -> float:
        """What counts against a cap."""
        return self._settled + sum(self._in_flight.values())

    @property
    def unsettled(self) -> float:
        """The worst cost of the run's own requests that have no end in the journal."""
        return sum(self._in_flight[place] for place in self._turns_in_flight)

    @property
    def _turns_in_flight(self) -> list[str]:
        """An aside goes on while the run pauses, resumes or ends."""
        return [place for place in self._in_flight if not is_aside(place)]

    @property
    def status(self) -> str:
        return self.outcome.status if self.outcome else "running"

    @property
    def finished(self) -> bool:
        return self.status in FINISHED

    @property
    def record(self) -> list[Entry]:
        return sorted(self.entries.values(), key=lambda entry: (entry.round, entry.slot))

    @property
    def seats(self) -> dict[str, Seat]:
        """Who takes part. Once a role is cast, its seats stand in for those that they copy."""
        copied = {id for role in self.cast for id in self.plan.roles[role]}
        seats = {id: seat for id, seat in self.plan.seats.items() if id not in copied}
        cast = {seat.id: seat for seated in self.cast.values() for seat in seated}
        last = {EVALUATOR: seats.pop(EVALUATOR)} if EVALUATOR in seats else {}
        return seats | cast | last

    def original(self, id: str) -> str:
        """The seat of the plan that gives this one its card and model."""
        for role, seats in self.cast.items():
            originals = self.plan.roles[role]
            for n, seat in enumerate(seats):
                if seat.id == id and id not in originals:
                    return originals[n % len(originals)]
        return id

    @property
    def names(self) -> Names:
        seats = {id: seat.card.name for id, seat in self.seats.items()}
        return Names({HUMAN: "The chair"} | seats, self.options)

    @property
    def absent(self) -> list[Absence]:
        return [Absence(it.seat, it.step, it.round, it.reason) for it in self.absences.values()]

    def current(self, is_held: bool) -> Outcome:
        """The outcome of any run. One that has none is running or, if nobody holds it, killed."""
        return self.outcome or self.in_progress("running" if is_held else "interrupted")

    def in_progress(self, status: Status) -> Outcome:
        return self.completed(Outcome(self.id, status, Deliberation(self.plan.question)))

    def completed(self, outcome: Outcome) -> Outcome:
        """`outcome` with what only the journal knows: who was asked, and what that cost."""
        usage = self.usage
        # Unless the run is under way, a request that never ended was lost with its process.
        unsettled = 0.0 if outcome.status == "running" else self.unsettled
        answered = [request for request in self.requests if request.place in self.replies]
        spending = Spending(
            self.calls,
            usage.input_tokens,
            usage.output_tokens,
            usage.cached_tokens,
            cost=None if usage.cost is None else round(usage.cost + unsettled, 8),
            lost_cost=round(self.lost + unsettled, 8),
            seconds=round(self.seconds, 2),
            cache_saving=round(usage.saved, 8),
        )
        return replace(
            outcome,
            usage=spending,
            committee=self.plan.committee,
            protocol=self.plan.protocol.name,
            mode=self.plan.mode,
            simulated=any(len(request.seats) > 1 for request in answered),
            models={seat: request.model for request in answered for seat in request.seats},
            absent=self.absent,
            notes=list(self.notes),
        )

    def is_notable(self, entry: Entry) -> bool:
        """Whether a transcript shows it."""
        is_quiet = entry.kind == "computed" and self.rounds[entry.round - 1].quiet
        return not is_quiet and not is_blank(entry.value)

    def lookups_by(self, seats: Collection[str], asides: bool = False) -> list[events.LookedUp]:
        """In the order of the rounds, which is the same however the calls were timed."""
        own = (made for made in self.lookups.values() if not {*seats}.isdisjoint(made[0].seats))
        in_order = sorted(own, key=lambda made: (made[0].round, made[0].place))
        return [it for made in in_order for it in made if asides or not is_aside(it.place)]

    def values(self, type: str) -> list[Entry]:
        """The entries whose values have one type, such as position, evaluation or graph."""
        return [entry for entry in self.record if type_of(entry.value) == type]

    def _lose(self, cost: float) -> None:
        self.lost += cost
        self._settled += cost
        self.usage += Usage(cost=cost)

    def _calibrate(self, event: events.Calibrated) -> None:
        self.calibrations.append(event)
        seat = self.plan.seats[event.seat]
        changed = replace(seat, card=seat.card.with_dial(event.dial, event.level))
        self.plan = replace(self.plan, seats=self.plan.seats | {event.seat: changed})


def reseated(plan: Plan, event: events.Reseated) -> Plan:
    """An endpoint stays with the provider that it was given for, whatever models come later."""
    changed = {
        id: replace(
            seat, model=event.models[id], pinned=seat.pinned or id in event.pinned,
            model_from_file=False, by_default=False,
        )
        for id, seat in plan.seats.items()
        if id in event.models
    }  # fmt: skip
    return replace(
        plan,
        seats=plan.seats | changed,
        api_base=event.api_base or plan.api_base,
        paired=event.paired if event.api_base else plan.pairing,
        options=plan.options | event.options,
    )
