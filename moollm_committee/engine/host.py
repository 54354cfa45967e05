"""What the engine needs from the outside world, and the two ways in which it can stop early."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from moollm_committee.errors import CommitteeError
from moollm_committee.journal.events import Draft, Event, LookedUp
from moollm_committee.journal.outcome import Pending
from moollm_committee.journal.state import RunState
from moollm_committee.messages import (
    Image,
    ModelSettings,
    Profile,
    Reply,
    Request,
    Schema,
    Text,
    Tool,
    ToolCall,
)
from moollm_committee.record import Entry


class Wording(NamedTuple):
    """What is particular to one call, as one kind of model is told it."""

    task: str
    schema: Schema
    form: str = ""  # For a small model, the reply's form where a list of its fields would not do.


class Allowance(NamedTuple):
    """What a call may look up."""

    tools: tuple[str, ...] = ()  # As a step lists them.
    lookups: int = 0
    earlier: tuple[LookedUp, ...] = ()  # What its seats found for their own turns in its view.


@dataclass(frozen=True, kw_only=True)
class Call:
    """What a seat is asked, whichever model it has, and how to read the reply."""

    place: str
    round: int
    seats: tuple[str, ...]
    view: tuple[str, ...]  # The entries that it is made from.
    model: str
    material: tuple[Text | Image, ...]  # In the order that lets calls share a prefix.
    wording: Callable[[bool], Wording]  # By whether the model is small.
    schema: Schema  # What any model's reply must fit.
    temperature: float | None = None
    allowance: Allowance = field(default_factory=Allowance)
    # Runs what a reply asks code to run, before it is accepted. It is given the reply's number.
    prepare: Callable[[int, dict[str, Any]], Awaitable[None]] | None = None
    accept: Callable[[dict[str, Any]], list[Entry]]  # Raises ReplyError to send the reply back.
    # What an earlier reply gave, if that will do in place of a mended one that cannot be read.
    fallback: Callable[[], list[Entry]] = list
    drafts: Callable[[dict[str, Any]], list[Draft]]


class Host(Protocol):
    state: RunState
    server_tools: Sequence[Tool]  # What the run's MCP servers offer.

    def emit(self, event: Event) -> None:
        """Journals an event, which updates `state`."""

    def note(self, *notes: str) -> None:
        """Tells the user, once."""

    def reserve(self, calls: Sequence[Call]) -> None:
        """Raises BudgetError unless the cap on calls leaves room for all of these."""

    def model(self, name: str) -> tuple[Profile, ModelSettings]:
        """What a model can do, and what the user has set for it."""

    async def send(self, call: Call, request: Request, is_query: bool = False) -> Reply:
        """Gets a reply and journals it."""

    async def look_up(
        self, call: Call, reply: int, wanted: ToolCall, allowed: Sequence[Tool]
    ) -> LookedUp:
        """Uses a tool and journals its output, which tells of anything that went wrong."""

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
