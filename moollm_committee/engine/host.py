"""What the engine needs from the outside world, and the two ways in which it can stop early."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from moollm_committee.errors import CommitteeError
from moollm_committee.journal.events import Draft, Event
from moollm_committee.journal.outcome import Pending
from moollm_committee.journal.state import RunState
from moollm_committee.messages import ModelSettings, Profile, Reply, Request, Schema
from moollm_committee.record import Entry


@dataclass(frozen=True, kw_only=True)
class Call:
    """What a seat is asked, whichever model it has, and how to read the reply."""

    place: str
    round: int
    seats: tuple[str, ...]
    view: tuple[str, ...]  # The entries that it is made from.
    model: str
    material: tuple[str, ...]  # In the order that lets calls share a prefix.
    task: str  # What is particular to this call.
    schema: Schema
    form: str = ""  # The reply's form in words, where a list of its fields would not do.
    temperature: float | None = None
    accept: Callable[[dict[str, Any]], list[Entry]]  # Raises ReplyError to send the reply back.
    drafts: Callable[[dict[str, Any]], list[Draft]]


class Host(Protocol):
    state: RunState

    def emit(self, event: Event) -> None:
        """Journals an event, which updates `state`."""

    def reserve(self, calls: Sequence[Call]) -> None:
        """Raises BudgetError unless the cap on calls leaves room for all of these."""

    def model(self, name: str) -> tuple[Profile, ModelSettings]:
        """What a model can do, and what the user has set for it."""

    async def send(self, call: Call, request: Request) -> Reply:
        """Gets a reply and journals it."""

    async def execute(self, place: str, command: str, stdin: str) -> dict[str, Any]: ...

    def recover(self, place: str) -> dict[str, Any]:
        """What a command left behind when its run was killed."""

    def manifest(self) -> dict[str, Any]: ...


class Pause(Exception):
    """The run waits for a person. `pending` says what for."""

    def __init__(self, pending: Pending) -> None:
        self.pending = pending


class RunError(CommitteeError):
    """The run cannot go on as it is. `seats` are those whose turns failed."""

    def __init__(self, message: str, remedy: str, seats: Sequence[str] = ()) -> None:
        super().__init__(message, remedy)
        self.seats = list(seats)
