"""What a model's profile and an alias's settings make of a call."""

import pytest

from moollm_committee.journal.store import Journal
from tests.support.command import write
from tests.support.server import CutOff, Status

STEP = "{id: s, ask: a, returns: {x: [{why: text}, 1..9]}, lead_in: {x.why: because}}"


@pytest.fixture
def ask(committee, server):
    """Runs one step on an alias with these flags, and returns its first request."""
    write("mine.yml", f"rubric: none\nroles: {{a: 1}}\nsteps: [{STEP}, stop: done]")

    def run(*flags, model="openai/mock"):
        server.requests.clear()
        saved = committee("config", "alias", "mine", model, "--api-base", server.url, *flags)
        result = committee("ask", "Should we?", "--protocol", "mine.yml", "--model", "mine")
        assert (saved.code, result.code) == (0, 0), saved.err + result.err
        run.shown = result.out
        return server.requests[0]

    return run


def test_a_small_model_behind_a_server_gets_the_aids(ask):
    seen = ask("--profile", "small")
    assert '  - "why": up to 2 sentences; it might begin "Because"' in seen.prompt
    assert seen.schema["properties"]["x"]["maxItems"] == 3
    assert "only demonstrates" in ask.shown


def test_with_no_profile_it_gets_only_the_hints(ask):
    assert ask().prompt.endswith(
        '1 to 9 items, each an object with\n  - "why": text; it might begin "Because"'
    )


def test_a_capable_one_gets_none(ask, committee):
    seen = ask("--profile", "capable")
    assert seen.prompt.endswith('a list of 1 to 9 items, each an object with\n  - "why": text')
    assert seen.schema["properties"]["x"]["maxItems"] == 9
    assert "Because" not in committee("audit", "last", "--call", 1, "--json").out
    assert "only demonstrates" not in ask.shown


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
    assert ask().body["max_tokens"] == 1024
    assert ask(model="openai/o3").body["max_completion_tokens"] == 1024 + 4096
    assert ask("--effort", "high").body["max_tokens"] == 1024 + 8192


@pytest.mark.parametrize(
    ("flags", "limits"), [((), [1024, 2048]), (("--max-tokens", 99), [99, 99])]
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

    assert needed(", max_tokens: 100") < needed("") < needed(", max_tokens: 16000") / 8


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
