"""Keeps the values that a protocol builds within their limit, and stops before one outgrows it."""

from collections.abc import Iterable
from typing import Any, TypeVar

from moollm_committee import limits
from moollm_committee.errors import CommitteeError

_ITEM = 4  # What an item counts as besides its text, about as in JSON.

T = TypeVar("T")


class SizeError(CommitteeError):
    def __init__(self, cause: str) -> None:
        super().__init__(cause, "Look for a step that builds on its own last value.")


def size(value: Any, room: int = limits.VALUE_SIZE, depth: int = 0) -> int:
    """About its length in characters. It raises SizeError as soon as that passes `room`."""
    total = _ITEM
    if isinstance(value, str):
        total = len(value) + _ITEM * bool(depth)
    elif isinstance(value, list | tuple | dict):
        if depth >= limits.VALUE_DEPTH:
            raise SizeError(f"a value is nested past the limit of {limits.VALUE_DEPTH} levels.")
        for part in (*value, *value.values()) if isinstance(value, dict) else value:
            total += size(part, room - total, depth + 1)
    elif isinstance(value, int | float) and not abs(value) < 1e308:
        raise SizeError("a number is too large to store.")
    if total > room:
        raise SizeError(f"a value is over the limit of {limits.VALUE_SIZE:,} characters.")
    return total


def bounded(value: T) -> T:
    size(value)
    return value


def gathered(items: Iterable[T]) -> list[T]:
    """The items of a list that is being made, or the pieces of a text."""
    room, kept = limits.VALUE_SIZE, []
    for item in items:
        room -= size(item, room, depth=1)
        kept.append(item)
    return kept
