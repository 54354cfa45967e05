"""What a run reports. It becomes JSON only at the edge, for `ask --json` and for storing."""

from typing import Any, Literal, Self

import msgspec
from msgspec import Struct
from msgspec.structs import asdict

from moollm_committee.errors import CommitteeError
from moollm_committee.messages import Schema
from moollm_committee.plain_text import counted, unmarked
from moollm_committee.rules.facts import Facts
from moollm_committee.rules.votes import ABSTAIN, MOTION, UNDECIDED
from moollm_committee.seat_names import Names

Status = Literal[
    "accepted", "decided", "escalated", "paused", "failed", "interrupted", "running", "invalid"
]
Json = dict[str, Any]
Vote = Json  # As a tally holds it, with a choice, a stance and a confidence.

FINISHED = ("accepted", "decided", "escalated")
EXIT_CODES = {
    "accepted": 0,
    "decided": 0,
    "failed": 1,
    "invalid": 2,
    "escalated": 3,
    "paused": 4,
    "interrupted": 130,
}


class Deliberation(Struct, frozen=True):
    question: str | None
    positions: dict[str, Vote] = {}
    key_tensions: list[Any] = []
    evidence_gaps: list[Any] = []
    recommendation: Any = None
    confidence: int | float | None = None
    for_evaluator: bool = False
    more: Json = {}  # Whatever else the protocol gives. In JSON these stand beside the others.

    @classmethod
    def of(cls, fields: Json) -> Self:
        own = {key: fields[key] for key in cls.__struct_fields__[:-1] if key in fields}
        return cls(**own, more={key: it for key, it in fields.items() if key not in own})

    def flattened(self) -> Json:
        return {key: it for key, it in asdict(self).items() if key != "more"} | self.more


class Decision(Struct, frozen=True):
    """A protocol can make a tally of its own, so what it holds is not narrowed."""

    winner: Any  # None on a tie.
    counts: Json
    dissent: list[Vote]  # Each also has its seat and its reason.
    changed: list[Json]  # Each has a seat, and what it changed from and to.
    recommendation_departs: bool = False
    conditional: list[Vote] = []  # If the win rests on votes with conditions, those votes.

    def answer(self, names: Names) -> str:
        return names.of(self.winner or UNDECIDED) + ", on conditions" * bool(self.conditional)

    @property
    def is_one_voice(self) -> bool:
        return bool(sum(self.counts.values()) == 1)

    @property
    def is_yes_or_no(self) -> bool:
        return self.counts.keys() <= {*MOTION, ABSTAIN}


class Shortfall(Struct, frozen=True):
    reason: str
    checks: list[str]


class Evaluation(Facts, frozen=True):
    scores: dict[str, int | float]
    weighted_total: int | float
    threshold: int | float
    passed: bool
    attempts: int
    best_attempt: int
    missed: dict[str, Shortfall]
    vetoed: list[str] = msgspec.field(default_factory=list)  # Required criteria that it missed.
    unsourced: list[str] = msgspec.field(default_factory=list)


class Spending(Struct, frozen=True):
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0
    cost: float | None = 0.0
    lost_cost: float = 0.0
    seconds: float = 0.0
    cache_saving: float = 0.0


class Absence(Struct, frozen=True):
    seat: str
    step: str
    round: int
    reason: str


class Pending(Struct, frozen=True, omit_defaults=True):
    """What a paused run waits for: an answer at a `place`, the next `stage`, or a larger budget."""

    prompt: str
    schema: Schema
    material: str | None = None  # These two come with a place.
    approval: bool | None = None
    place: str | None = None
    stage: str | None = None
    budget: bool = False
    max_calls: int | None = None  # With a budget, the caps to raise so that the run can finish.
    max_cost: float | None = None


class Failure(Struct, frozen=True, omit_defaults=True):
    message: str
    remedy: str
    seats: list[str] | None = None  # Those whose turns failed, if the run had begun.


class Outcome(Struct, frozen=True):
    run: str | None
    status: Status
    deliberation: Deliberation
    decision: Decision | None = None
    result: Json = {}  # Its keys are the protocol's.
    evaluation: Evaluation | None = None
    usage: Spending = Spending()
    committee: str | None = None
    protocol: str | None = None
    mode: str | None = None
    simulated: bool = False
    models: dict[str, str] = {}
    absent: list[Absence] = []
    notes: list[str] = []
    files: list[str] = []
    pending: Pending | None = None
    error: Failure | None = None

    @classmethod
    def unstarted(cls, error: CommitteeError, status: Status, question: str | None = None) -> Self:
        failure = Failure(error.message, error.remedy)
        return cls(None, status, Deliberation(question), error=failure)

    @classmethod
    def from_json(cls, data: Json) -> Self:
        return msgspec.convert(data | {"deliberation": Deliberation.of(data["deliberation"])}, cls)

    def to_json(self) -> Json:
        data = asdict(self) | {"deliberation": self.deliberation.flattened()}
        absent = [
            key for key in ("committee", "protocol", "mode", "pending", "error") if not data[key]
        ]
        return dict(msgspec.to_builtins({key: it for key, it in data.items() if key not in absent}))

    @property
    def finished(self) -> bool:
        return self.status in FINISHED

    @property
    def checkpoint(self) -> Pending | None:
        """The pause, if it is one that a person can answer."""
        return self.pending if self.pending and self.pending.place else None

    @property
    def out_of_budget(self) -> bool:
        return bool(self.pending and self.pending.budget)

    @property
    def obstacle(self) -> str:
        """Why it has not finished, if it failed or paused."""
        return self.error.message if self.error else self.pending.prompt if self.pending else ""

    @property
    def is_only_a_grade(self) -> bool:
        return self.result.get("outcome") == "graded"

    @property
    def follows_the_vote(self) -> bool:
        """Whether its answer is its tally's winner. A protocol's own headline may name another."""
        if not (self.decision and self.decision.winner):
            return False
        winner = unmarked(str(self.decision.winner))
        return self.decision.is_yes_or_no or self.answer(Names()).startswith(winner)

    def headline(self, names: Names | None = None) -> str:
        """Its answer and its count, as one line."""
        names = names or Names()
        answer, count = self.answer(names), self.count(names)
        if answer and not self.finished:
            answer += " so far"
        return f"{answer} ({count})" if count else answer

    def count(self, names: Names) -> str:
        if not (decision := self.decision) or decision.is_one_voice:
            return ""
        counts = decision.counts
        if not decision.is_yes_or_no:  # Options are too long to list twice.
            if self.follows_the_vote:
                return f"{counts.get(decision.winner, 0)} of {sum(counts.values())} votes"
            leading = [n for it, n in counts.items() if n == max(counts.values()) and it != ABSTAIN]
            if len(leading) > 1 and any(leading):
                return f"tied {' to '.join(map(str, leading))}"
        return counted(counts, names)

    def answer(self, names: Names) -> str:
        """How it came out, in its protocol's own words, or by its tally or the name of its stop."""
        if own := self.result.get("headline"):
            return unmarked(str(own))
        if self.decision:
            return unmarked(self.decision.answer(names))
        if self.evaluation and self.is_only_a_grade:
            return "passes" if self.evaluation.passed else "does not pass"
        return str(self.result.get("outcome", "")).replace("_", " ")
