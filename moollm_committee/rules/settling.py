"""Whether blind openings have already settled a question."""

from typing import Any


def settled(votes: Any) -> Any:
    raise NotImplementedError
