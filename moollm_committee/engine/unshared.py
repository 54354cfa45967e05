"""What some seats have had that others have not."""

from collections.abc import Callable, Hashable, Iterable, Sequence

from moollm_committee.journal.state import RunState
from moollm_committee.record import Record
from moollm_committee.specs.plan import Seat
from moollm_committee.specs.protocols.types import REMARKS


def unshared(seats: Sequence[Seat], state: RunState, record: Record, round: int) -> list[str]:
    """The kinds of material that one of `seats` lacked, up to `round`, and never the material.

    On a resume `state` has later rounds too, which must not change the answer.
    """

    def differ(held_by: Callable[[Seat], Iterable[Hashable]]) -> bool:
        return len({frozenset(held_by(seat)) for seat in seats}) > 1

    def found(seat: Seat) -> Iterable[Hashable]:
        made = (it for it in state.lookups_by([seat.id]) if it.round <= round)
        return (
            (it.call.name, it.output.text, it.output.passages)
            for it in made
            if not it.output.failed
        )

    def missed(name: str) -> bool:
        """Whether one of these went to some seats alone, or came after a seat last spoke."""
        ids, entries = {seat.id for seat in seats}, record.entries.values()
        told = {it.id for it in entries if it.name == name and it.to in (None, *ids)}
        last_seen = {it.by: it.sources for it in entries if it.by in ids}
        return any(told.difference(sources) for sources in last_seen.values())

    kinds = {
        "private facts": differ(lambda seat: seat.card.knows),
        "private files": differ(lambda seat: (file.text for file in seat.private_files)),
        "look-ups": differ(found),
        "chair's remarks": missed(REMARKS),
        "lessons": missed("lessons"),
    }
    return [kind for kind, is_unshared in kinds.items() if is_unshared]
