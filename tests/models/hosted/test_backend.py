import asyncio
import subprocess
import sys
from pathlib import Path

import pytest

from moollm_committee.errors import InputError, ProviderError
from moollm_committee.models.catalog import resolve
from moollm_committee.models.chat_format import strict
from moollm_committee.models.gateway import Gateway
from moollm_committee.specs.config import Alias, Config, Price
from tests.support.calling import ballot
from tests.support.server import Refusal, Status


@pytest.mark.parametrize(
    ("name", "complaint"),
    [
        ("antropic/claude", 'Did you mean "anthropic"'),
        ("my-model", "openai/my-model with --api-base"),
        ("anthropic/claude-sonnet-4-5", "needs ANTHROPIC_API_KEY"),
        ("gpt-4o", "needs OPENAI_API_KEY"),
        ("work", "needs WORK_KEY"),
    ],
)
def test_check_names_what_is_missing(name, complaint):
    config = Config(aliases={"work": Alias("openai/x", api_key_env="WORK_KEY")})
    with pytest.raises(InputError, match=complaint):
        Gateway(config).check(resolve(name, config, None))


def test_prices_come_from_the_config_and_then_the_table():
    aliases = {"mine": Alias("openai/gpt-4o", window=999), "other": Alias("openai/x")}
    config = Config(aliases=aliases, prices={"mine": Price(1, 2), "openai/x": Price(3, 4)})
    gateway = Gateway(config)
    names = ["mine", "other", "openai/gpt-4o", "local", "openai/unheard-of", "ollama_chat/new"]
    models = [resolve(name, config, None) for name in names]
    prices = [Price(1, 2), Price(3, 4), Price(2.5, 10), Price(0, 0), None, None]
    assert [gateway.price(model) for model in models] == prices
    assert [gateway.profile(model).window for model in models] == [
        999,
        None,
        128_000,
        8192,
        None,
        None,
    ]
    assert [gateway.worst_cost(model, 100, 200) > 0 for model in models] == [True] * 3 + [False] * 3


async def test_the_request_arrives_as_plain_text(call, server):
    await call(seed=7)
    (seen,) = server.requests
    assert seen.body["messages"] == [
        {"role": "system", "content": ballot().text("system")},
        {"role": "user", "content": ballot().text("user")},
    ]
    assert (seen.model, seen.temperature, seen.body["seed"]) == ("gpt-4o", 0.5, 7)


async def test_cached_tokens_cost_less(call, server):
    server.cached_tokens = 10
    usage = (await call()).usage
    dollars = (usage.input_tokens - 10) * 2.5 + 10 * 1.25 + usage.output_tokens * 10
    assert usage.cost == pytest.approx(dollars / 1e6)


async def test_an_unknown_price_is_not_zero(connect, server):
    assert (await connect("openai/unheard-of", server.url)()).usage.cost is None


async def test_a_refusal_is_passed_on(call, server):
    server.respond = lambda seen: Refusal("No.")
    assert (await call()).refusal == "No."


@pytest.mark.parametrize(
    ("offence", "complaint"),
    [
        ("'temperature'", "Unsupported value: 'temperature' does not support 0.5."),
        ("'seed'", "Unknown parameter: seed"),
        ("'json_schema'", "This response_format type is unavailable now"),
        ("'system'", "System role not supported"),
        ("'system'", "Conversation roles must alternate user/assistant/user/assistant"),
        ("'max_tokens'", "'max_tokens' is not supported. Use 'max_completion_tokens' instead."),
        ("'max_tokens'", "max_tokens is too large: 200."),
        ("'stream_options'", "Extra inputs are not permitted: stream_options"),
    ],
)
async def test_a_rejected_form_is_adapted_once(connect, server, offence, complaint):
    call = connect("openai/fussy", server.url)
    server.respond = lambda seen: Status(400, complaint) if offence in str(seen.body) else None
    await asyncio.gather(*(call(stream=True) for _ in range(3)))
    before = len(server.requests)
    assert (await call(stream=True)).usage.input_tokens > 0
    assert len(server.requests) == before + 1
    assert len(call.heard.notices) == 1
    assert ballot().text("system") in server.requests[-1].prompt


async def test_the_format_steps_down_to_none(call, server):
    server.respond = lambda seen: (
        Status(400, "No response_format.") if "response_format" in seen.body else "{}"
    )
    await call()
    formats = [seen.body.get("response_format", {}).get("type") for seen in server.requests]
    assert formats == ["json_schema", "json_object", None]


async def test_adapting_ends(call, server):
    server.respond = lambda seen: Status(400, "temperature")
    with pytest.raises(ProviderError, match="400: temperature"):
        await call()
    assert len(server.requests) == 2


async def test_a_reasoning_model_gets_no_temperature(connect, server):
    call = connect("openai/o3", server.url)
    await call()
    (seen,) = server.requests
    assert (seen.temperature, seen.body["max_completion_tokens"]) == (None, 200)
    assert call.heard.notices == ["openai/o3 takes no temperature, so it uses its own."]


def test_a_field_may_be_named_like_a_keyword():
    fields = {"x-ray": {"type": "string", "x-lead": "So"}, "maxLength": {"type": "boolean"}}
    sent = strict({"type": "object", "properties": fields})
    assert sent["properties"] == {"x-ray": {"type": "string"}, "maxLength": {"type": "boolean"}}


async def test_a_key_is_sent_but_never_repeated(connect, server, monkeypatch):
    monkeypatch.setenv("WORK", "made-up-credential")
    call = connect("work", None, Config(aliases={"work": Alias("openai/x", server.url, "WORK")}))
    server.respond = lambda seen: Status(401, f"Bad: {seen.headers['authorization'].split()[1]}")
    with pytest.raises(ProviderError) as raised:
        await call()
    assert raised.value.message.endswith("Bad: [key]")
    assert server.requests[0].headers["authorization"] == "Bearer made-up-credential"


def test_litellm_prints_nothing_and_reads_no_env_file(server, project):
    (project / ".env").write_text("OPENAI_API_KEY=from-a-file\n")
    server.respond = lambda seen: Status(400) if "fail" in seen.prompt else None
    script = f"""
import asyncio, sys
sys.path.insert(0, {str(Path(__file__).parents[3])!r})
from tests.support.calling import Caller
async def main():
    call = Caller("openai/unheard-of", {server.url!r})
    await asyncio.gather(call(), call(stream=True), call(task="fail"), return_exceptions=True)
    await call.gateway.aclose()
asyncio.run(main())
asyncio.run(main())
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert [seen.headers["authorization"] for seen in server.requests] == ["Bearer none"] * 6


def test_no_collection_walks_what_litellm_imports():
    """One that did would stop every thread, and so a console, for half a second."""
    script = """
import gc
walked = [0]
def count(phase, info):
    walked.append(sum(len(gc.get_objects(n)) for n in range(info["generation"] + 1)))
gc.callbacks.append(count)
import moollm_committee.models.hosted.backend
gc.collect()
print(max(walked) / gc.get_freeze_count(), gc.isenabled())
"""
    share, is_collecting = subprocess.check_output([sys.executable, "-c", script]).split()
    assert float(share) < 0.5 and is_collecting == b"True"
