"""Whether opening votes have already settled a question, so that debate would add little."""

from collections.abc import Iterator, Sequence
from typing import Any, TypedDict

from moollm_committee.rules.votes import ABSTAIN, as_list
from moollm_committee.text import plural


class Settlement(TypedDict):
    settled: bool
    why: str
    skipped: list[str]


def settled(
    votes: Sequence[dict[str, Any]] | dict[str, Any] | None,
    seats: Sequence[str],
    unshared: Sequence[str],
    skips: Sequence[str] = (),
    confidence: float = 0.8,
) -> Settlement:
    """`unshared` is each kind of material that some of `seats` lack. `skips` names rounds.

    The reasons name nobody, since who holds something private may itself be private.
    """
    cast = as_list(votes)
    doubts = list(_doubts(cast, seats, confidence))
    doubts += (f"not every member had seen all the {kind}" for kind in unshared)
    if doubts:
        why = f"No round was skipped: {'; '.join(doubts)}."
        return {"settled": False, "why": why, "skipped": []}
    why = (
        f'Every member opened with "{cast[0]["choice"]}", without conditions and at least '
        f"{confidence:.0%} sure, and none held a fact that the others lacked."
    )
    return {"settled": True, "why": why, "skipped": as_list(skips)}


def _doubts(votes: list[dict[str, Any]], seats: Sequence[str], confidence: float) -> Iterator[str]:
    taken = [vote for vote in votes if vote["choice"] != ABSTAIN]
    if not votes:
        yield "nobody voted"
    if len({vote["choice"] for vote in taken}) > 1:
        yield "the opening votes differed"
    members = {
        "did not vote": len({*seats} - {vote["by"] for vote in votes}),
        "abstained": len(votes) - len(taken),
        "set conditions": sum(vote.get("stance") == "conditional" for vote in taken),
        f"gave a confidence under {confidence:.0%}": sum(
            (vote.get("confidence") or 0) < confidence for vote in taken
        ),
    }
    yield from (f"{plural(count, 'member')} {did}" for did, count in members.items() if count)
