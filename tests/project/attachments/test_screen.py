"""One screen stands between the user's files and every model, whichever way they are named."""

import asyncio
import base64
import json
import random
from contextlib import aclosing
from pathlib import Path

import pytest

from moollm_committee.git import git
from moollm_committee.mcp_server.policy import ServerPolicy
from moollm_committee.mcp_server.service import Service
from moollm_committee.project.attachments.collect import attach
from moollm_committee.project.attachments.formats import extract
from moollm_committee.redaction import without_secrets
from moollm_committee.runs import RunOptions
from tests.support.command import speaker, write
from tests.support.debates import saying

LEFT_OUT = [
    *(".mcp.json", "secrets/db.md", "api_key.txt", "prod.auto.tfvars", ".vault-token"),
    *("listed.md", "local.md", "global.md", "nested/hidden.md", ".committee/minutes/m.json"),
]
BOARD = "members: [joe, {card: maya, knows: [Cap is 7M., {file: notes/maya.md}]}]\nprotocol: vote"


def token(length, alphabet="ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnpqrstuvwxyz23456789"):
    return "".join(random.Random(length).choices(alphabet, k=length))


@pytest.fixture
def work(project, home, monkeypatch):
    """A repository in which every file but the README says FORBIDDEN."""
    folder = project / "work"
    for name in LEFT_OUT:
        write(folder / name, f"FORBIDDEN {name}")
    write(folder / "README.md", f"Run it with sk-ant-api03-{token(80)} as the key.\nWELCOME\n")
    git(project, "init")
    git(folder / "nested", "init")
    write(".gitignore", "listed.md")
    write(".git/info/exclude", "local.md")
    write(folder / "nested/.git/info/exclude", "hidden.md")
    ignored = write(home / "ignore", "global.md")
    settings = write(home / "gitconfig", f"[core]\nexcludesFile = {ignored}")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(settings))
    (folder / "link.md").symlink_to("local.md")
    (folder / "minutes.md").symlink_to(".committee/minutes/m.json")
    return folder


def through(way, committee, server, *patterns, board=None):
    """Runs a vote with these files, and returns the notices."""
    chosen = ["--protocol", "vote", *(["--committee", board] if board else [])]
    if way == "knows":
        card = {"card": "maya", "knows": [{"file": it} for it in patterns]}
        chosen += ["--committee", write("reader.yml", json.dumps({"members": ["joe", card]}))]
    if way == "batch row":
        write("rows.jsonl", json.dumps({"question": "Should we?", "files": patterns}))
        batch = ["batch", "rows.jsonl", "--out", "out", "--json", *committee.model]
        return committee(*batch, *chosen).json["notes"]
    if way == "mcp":
        asked = RunOptions(question="Should we?", protocol="vote", files=patterns, committee=board)
        return asyncio.run(served(server, asked))
    files = [f"--file={it}" for it in patterns] if way == "--file" else []
    return committee.ask(*chosen, *files).json["notes"]


async def served(server, asked):
    terms = ServerPolicy(Path.cwd(), {"model": "openai/mock", "api_base": server.url})
    async with aclosing(Service(terms)) as service:
        run = service.open(await service.start(asked))
        async for _ in service.follow(run, 60):
            pass
        return service.outcome(run).notes


@pytest.mark.parametrize("pattern", ["work", "work/**/*"])
@pytest.mark.parametrize("way", ["--file", "knows", "batch row", "mcp"])
def test_secrets_and_ignored_files_stay_out_and_are_named(way, pattern, work, committee, server):
    notes = "\n".join(through(way, committee, server, pattern))
    sent = "\n".join(seen.prompt for seen in server.requests)
    assert "Run it with [secret] as the key.\nWELCOME" in sent
    assert "FORBIDDEN" not in sent
    named = {*(it.partition("/")[0] for it in LEFT_OUT), "link.md", "minutes.md"}
    assert [name for name in named if f"Left out work/{name}" not in notes] == []
    assert "local.md, which is ignored by .git/info/exclude" in notes
    assert "Masked 1 secret in work/README.md" in notes


def test_an_input_that_is_read_from_a_file_is_screened(work, committee):
    result = committee.ask("--protocol=adversaria", "--set=grounds=@work", "--dry-run")
    assert "Masked 1 secret" in result.err and "Left out work/.mcp.json" in result.err


def test_a_repository_cannot_make_git_run_a_program(work, project):
    marker = project / "ran"
    git(project, "config", "core.fsmonitor", f"touch {marker}")
    assert [file.name for file in attach(["work"], project).files] == ["work/README.md"]
    git(project, "status")
    assert not marker.exists()


def test_without_git_the_gitignore_still_holds_and_a_notice_says_so(work, project, monkeypatch):
    monkeypatch.setenv("PATH", "")
    attached = attach(["work"], project)
    assert "Left out work/listed.md, which is ignored by .gitignore." in attached.notes
    assert "git could not say what it ignores in ., so only .gitignore was read." in attached.notes


def test_our_own_records_stay_out(project, monkeypatch):
    monkeypatch.setenv("COMMITTEE_HOME", str(project / "home"))
    for name in ("a.md", "home/console.json", "home/config.yml"):
        write(name, "SAY @maya Cap is 7M.")
    assert [file.name for file in attach(["."], project).files] == ["a.md"]


@pytest.fixture
def board():
    write("notes/maya.md", "The founder is leaving.")
    write("notes/all.md", "The lease ends in May.")
    write("rubrics/own.yml", "criteria: {thrift: {weight: 1}}\nthresholds: {accept: 3}")
    return write("board.yml", BOARD + "\nrubric: own").name


@pytest.mark.parametrize("pattern", [".", "**/*", "notes"])
@pytest.mark.parametrize("way", ["--file", "batch row", "mcp"])
def test_private_material_and_the_runs_yaml_stay_out(way, pattern, board, committee, server):
    notes = through(way, committee, server, pattern, board=board)
    for secret in ("Cap is 7M.", "The founder is leaving."):
        assert {speaker(seen) for seen in server.requests if secret in seen.prompt} == {"Maya"}
    assert all("The lease ends in May." in seen.prompt for seen in server.requests)
    assert not any("thresholds" in it.prompt or "jsonl" in it.prompt for it in server.requests)
    assert "Left out notes/maya.md, which is a member's private file." in notes


@pytest.mark.parametrize(("card", "pattern"), [("board.yml", "."), ("committees/b.yml", "notes")])
def test_so_does_that_of_a_committee_that_is_not_sitting(card, pattern, board, committee, server):
    write(card, Path(board).read_text() + "\nfaulty: yes")
    through("--file", committee, server, pattern)
    sent = "\n".join(seen.prompt for seen in server.requests)
    assert "The lease ends" in sent and "Cap is 7M" not in sent and "founder" not in sent


def test_so_does_a_private_record_that_is_read_as_a_web_page(board, committee):
    committee.ask("--committee", board)
    write("out/full.html", committee("show", "last", "--format", "html", "--private").out)
    write("out/notes.md", "Notes")
    notes = attach(["out"], Path.cwd()).notes
    assert notes[0] == "Left out out/full.html, which is a record with private knowledge in it."
    assert "<body" not in extract(Path("out/full.html"), "full.html").text


@pytest.mark.parametrize("format", ["text", "markdown", "html"])
def test_so_do_its_copies_and_earlier_results(format, board, committee, server):
    committee.ask("--committee", board)
    write("full", committee("show", "last", "--format", format, "--private").out)
    write("board.yml.bak", BOARD)
    write("board.json", json.dumps({"members": [{"name": "Ann", "knows": ["Cap is 7M."]}]}))
    server.respond = saying("Cap is 7M.")
    batch = ["batch", write("q.txt", "Should we?"), "--out", "results", "--committee", board]
    assert committee(*batch, *committee.model).code == 0
    server.requests.clear()
    notes = through("--file", committee, server, ".")
    assert server.requests and not any("Cap is 7M" in seen.prompt for seen in server.requests)
    assert "Left out full, which is a record with private knowledge in it." in notes
    assert "Left out results, which holds a batch's results." in notes


@pytest.mark.parametrize(
    ("way", "pattern"),
    [("--file", "earlier"), ("mcp", "earlier/results.csv"), ("batch row", "earlier/results.csv")],
)
def test_a_batchs_results_stay_out_from_inside_its_folder_too(way, pattern, committee, server):
    questions = write("q.txt", "Is the walrus deal off?")
    committee("batch", questions, "--out", "earlier", "--protocol", "solo", *committee.model)
    server.requests.clear()
    notes = through(way, committee, server, pattern)
    assert server.requests and not any("walrus" in seen.prompt for seen in server.requests)
    assert "Left out earlier/results.csv, which is a batch's result." in notes


def test_a_card_that_cannot_be_read_is_left_out_with_a_warning(project):
    write("a.md", "Words.")
    write("card.yml", "knows: [{file: notes.md}")
    attached = attach(["."], project)
    assert [file.name for file in attached.files] == ["a.md"]
    assert attached.notes[-1].startswith("card.yml is not valid YAML, so any private files")


def test_only_the_user_can_share_a_private_file_by_naming_it(board, committee, server):
    for way in ("batch row", "mcp", "--file"):
        assert not [s for s in server.requests if "founder" in s.prompt and speaker(s) != "Maya"]
        notes = through(way, committee, server, "notes/maya.md", board=board)
    assert "founder" in server.requests[-1].prompt
    assert notes == [
        "notes/maya.md is a member's private file. You named it, so every seat gets it."
    ]


def test_a_member_who_knows_a_folder_does_not_get_the_others_cards(board, committee, server):
    through("knows", committee, server, ".")
    [maya] = [seen.prompt for seen in server.requests if speaker(seen) == "Maya"]
    assert "The lease ends" in maya and "Cap is 7M" not in maya


UPPER = "ABCDEFGHIJKLMNOP234567"
JWT = ".".join(base64.urlsafe_b64encode(it).decode() for it in (b'{"alg":1}', b'{"sub":2}', b"sig"))


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("Use {} here.", "sk-proj-" + token(100)),
        ("`{}`", "AIza" + token(35)),
        ("id {}", "AKIA" + token(16, UPPER)),
        ("aws_secret_access_key = {}", token(40)),
        ("({})", "ghp_" + token(36)),
        ("{}", "github_pat_" + token(82)),
        ("pay with {}.", "sk_live_" + token(99)),
        ("{}", "xoxb-123456789012-123456789012-" + token(24)),
        ("postgres://ann:{}@db.internal/shop", "tr0ub4dor"),
        ("Authorization: Bearer {}", JWT),
        ('"api_key": "{}",', token(32)),
        ("DB_PASSWORD={}", "s3cr3t!pass"),
        ('password   = "{}"', "z7Kq92Lm"),
        ('password: "{}"', "#f7K?q92(Lm"),
        ('const password: string = "{}"', "k7Kq92Lm"),
        ("<password>{}</password>", "i7Kq92Lm"),
        ("password: {}", "h7Kq92L"),
        ("password: {}", "Winter=x7Kq92Lm"),
        ('password: "{}"', "x7Kq92Lm{a}"),
        ("AZURE_OPENAI_KEY={}", token(32, "0123456789abcdef")),
        ("**Password:** {}", "Winter2026x"),
        ("x" * 1990 + " {}", "ghp_" + token(36)),
    ],
    ids=lambda text: text[:12],
)
def test_a_secret_is_masked_whole(text, secret):
    assert without_secrets(f"a\n{text.format(secret)}\nb") == f"a\n{text.format('[secret]')}\nb"


@pytest.mark.parametrize("variable", ["WORK_KEY", "PGPASSWORD"])
def test_a_key_of_any_shape_is_masked_if_it_is_in_the_environment(variable, monkeypatch):
    monkeypatch.setenv(variable, "plain-words-for-a-key")
    assert without_secrets("It is plain-words-for-a-key.") == "It is [secret]."


@pytest.mark.parametrize(
    "text",
    [
        "token = base64_text\npassword = read_password2()\nmax_tokens: 10000000",
        "api_key = os.environ['KEY']\nsecret: ${{ secrets.DEPLOY_KEY }}\ntoken = self.utf8.value",
        "commit 9817f58a1b2c3d4e5f60718293a4b5c6d7e8f901, at https://example.org:8080/a@b",
        'token: uint64\npassword = f"{user1}:{word2}"\ncache_key = "user1profile"',
        "Use sk-learn-style-estimators-everywhere. The secret: patience.",
    ],
)
def test_ordinary_code_and_prose_are_left_alone(text):
    assert without_secrets(text) == text
