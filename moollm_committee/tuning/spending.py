"""What a run has spent together with its trials, which are runs of their own."""

from dataclasses import dataclass
from typing import Self

from moollm_committee.journal.state import RunState
from moollm_committee.journal.store import Journal
from moollm_committee.plain_text import money
from moollm_committee.text import plural


@dataclass(frozen=True)
class Spent:
    calls: int = 0
    tokens: int = 0
    cost: float | None = 0.0  # None if some price is unknown.
    against_cap: float = 0.0  # The known costs, and the worst of any request that has not ended.

    @classmethod
    def by(cls, state: RunState) -> Self:
        usage = state.usage
        return cls(state.calls, usage.input_tokens + usage.output_tokens, usage.cost, state.spent)

    def __add__(self, other: "Spent") -> "Spent":
        return Spent(
            self.calls + other.calls,
            self.tokens + other.tokens,
            None if self.cost is None or other.cost is None else self.cost + other.cost,
            self.against_cap + other.against_cap,
        )

    def __str__(self) -> str:
        return f"{plural(self.calls, 'call')}, {plural(self.tokens, 'token')}, {money(self.cost)}"


class Meter:
    """Reads only the events that are new to it, so it can be asked at every frame."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._trials: dict[str, RunState] = {}

    def total(self, state: RunState) -> Spent:
        return sum(self._of_trials(state), Spent.by(state))

    def itemized(self, state: RunState) -> str:
        own, trials = Spent.by(state), self._of_trials(state)
        lines = [f"Run {state.id}: {own}."]
        if trials:
            lines.append(f"Its {plural(len(trials), 'trial')}: {sum(trials, Spent())}.")
            lines.append(f"In all: {sum(trials, own)}.")
        return "\n".join(lines)

    def _of_trials(self, state: RunState) -> list[Spent]:
        journal = self._journal
        self._trials = {
            id: self._trials.get(id) or journal.state(id) for id in journal.trials(state.id)
        }
        for trial in self._trials.values():
            journal.catch_up(trial)
        return list(map(Spent.by, self._trials.values()))
