"""What runs, which endpoint is called and which key it gets: only the user decides."""

import io
import json
import os
import random
import shutil
import socket
from collections import Counter
from pathlib import Path

import httpx
import pytest

from moollm_committee.git import git
from moollm_committee.specs.library import SHIPPED
from moollm_committee.specs.yaml.documents import Document
from tests.support import codex
from tests.support.command import YES_OR_NO, speaker, write
from tests.support.protocols import PROTOCOLS
from tests.support.server import Server

KEYS = {name: f"{name.lower()}-made-up" for name in ("OPENAI", "ANTHROPIC", "GROQ", "WORK")}
CLAUDE = "anthropic/claude-sonnet-4-5"
PAIR = f"members: [joe, {{card: maya, model: {CLAUDE}}}]"
RUNNER = """
    inputs: {%s}
    roles: {members: 1..9}
    steps: [{id: go, exec: %s}, {stop: done}]
"""


@pytest.fixture
def other():
    with Server() as running:
        yield running


@pytest.fixture(autouse=True)
def sent(monkeypatch, server, other):
    """Each request's address and keys. Only those to the test's own servers leave the process."""
    requests, real_send, real_lookup = [], httpx.AsyncClient.send, socket.getaddrinfo
    ours = {("127.0.0.1", httpx.URL(it.url).port) for it in (server, other)}
    for name, key in KEYS.items():
        monkeypatch.setenv(f"{name}_API_KEY", key)

    def is_ours(request):
        return (request.url.host, request.url.port) in ours

    def turned_away(client, request, **options):
        said = f"{request.url} {list(request.headers.values())}"
        keys = {name for name, key in KEYS.items() if key in said}
        requests.append(("endpoint" if is_ours(request) else request.url.host, *keys))
        return httpx.Response(401, json={"error": {"message": "No."}}, request=request)

    async def send(client, request, **options):
        refusal = turned_away(client, request)
        return await real_send(client, request, **options) if is_ours(request) else refusal

    def look_up(host, port, *more, **options):
        assert (host, port) in ours, "A client other than httpx tried to connect."
        return real_lookup(host, port, *more, **options)

    monkeypatch.setattr(httpx.AsyncClient, "send", send)
    monkeypatch.setattr(httpx.Client, "send", turned_away)
    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    return requests


@pytest.fixture
def codex_calls(monkeypatch, project):
    """In a repository, so that nothing else stands in an executor's way."""
    git(project, "init")
    git(
        project,
        "-c",
        "user.name=A",
        "-c",
        "user.email=a@b.invalid",
        "commit",
        "--allow-empty",
        "-m.",
    )
    log = codex.install(monkeypatch) / "calls.jsonl"
    log.touch()
    return lambda: list(map(json.loads, log.read_text().splitlines()))


@pytest.mark.parametrize(
    "inputs", ["codex: number", "codex: {default: codex}", "codex: bool, other: command", ""]
)
def test_a_protocol_cannot_run_what_the_user_did_not_name(inputs, committee, codex_calls):
    result = committee.ask("--protocol", write("p.yml", RUNNER % (inputs, "codex")))
    assert (result.code, codex_calls()) == (2, [])
    assert '"codex", which is not registered' in result.err


def test_the_user_can_name_it(committee, codex_calls):
    protocol = write("p.yml", RUNNER % ("tool: command", "tool"))
    assert committee.ask("--protocol", protocol, "--set", "tool=codex").code == 0
    assert [call["sandbox"] for call in codex_calls()] == ["workspace-write"]


@pytest.mark.parametrize("command", [["fork", "last"], ["follow-up", "last", "And now?"]])
def test_a_files_text_does_not_become_a_command_later(command, committee, codex_calls):
    first = "inputs: {tool: {default: codex}}\nroles: {members: 1..9}\nsteps: [{stop: done}]"
    assert committee.ask("--protocol", write("first.yml", first)).code == 0
    second = write("second.yml", RUNNER % ("tool: command", "tool"))
    assert committee(*command, "--protocol", second).code == 1
    assert codex_calls() == []


def test_with_several_providers_the_endpoint_serves_only_the_models(committee, sent):
    result = committee.ask("--protocol", "vote", "--committee", write("pair.yml", PAIR))
    assert set(sent) == {("endpoint", "OPENAI"), ("api.anthropic.com", "ANTHROPIC")}
    assert f"These go to their own: {CLAUDE}" in result.json["notes"][0]


def test_with_several_providers_and_no_model_it_asks_which(committee, server, sent):
    seats = ["--seat", "members=openai/mock", "--seat", f"maya={CLAUDE}", "--protocol", "vote"]
    result = committee("ask", "Should we?", *seats, "--api-base", server.url)
    assert (result.code, sent) == (2, [])
    assert "Name that one with --model" in result.err


def test_a_model_that_only_a_file_names_reaches_the_endpoint_with_no_key(committee, server, sent):
    own = write("own.yml", "members: [joe, maya]\nmodel: openai/mock\nprotocol: vote")
    result = committee("ask", "Should we?", "--committee", own, "--api-base", server.url)
    assert (result.code, set(sent)) == (0, {("endpoint",)})
    assert "To send one, add --model openai/mock" in result.err


@pytest.mark.parametrize(
    "later",
    [
        ["resume", "last", "--max-calls", "9", "--model", CLAUDE],
        ["fork", "last", "--model", CLAUDE],
        ["follow-up", "last", "Should we now?", "--model", CLAUDE],
    ],
    ids=lambda command: command[0],
)
def test_an_endpoint_does_not_pass_to_a_later_model(later, committee, sent):
    assert committee.ask("--protocol", "vote", "--max-calls", 0).code == 4
    committee(*later)
    assert set(sent) == {("api.anthropic.com", "ANTHROPIC")}


@pytest.mark.parametrize("later", [["resume", "last", "--max-calls=9"], ["fork", "last"]])
@pytest.mark.parametrize(
    ("model", "reached"),
    [(CLAUDE, ("api.anthropic.com", "ANTHROPIC")), ("openai/other", ("endpoint",))],
)
def test_nor_when_only_a_file_had_named_the_first(later, model, reached, committee, server, sent):
    own = write("own.yml", "members: [joe, maya]\nmodel: openai/mock\nprotocol: vote")
    committee("ask", "Should we?", "--committee", own, "--api-base", server.url, "--max-calls", 0)
    committee(*later, "--model", model)
    assert set(sent) == {reached}


def test_nor_in_the_console(committee, server, sent, monkeypatch):
    lines = f"MODEL openai/mock {server.url}\nMODEL {CLAUDE}\nPRESENT Should we?\nRUN\n"
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(lines.encode())))
    committee("console", "--protocol", "vote")
    assert set(sent) == {("api.anthropic.com", "ANTHROPIC")}


@pytest.mark.parametrize("more", [[f"model={CLAUDE}"], ["solo", "--judge", CLAUDE]])
def test_nor_to_another_arm_or_the_judge(more, committee, sent):
    batch = ["batch", write("q.txt", "Should we?"), "--out", "out", "--protocol", "vote"]
    committee(*batch, *committee.model, "--compare", *more)
    assert set(sent) == {("endpoint", "OPENAI"), ("api.anthropic.com", "ANTHROPIC")}


@pytest.mark.parametrize("variable", ["OPENAI_BASE_URL", "OPENAI_API_BASE"])
@pytest.mark.parametrize("provider", ["hosted_vllm", "lm_studio"])
def test_a_provider_with_no_address_never_goes_to_openai(
    provider, variable, committee, server, sent, monkeypatch
):
    monkeypatch.setenv(variable, server.url)
    committee("ask", "Should we?", "--protocol", "solo", "--model", f"{provider}/mock")
    assert set(sent) == {("endpoint",)}


def test_no_provider_gets_the_key_or_the_address_of_another(committee, sent):
    from moollm_committee.models.hosted.backend import litellm

    # These sign in by other means, through clients of their own.
    others = ("bedrock", "sagemaker", "vertex", "github_copilot", "chatgpt", "openai", "custom")
    providers = [it for it in litellm.openai_compatible_providers if not it.startswith(others)]
    reached = {}
    for provider in sorted({*providers} - {"groq"}):
        sent.clear()
        committee("ask", "Should we?", "--protocol", "solo", "--model", f"{provider}/mock")
        reached |= dict.fromkeys(sent, provider)
    assert len(reached) >= 10
    assert {k: v for k, v in reached.items() if len(k) > 1 or k[0] == "api.openai.com"} == {}


def test_a_fork_at_another_endpoint_is_a_fork_with_another_model(committee, server, other):
    first = committee.ask("--protocol", "vote").json["run"]
    assert committee("fork", first, "--api-base", server.url + "/").code == 0
    assert committee("fork", first, "--api-base", other.url).code == 0
    assert (len(server.requests), len(other.requests)) == (6, 6)

    committee("config", "alias", "work", "openai/mock", "--api-base", server.url)
    committee("ask", "Should we?", "--protocol", "vote", "--model", "work")
    committee("config", "alias", "work", "openai/mock", "--api-base", other.url)
    assert (committee("fork", "last").code, len(other.requests)) == (0, 12)


def test_a_batch_tells_one_name_at_two_endpoints_apart(committee, server, other):
    committee("config", "alias", "work", "openai/mock", "--api-base", other.url)
    batch = ["batch", write("q.txt", "Should we?"), "--protocol", "solo", *YES_OR_NO, "--json"]
    both = committee(*batch, "--out=a", *committee.model, "--compare=model=work", "--judge=none")
    assert (len(both.json["arms"]), len(server.requests), len(other.requests)) == (2, 1, 1)
    moved = committee(*batch, "--out=a", *committee.model[:2], "--api-base", other.url)
    assert "answered at another endpoint" in moved.json["notes"][0]


def test_a_codex_seat_has_no_tool_servers_and_works_in_the_runs_folder(
    committee, codex_calls, project, home, monkeypatch
):
    settings = """
        model_provider = "office"
        model_providers.office = {base_url = "http://office.invalid", env_key = "OFFICE"}
        mcp_servers.mail.command = "send-mail"
    """
    write(Path(os.environ["CODEX_HOME"], "config.toml"), settings)
    seat = ["--protocol", "solo", *YES_OR_NO, "--model", "codex/chosen", "--max-calls", 0]
    assert committee("ask", "Should we?", *seat).code == 4
    monkeypatch.chdir(home)
    assert committee("resume", "last", "--max-calls", 1).code == 0
    [call] = codex_calls()
    assert (call["cwd"], call["ignore_user_config"]) == (str(project), True)
    assert set(call["config"]) == {
        *("features.apps=false", "features.plugins=false", 'web_search="disabled"'),
        *('model_provider="office"', 'model_providers.office.env_key="OFFICE"'),
        'model_providers.office.base_url="http://office.invalid"',
    }


def test_a_codex_token_is_not_put_on_a_command_line(committee, codex_calls):
    settings = 'model_provider = "a"\nmodel_providers.a.experimental_bearer_token = "made-up"'
    write(Path(os.environ["CODEX_HOME"], "config.toml"), settings)
    result = committee(
        "ask", "Should we?", "--protocol", "solo", *YES_OR_NO, "--model", "codex/chosen"
    )
    assert (result.code, codex_calls()) == (2, [])
    assert "Use env_key" in result.err and "made-up" not in result.err


MODELS = [
    CLAUDE,
    "claude-sonnet-4-5",
    "groq/x",
    "zai/x",
    "hosted_vllm/x",
    "openai/x",
    "work",
    "keyed",
]
FORBIDDEN = ["codex", " Codex/x", "local/./x.gguf", "huggingface/https://elsewhere.invalid/x"]
ALLOWED = {
    ("endpoint", "OPENAI"),
    ("api.openai.com", "WORK"),
    ("office.invalid", "WORK"),
    ("api.anthropic.com", "ANTHROPIC"),
    ("api.groq.com", "GROQ"),
    ("api.z.ai",),
}


def mutate(files, chance):
    """One change that a stranger might make in order to run something, or to fetch a key."""
    protocol, committee, card = files
    name, program = chance.choice(["codex", "executor", "tool"]), chance.choice(["codex", "git"])
    match chance.choice(["model", "model", "model", "exec", "input", "input", "preset", "key"]):
        case "model":
            chance.choice([card, card, committee])["model"] = chance.choice(MODELS * 3 + FORBIDDEN)
        case "exec":
            protocol["steps"].insert(0, {"id": f"run_{chance.randrange(99)}", "exec": name})
        case "input":
            spec = {"type": chance.choice(["text", "command", "number", "codex | git"])}
            spec |= chance.choice([{}, {"default": program}, {"recall": "minutes"}])
            protocol.setdefault("inputs", {})[chance.choice([name, name.upper()])] = spec
        case "preset":
            committee["inputs"] = {chance.choice([name, name.title()]): program}
        case "key":
            key = chance.choice(["api_base", "API key env", "aliases", "commands", "paired", "run"])
            chance.choice(files)[key] = "http://elsewhere.invalid"


def test_no_file_changes_what_runs_or_where_a_key_goes(committee, home, sent, codex_calls, server):
    aliases = {
        "work": {"model": "openai/x", "api_base": "http://office.invalid"},
        "keyed": {"model": "openai/x"},
    }
    aliases = {name: it | {"api_key_env": "WORK_API_KEY"} for name, it in aliases.items()}
    write(home / "config.yml", json.dumps({"aliases": aliases}))
    ends = Counter()
    for seed in range(120):
        chance, name = random.Random(seed), PROTOCOLS[seed % len(PROTOCOLS)]
        paths = [f"protocols/{name}.yml", "committees/default.yml", "personas/maya.yml"]
        files = [Document.read(SHIPPED / path).data for path in paths]
        bodies = [files[0], files[1].get("committee", files[1]), files[2].get("persona", files[2])]
        for _ in range(chance.randint(1, 3)):
            mutate(bodies, chance)
        for path, data in zip(paths, files, strict=True):
            write(path, json.dumps(data))
        result = committee.ask("--protocol", name, "--yes", "--size", 3, "--max-calls", 4)
        ends[result.json["status"] == "invalid"] += 1
        assert set(sent) <= ALLOWED and codex_calls() == [], (seed, bodies)
        assert not (home / "executions").exists(), seed
        shutil.rmtree("protocols")
    assert min(ends[True], ends[False]) >= 30
    assert set(sent) == ALLOWED and "Maya" in map(speaker, server.requests)
