"""A run's options, with what other parts of the program add to the user's."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, cast

from moollm_committee.options import Options
from moollm_committee.specs.attachment import Attachment
from moollm_committee.specs.committee import Committee
from moollm_committee.specs.plan import EndpointPairing, Plan
from moollm_committee.specs.protocols.types import EVALUATOR
from moollm_committee.text import identifier


class Subject(NamedTuple):
    """What a review reads: these paths or, with a `reference`, what has changed in them."""

    paths: tuple[str, ...]
    reference: str | None


class RunOptions(Options, total=False):
    """Whatever is left unset comes from the committee, the protocol or, for a fork, the parent."""

    question: str
    formed: Committee  # One that is already in hand, in place of `committee`.
    paired: EndpointPairing | None  # As in a plan, where an earlier choice settled it.
    attachments: Sequence[Attachment]  # Files that are already in hand.
    notes: Sequence[str]  # What the user should know of them.
    subject: Subject
    work: str  # The path of a document that is only to be graded.
    question_is_source: bool
    confine: Path  # No file outside this folder is attached.
    withheld: Mapping[Path, str]  # More files that no seat may be shown, and why.
    cards: Sequence[str]  # Each replaces the member with the same id.
    dials: Mapping[str, Mapping[str, int]]  # By seat, then by dial.
    knows: Mapping[str, Sequence[str]]  # Private facts, by seat.
    dealt: Sequence[str]  # Private facts to deal among the members, by the seed.
    remember: bool  # Unless False, the run adds to the project's graphs, lessons and minutes.


def merged(options: RunOptions, changes: Mapping[str, Any]) -> RunOptions:
    """`options` with `changes`. Mappings are merged, and None takes a key out of one."""

    def merge(old: Any, new: Any) -> Any:
        if not isinstance(new, Mapping):
            return new
        both = {**(old or {}), **{key: merge((old or {}).get(key), it) for key, it in new.items()}}
        return {key: value for key, value in both.items() if value not in (None, {})}

    return cast(RunOptions, merge(options, changes))


def applicable(options: RunOptions, plan: Plan) -> RunOptions:
    """Without the choices for seats and inputs that `plan` does not have."""
    names = (identifier(seat.card.name) for seat in plan.seats.values())
    seats = {*plan.seats, *plan.roles, *names, EVALUATOR}
    inputs = set(map(identifier, plan.protocol.inputs))
    return options | RunOptions(
        seats={k: it for k, it in options.get("seats", {}).items() if identifier(k) in seats},
        inputs={k: it for k, it in options.get("inputs", {}).items() if identifier(k) in inputs},
        dials={id: it for id, it in options.get("dials", {}).items() if id in plan.seats},
    )
