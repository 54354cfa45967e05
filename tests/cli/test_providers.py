"""What a run does when a provider fails or a budget runs out."""

import json

import pytest

from tests.support.command import YES_OR_NO, speaker, task, write
from tests.support.dialects import DIALECTS
from tests.support.server import CutOff, Refusal, Reset, Status

QUICK = ("--protocol", "quick", *YES_OR_NO)


@pytest.mark.parametrize("code", [401, 402, 404])
@pytest.mark.parametrize("cure", [("--seat", "clerk=openai/good"), ("--model", "openai/good")])
def test_a_refused_clerk_keeps_the_debate_for_a_resume(committee, server, code, cure):
    server.respond = lambda seen: Status(code, "PROVIDER-REASON") if seen.model == "bad" else None
    failed = committee.ask(*QUICK, "--size", 2, "--seat", "clerk=openai/bad")
    assert (failed.code, len(server.requests)) == (1, 7)
    for word in (
        "clerk",
        "openai/bad",
        "PROVIDER-REASON",
        f"committee resume {failed.json['run']}",
    ):
        assert word in failed.err
    assert (committee("resume", "last", *cure).code, len(server.requests)) == (0, 9)


@pytest.mark.parametrize("model", ["anthropic/claude-sonnet-4-5", "nobody/nothing"])
def test_an_unusable_evaluator_is_found_before_any_call(committee, server, home, model):
    write(
        home / "config.yml",
        json.dumps({"aliases": {"mock": {"model": "openai/mock", "api_base": server.url}}}),
    )
    result = committee("ask", "Go?", "--model", "mock", "--seat", f"evaluator={model}", "--json")
    assert (result.code, result.json["status"], server.requests) == (2, "invalid", [])
    assert "evaluator" in result.json["error"]["message"]


def test_retries_are_shown_and_counted(committee, server, monkeypatch):
    monkeypatch.setattr("moollm_committee.models.pacing.FIRST_WAIT", 0.01)
    faults = iter([Status(429, headers={"Retry-After": "0.01"}), Status(503), Reset()])
    server.respond = lambda seen: next(faults, None) if speaker(seen) == "Clerk" else None
    result = committee.ask(*QUICK, "--size", 2)
    assert (result.code, result.json["usage"]["calls"], len(server.requests)) == (0, 11, 11)
    assert "429: trying again" in result.err


def test_an_adaptation_is_remembered_and_said_once(committee, server):
    server.respond = lambda seen: (
        Status(400, "temperature is unsupported") if seen.temperature is not None else None
    )
    result = committee.ask("--size", 2, question="What now?")
    assert (result.code, sum(seen.temperature is not None for seen in server.requests)) == (0, 1)
    assert sum("temperature" in note for note in result.json["notes"]) == 1


def test_a_file_too_large_for_the_window_is_named_beforehand(committee, server, home):
    write(home / "config.yml", "aliases: {small: {model: openai/mock, window: 2000}}")
    write("docs/big.txt", "word " * 4000)
    result = committee.ask("--model", "small", "--file", "docs")
    assert (result.code, server.requests) == (2, [])
    assert all(word in result.err for word in ("docs/big.txt", "2,000", "--exclude"))


def test_a_prompt_that_overflows_later_names_its_step(committee, server):
    too_long = Status(
        400, "This model's maximum context length is 900 tokens. You sent 1200 tokens."
    )
    server.respond = lambda seen: too_long if speaker(seen) == "Clerk" else None
    result = committee.ask(*QUICK, "--size", 2)
    assert result.code == 1
    assert all(word in result.err for word in ('"Report"', "900", "1200"))


def test_without_a_quorum_the_run_fails_and_a_resume_asks_only_the_missing(committee, server):
    server.respond = lambda seen: None if speaker(seen) == "Joe" else Status(400)
    failed = committee.ask(*QUICK)
    assert (failed.code, len(server.requests)) == (1, 5)
    assert "No quorum" in failed.err
    server.respond = lambda seen: None
    outcome = committee("resume", "last", "--json").json
    assert (outcome["absent"], len(server.requests)) == ([], 17 + 4)


@pytest.mark.parametrize("fault", [CutOff(), Refusal(), "", '{"vote": "maybe"}'])
def test_a_seat_gets_three_tries_and_is_then_absent(committee, server, fault):
    server.respond = lambda seen: (
        fault if speaker(seen) == "Vic" and "final vote" in task(seen) else None
    )
    result = committee.ask(*QUICK)
    tries = [
        seen for seen in server.requests if speaker(seen) == "Vic" and "final vote" in task(seen)
    ]
    assert ["sent back" in seen.prompt for seen in tries] == [False, True, True]
    assert (result.code, result.json["decision"]["counts"]) == (0, {"yes": 4, "no": 0})
    assert [(it["seat"], it["step"]) for it in result.json["absent"]] == [
        ("vic", "final_positions")
    ]
    assert "Vic was absent" in committee("show", "last").out


def test_a_cost_cap_needs_a_price(committee, server):
    result = committee.ask("--max-cost", 1)
    assert (result.code, server.requests) == (2, [])
    assert "config.yml" in result.err and "--max-calls" in result.err
    assert committee.ask("--dry-run").json["estimated_cost"] is None


def test_a_round_is_reserved_before_it_starts(committee, server):
    paused = committee.ask(*QUICK, "--max-calls", 9)
    assert (paused.code, len(server.requests)) == (4, 5)
    assert (committee("resume", "last").code, len(server.requests)) == (4, 5)
    assert (committee("resume", "last", "--max-calls", 17).code, len(server.requests)) == (0, 17)


def test_retries_count_towards_the_cap(committee, server):
    server.respond = lambda seen: "no"
    assert (committee.ask(*QUICK, "--max-calls", 7).code, len(server.requests)) == (4, 7)


def test_the_cost_cap_of_the_settings_holds(committee, server):
    committee("config", "price", "openai/mock", 1000, 1)
    committee("config", "max-cost", 9)
    paused = committee.ask(*QUICK)
    assert paused.code == 4
    assert 0 < paused.json["usage"]["cost"] <= 9
    usage = committee("resume", "last", "--max-cost", 100, "--json").json["usage"]
    assert usage["cost"] == pytest.approx(
        (usage["input_tokens"] * 1000 + usage["output_tokens"]) / 1e6
    )


def test_each_seat_has_its_own_model_and_temperature(committee, server, monkeypatch):
    write(
        "committees/mine.yml",
        """
        model: openai/of-committee
        protocol: quick
        members:
          - {card: maya, model: openai/own, temperature: 0.2}
          - {card: joe, model: openai/own, temperature: 1.1}
          - vic
        """,
    )
    monkeypatch.setenv("COMMITTEE_MODEL", "openai/of-environment")
    given = [
        "ask",
        "Should we?",
        "--committee",
        "mine",
        "--api-base",
        server.url,
        "--seat",
        "Joe=openai/flag",
    ]
    committee(*given)
    used = {speaker(seen): (seen.model, seen.temperature) for seen in server.requests}
    assert [used[name] for name in ("Maya", "Joe", "Vic")] == [
        ("own", 0.2),
        ("flag", 1.1),
        ("of-committee", None),
    ]
    seats = committee(*given, "--model", "openai/general", "--dry-run", "--json").json["seats"]
    assert [seats[id]["model"] for id in ("maya", "vic")] == ["openai/own", "openai/general"]
    assert "different models" in committee(*given, "--mode", "speed-of-light").err


def test_a_key_never_selects_a_model_or_reaches_the_journal(committee, server, home, monkeypatch):
    key = "sk-made-up-for-this-test-0123456789"
    monkeypatch.setenv("OPENAI_API_KEY", key)
    assert (
        committee("ask", "Go?", "--dry-run", "--json")
        .json["seats"]["maya"]["model"]
        .startswith("local/")
    )
    server.respond = lambda seen: Status(401, f"Incorrect API key provided: {key}")
    result = committee.ask()
    stored = b"".join(path.read_bytes() for path in home.glob("journal.db*"))
    assert result.code == 1
    assert "provided: [key]" in result.err and b"provided: [key]" in stored
    assert key not in result.out + result.err and key.encode() not in stored


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize("mode", ["per-persona", "speed-of-light"])
def test_a_full_deliberation_passes_on_each_wire_format(committee, monkeypatch, dialect, mode):
    write("notes.md", "The budget is forty thousand.")
    with dialect() as server:
        if dialect.key_variable:
            monkeypatch.setenv(dialect.key_variable, "made-up")
        model = ["--model", dialect.model, "--api-base", server.url]
        outcome = committee.ask(*model, "--file", "notes.md", "--mode", mode).json
    assert outcome.get("error") is None
    assert (outcome["status"], outcome["absent"], outcome["notes"]) == ("accepted", [], [])
    assert outcome["usage"]["calls"] == len(server.requests) == (29 if mode == "per-persona" else 4)
    assert outcome["usage"]["output_tokens"] > 0


def test_the_dry_run_names_a_cap_that_works(committee):
    committee("config", "price", "openai/mock", 3, 15)
    manifest = committee.ask("--dry-run").json
    assert manifest["cap_needed"] > manifest["estimated_cost"] > 0
    assert committee.ask("--max-cost", manifest["cap_needed"]).code == 0
