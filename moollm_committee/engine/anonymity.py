"""Anonymity. Labels are the same for every reader, but each meets them in an order of its own."""

import random
from collections.abc import Collection, Iterable, Sequence
from string import ascii_uppercase
from typing import Any

from moollm_committee.engine.context import Context
from moollm_committee.record import Entry
from moollm_committee.seat_names import SEAT_FIELDS

_ALL_SEATS = (*SEAT_FIELDS, "opposed", "marks", "challenges")


class Mask:
    """With no labels, it changes nothing."""

    def __init__(
        self, labels: dict[str, str], order: Sequence[str], options: Collection[str] = ()
    ) -> None:
        self.labels = labels
        self._options = options
        self._ids = {label: id for id, label in labels.items()}
        self._rank = {id: n for n, id in enumerate(order)}

    @classmethod
    def for_reader(cls, context: Context, reader: str) -> "Mask":
        labels: dict[str, str] = {}
        plan, first = context.plan, 0
        for name, role in plan.protocol.roles.items():
            if role.most > 1 and not role.among:
                is_seated = not role.cast_from or context.is_cast(name)
                seats = _shuffled(context.seats_of(name) if is_seated else [], plan.seed, name)
                labels |= {id: f"Member {_letters(n)}" for n, id in enumerate(seats, first)}
                first += role.most
        return cls(labels, _shuffled(labels, plan.seed, "reader", reader), context.state.options)

    def on(self, value: Any) -> Any:
        return _swapped(value, self.labels, self._options) if self.labels else value

    def off(self, value: Any) -> Any:
        return _swapped(value, self._ids, self._options) if self.labels else value

    def seats(self, ids: Iterable[str]) -> list[str]:
        """Seats as this reader knows them, in this reader's order."""
        return [self.labels.get(id, id) for id in sorted(ids, key=self._place)]

    def replies(self, values: list[Any]) -> list[Any]:
        def by_author(value: Any) -> int:
            return self._place(value.get("by") if isinstance(value, dict) else None)

        return [self.on(value) for value in sorted(values, key=by_author)]

    def entries(self, entries: Iterable[Entry]) -> list[Entry]:
        return sorted(entries, key=lambda e: (e.round, self._place(e.by), self._place(e.to)))

    def _place(self, id: str | None) -> int:
        return self._rank.get(id or "", len(self._rank))


NO_MASK = Mask({}, ())


def _shuffled(items: Iterable[str], *seed: object) -> list[str]:
    shuffled = list(items)
    random.Random(repr(seed)).shuffle(shuffled)
    return shuffled


def _letters(n: int) -> str:
    return (_letters(n // 26 - 1) if n >= 26 else "") + ascii_uppercase[n % 26]


def _swapped(value: Any, swaps: dict[str, str], options: Collection[str], field: str = "") -> Any:
    """An option stays as it is, even if a seat has that id, except where only a seat can stand."""
    options = () if field in _ALL_SEATS else options
    if isinstance(value, dict):
        # A seat may share its id with a field, so keys change only where they are all seats.
        are_seats = value.keys() <= swaps.keys() | {"abstain"}
        kept = (
            () if field == "votes" and all(isinstance(v, dict) for v in value.values()) else options
        )
        keys = {id: to for id, to in swaps.items() if id not in kept} if are_seats else {}
        inner = () if field == "groups" else options  # It lists the seats behind each option.
        return {keys.get(k, k): _swapped(item, swaps, inner, k) for k, item in value.items()}
    if isinstance(value, list):
        return [_swapped(item, swaps, options) for item in value]
    return swaps.get(value, value) if isinstance(value, str) and value not in options else value
