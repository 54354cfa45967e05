"""Everything that can happen in a run. Stored runs hold these, so fields are only ever added."""

from typing import Any

from msgspec import Struct

from moollm_committee.messages import Reply, ToolCall
from moollm_committee.options import BudgetOptions
from moollm_committee.record import Entry, ToolOutput
from moollm_committee.specs.plan import EndpointPairing, Plan, Seat


class _Event(Struct, frozen=True, omit_defaults=True, tag_field="event", tag=str.lower):
    pass


class Started(_Event, frozen=True):
    plan: Plan
    parent: str | None = None  # The run that this one is a fork of.
    shared_rounds: int | None = None  # A fork reuses no call from a later round than this.
    # What the chair did during the parent run, and the round before which it is done again.
    script: "tuple[tuple[int, Calibrated | Reseated | Entered], ...]" = ()
    trial: str | None = None  # What a fork that calibration made is to try, in a few words.


class Began(_Event, frozen=True):
    """One run of one step, which transcripts show as a round."""

    round: int
    step: str
    title: str
    stage: str
    speakers: tuple[str, ...] = ()
    quiet: bool = False  # Bookkeeping, which transcripts leave out.


class Seated(_Event, frozen=True):
    role: str
    seats: tuple[Seat, ...]


class Requested(_Event, frozen=True):
    place: str
    round: int
    seats: tuple[str, ...]  # Several for a fused call.
    model: str
    view: tuple[str, ...]  # The entries that the request was made from.
    request: str  # Its key among the journal's texts.
    digest: str  # Its reply has the same.
    reused: bool = False  # Answered from the parent run, at no cost.
    endpoint: str | None = None  # Empty for the provider's own. The first release stored none.
    worst_cost: float = 0.0  # What it counts as, unless a reply or a `Settled` follows.
    settings: str = ""  # A digest of what the user set for the model, if anything.
    small: bool | None = None

    @property
    def is_small(self) -> bool:
        """In the first release, that went by the model's name."""
        return self.model.startswith("local/") if self.small is None else self.small


class Replied(_Event, frozen=True):
    place: str
    digest: str
    reply: Reply


class Settled(_Event, frozen=True):
    """A request that gave the run no reply: it was refused or lost, or was only a probe."""

    place: str
    cost: float


class LookedUp(_Event, frozen=True):
    """One use of a tool. Only the seats that made it are ever shown it."""

    place: str
    round: int
    seats: tuple[str, ...]
    reply: int  # Which of the replies at that place asked for it, from 0.
    call: ToolCall
    output: ToolOutput
    reused: bool = False  # The parent run's output stands in for it.

    def is_behind(self, entry: Entry) -> bool:
        """Whether it was made for this turn or, in a fused call, for the round that opens it."""
        if len(self.seats) > 1:
            return entry.round == self.round and entry.by in self.seats
        return entry.id == self.place


class Indexed(_Event, frozen=True):
    """The workspace, as the tools will see it from here on."""

    files: int
    digest: str


class Entered(_Event, frozen=True):
    entry: Entry


class Aside(_Event, frozen=True):
    """The chair's question to one seat, or its answer. It is no part of the run's record."""

    entry: Entry


class Absent(_Event, frozen=True):
    """A turn that failed, and that its step went on without."""

    place: str
    round: int
    step: str
    seat: str
    reason: str


class Answered(_Event, frozen=True):
    place: str
    answer: dict[str, Any]


class Launched(_Event, frozen=True):
    place: str
    command: str


class Exited(_Event, frozen=True):
    place: str
    result: dict[str, Any]


class Noted(_Event, frozen=True):
    text: str


class Calibrated(_Event, frozen=True):
    seat: str
    dial: str
    level: int


class Reseated(_Event, frozen=True):
    models: dict[str, str]
    pinned: tuple[str, ...] = ()
    api_base: str | None = None
    paired: EndpointPairing | None = None  # As in the plan. It comes with `api_base`.
    options: dict[str, Any] = {}  # Changes to those that the plan stores.


class Capped(_Event, frozen=True):
    max_calls: int | None = None
    max_cost: float | None = None

    def changed(self, options: BudgetOptions) -> "Capped":
        calls, cost = options.get("max_calls"), options.get("max_cost")
        return Capped(
            self.max_calls if calls is None else calls, self.max_cost if cost is None else cost
        )


class Claimed(_Event, frozen=True):
    """The folder that this run's files go to."""

    folder: str


class Resumed(_Event, frozen=True):
    pass


class Ended(_Event, frozen=True):
    outcome: dict[str, Any]  # An `Outcome`, as JSON.


Event = (
    Started | Began | Seated | Requested | Replied | Entered | Absent | Answered | Launched | Exited
    | Noted | Calibrated | Reseated | Capped | Claimed | Resumed | Ended | Settled | LookedUp
    | Indexed | Aside
)  # fmt: skip


class Stamped(Struct, frozen=True):
    seq: int
    at: float  # Seconds since the epoch.
    event: Event


class Draft(Struct, frozen=True):
    """A turn while it is being written. Live only: it is never stored."""

    place: str
    round: int
    by: str
    to: str | None
    value: dict[str, Any]


class Activity(Struct, frozen=True):
    """What a call is waiting for. Live only."""

    seats: tuple[str, ...]
    text: str
    is_milestone: bool = False  # It is worth a line where there is no live one.
