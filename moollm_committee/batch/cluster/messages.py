"""What crosses the queue, as JSON. Machines may differ in version, so fields are only added."""

from collections.abc import Sequence
from pathlib import Path, PurePath

from msgspec import Struct
from msgspec.structs import replace

from moollm_committee.journal import events
from moollm_committee.journal.events import Capped, Event, Stamped
from moollm_committee.journal.store import Bundle


class JobMessage(Struct, frozen=True):
    run: Bundle
    allowance: Capped  # What it may spend from here on.
    yes: bool


class ResultMessage(Struct, frozen=True):
    run: Bundle
    files: dict[str, str] = {}  # Those that the protocol wrote, by name.
    refusal: tuple[str, str] | None = None  # Why the worker can do none like it, and the remedy.


def continues(later: Sequence[Stamped], earlier: Sequence[Stamped]) -> bool:
    """Whether one copy of a run holds all that another does."""
    return len(later) >= len(earlier) and later[len(earlier) - 1].at == earlier[-1].at


def moved(run: Bundle, project: Path, out: Path) -> Bundle:
    """A run with this machine's folders in place of another's."""

    def move(event: Event) -> Event:
        match event:
            case events.Started(plan):
                return replace(event, plan=replace(plan, project=str(project), out=str(out)))
            case events.Claimed():
                return events.Claimed(str(out))
            case events.Ended(outcome):
                files = [str(out / PurePath(file).name) for file in outcome["files"]]
                return events.Ended(outcome | {"files": files})
        return event

    return replace(run, events=[replace(it, event=move(it.event)) for it in run.events])
