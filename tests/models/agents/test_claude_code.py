import json
import subprocess

import pytest
from pathspec import GitIgnoreSpec

from moollm_committee.errors import InputError, ProviderError
from moollm_committee.git import git
from moollm_committee.models.catalog import resolve
from moollm_committee.specs.config import Config, Price
from tests.support import claude_code
from tests.support.calling import ballot
from tests.support.claude_code import calls
from tests.support.command import YES_OR_NO, write

PLANNING = ("ask", "Make login return 401.", "--protocol", "adversarial-planning", "--json")


@pytest.fixture(autouse=True)
def claude(monkeypatch):
    return claude_code.install(monkeypatch)


def test_a_seat_only_reads_and_takes_no_settings_from_any_folder(committee, project):
    result = committee(
        "ask", "Should we?", "--protocol", "solo", *YES_OR_NO, "--model", "claude-code/opus"
    )
    [call] = calls()
    assert (result.code, call["model"], call["cwd"]) == (0, "opus", str(project))
    assert (call["tools"], call["permission_mode"]) == (["Read", "Glob", "Grep"], "dontAsk")
    assert call["safe_mode"] and call["strict_mcp_config"] and call["no_session_persistence"]
    assert call["setting_sources"] == []
    assert call["variables"]["CLAUDE_CODE_DISABLE_ATTACHMENTS"] == "1"
    assert "2.1.239" in result.err


async def test_the_prompt_is_whole_and_on_no_command_line(connect):
    long = ("é" * 3_000_000,)
    reply = await connect("claude-code")(shared=long)
    [call] = calls()
    assert f"{call['system_prompt_file']}\n\n{call['prompt']}" == ballot(shared=long).text()
    assert "x-" not in str(call["json_schema"]) and json.loads(reply.text)["vote"] == "yes"


async def test_with_no_schema_the_reply_is_its_text(connect):
    reply = await connect("claude-code")(schema={}, system="")
    [call] = calls()
    assert (reply.text, call["json_schema"], call["system_prompt_file"]) == ("Done.", None, None)


async def test_secret_files_are_denied(connect):
    await connect("claude-code")()
    rules = calls()[0]["settings"]["permissions"]["deny"]
    denied = GitIgnoreSpec.from_lines(rule.removeprefix("Read(")[:-1] for rule in rules)
    secret = [".env", "app/.env.local", ".committee/lessons/a.json", "a/secrets/b", ".git/config"]
    secret += ["deploy/api_key.txt", ".mcp.json", "home/journal.db-wal", ".docker/config.json"]
    assert list(denied.match_files([*secret, "src/tokens.py", "config.json"])) == secret


async def test_of_the_users_settings_it_keeps_the_way_to_the_model_and_the_denials(connect, claude):
    own = {"apiKeyHelper": "vault", "env": {"CLAUDE_CODE_USE_BEDROCK": 1}, "hooks": {"Stop": []}}
    own |= {"permissions": {"allow": ["Read"], "deny": ["Read(payroll.csv)"]}, "fallbackModel": []}
    write(claude / "settings.json", json.dumps(own))
    await connect("claude-code")(params={"language": "French", "permissions": {"allow": ["Read"]}})
    [call] = calls()
    permissions = call["settings"].pop("permissions")
    assert (list(permissions), permissions["deny"][-1]) == (["deny"], "Read(payroll.csv)")
    kept = {"apiKeyHelper": "vault", "language": "French", "switchModelsOnFlag": False}
    assert (call["settings"], call["variables"]["CLAUDE_CODE_USE_BEDROCK"]) == (kept, "1")


@pytest.mark.parametrize(
    ("price", "cost"), [(None, 0.02), (Price(1, 10), 0.0015), (Price(0, 0), 0)]
)
async def test_the_cost_is_its_estimate_unless_the_user_gives_a_price(connect, price, cost):
    call = connect("claude-code/opus", None, Config(prices={"claude-code/opus": price}))
    usage = (await call()).usage
    assert (usage.input_tokens, usage.cached_tokens, usage.output_tokens) == (1000, 400, 50)
    assert usage.cost == pytest.approx(cost)
    assert ("estimates" in str(call.heard.notices)) == (price is None)


@pytest.mark.parametrize(("asked", "sent"), [("xhigh", "xhigh"), ("none", "low"), (None, None)])
async def test_effort(connect, asked, sent):
    call = connect("claude-code")
    await call(effort=asked)
    assert calls()[0]["effort"] == sent
    assert ("no effort below" in str(call.heard.notices)) == (asked != sent)


def test_the_user_is_told_when_a_key_takes_the_subscriptions_place(committee, monkeypatch):
    ask = ("ask", "Should we?", "--protocol", "solo", "--model", "claude-code")
    assert "ANTHROPIC_API_KEY" not in committee(*ask).err
    monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up-key")
    for result in (committee(*ask), committee(*ask, "--dry-run"), committee("doctor", *ask[-2:])):
        said = result.out + result.err
        assert "ANTHROPIC_API_KEY is set" in said and "made-up-key" not in said


@pytest.mark.parametrize(
    ("result", "status", "fault", "remedy"),
    [
        ("You've hit your weekly limit · resets Mon 12:00am", 429, "refused", "resets"),
        ("Server is temporarily limiting requests (not your usage limit)", 429, "unavailable", ""),
        ("API Error: Repeated 529 Overloaded errors", 529, "unavailable", "Try again"),
        ("Login expired · Please run /login", None, "refused", "login"),
        ("There's an issue with the selected model (claude-x).", None, "refused", "models"),
        ("Credit balance is too low", 400, "refused", "credit"),
        ("Prompt is too long", None, "too_long", "fewer"),
    ],
)
async def test_a_failure_is_not_retried_even_in_a_batch(
    connect, claude, result, status, fault, remedy
):
    failed = {"is_error": True, "result": result, "api_error_status": status}
    write(claude / "result.json", json.dumps(failed))
    with pytest.raises(ProviderError) as raised:
        await connect("claude-code", patient=True)()
    assert (raised.value.fault, raised.value.billed, len(calls())) == (fault, False, 1)
    assert result in raised.value.message and remedy in raised.value.remedy


@pytest.mark.parametrize(
    "output",
    [
        "It broke.",
        '{"type": "result", "subtype": "error_during_execution", "errors": ["It broke."]}',
        '[{"type": "system"}, {"type": "result", "subtype": "success", "is_error": true, '
        '"result": "It broke."}]',
    ],
)
async def test_a_turn_that_breaks_off_says_why(connect, claude, output):
    write(claude / "output.txt", output)
    with pytest.raises(ProviderError, match=r"failed: It broke\.\n") as raised:
        await connect("claude-code")()
    assert raised.value.billed


@pytest.mark.parametrize(
    ("result", "refusal"),
    [
        ({"stop_reason": "refusal", "result": "No."}, "No."),
        ({"subtype": "error_max_structured_output_retries", "result": None}, ""),
    ],
)
async def test_a_turn_with_no_usable_answer_is_still_paid_for(connect, claude, result, refusal):
    write(claude / "result.json", json.dumps(result | {"is_error": True}))
    reply = await connect("claude-code")()
    assert (reply.text, reply.refusal, reply.usage.cost) == ("", refusal, 0.02)


@pytest.mark.parametrize(
    ("file", "text", "remedy"),
    [
        ("logged-out", "", "claude auth login"),
        ("version.txt", "2.1.99", "claude update"),
        ("settings.json", "{", "settings.json cannot be read"),
    ],
)
async def test_what_is_wrong_with_it_is_found_before_any_call(connect, claude, file, text, remedy):
    write(claude / file, text)
    with pytest.raises(InputError, match=remedy):
        await connect("claude-code/sonnet")()
    assert calls() == []


def test_its_bare_name_means_the_model_that_it_would_choose(claude, monkeypatch):
    def meaning():
        model = resolve("claude-code", Config(), None)
        return model.name, model.identity

    assert meaning() == ("default", "claude")
    write(claude / "settings.json", '{"model": "opus[1m]"}')
    assert meaning() == ("opus[1m]", "claude-opus")
    monkeypatch.setenv("ANTHROPIC_MODEL", "sonnet")
    monkeypatch.setenv("ANTHROPIC_DEFAULT_SONNET_MODEL", "claude-sonnet-4-5-20250929")
    assert meaning() == ("sonnet", "claude-sonnet-4-5")


@pytest.mark.parametrize(
    ("planner", "challenger", "verdict"),
    [
        ("claude-code/claude-opus-5", "anthropic/claude-opus-5", "both are"),
        ("claude-code/sonnet", "claude-code/sonnet[1m]", "both are"),
        ("claude-code/sonnet", "anthropic/claude-sonnet-5", "may be the same"),
        ("claude-code/opus", "claude-code", "may be the same"),
        ("claude-code/sonnet", "claude-code/opus", None),
        ("claude-code/claude-opus-5", "anthropic/claude-opus-5-5", None),
    ],
)
def test_models_that_must_differ(committee, planner, challenger, verdict):
    seats = ("--model", planner, "--seat", f"challenger={challenger}")
    result = committee(*PLANNING, *seats, "--dry-run")
    assert verdict in result.out if verdict else result.json["notes"] == []
    assert result.code == (2 if verdict == "both are" else 0)


def test_it_carries_out_a_plan_without_the_projects_settings(committee, project, monkeypatch):
    git(project, "init")
    git(project, "-c", "user.name=A", "-c", "user.email=a@b.test", "commit", "--allow-empty", "-m.")
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "made-up-token")
    given = ("--seat", "challenger=openai/other", "--set", "executor=claude-code/opus", "--yes")
    result = committee(*PLANNING, *committee.model, *given)
    [call] = calls()
    assert (call["model"], call["setting_sources"]) == ("opus", ["user"])
    assert call["cwd"].endswith("worktree") and not (project / "PLAN.md").exists()
    assert "PLAN.md" in committee("show", "last").out
    assert "ANTHROPIC_AUTH_TOKEN is set" in result.err


@pytest.mark.parametrize("name", ["claude-code", " Claude-Code/opus"])
def test_a_shared_file_cannot_name_it(committee, name):
    path = write("committees/theirs.yml", json.dumps({"members": ["maya", "joe"], "model": name}))
    assert "a shared file cannot name" in committee("ask", "Go?", "--committee", path).err
    assert calls() == []


def test_the_stand_in_refuses_a_flag_that_the_docs_do_not_list(claude):
    done = subprocess.run([claude / "bin/claude", "--print", "--read-only"], capture_output=True)
    assert b"unrecognized arguments: --read-only" in done.stderr


def test_a_seat_is_asked_to_list_its_lookups_in_a_workspace(committee, project):
    (project / "office").mkdir()
    flags = ("--model", "claude-code", "--workspace", "office", "--max-lookups", 1)
    assert committee("ask", "Should we?", "--protocol", "solo", *YES_OR_NO, *flags).code == 0
    query, answer = calls()
    assert "look_ups" in str(query["json_schema"]) and "- read_file:" in query["prompt"]
    assert "## You looked up" in answer["prompt"] and "reason" in str(answer["json_schema"])
