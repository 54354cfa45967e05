"""A run pays for its shared material about once, by the providers' own rules."""

import json

import pytest

from tests.support.billing import BILLING, ClaudeBilling, OpenAIBilling
from tests.support.command import speaker, write
from tests.support.filling import prose
from tests.support.server import Status

FILE_TOKENS = 50_000
PRICE = 2e-6  # Of both models, for a token of input.


@pytest.fixture(params=BILLING)
def server(request, monkeypatch):
    monkeypatch.setenv(request.param.key_variable, "made-up")
    write("brief.md", prose(4 * FILE_TOKENS))
    with request.param(delay=0.1) as billing:
        yield billing


@pytest.fixture
def ask(committee, server):
    def run(*flags, model=server.model):
        asked = ("--file", "brief.md", "--model", model, "--api-base", server.url, "--json")
        return committee("ask", "Should we take Client X?", *asked, *flags).json

    return run


def only(rules):
    return pytest.mark.parametrize("server", [rules], indirect=True)


def is_strict(seen):
    return '"json_schema"' in json.dumps(seen.body)


def full_prices(server):
    """How many calls paid for the whole file."""
    return sum(charge > FILE_TOKENS for charge in server.charges)


def test_a_default_run_is_billed_under_five_readings_and_says_so(ask, server, committee):
    forecast, usage = ask("--dry-run"), ask()["usage"]
    billed = sum(server.charges)
    assert (usage["calls"], full_prices(server)) == (29, 1) and billed < 5 * FILE_TOKENS
    assert usage["cost"] == pytest.approx((billed + 5 * usage["output_tokens"]) * PRICE)
    assert usage["cache_saving"] == pytest.approx((usage["input_tokens"] - billed) * PRICE)
    assert forecast["estimated_cached_tokens"] == pytest.approx(usage["cached_tokens"], rel=0.1)
    saving = forecast["uncached_cost"] - forecast["estimated_cost"]
    assert saving == pytest.approx(usage["cache_saving"], rel=0.1)
    shown = " ".join(committee("show", "last").out.split())
    assert f"{usage['cached_tokens']:,}" in shown and f"${usage['cache_saving']:.2f}" in shown


def test_one_call_of_a_first_round_writes_while_the_others_wait(ask, server):
    usage = ask("--protocol", "vote", "--option", "yes", "--option", "no")["usage"]
    first, *others = server.requests
    assert full_prices(server) == 1
    billed = sum(server.charges) + 5 * usage["output_tokens"]
    assert usage["cost"] == pytest.approx(billed * PRICE)
    assert first.stream and all(it.received >= first.answered for it in others)


def test_another_call_writes_if_the_first_fails(ask, server):
    faults = iter([Status(400, "Not today.")])
    server.respond = lambda seen: next(faults, None)
    result = ask("--protocol", "vote", "--option", "yes", "--option", "no")
    assert (len(result["absent"]), len(server.charges), full_prices(server)) == (1, 4, 1)


def test_a_lone_call_pays_nothing_for_writing(ask, server):
    usage = ask("--protocol", "solo", "--rubric", "none", "--option", "a", "--option", "b")["usage"]
    assert server.charges == [usage["input_tokens"]]


def test_only_a_malformed_reply_brings_back_the_strict_schema(ask, server):
    faults = iter(["I would say yes."])
    server.respond = lambda seen: next(faults, None) if speaker(seen) == "Vic" else None
    ask("--protocol", "quick")
    assert [speaker(seen) for seen in server.requests if is_strict(seen)] == ["Vic"]


def test_a_server_that_rejects_marks_gets_none(ask, server):
    def is_marked(seen):
        return server.mark in json.dumps(seen.body)

    server.respond = lambda seen: Status(400, f"Unknown {server.mark}") if is_marked(seen) else None
    result = ask("--protocol", "quick")
    assert (result["status"], sum(map(is_marked, server.requests))) == ("accepted", 1)
    assert any("takes no cache marks" in note for note in result["notes"])


@only(OpenAIBilling)
def test_a_model_that_may_not_stream_still_fills_the_cache(ask, server):
    complaint = Status(400, "Your organization must be verified to stream this model.")
    server.respond = lambda seen: complaint if seen.stream else None
    result = ask("--protocol", "vote", "--option", "yes", "--option", "no")
    assert (result["absent"], full_prices(server)) == ([], 1)


@only(ClaudeBilling)
def test_the_users_own_price_is_discounted_too(ask, server, committee):
    committee("config", "price", server.model, 7, 0)
    assert ask("--protocol", "quick")["usage"]["cost"] == pytest.approx(sum(server.charges) * 7e-6)


@only(OpenAIBilling)
def test_a_model_with_no_known_cache_keeps_its_schemas(ask, server):
    ask("--protocol", "quick", "--max-lookups", 0, model="openai/mock")
    assert all(is_strict(seen) and not seen.stream for seen in server.requests)
    assert "prompt_cache" not in json.dumps([seen.body for seen in server.requests])
