"""A conversation of look-ups, by each provider's rules."""

import json

import pytest

from moollm_committee.runs import Client
from tests.support.billing import BILLING
from tests.support.command import write
from tests.support.dialects import DIALECTS, THOUGHT, Anthropic
from tests.support.filling import prose
from tests.support.looking import READ, greedy, inquiry, looking, office, results
from tests.support.server import Use

BOTH = Use(search={"query": "people"}, calculate={"code": "4000 * 12"})


async def run_on(server, monkeypatch, stream=False, lookups=5, **options):
    monkeypatch.setenv(server.key_variable or "UNUSED", "made-up")
    asked = {"protocol": inquiry(lookups=lookups)[1], "size": 2, "workspace": office()[1]}
    asked |= {"question": "Is it?", "model": server.model, "api_base": server.url}
    async with Client() as client:
        run = await client.start(client.plan(asked | options))
        return await run.advance(stream=stream)


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("api", DIALECTS)
async def test_every_provider_gets_a_conversation_that_it_accepts(api, stream, monkeypatch):
    with api() as server:
        server.respond = looking(READ, BOTH)
        outcome = await run_on(server, monkeypatch, stream)
    assert (outcome.status, outcome.usage.calls) == ("decided", 6)
    read, found, computed = results(server)
    assert "4,000" in read and "Nine people" in found and "48000" in computed


@pytest.mark.parametrize("stream", [False, True])
async def test_claude_gets_its_thoughts_back_as_they_came(stream, monkeypatch):
    with Anthropic() as server:
        server.respond = looking(READ, BOTH)
        outcome = await run_on(server, monkeypatch, stream, effort="high")
    *earlier, last = (seen.body["messages"] for seen in server.requests if seen.results)
    assert outcome.usage.calls == 6 and [it["content"][0] for it in last[1::2]] == [THOUGHT] * 2
    assert unmarked(last[:3]) == unmarked(earlier[0])


@pytest.mark.parametrize("rules", BILLING)
async def test_a_long_conversation_pays_once_for_each_result(rules, monkeypatch):
    write("office/long.txt", prose(40_000).replace(". ", ".\n"))
    pages = [Use(read_file={"path": "long.txt", "start": 100 * n + 1}) for n in range(6)]
    with rules(delay=0.05) as server:
        server.respond = looking(*pages)
        outcome = await run_on(server, monkeypatch, lookups=6)
    assert len(results(server)) == 6
    assert sum(server.charges) < outcome.usage.input_tokens / 2


@pytest.mark.parametrize("rules", BILLING)
async def test_a_seat_that_ignores_its_bound_then_loses_its_tools(rules, monkeypatch):
    with rules() as server:
        server.respond = greedy(READ)
        outcome = await run_on(server, monkeypatch, lookups=1)
    assert (outcome.status, outcome.absent, outcome.usage.calls) == ("decided", [], 8)


def unmarked(messages):
    return json.dumps(messages).replace(', "cache_control": {"type": "ephemeral"}', "")
