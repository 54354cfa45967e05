"""The functions that a protocol's `compute` steps can name."""

from collections.abc import Callable
from typing import Any, get_type_hints, is_typeddict

from moollm_committee.rules.findings import findings
from moollm_committee.rules.graph import extend
from moollm_committee.rules.marks import scorecard, spread
from moollm_committee.rules.settling import settled
from moollm_committee.rules.votes import as_list, ballot, tally


def first(of: Any) -> Any:
    """The first item, or nothing. It turns one reply of many into a name of its own."""
    return next(iter(as_list(of)), None)


RULES: dict[str, Callable[..., Any]] = {
    "ballot": ballot,
    "findings": findings,
    "first": first,
    "grounded": extend,
    "scorecard": scorecard,
    "settled": settled,
    "spread": spread,
    "tally": tally,
}


def fields_of(rule: str) -> set[str]:
    """The fields of a rule's result, or none if they cannot be known beforehand."""
    result = get_type_hints(RULES[rule])["return"] if rule in RULES else None
    return set(result.__annotations__) - {"_type"} if result and is_typeddict(result) else set()
