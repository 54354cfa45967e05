"""What a user chooses for a batch."""

from dataclasses import dataclass, field
from pathlib import Path

from moollm_committee.options import CONCURRENCY, BatchOptions


@dataclass(frozen=True)
class Batch:
    file: Path
    out: Path
    options: BatchOptions  # They give the first arm, and what the others start from.
    queue: str | None = field(default=None, repr=False)  # It may hold a password.

    @property
    def repeats(self) -> int:
        return self.options.get("repeats", 1)

    @property
    def concurrency(self) -> int:
        return self.options.get("concurrency", CONCURRENCY)
