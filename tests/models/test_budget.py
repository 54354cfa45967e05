import asyncio

import pytest

from moollm_committee.errors import BudgetError, ProviderError
from moollm_committee.messages import most_tokens
from moollm_committee.models.budget import Budget
from moollm_committee.models.gateway import most_input
from tests.support.calling import ballot
from tests.support.server import Reset, Status


def worst_cost(call):
    return call.gateway.worst_cost(call.model, most_input(ballot()), ballot().settings.max_tokens)


def test_a_round_is_counted_as_a_whole():
    budget = Budget(10, None, calls=6)
    budget.check_calls(4)
    with pytest.raises(BudgetError, match=r"5 more calls .* 10, with 6 made.\n.*--max-calls to 11"):
        budget.check_calls(5)


def test_a_request_waits_for_those_in_flight_and_is_refused_only_without_them():
    budget = Budget(None, 1.0, cost=0.3)
    assert [budget.reserve(0.5), budget.reserve(0.3)] == [True, False]
    budget.settle(0.5, 0.1)
    with pytest.raises(BudgetError, match=r"with \$0.40 spent.\n.*--max-cost to 1.10"):
        budget.reserve(0.7)
    assert [budget.reserve(0.3), budget.reserve(0.3), budget.calls] == [True, True, 3]


@pytest.mark.parametrize(("own", "shared"), [(0.5, 9), (9, 0.5), (None, 0.5)])
def test_a_runs_own_cap_and_a_shared_one_both_hold(own, shared):
    budget = Budget(None, own, shared=Budget(None, shared))
    assert budget.caps_cost and budget.reserve(0.4)
    budget.settle(0.4, 0.4)
    with pytest.raises(BudgetError, match=r"cap of \$0.50"):
        budget.reserve(0.2)


async def test_retries_count_towards_the_cap(call, server):
    server.respond = lambda seen: Status(500)
    call.budget.max_calls = 2
    with pytest.raises(BudgetError):
        await call()
    assert len(server.requests) == call.budget.calls == call.heard.sent == 2
    assert call.budget.cost == 0


async def test_concurrent_calls_take_turns_until_the_cap_is_spent(call, server):
    each = (await call()).usage.cost
    call.budget.max_cost = 5.5 * each + worst_cost(call)
    results = await asyncio.gather(*(call() for _ in range(8)), return_exceptions=True)
    assert sum(isinstance(result, BudgetError) for result in results) == 3
    assert call.budget.cost == pytest.approx(6 * each)


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("fault", [Reset(), Status(504)], ids=["reset", "proxy timeout"])
async def test_a_lost_reply_counts_at_its_worst(call, server, fault, stream):
    server.respond = lambda seen: fault
    with pytest.raises(ProviderError):
        await call(stream=stream)
    assert call.heard.unanswered == [worst_cost(call)] * 4
    assert call.budget.cost == pytest.approx(4 * worst_cost(call))


def test_the_worst_cost_allows_for_dense_text_and_dearer_rates(connect):
    assert most_tokens("3,14;" * 200) > 1000 > most_tokens("word " * 200) > 500
    call = connect("gemini/gemini-2.5-pro")
    short, long = (call.gateway.worst_cost(call.model, n, 1) for n in (200_000, 200_001))
    assert long > 1.5 * short
