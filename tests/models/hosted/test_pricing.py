"""A cost that the provider reports, beside the user's price and litellm's table."""

import pytest

from moollm_committee.specs.config import Config, Price

pytestmark = pytest.mark.parametrize("stream", [False, True])

UPSTREAM = {"cost": 0.25, "cost_details": {"upstream_inference_cost": 2}}


@pytest.mark.parametrize("model", ["openrouter/acme/unlisted", "openai/unlisted"])
@pytest.mark.parametrize(
    ("usage", "cost"),
    [
        ({"cost": 0.25}, 0.25),
        ({"cost": 0}, 0),
        ({"cost": {"total_cost": 0.25}}, 0.25),
        (UPSTREAM | {"is_byok": True}, 2.25),
        (UPSTREAM | {"is_byok": False}, 0.25),
        ({"cost": 0.25, "is_byok": True}, None),
        ({"cost": -1}, None),
        ({}, None),
    ],
)
async def test_a_reported_cost_is_used(connect, server, monkeypatch, model, usage, cost, stream):
    monkeypatch.setenv("OPENROUTER_API_KEY", "made-up-key")
    server.usage = usage
    call = connect(model, server.url)
    assert (await call(stream=stream)).usage.cost == cost
    assert call.budget.cost == (cost or 0)
    assert call.gateway.price(call.model) is None  # So a cap still has nothing to reserve by.


async def test_it_goes_before_the_table(call, server, stream):
    server.usage = {"cost": 0.25}
    assert (await call(stream=stream)).usage.cost == 0.25


async def test_the_users_price_goes_before_it(connect, server, stream):
    server.usage = {"cost": 0.25}
    call = connect("openai/gpt-4o", server.url, Config(prices={"openai/gpt-4o": Price(0, 1)}))
    usage = (await call(stream=stream)).usage
    assert usage.cost == pytest.approx(usage.output_tokens / 1e6)
