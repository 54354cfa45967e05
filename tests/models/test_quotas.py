"""The 429s that waiting cures, and those that only billing does."""

import pytest

from moollm_committee.errors import ProviderError
from tests.support.dialects import Anthropic, Gemini, OpenAI
from tests.support.server import Status

pytestmark = pytest.mark.parametrize("stream", [False, True])


class OpenRouter(OpenAI):
    model = "openrouter/acme/unlisted"
    key_variable = "OPENROUTER_API_KEY"


def google(period, limit):
    quota = {"quotaId": f"GenerateRequestsPer{period}PerProjectPerModel-FreeTier"}
    message = f"You exceeded your quota, so check your billing. Metric: requests, limit: {limit}."
    return Status(429, message, {}, {"details": [{"violations": [quota]}, {"retryDelay": "0s"}]})


def coded(**fields):
    return Status(429, "No more.", {}, fields)


@pytest.fixture
def server(request, monkeypatch):
    with request.param() as running:
        monkeypatch.setenv(running.key_variable, "made-up-key")
        yield running


@pytest.mark.parametrize(
    ("server", "status", "advice"),
    [
        (OpenAI, coded(type="insufficient_quota"), "Add credit"),
        (OpenAI, coded(code="credit_balance_exhausted"), "Add credit"),
        (OpenAI, coded(code="project_spend_limit_exceeded"), "spending limit"),
        (OpenAI, coded(code="organization_usage_limit_exceeded"), "spending limit"),
        (OpenAI, Status(429, "Request too large (TPM): Limit 0, Requested 90."), "no quota"),
        (Anthropic, coded(details={"error_code": "enforced_spend_limit_reached"}), "spending"),
        (Anthropic, Status(400, "You have reached your specified API usage limits."), "spending"),
        (Gemini, google("Minute", 0), "no quota"),
        (Gemini, google("Day", 20), "tomorrow"),
        (Gemini, Status(429, "Your project has exceeded its monthly spending cap."), "spending"),
        (Gemini, Status(429, "Your prepayment credits are depleted."), "Add credit"),
        (OpenRouter, Status(429, "Rate limit exceeded: free-models-per-day.", {}), "tomorrow"),
        (OpenRouter, Status(403, "Key limit exceeded."), "spending limit"),
    ],
    indirect=["server"],
)
async def test_a_spent_account_is_not_asked_again(connect, server, status, advice, stream):
    server.respond = lambda seen: status
    call = connect(server.model, server.url, patient=True)
    call.budget.max_calls = 1
    with pytest.raises(ProviderError) as raised:
        await call(stream=stream)
    assert raised.value.fault == "refused"
    assert advice in raised.value.remedy and "billing" in raised.value.remedy


@pytest.mark.parametrize(
    ("server", "status"),
    [
        (Gemini, google("Minute", 10)),
        (Gemini, google("Minute", 0.5)),
        (OpenAI, Status(429, "Limit 3, Used 3. Add a payment method on the billing page.")),
        (OpenAI, Status(429, "Rate limit reached on tokens per day (TPD). Try again in 0s.")),
        (Anthropic, Status(429, "This would exceed the rate limit of 30,000 tokens per minute.")),
        (OpenRouter, Status(429, "Rate limit exceeded: free-models-per-min.", {})),
    ],
    indirect=["server"],
)
async def test_a_rate_limit_is_waited_out(connect, server, status, stream):
    server.respond = lambda seen: status if len(server.requests) == 1 else None
    assert (await connect(server.model, server.url)(stream=stream)).text
    assert len(server.requests) == 2
