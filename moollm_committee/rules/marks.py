"""Arithmetic on the numbers that seats give."""

import statistics
from collections.abc import Sequence
from math import isclose
from typing import Any, Literal, TypedDict

from moollm_committee.text import significant


class Scorecard(TypedDict):
    _type: Literal["scorecard"]
    rows: list[dict[str, Any]]
    winner: str | None
    runner_up: str | None


class Spread(TypedDict):
    median: float
    lower_quartile: float
    upper_quartile: float
    lowest: float
    highest: float
    converged: bool


def scorecard(marks: Sequence[dict[str, Any]], field: str = "score") -> Scorecard:
    """Each target's marks and their mean, best first. A mark for oneself does not count."""
    received: dict[str, dict[str, float]] = {}
    for mark in marks:
        if mark["to"] not in (None, mark["by"]):
            received.setdefault(mark["to"], {})[mark["by"]] = mark[field]
    means = {seat: statistics.mean(given.values()) for seat, given in received.items()}
    ranked = sorted(means, key=lambda seat: -means[seat])
    alone = [seat if list(means.values()).count(means[seat]) == 1 else None for seat in ranked]
    winner, runner_up, *_ = [*alone, None, None]
    return {
        "_type": "scorecard",
        "rows": [{"seat": s, "marks": received[s], "mean": _mean(means[s])} for s in ranked],
        "winner": winner,
        "runner_up": runner_up if winner else None,
    }


def spread(of: Sequence[float], tolerance: float = 0) -> Spread:
    """Where some numbers lie. They have converged when their middle half is within `tolerance`."""
    lower, median, upper = statistics.quantiles([*of, *of][: max(len(of), 2)], method="inclusive")
    return {
        "median": significant(median),
        "lower_quartile": significant(lower),
        "upper_quartile": significant(upper),
        "lowest": min(of),
        "highest": max(of),
        "converged": significant(upper) <= significant(lower + tolerance)
        or isclose(upper - lower, tolerance),
    }


def _mean(value: float) -> float:
    """Two decimal places, or as many as a small one needs."""
    return round(value, 2) if abs(value) >= 0.1 else significant(value, 2)
