"""The real SmolLM2-135M. The first run downloads and converts it."""

import asyncio
import json
import signal
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest

from moollm_committee.errors import InputError, ProviderError
from moollm_committee.models.catalog import resolve
from moollm_committee.models.embedded.blanks import LoneQuestion
from moollm_committee.models.embedded.completion import odds_for_yes
from moollm_committee.specs.config import Alias, Config
from tests.support.calling import BALLOT, until

SMALL = "local/HuggingFaceTB/SmolLM2-135M-Instruct"
DIGIT = {"type": "integer", "minimum": 0, "maximum": 9}
ENDLESS = {"type": "array", "items": DIGIT, "minItems": 1000, "maxItems": 1000}


async def test_replies_fit_the_schema_and_reuse_the_prefix(connect, caplog, capfd):
    caplog.set_level("DEBUG", "moollm_committee.models.embedded.completion")
    call = connect(SMALL)
    reply = await call()
    ballot = json.loads(reply.text)
    jsonschema.validate(ballot, BALLOT)
    assert ballot["reason"].startswith(
        f"I say {'aye' if ballot['vote'] == 'yes' else 'nay'} because "
    )
    assert call.heard.deltas[-1] == reply.text
    assert "reading the prompt 100%" in call.heard.statuses
    assert 0 < sum(it.timings["predicted_n"] for it in caplog.records) < reply.usage.output_tokens
    again = await call(task="Name a digit.", schema=DIGIT)
    assert again.usage.cached_tokens > 10 and again.usage.cost == 0
    assert capfd.readouterr() == ("", "")


async def test_a_capable_profile_is_held_to_the_schema_and_nothing_else(connect):
    call = connect("big", None, Config(aliases={"big": Alias(SMALL, profile="capable")}))
    word = {"type": "string", "x-lead": "Zebras", "x-sentences": 1}
    schema = {"type": "object", "properties": {"n": DIGIT, "word": word}}
    reply = await call(schema=schema, task="Name a digit and a word, in JSON.", temperature=0)
    jsonschema.validate(json.loads(reply.text), schema | {"required": ["n", "word"]})
    assert "Zebras" not in reply.text and not reply.cut_off
    assert (await call(schema=schema, max_tokens=2)).cut_off


async def test_the_converted_model_still_knows_things(connect):
    question = {"system": "", "shared": (), "task": "What is the capital of France?"}
    answer = {"type": "string", "x-lead": "The capital of France is", "x-sentences": 1}
    assert "Paris" in (await connect(SMALL)(**question, schema=answer, temperature=0)).text


async def test_a_lone_question_sees_the_material_and_no_other_answer(connect, caplog):
    caplog.set_level("DEBUG", "moollm_committee.models.embedded.completion")
    call, questions = connect(SMALL), ["Is the sky blue?", "Is grass made of iron?", "Is it late?"]

    async def answers(asked):
        fields = {it: {"type": "boolean", "x-alone": it} for it in asked}
        reply = await call(schema={"type": "object", "properties": fields}, task="word " * 500)
        return json.loads(reply.text), reply.usage

    forwards, usage = await answers(questions)
    assert (await answers(questions[::-1]))[0] == forwards
    read = [it.timings["cache_n"] + it.timings["prompt_n"] for it in caplog.records]
    assert len(read) == 6 and max(read) < 100
    assert (usage.input_tokens, usage.output_tokens) == (sum(read[:3]), 3)


async def test_a_question_apart_sees_no_material(connect):
    field = {"type": "boolean", "description": "Is the sky blue?", "x-apart": True}
    call, schema = connect(SMALL), {"type": "object", "properties": {"blue": field}}
    short = await call(schema=schema)
    long = await call(schema=schema, system="word " * 500, shared=["word " * 500])
    assert (long.text, long.usage.input_tokens) == (short.text, short.usage.input_tokens)


@pytest.mark.parametrize(
    ("name", "odds"),
    [("local", 3), ("local/HuggingFaceTB/SmolLM3-3B", 0.1), ("local/SmolLM3-Q4_K_M.gguf", 0.1)],
)
def test_a_models_leaning_is_offset_only_on_questions_about_the_material(name, odds):
    model = resolve(name, Config(), None)
    assert odds_for_yes(model, LoneQuestion("Is it clear?", apart=False)) == odds
    assert odds_for_yes(model, LoneQuestion("Is it so?", apart=True)) == 1


async def test_calls_queue_in_order_and_a_cancelled_one_makes_way(connect):
    call, finished = connect(SMALL), []
    endless = asyncio.create_task(call(schema=ENDLESS, max_tokens=5000))
    queued = [asyncio.create_task(call(schema={"enum": [name]})) for name in ("一", '"2"', "🙂")]
    await until(lambda: call.heard.deltas or endless.done())
    assert call.heard.sent == 1
    endless.cancel()
    for task in asyncio.as_completed(queued):
        finished.append(json.loads((await task).text))
    assert finished == ["一", '"2"', "🙂"] and endless.cancelled()


async def test_the_window_bounds_prompt_and_reply(connect):
    call = connect("small", None, Config(aliases={"small": Alias(SMALL, window=256)}))
    with pytest.raises(ProviderError, match=r"has 1,0\d\d tokens.* holds 256") as raised:
        await call(task="word " * 1000)
    assert raised.value.fault == "too_long"
    assert (await call(task="word " * 210, schema=ENDLESS, max_tokens=5000)).cut_off


async def test_a_bad_file_is_named(connect, project):
    (project / "text.gguf").write_text("Hello")
    (project / "cut.gguf").write_bytes(b"GGUF\3\0\0\0")
    with pytest.raises(InputError, match=r"absent\.gguf cannot be read"):
        await connect("local/absent.gguf")()
    with pytest.raises(InputError, match="not a GGUF file"):
        await connect("local/text.gguf")()
    with pytest.raises(ProviderError, match=r"cannot load .*cut\.gguf"):
        await connect("local/cut.gguf")()


async def test_a_missing_wheel_points_to_hosted_models(connect, monkeypatch):
    monkeypatch.setitem(sys.modules, "xllamacpp", None)
    with pytest.raises(InputError, match="needs xllamacpp"):
        await connect(SMALL)()


def test_ctrl_c_ends_the_process_cleanly():
    script = f"""
import asyncio, sys
sys.path.insert(0, {str(Path(__file__).parents[3])!r})
from tests.support.calling import Caller
call = Caller({SMALL!r})
call.heard.delta = lambda text: print(flush=True)
try:
    asyncio.run(call(schema={ENDLESS}, max_tokens=5000))
except KeyboardInterrupt:
    sys.exit(130)
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        tokens, errors = process.communicate()
    assert (process.returncode, errors) == (130, b"")
    assert len(tokens) < 1000
