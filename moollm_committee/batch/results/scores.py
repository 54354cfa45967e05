"""What a run answered, and whether that was right. It is all computed, and none read from prose."""

from statistics import fmean
from typing import Any

from msgspec import Struct

from moollm_committee.batch.jobs import Job
from moollm_committee.batch.questions.rows import gist
from moollm_committee.journal.outcome import FINISHED, Deliberation
from moollm_committee.rules.votes import MOTION
from moollm_committee.runs import Outcome

NOT_STARTED = "not started"


class Score(Struct, frozen=True, gc=False):
    row: str
    arm: str
    repeat: int
    status: str = NOT_STARTED
    run: str | None = None
    voted: bool = False  # It finished with a tally or a choice, even if that was a tie.
    answer: str | None = None
    correct: bool | None = None  # None if there is nothing to mark. An error is not a wrong answer.
    correct_at_first: bool | None = None  # The majority before any talk, if there was one.
    confidence: float | None = None
    short_handed: bool = False
    calls: int = 0
    tokens: int = 0
    cost: float | None = 0.0
    seconds: float = 0.0

    @property
    def finished(self) -> bool:
        return self.status in FINISHED


def score(job: Job, outcome: Outcome | None, first_majority: str | None) -> Score:
    row, arm, repeat = job.row, job.arm.name, job.repeat
    if outcome is None:
        return Score(row.id, arm, repeat)
    usage = outcome.usage
    return Score(
        row.id,
        arm,
        repeat,
        outcome.status,
        outcome.run,
        short_handed=bool(outcome.absent),
        calls=usage.calls,
        tokens=usage.input_tokens + usage.output_tokens,
        cost=usage.cost,
        seconds=usage.seconds,
        **(_marks(job, outcome, first_majority) if outcome.finished else {}),
    )


def _marks(job: Job, outcome: Outcome, first_majority: str | None) -> dict[str, Any]:
    """A run that finished with no answer is wrong, and is counted as unanswered."""
    voted, answer = _answer(job, outcome)
    marks: dict[str, Any] = {"voted": voted, "answer": answer}
    marks["confidence"] = answer and _confidence(outcome.deliberation, answer)
    if (expected := job.row.expected) is not None:
        first = first_majority if voted else None
        marks["correct"] = answer is not None and gist(answer) == gist(expected)
        marks["correct_at_first"] = gist(first) == gist(expected) if first else None
    return marks


def _answer(job: Job, outcome: Outcome) -> tuple[bool, str | None]:
    """Whether the run decided the row's question, and how. A tie has no answer."""
    decision, result = outcome.decision, outcome.result
    options = set(map(gist, job.options))
    # Some protocols vote on something else than the options, such as a motion that adopts one.
    by_motion = options - set(MOTION) and "option" in job.arm.sample.protocol.output.result
    if decision and not by_motion and (not options or options & set(map(gist, decision.counts))):
        return True, decision.winner
    if isinstance(choice := outcome.deliberation.more.get("choice"), str):
        return True, choice
    for part in (result, *(it for it in result.values() if isinstance(it, dict))):
        if isinstance(adopted := part.get("option"), str) and gist(adopted) in options:
            return True, adopted
    return False, None


def _confidence(said: Deliberation, answer: str) -> float | None:
    """The committee's own, or else the mean of those who voted for the answer."""
    backers = [vote["confidence"] for vote in said.positions.values() if vote["choice"] == answer]
    for stated in ([said.confidence], backers):
        if usable := [it for it in stated if isinstance(it, int | float) and 0 <= it <= 1]:
            return fmean(usable)
    return None
