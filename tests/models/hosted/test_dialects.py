"""Real litellm against servers that enforce each provider's rules."""

import json

import jsonschema
import pytest

from moollm_committee.errors import ProviderError
from moollm_committee.specs.config import Alias, Config
from tests.support.calling import BALLOT, ballot
from tests.support.dialects import DIALECTS, Anthropic, Gemini, Ollama, OpenAI
from tests.support.server import CutOff, Refusal, Reset, Status

both_ways = pytest.mark.parametrize("stream", [False, True])


def only(*dialects):
    return pytest.mark.parametrize("server", dialects, indirect=True)


@pytest.fixture(params=DIALECTS)
def server(request, monkeypatch):
    with request.param() as running:
        if running.key_variable:
            monkeypatch.setenv(running.key_variable, "made-up-key")
        yield running


@pytest.fixture
def call(connect, server):
    return connect(server.model, server.url)


@both_ways
async def test_one_request_gets_a_reply_with_its_usage(call, server, stream):
    server.respond = lambda seen: {"vote": "no", "tags": ["a", "b"]}
    reply = await call(stream=stream, seed=2**40)
    (seen,) = server.requests
    jsonschema.validate(json.loads(reply.text), BALLOT)
    assert seen.prompt == ballot().text()
    assert (seen.temperature, seen.stream) == (0.5, stream)
    assert reply.usage.input_tokens == server.answer(seen).input_tokens
    assert reply.usage.output_tokens == server.answer(seen).output_tokens
    assert call.heard.deltas[-1:] == ([reply.text] if stream else [])
    assert not (reply.cut_off or reply.refusal or call.heard.notices)


@both_ways
async def test_a_cut_off_reply_is_marked(call, server, stream):
    server.respond = lambda seen: CutOff()
    assert (await call(stream=stream)).cut_off


@both_ways
async def test_passing_faults_are_retried_in_one_layer(call, server, stream):
    faults = iter([Status(429), Reset(), Status(503)])
    server.respond = lambda seen: next(faults, None)
    assert json.loads((await call(stream=stream)).text)["vote"] == "yes"
    assert len(server.requests) == call.budget.calls == 4


@both_ways
async def test_an_unknown_model_is_refused_in_the_providers_words(call, server, stream):
    server.respond = lambda seen: Status(404, "It is not here.")
    with pytest.raises(ProviderError, match=r"answered 404: It is not here\.\n") as raised:
        await call(stream=stream)
    assert raised.value.fault == "refused"


@both_ways
@only(OpenAI, Anthropic, Gemini)
async def test_cached_tokens_are_counted(call, server, stream):
    full = (await call(stream=stream)).usage
    server.cached_tokens = 10
    cached = (await call(stream=stream)).usage
    assert (cached.cached_tokens, cached.input_tokens) == (10, full.input_tokens)
    assert cached.cost < full.cost


@both_ways
@only(Anthropic, Gemini)
async def test_a_filtered_reply_is_a_refusal(call, server, stream):
    server.respond = lambda seen: Refusal()
    assert (await call(stream=stream)).refusal


@only(Anthropic)
async def test_claude_gets_a_cache_mark_where_the_shared_blocks_end(call, server):
    for cached in (True, False):
        await call(shared=("one " * 2000, "", "two"), cached=cached)
    marked, plain = (seen.body["messages"][0]["content"] for seen in server.requests)
    assert [block["text"].strip() for block in marked if "cache_control" in block] == ["two"]
    assert "cache_control" not in json.dumps(plain)


@both_ways
@only(Anthropic)
async def test_an_older_claude_replies_through_a_tool(connect, server, stream):
    reply = await connect("anthropic/claude-3-5-haiku-20241022", server.url)(stream=stream)
    assert "tools" in server.requests[0].body
    assert json.loads(reply.text)["vote"] == "yes"


@only(Anthropic)
async def test_a_temperature_out_of_range_is_dropped_aloud(call, server):
    await call(temperature=1.5)
    assert server.requests[-1].temperature is None
    assert "temperature" in call.heard.notices[0]


@only(Ollama)
async def test_ollama_gets_a_window_that_holds_the_prompt(call, server):
    await call(shared=("word " * 20_000,))
    assert server.requests[0].prompt.startswith(ballot().text("system"))


@both_ways
@only(Ollama)
async def test_ollama_is_told_not_to_trim(connect, server, stream):
    config = Config(aliases={"narrow": Alias(server.model, window=2048)})
    with pytest.raises(ProviderError) as raised:
        await connect("narrow", server.url, config)(shared=("word " * 20_000,), stream=stream)
    assert raised.value.fault == "too_long"


@both_ways
@only(Anthropic)
@pytest.mark.parametrize("effort", [None, "high"])
async def test_claudes_schema_and_effort_share_the_output_config(connect, server, effort, stream):
    await connect("anthropic/claude-sonnet-5", server.url)(effort=effort, stream=stream)
    (seen,) = server.requests
    config = seen.body["output_config"]
    assert (config["format"]["type"], config.get("effort")) == ("json_schema", effort)
    assert seen.schema["required"] == BALLOT["required"]


@only(Anthropic)
async def test_so_does_an_output_config_among_the_params(connect, server):
    params = {"output_config": {"effort": "low"}}
    await connect("anthropic/claude-sonnet-5", server.url)(params=params)
    (seen,) = server.requests
    assert seen.schema and seen.body["output_config"]["effort"] == "low"


@only(Anthropic)
async def test_claude_on_azure_gets_the_same(connect, server, monkeypatch):
    monkeypatch.setenv("AZURE_AI_API_KEY", "made-up-key")
    read = server.read
    server.read = lambda path, body: read(path.removeprefix("/anthropic"), body)
    await connect("azure_ai/claude-sonnet-5", server.url)(effort="high")
    (seen,) = server.requests
    assert seen.body["output_config"].keys() == {"format", "effort"}


@pytest.mark.parametrize(
    ("server", "complaint"),
    [
        (Anthropic, "Schema is too complex for compilation."),
        (Anthropic, "The compiled grammar is too large. Simplify your tool schemas."),
        (OpenAI, "Invalid schema for response_format 'reply': 11 levels of nesting."),
        (Gemini, "The specified schema produces a constraint that has too many states."),
    ],
    indirect=["server"],
)
async def test_a_schema_that_is_too_large_leaves_the_others_in_use(call, server, complaint):
    large = {"type": "object", "properties": dict.fromkeys(["maya", "joe", "vic"], BALLOT)}
    server.respond = lambda seen: Status(400, complaint) if "maya" in str(seen.schema) else None
    for schema in (large, BALLOT, large):
        await call(schema=schema)
    assert [bool(seen.schema) for seen in server.requests] == [True, False, True, False]
    (notice,) = call.heard.notices
    assert "the schema of some replies" in notice


@pytest.mark.parametrize(
    ("model", "own"),
    [
        ("gemini/gemini-3.1-pro-preview", True),
        ("gemini/gemini-pro-latest", True),
        ("vertex_ai/gemini-3-flash-preview", True),
        ("openrouter/google/gemini-3.1-pro-preview", True),
        ("gemini/gemini-2.5-flash", False),
        ("gemini/gemma-3-27b-it", False),
    ],
)
async def test_gemini_3_keeps_its_own_temperature(connect, model, own):
    call = connect(model)
    assert call.gateway.profile(call.model).own_temperature == own


@only(Gemini)
@pytest.mark.parametrize("temperature", [None, 0.2])
async def test_gemini_3_gets_a_temperature_only_if_one_is_chosen(connect, server, temperature):
    await connect("gemini/gemini-3.1-pro-preview", server.url)(temperature=temperature)
    assert [seen.temperature for seen in server.requests] == [temperature]


@only(OpenAI, Anthropic, Gemini)
async def test_the_servers_reject_an_unprepared_schema(call, server, monkeypatch):
    monkeypatch.setattr("moollm_committee.models.hosted.dialect.strict", lambda schema: schema)
    await call()
    assert "rejects the schema" in call.heard.notices[0]


@pytest.mark.parametrize(
    ("server", "model", "effort", "sent"),
    [
        (OpenAI, "openai/o3", "high", '"reasoning_effort": "high"'),
        (OpenAI, "openai/unlisted", "low", '"reasoning_effort": "low"'),
        (Anthropic, "anthropic/claude-sonnet-4-5", "medium", '"budget_tokens": 2048'),
        (Anthropic, "anthropic/claude-sonnet-5", "max", '"effort": "max"'),
        (Gemini, "gemini/gemini-2.5-pro", "low", '"thinkingBudget": 1024'),
        (Ollama, "ollama_chat/qwen3", "max", '"think": true'),
    ],
    indirect=["server"],
)
async def test_effort_reaches_each_provider_in_its_own_terms(connect, server, model, effort, sent):
    await connect(model, server.url)(effort=effort, max_tokens=9000)
    (seen,) = server.requests
    assert sent in json.dumps(seen.body)
    assert seen.temperature is None or "claude" not in model  # It would be a 400.


@only(OpenAI)
@pytest.mark.parametrize(("model", "requests"), [("openai/gpt-4o", 1), ("openai/unlisted", 2)])
async def test_a_model_that_cannot_reason_goes_on_with_a_notice(connect, server, model, requests):
    refusal = Status(400, "Unrecognized request argument supplied: reasoning_effort")
    server.respond = lambda seen: refusal if "reasoning_effort" in seen.body else None
    call = connect(model, server.url)
    await call(effort="high")
    assert len(server.requests) == requests
    assert {*call.heard.notices} == {f'{model} does not take the effort "high", so none is sent.'}


@only(Anthropic)
async def test_an_effort_that_does_not_fit_the_limit_leaves_the_others_in_use(call, server):
    refusal = Status(400, "`max_tokens` must be greater than `thinking.budget_tokens`.")
    server.respond = lambda seen: refusal if "4096" in str(seen.body.get("thinking")) else None
    await call(effort="high", max_tokens=3000)
    await call(effort="low", max_tokens=3000)
    sent = [(seen.body["max_tokens"], "thinking" in seen.body) for seen in server.requests]
    assert sent == [(3000, True), (3000, False), (3000, True)]
