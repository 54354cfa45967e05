"""What a user chooses for a batch."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from moollm_committee.errors import InputError
from moollm_committee.runs.setup import Setup

CONCURRENCY = 16


@dataclass(frozen=True, kw_only=True)
class Batch:
    file: Path
    out: Path
    setup: Setup = field(default_factory=Setup)  # The first arm, and what the others start from.
    compare: Sequence[str] = ()
    judge: str | None = None  # Its model, or "none".
    template: str | None = None
    sheet: str | None = None
    share_facts: bool = False
    repeats: int = 1
    limit: int | None = None
    concurrency: int = CONCURRENCY
    max_calls: int | None = None
    max_cost: float | None = None
    yes: bool = False
    queue: str | None = field(default=None, repr=False)  # It may hold a password.

    def __post_init__(self) -> None:
        for name in ("repeats", "limit", "concurrency"):
            if (count := getattr(self, name)) is not None and count < 1:
                raise InputError(f"{name} cannot be {count}.", "Give one or more.")
