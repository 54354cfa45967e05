"""What a hosted model's calls cost, at worst beforehand and in fact afterwards."""

import math
import re
from collections.abc import Iterator
from typing import Any

from moollm_committee.models.hosted.litellm_facts import facts, litellm
from moollm_committee.specs.config import Price

_RATE = re.compile(
    r"(input_cost_per_token|cache_creation_input_token_cost|output_cost_per_(?:reasoning_)?token)"
    r"(?:_above_(\d+)k_tokens)?"
)


class ListPrice:
    """A model's rates in litellm's table."""

    def __init__(self, name: str, provider: str) -> None:
        self._name, self._provider = name, provider
        self._row = facts(name, provider)
        self._rates = list(self._listed_rates())

    @classmethod
    def find(cls, name: str, provider: str) -> "ListPrice | None":
        return cls(name, provider) if "input_cost_per_token" in facts(name, provider) else None

    @property
    def usual(self) -> Price:
        rates = (self._row.get(f"{side}_cost_per_token", 0) for side in ("input", "output"))
        return Price(*(round(rate * 1e6, 9) for rate in rates))

    def worst_cost(self, input_tokens: int, output_tokens: int) -> float:
        """At the dearest rate that could apply, such as for a long prompt."""
        rates = {"input": 0.0, "output": 0.0}
        for side, above, rate in self._rates:
            rates[side] = max(rates[side], rate if input_tokens > above else 0.0)
        return input_tokens * rates["input"] + output_tokens * rates["output"]

    def cost(self, usage: Any) -> float:
        """For litellm's record of a call's usage, with the rates for caches and long prompts."""
        if self.usual == Price(0, 0):
            return 0.0
        sides = litellm.cost_per_token(
            self._name, custom_llm_provider=self._provider, usage_object=usage
        )
        return float(sum(sides))

    def _listed_rates(self) -> Iterator[tuple[str, int, float]]:
        """Each one's side, the size of prompt above which it holds, and its amount."""
        for key, rate in self._row.items():
            if match := _RATE.fullmatch(key):
                side = "output" if "output" in key else "input"
                yield side, 1000 * int(match[2] or 0), rate or 0.0


def reported_cost(usage: Any) -> float | None:
    """The dollars that a provider says a call cost, if it states the whole of them."""
    cost = getattr(usage, "cost", None)
    charges: list[Any] = [cost.get("total_cost") if isinstance(cost, dict) else cost]
    if getattr(usage, "is_byok", False):
        # With the user's own key behind OpenRouter, `cost` is only OpenRouter's fee.
        details = getattr(usage, "cost_details", None) or {}
        charges.append(details.get("upstream_inference_cost"))
    is_sound = all(type(it) in (int, float) and 0 <= it < math.inf for it in charges)
    return float(sum(charges)) if is_sound else None
