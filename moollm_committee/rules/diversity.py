"""How unlike one another a committee's members are, and whom to seat."""

from collections.abc import Sequence
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

TEMPERAMENTS = ("sceptic", "optimist")  # A committee has at least one of each.
FAR_APART = 6  # On the dial, the gap between a low and a high risk tolerance.


class Traits(NamedTuple):
    id: str
    temperament: str
    propensity: str
    epistemology: str
    role: str
    risk_tolerance: int
    fit: float = 0.0  # From 0 to 1.


def distance(one: Traits, other: Traits) -> float:
    """From 0 to 1. Propensity, epistemology, role and risk tolerance are a quarter each."""
    risk = min(1, abs(one.risk_tolerance - other.risk_tolerance) / FAR_APART)
    unlike = [
        one.propensity != other.propensity,
        one.epistemology != other.epistemology,
        one.role != other.role,
    ]
    return fmean([*unlike, risk])


def diversity(members: Sequence[Traits]) -> float:
    """The mean distance between two members."""
    distances = [distance(*pair) for pair in combinations(members, 2)]
    return fmean(distances) if distances else 0.0


def lacking(members: Sequence[Traits]) -> list[str]:
    return [it for it in TEMPERAMENTS if all(member.temperament != it for member in members)]


def choose(candidates: Sequence[Traits], size: int, seated: Sequence[Traits]) -> list[Traits]:
    """Adds to `seated` the temperaments that it lacks, then others, each the best of the rest.

    A candidate's worth is their fit plus twice their distance from the nearest member, so a near
    copy of a member loses to a stranger who fits less well.
    """
    chosen = list(seated)

    def worth(candidate: Traits) -> float:
        return candidate.fit + 2 * min((distance(candidate, it) for it in chosen), default=0)

    while len(chosen) < size:
        wanted = lacking(chosen)
        rest = (it for it in candidates if it not in chosen)
        chosen.append(max((it for it in rest if not wanted or it.temperament in wanted), key=worth))
    return chosen
