"""Which exact values a figure can honestly stand for."""

import re
from collections.abc import Iterator
from enum import Enum

from moollm_committee.rules.figures.quantities import Quantity
from moollm_committee.rules.figures.units import YEAR

LOOSEST = 0.1  # Arithmetic would let "$1M" stand for $1.4M, but no reader would.


class Hedge(Enum):
    NONE = ""
    ABOUT = r"about|around|roughly|approximately|approx\.?|some|circa|close to|near|estimated|[~≈]"
    OVER = r"over|above|more than|at least|exceeds?|exceeding|upwards of|>"
    UNDER = r"under|below|less than|fewer than|nearly|almost|up to|<"


_HEDGE = re.compile(
    rf"(?<!\w)(?:{'|'.join(f'(?P<{it.name}>{it.value})' for it in Hedge if it.value)})[ *_]*\Z",
    re.I,
)


def hedge_in(before: str) -> Hedge:
    """What the words before a figure say of how exact it is."""
    match = _HEDGE.search(before)
    return Hedge[match.lastgroup] if match and match.lastgroup else Hedge.NONE


def intervals(it: Quantity, hedge: Hedge) -> Iterator[tuple[float, float, float]]:
    """For each reading, the least that it may stand for, its value, and the most."""
    if hedge is Hedge.OVER and it.unit.kind.startswith("time"):
        hedge = Hedge.NONE  # "Over 36 months" is a period, not a bound.
    for numeral in it.numerals:
        for scale in it.scales:
            value, step = numeral.value * scale, numeral.step * scale
            if it.unit == YEAR:
                step = 0
            elif numeral.step == 1 and (value >= 1000 or hedge is not Hedge.NONE):
                step = _last_place(value, step, digits=2 if hedge is Hedge.NONE else 1)
            below, above = {Hedge.OVER: (0, step), Hedge.UNDER: (step, 0)}.get(
                hedge, (step / 2,) * 2
            )
            most = max(LOOSEST * value, min(step, 1) / 2)
            yield value - min(below, most), value, value + min(above, most)


def _last_place(value: float, step: float, digits: int) -> float:
    """Closing zeros may only be padding, so long as that many `digits` are left."""
    while value % (step * 10) == 0 and value >= step * 10**digits:
        step *= 10
    return step
