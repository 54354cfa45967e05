import asyncio
import threading
import time
from email.utils import formatdate
from types import SimpleNamespace

import pytest

from moollm_committee.errors import BudgetError, ProviderError
from moollm_committee.models import pacing
from moollm_committee.models.backend import RetryableError
from moollm_committee.models.failures import retry_after
from moollm_committee.models.gateway import TRIES
from moollm_committee.models.pacing import Retries, backoff
from tests.support.calling import until
from tests.support.server import Reset, Server, Stall, Status


def failing(server, *faults):
    """Respond with each fault in turn, and then properly."""
    left = iter(faults)
    server.respond = lambda seen: next(left, None)


def is_probe(seen):
    return seen.schema is None


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("fault", [Status(429), Status(500, headers={}), Status(529), Reset()])
async def test_a_passing_fault_is_retried_and_the_wait_is_shown(call, server, fault, stream):
    failing(server, fault, fault)
    reply = await call(stream=stream)
    assert reply.text.startswith('{"vote"') and reply.text.count('"vote"') == 1
    assert len(server.requests) == call.heard.sent == 3
    assert "trying again in" in call.heard.statuses[0]


async def test_a_stalled_stream_starts_again(call, server, monkeypatch):
    monkeypatch.setattr("moollm_committee.models.hosted.reading.STALL_TIMEOUT", 0.5)
    failing(server, Stall())
    reply = await call(stream=True)
    assert call.heard.statuses[0].startswith("stalled")
    assert all(map(reply.text.startswith, call.heard.deltas))
    assert call.heard.deltas.count(call.heard.deltas[0]) >= 2


async def test_a_server_that_never_answers_times_out(call, server, monkeypatch):
    monkeypatch.setattr("moollm_committee.models.hosted.reading.REPLY_TIMEOUT", 0.05)
    server.respond = lambda seen: Stall()
    with pytest.raises(ProviderError, match="stopped answering") as raised:
        await call()
    assert raised.value.fault == "unavailable"


@pytest.mark.parametrize(
    ("status", "fault", "requests"),
    [
        (Status(401, "Who are you?"), "refused", 1),
        (Status(402, "Pay up."), "refused", 1),
        (Status(404, "No such model."), "refused", 1),
        (Status(429, "You exceeded your quota: insufficient_quota"), "refused", 1),
        (Status(400, "API key not valid."), "refused", 1),
        (Status(400, "Your credit balance is too low."), "refused", 1),
        (Status(400, "The maximum context length is 8192 tokens."), "too_long", 1),
        (Status(400, "Against our policy."), "rejected", 1),
        (Status(503, "Busy."), "unavailable", TRIES),
        (Status(429, "Tomorrow.", {"Retry-After": "86400"}), "unavailable", 1),
    ],
)
async def test_each_failure_has_its_fault_and_reason(call, server, status, fault, requests):
    server.respond = lambda seen: status
    with pytest.raises(ProviderError) as raised:
        await call()
    assert raised.value.message == f"openai/gpt-4o answered {status.code}: {status.message}"
    assert (raised.value.fault, len(server.requests)) == (fault, requests)
    assert call.gateway.refused is (raised.value if fault == "refused" else None)


async def test_a_success_that_holds_no_reply_is_an_error(call, server):
    server.respond = lambda seen: Status(200, "Not a completion.")
    with pytest.raises(ProviderError, match="Not a completion"):
        await call()


async def test_a_server_that_has_gone_costs_nothing(connect):
    with Server() as gone:
        call = connect("openai/gpt-4o", gone.url)
    with pytest.raises(ProviderError, match="connection to openai/gpt-4o failed"):
        await call()
    assert (call.budget.calls, call.budget.cost) == (TRIES, 0)


def test_retry_after_is_seconds_or_a_date():
    assert retry_after({"retry-after": "7"}) == 7
    assert retry_after({}, '{"details": [{"retryDelay": "37s"}]}') == 37
    assert retry_after({"retry-after": formatdate(time.time() + 1000, usegmt=True)}) > 500
    assert [retry_after({"retry-after": text}) for text in ("", "soon", "nan")] == [None] * 3


def test_waits_grow_to_a_limit_unless_the_server_names_one():
    waits = [backoff(RetryableError("", ""), failures) for failures in (1, 2, 3, 5000)]
    assert waits == sorted(set(waits)) and waits[2] > 2 * waits[0] and waits[-1] <= 60
    assert backoff(RetryableError("", "", retry_after=7), 1) == 7


async def test_throttling_uses_up_no_tries(call, server):
    failing(server, *[Status(429), Status(429), Status(503)] * (TRIES - 1), *[Status(429)] * TRIES)
    assert (await call()).text
    assert len(server.requests) > 3 * TRIES


async def test_throttling_that_outlasts_its_time_is_an_error(call, server, monkeypatch):
    monkeypatch.setattr(pacing, "LONGEST_THROTTLING", 0)
    server.respond = lambda seen: Status(429)
    with pytest.raises(ProviderError, match="higher rate limit") as raised:
        await call()
    assert raised.value.fault == "unavailable"


@pytest.mark.parametrize(("patient", "waits"), [(False, 2), (True, 3)])
def test_that_time_is_ten_minutes_from_the_first_429(patient, waits, monkeypatch):
    waited = []
    monkeypatch.setattr(pacing, "time", SimpleNamespace(monotonic=lambda: sum(waited)))
    retries = Retries(TRIES, patient=patient)
    with pytest.raises(RetryableError, match="a wait of 250 s"):
        for _ in range(10):
            waited.append(retries.wait_after(RetryableError("", "", "throttled", retry_after=250)))
    assert waited == [250] * waits


async def test_a_429_holds_back_other_calls(call, server):
    failing(server, Status(429, headers={"Retry-After": "100"}))
    first = asyncio.create_task(call())
    await until(lambda: call.heard.statuses)
    second = asyncio.create_task(call())
    await until(lambda: len(call.heard.statuses) == 2)
    assert call.heard.statuses[0] == "429: trying again in 100 s"
    assert len(server.requests) == 1
    first.cancel(), second.cancel()


async def test_a_patient_gateway_waits_out_an_outage(connect, server):
    call = connect("openai/gpt-4o", server.url, patient=True)
    server.respond = lambda seen: None if sum(map(is_probe, server.requests)) > 5 else Status(503)
    replies = await asyncio.gather(*(call() for _ in range(4)))
    assert all(reply.text for reply in replies)
    assert sum(map(is_probe, server.requests)) == 6  # One call probes for all.
    assert call.budget.calls == len(server.requests)


async def test_a_patient_gateway_gives_up_on_a_request_that_alone_fails(connect, server):
    call = connect("openai/gpt-4o", server.url, patient=True)
    server.respond = lambda seen: Status(500) if "poison" in seen.prompt else None
    bad, good = await asyncio.gather(call(task="poison"), call(), return_exceptions=True)
    assert bad.fault == "unavailable" and good.text
    assert sum(map(is_probe, server.requests)) == 1


async def test_probes_stop_at_the_cap(connect, server):
    call = connect("openai/gpt-4o", server.url, patient=True)
    call.budget.max_calls = 7
    server.respond = lambda seen: Status(503)
    with pytest.raises(BudgetError):
        await call()
    assert len(server.requests) == 7


async def test_a_cancelled_call_gives_up_its_slot(connect, server):
    call = connect("openai/gpt-4o", server.url, concurrency=1)
    failing(server, Stall())
    stalled = asyncio.create_task(call(stream=True))
    await until(lambda: call.heard.deltas)
    queued = asyncio.create_task(call())
    await asyncio.sleep(0)
    assert call.heard.sent == 1
    stalled.cancel()
    assert (await queued).text and stalled.cancelled()


async def test_sixty_calls_can_be_in_flight(connect, server):
    call = connect("openai/gpt-4o", server.url, concurrency=60)
    everyone = threading.Barrier(60, timeout=60)
    server.respond = lambda seen: str(everyone.wait())
    replies = await asyncio.gather(*(call() for _ in range(60)))
    assert len({reply.text for reply in replies}) == 60
