"""What a model's profile and an alias's settings make of a call."""

import json
import re
from pathlib import Path

import pytest

from moollm_committee.journal.store import Journal
from tests.support.command import failing_grade, fields, speaker, task, write
from tests.support.protocols import PROTOCOLS, arguments, finish
from tests.support.server import CutOff, Status

STEP = "{id: s, ask: a, returns: {x: [{why: text}, 1..9]}, lead_in: {x.why: because}}"
AID = re.compile(r"might begin|(one|\d|short) sentences?\b|\"x-\w+|Answer yes or no")
DISAGREEMENT = {"same_finding": False, "satisfied": False}  # Keeps protocols on their long paths.


@pytest.fixture
def ask(committee, server):
    """Runs one step on an alias with these flags, and returns its first request."""
    write("mine.yml", f"rubric: none\nroles: {{a: 1}}\nsteps: [{STEP}, stop: done]")

    def run(*flags, model="openai/mock"):
        server.requests.clear()
        saved = committee("config", "alias", "mine", model, "--api-base", server.url, *flags)
        result = committee("ask", "Should we?", "--protocol", "mine.yml", "--model", "mine")
        assert (saved.code, result.code) == (0, 0), saved.err + result.err
        run.shown = result.out + result.err
        return server.requests[0]

    return run


def test_a_small_model_behind_a_server_gets_the_aids(ask):
    seen = ask("--profile", "small")
    assert '  - "why": one sentence; it might begin "Because"' in seen.prompt
    assert seen.schema["properties"]["x"]["maxItems"] == 3
    assert "only demonstrates" in ask.shown


@pytest.mark.parametrize("flags", [(), ("--profile", "capable")])
def test_any_other_gets_none(ask, committee, flags):
    seen = ask(*flags)
    assert (
        '"items":{"type":"object","properties":{"why":{"type":"string","minLength":1}}'
        in seen.prompt
    )
    assert seen.schema["properties"]["x"]["maxItems"] == 9
    assert "Because" not in committee("audit", "last", "--call", 1, "--json").out
    assert "only demonstrates" not in ask.shown


@pytest.mark.parametrize("mode", ["per-persona", "speed-of-light"])
def test_no_shipped_protocol_gives_a_capable_model_an_aid(committee, server, mode):
    server.respond = lambda seen: (
        failing_grade(seen) if speaker(seen) == "evaluator" else DISAGREEMENT
    )
    for name in PROTOCOLS:
        finish(committee, committee.ask(*arguments(name), "--mode", mode, "--max-revisions", 1))
    sent = [json.dumps(seen.body) for seen in server.requests]
    assert len(sent) > 40 and not [found[0] for it in sent if (found := AID.search(it))]
    assert min(seen.body["max_tokens"] for seen in server.requests) > 25_000


def test_each_kind_of_model_gets_its_own_form_of_a_step(ask, server):
    step = "id: s, ask: a, prompt: Argue, returns: {x: text, y: optional text}"
    small = "small: {prompt: Say, returns: {x: sentence}}"
    write("mine.yml", f"rubric: none\nroles: {{a: 1}}\nsteps: [{{{step}, {small}}}, stop: done]")
    server.respond = lambda seen: '{"x": "So."}'
    forms = [(task(it).split()[0], fields(it)) for it in (ask(), ask("--profile", "small"))]
    assert forms == [("Argue", {"x", "y"}), ("Say", {"x"})]


@pytest.mark.parametrize("returns", ["{y: text}", "{x: bool}", "{x: text, z: text}"])
def test_a_small_form_must_fit_its_step(committee, returns):
    step = f"id: s, ask: a, returns: {{x: text, y: optional text}}, small: {{returns: {returns}}}"
    write("mine.yml", f"protocol: mine\nroles: {{a: 1}}\nsteps: [{{{step}}}, stop: done]")
    result = committee("validate", "mine.yml")
    assert result.code == 2 and "mine.yml:3" in result.out + result.err
    assert "would not fit" in result.out + result.err


def test_gemini_3_is_not_sent_a_steps_temperature(ask):
    write("mine.yml", Path("mine.yml").read_text().replace("ask: a", "ask: a, temperature: 0"))
    assert (ask().temperature, ask(model="openai/gemini-3-pro").temperature) == (0, None)


def test_the_journal_holds_every_word_that_was_sent(ask):
    seen, journal = ask(), Journal()
    assert journal.request(journal.state("last").requests[0].request).text() == seen.prompt


def test_an_aliass_settings_reach_the_provider(ask, home):
    params = ("--param", "top_p=0.5", "--param", "ticket=KEEP-OUT")
    body = ask("--effort", "low", "--max-tokens", 777, *params).body
    sent = {key: body[key] for key in ("reasoning_effort", "max_tokens", "top_p", "ticket")}
    assert list(sent.values()) == ["low", 777, 0.5, "KEEP-OUT"]
    assert not any(b"KEEP-OUT" in path.read_bytes() for path in home.glob("journal.db*"))


def test_a_key_in_a_header_is_kept_out_of_errors(committee, server, home):
    params = "{extra_headers: {X-Id: KEEP-OUT-123}}"
    alias = f"model: openai/x, api_base: '{server.url}', params: {params}"
    write(home / "config.yml", f"aliases: {{mine: {{{alias}}}}}")
    server.respond = lambda seen: Status(401, f"Who is {seen.headers['x-id']}?")
    assert "Who is [key]?" in committee("ask", "Go?", "--model", "mine").err
    assert not any(b"KEEP-OUT" in path.read_bytes() for path in home.glob("journal.db*"))


def test_a_temperature_among_the_params_can_be_turned_down(ask, server):
    server.respond = lambda seen: Status(400, "No temperature.") if seen.temperature else None
    ask("--param", "temperature=0.3")
    assert [seen.temperature for seen in server.requests] == [0.3, None]


def test_room_to_think_goes_by_the_model_and_the_effort(ask):
    def limit(*flags, model="openai/mock"):
        body = ask(*flags, model=model).body
        return body.get("max_tokens") or body["max_completion_tokens"]

    assert limit(model="openai/gpt-4o") == 8192
    assert limit(model="openai/o3") == limit() == 8192 + 25_000
    assert limit("--effort", "high") == 8192 + 32_000


def test_the_room_fits_a_known_window(ask):
    assert 9000 < ask("--window", 10_000).body["max_tokens"] < 10_000


def test_the_room_shrinks_to_what_a_server_takes(ask, server):
    complaint = Status(400, "This model's maximum context length is 8192 tokens.")
    server.respond = lambda seen: complaint if seen.body["max_tokens"] > 8000 else None
    write("mine.yml", Path("mine.yml").read_text().replace("[{", "[{id: first, ask: a}, {", 1))
    ask()
    limits = [seen.body["max_tokens"] for seen in server.requests]
    assert limits == [33_192, 16_596, 8298, 4149, 4149]
    assert "less room for replies" in " ".join(ask.shown.split())


@pytest.mark.parametrize(
    ("flags", "limits"), [((), [33_192, 66_384]), (("--max-tokens", 99), [99, 99])]
)
def test_only_the_engines_own_limit_grows_after_a_cut_off(ask, server, flags, limits):
    faults = iter([CutOff()])
    server.respond = lambda seen: next(faults, None)
    ask(*flags)
    assert [seen.body["max_tokens"] for seen in server.requests] == limits


def test_the_cap_that_is_needed_counts_an_aliass_limit(committee, home):
    def needed(more):
        write(home / "config.yml", f"aliases: {{mine: {{model: openai/gpt-4o{more}}}}}")
        return committee("ask", "Go?", "--model", "mine", "--dry-run", "--json").json["cap_needed"]

    assert needed(", max_tokens: 100") < needed("") < needed(", max_tokens: 16000") / 1.5


@pytest.mark.parametrize(
    ("params", "fix"),
    [
        ("{api_key: x}", "api_key_env"),
        ("{n: 5}", "Remove it"),
        ("{candidate_count: 8}", "Remove it"),
        ("{maxOutputTokens: 60000}", "alias's max_tokens"),
        ("{extra_body: {options: {num_predict: 9999}}}", "a param of its own"),
        ("{extra_body: {max_tokens: 9}}", "alias's max_tokens"),
    ],
)
def test_params_cannot_move_a_key_or_outspend_a_cap(committee, home, params, fix):
    write(home / "config.yml", f"aliases:\n  mine:\n    model: openai/x\n    params: {params}")
    result = committee("ask", "Go?", "--dry-run")
    assert result.code == 2 and "config.yml:4" in result.err and fix in result.err
