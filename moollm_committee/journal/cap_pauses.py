"""A pause at a cap. It names the caps that would let the run finish."""

from msgspec.structs import asdict

from moollm_committee.errors import BudgetError
from moollm_committee.journal.events import Capped
from moollm_committee.journal.outcome import Outcome, Pending
from moollm_committee.options import BudgetOptions, only


def pause(error: BudgetError, raised: BudgetOptions) -> Pending:
    """With none of the run's caps to raise, a shared one stopped it, and its remedy stands."""
    amounts = " and ".join(f"{flag} to {amount}" for flag, amount in as_flags(raised).items())
    remedy = f"To finish even at the worst, raise {amounts}." if raised else error.remedy
    return Pending(f"{error.message} {remedy}", {}, budget=True, **raised)


def needed(outcome: Outcome) -> BudgetOptions:
    """The caps that its pause names, if any."""
    pending = outcome.pending
    return only(asdict(pending), BudgetOptions) if pending else {}


def cause(prompt: str) -> str:
    """Its first sentence, which names no flag."""
    return "".join(prompt.partition(". ")[:2]).strip()


def above(caps: Capped, enough: BudgetOptions) -> BudgetOptions:
    """Those of `enough` that raise a cap which is set."""
    raised = BudgetOptions()
    if caps.max_calls is not None and caps.max_calls < (calls := enough["max_calls"] or 0):
        raised["max_calls"] = calls
    if caps.max_cost is not None and caps.max_cost < (cost := enough["max_cost"] or 0):
        raised["max_cost"] = cost
    return raised


def as_flags(caps: BudgetOptions) -> dict[str, str]:
    calls, cost = caps.get("max_calls"), caps.get("max_cost")
    flags = {"--max-calls": calls and str(calls), "--max-cost": cost and f"{cost:.2f}"}
    return {flag: amount for flag, amount in flags.items() if amount}
