"""Caps on calls and cost. A request is reserved at its worst before it goes out."""

import asyncio
import math

from moollm_committee.errors import BudgetError
from moollm_committee.plain_text import money
from moollm_committee.text import plural

_ROUNDING = 1e-9


class Budget:
    """What may be spent and what has been. The runs of one event loop can share it.

    A request must also fit the `shared` budget, if this one is part of a larger.
    """

    def __init__(
        self,
        max_calls: int | None,
        max_cost: float | None,
        calls: int = 0,
        cost: float = 0.0,
        shared: "Budget | None" = None,
    ) -> None:
        self.max_calls = max_calls
        self.max_cost = max_cost
        self.calls = calls  # Includes those in flight.
        self.cost = cost
        self._shared = shared
        self._reserved: list[float] = []
        self._settled = asyncio.Event()

    @property
    def caps_cost(self) -> bool:
        return self.max_cost is not None or bool(self._shared and self._shared.caps_cost)

    def check_calls(self, count: int) -> None:
        """Raises BudgetError unless so many more requests may be made."""
        if self._shared:
            self._shared.check_calls(count)
        if self.max_calls is not None and self.calls + count > self.max_calls:
            raise BudgetError(
                f"{plural(count, 'more call')} would pass the cap of {self.max_calls:,}, "
                f"with {self.calls:,} made.",
                f"Raise --max-calls to {self.calls + count} or more.",
            )

    def reserve(self, worst_cost: float) -> bool:
        """False if it has to wait for `settlement`. Raises BudgetError if waiting cannot help."""
        self.check_calls(1)
        if not self._fits(worst_cost):
            return False
        if self._shared and not self._shared.reserve(worst_cost):
            return False
        self.calls += 1
        self._reserved.append(worst_cost)
        return True

    async def settlement(self) -> None:
        """Returns once a request in flight has ended, and freed what it did not use."""
        await (self._shared.settlement() if self._shared else self._settled.wait())

    def settle(self, worst_cost: float, cost: float) -> None:
        if self._shared:
            self._shared.settle(worst_cost, cost)
        self._reserved.remove(worst_cost)
        self.cost += cost
        self._settled.set()
        self._settled.clear()

    def _fits(self, worst_cost: float) -> bool:
        total = self.cost + worst_cost
        if self.max_cost is None or total + sum(self._reserved) <= self.max_cost + _ROUNDING:
            return True
        if self._reserved:
            return False
        raise BudgetError(
            f"The next call could cost {money(worst_cost)} and pass the cap of "
            f"{money(self.max_cost)}, with {money(self.cost)} spent.",
            f"Raise --max-cost to {math.ceil((total - _ROUNDING) * 100) / 100:.2f} or more.",
        )
