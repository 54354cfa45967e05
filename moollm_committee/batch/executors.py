"""Where a batch's runs are advanced. This module has the usual place: the process itself."""

from collections.abc import Collection
from typing import Protocol

from moollm_committee.batch.options import Batch
from moollm_committee.errors import CommitteeError
from moollm_committee.journal.events import Capped
from moollm_committee.models.budget import Budget
from moollm_committee.models.gateway import Gateway
from moollm_committee.runs import Client, Run
from moollm_committee.runs.preflight import Preflight
from moollm_committee.specs.plan import Plan


class Executor(Protocol):
    width: int  # The most runs that should be under way at once.

    @property
    def refusal(self) -> CommitteeError | None:
        """Why no further run can succeed, such as a bad key."""

    def check(self, plan: Plan) -> Collection[str]:
        """Raises InputError if the plan cannot run here. Returns warnings. It may block."""

    async def advance(self, run: Run, budget: Budget, allowance: Capped) -> None:
        """Takes the run as far as it goes, and adds what that cost to `budget`.

        A run that cannot share the budget as it goes may spend its `allowance`.
        """


class LocalExecutor:
    def __init__(self, client: Client, batch: Batch, caps: Capped, embedded: bool) -> None:
        self.client = client
        self.caps = caps
        self.yes = batch.options.get("yes", False)
        # Spare runs fill the slots of those that are starting or ending. Under a cap, they would
        # only be more runs to leave half done.
        spare = batch.concurrency // 2 if caps == Capped() else 0
        # The embedded model has one slot, and reuses a prefix only from the call before.
        self.width = 1 if embedded else batch.concurrency + spare

    @property
    def refusal(self) -> CommitteeError | None:
        return self.client.gateway.refused

    def check(self, plan: Plan) -> Collection[str]:
        return Preflight(plan, self.client.config, self.client.gateway).check(self.caps)

    async def advance(self, run: Run, budget: Budget, allowance: Capped) -> None:
        await run.advance(yes=self.yes, budget=budget)


class BatchBudget(Budget):
    """A budget that shuts once a provider refuses, so no request follows and none is cut off."""

    def __init__(self, gateway: Gateway, caps: Capped, calls: int, cost: float) -> None:
        super().__init__(caps.max_calls, caps.max_cost, calls, cost)
        self._gateway = gateway

    def check_calls(self, count: int) -> None:
        if refused := self._gateway.refused:
            raise CommitteeError(refused.message, refused.remedy)
        super().check_calls(count)
