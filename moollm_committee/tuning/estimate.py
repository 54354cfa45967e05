"""What calibrating a run is likely to take, worked out before any model is called."""

from functools import cached_property

from moollm_committee.options import BudgetOptions
from moollm_committee.plain_text import money
from moollm_committee.runs import Client, Run, RunOptions
from moollm_committee.runs.costs import Costs
from moollm_committee.runs.preflight import Preflight
from moollm_committee.text import plural
from moollm_committee.tuning import calibration
from moollm_committee.tuning.diagnosis import Examination


class Estimate:
    """Each trial is taken to go as the run's own debate did. Making one may block."""

    def __init__(self, client: Client, run: Run, iterations: int, options: RunOptions) -> None:
        self._client, self._state, self._options = client, run.state, options
        self.debates = calibration.most_debates(run, iterations, options)
        self._requests = Examination(run.state).requests
        self.calls = self.debates * len(self._requests)
        self.cost = self._cost() if self.debates else 0.0

    def __str__(self) -> str:
        cost = ", at an unknown cost" if self.cost is None else f" and {money(self.cost)}"
        return (
            f"Calibrating holds the debate again, in up to {plural(self.debates, 'trial')}. "
            f"That is likely to take {plural(self.calls, 'call')}{cost}."
        )

    def caps(self, made: int = 0, spent: float = 0.0) -> BudgetOptions:
        """Caps under which every trial can end, after what has been spent."""
        return self._costs.caps_for(self._costs.calls.first_pass * self.debates, made, spent)

    def _cost(self) -> float | None:
        """By the debate's own bill, unless that was for other models or for only a part of it."""
        state, requests = self._state, self._requests
        if calibration.changes_models(self._options, state) or any(it.reused for it in requests):
            each = [self._costs.likely(self._costs.likely_calls[: len(requests)])]
        else:
            places = dict.fromkeys(it.place for it in requests)
            each = [reply.usage.cost for it in places for reply in state.replies.get(it, ())]
        return None if None in each else self.debates * sum(filter(None, each))

    @cached_property
    def _costs(self) -> Costs:
        client = self._client
        plan = client.plan(self._options, self._state.start.plan)
        return Preflight(plan, client.config, client.gateway).costs
