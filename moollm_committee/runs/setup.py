"""What a user chooses for a run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from moollm_committee.specs.attachment import Attachment
from moollm_committee.specs.committee import Committee
from moollm_committee.specs.plan import EndpointPairing


@dataclass(frozen=True, kw_only=True)
class Setup:
    """Whatever is left unset comes from the committee, the protocol or, for a fork, the parent."""

    question: str = ""
    committee: str | Committee | None = None
    protocol: str | None = None
    rubric: str | None = None  # "none" turns grading off.
    mode: str | None = None
    model: str | None = None
    seats: Mapping[str, str] = field(default_factory=dict)  # Models, by seat or role.
    api_base: str | None = None
    paired: EndpointPairing | None = None  # As in a plan, where an earlier choice settled it.
    files: Sequence[str] = ()
    exclude: Sequence[str] = ()
    attachments: Sequence[Attachment] = ()  # Files that are already in hand.
    confine: Path | None = None  # No file outside this folder is attached.
    options: Sequence[str] = ()
    inputs: Mapping[str, Any] = field(default_factory=dict)
    size: int | None = None  # Seat the first so many members, repeating them if there are too few.
    cards: Sequence[str] = ()  # Each replaces the member with the same id.
    dials: Mapping[str, Mapping[str, int]] = field(default_factory=dict)  # By seat, then by dial.
    knows: Mapping[str, Sequence[str]] = field(default_factory=dict)  # Private facts, by seat.
    dealt: Sequence[str] = ()  # Private facts to deal among the members, by the seed.
    max_revisions: int | None = None
    seed: int | None = None
    out: str | None = None
    remember: bool = True  # Whether the run adds to the project's graphs, lessons and minutes.
