"""A run with a workspace or with large files: what it may reach, and what a change does to it."""

import json
import os
from io import BytesIO
from pathlib import Path

import pytest
from PIL import Image

from moollm_committee import deliberate
from moollm_committee.errors import InputError
from moollm_committee.mcp_server.policy import ServerPolicy
from moollm_committee.runs import Client
from tests.support.command import speaker, write
from tests.support.debates import on
from tests.support.filling import prose
from tests.support.looking import LEASE, READ, RENT, greedy, inquiry, looking, office, results
from tests.support.server import Status, Use

BOARD = """
    members:
      - {card: maya}
      - {card: frankie, knows: [The cap is seven million., {file: notes/frankie.md}]}
    """


def lookups(committee):
    return committee("audit", "last", "--json").json["lookups"]


def test_the_tools_reach_nothing_that_is_secret_private_or_outside(committee, server, project):
    hidden = {
        ".env": "PLUM=1",
        "build/out.txt": "plum",
        "notes/frankie.md": "plum",
        "out/proposal-A.md": "plum",
        ".dev/proposals/a.md": "plum",
        "drafts/old.md": "plum",
    }
    for name, text in (hidden | {".gitignore": "build/\n", "open.md": "A plum is open."}).items():
        write(name, text)
    Path("link.md").symlink_to("notes/frankie.md")
    names = [*hidden, "link.md", "board.yml"]
    reads = (("read_file", {"path": name}) for name in names)
    server.respond = looking(Use(*reads, search={"query": "plum million"}))
    flags = ("--committee", write("board.yml", BOARD), "--exclude", "drafts", "--out", "out")
    committee.ask(*inquiry(lookups=20), "--workspace", ".", *flags)
    *read, found = lookups(committee)
    assert [it["failed"] for it in read] == [True] * len(names)
    assert [passage["file"] for passage in found["passages"]] == ["open.md"]


def test_what_earlier_runs_wrote_is_searched_if_it_is_the_workspace(committee, server):
    write(".dev/proposals/plan.md", "A plum.")
    server.respond = looking(Use(search={"query": "plum"}))
    committee.ask(*inquiry(), "--workspace", ".dev/proposals")
    assert "A plum." in results(server)[0]


def test_a_batchs_seats_cannot_look_up_its_answers(committee, server):
    questions = write("q.csv", "question,expected\nIs the plum ripe?,yes\n")
    write("orchard.md", "The plum is green.")
    server.respond = looking(Use(search={"query": "plum"}))
    committee("batch", questions, "--out", "out", *committee.model, *inquiry(), "--workspace", ".")
    assert [passage["file"] for passage in lookups(committee)[0]["passages"]] == ["orchard.md"]


def test_a_batch_asks_again_for_another_workspace(committee, server):
    batch = ("batch", write("q.txt", "Is it?"), "--out", "out", *committee.model, *inquiry())
    for flags, calls in ((office(), 4), (office(), 4), (("--workspace", "office/terms"), 8)):
        committee(*batch, *flags)
        assert len(server.requests) == calls


def test_a_batch_compares_with_and_without_lookups(committee, server):
    arms = ("--protocol", "quick", "--compare", "solo,max_lookups=0", *office())
    result = committee(
        "batch", write("q.txt", "Is it?"), "--out", "out", *committee.model, *arms, "--json"
    )
    assert (result.code, len(result.json["arms"])) == (0, 3)


def test_an_mcp_servers_tools_go_to_the_protocols_that_can_use_them(server, project, home):
    write(home / "config.yml", "tools: {web: {url: 'http://127.0.0.1/mcp'}}")
    policy = ServerPolicy(project, on(server, tools=["web"]))
    assert policy.plan(Client(), {"question": "Is it?"}).servers == ("web",)
    asked = {"question": "Is it?", "protocol": inquiry("[calculate]")[1], "size": 2}
    assert policy.plan(Client(), asked).servers == ()


def test_python_takes_a_workspace(server):
    office()
    server.respond = lambda seen: READ if seen.tools and not seen.results else None
    assert deliberate("Is it?", **on(server, workspace=Path("office"))).status == "accepted"
    assert "4,000" in results(server)[0]


@pytest.mark.parametrize("path", ["..", "/", "~", "away"])
def test_an_mcp_client_cannot_leave_the_folder(server, project, path):
    Path("away").symlink_to(project.parent)
    policy = ServerPolicy(project, on(server))
    with pytest.raises(InputError, match="lies outside"):
        policy.plan(Client(), {"question": "Is it?", "workspace": path})
    assert policy.plan(Client(), {"question": "Is it?", "workspace": "."}).workspace.root == "."


@pytest.mark.parametrize(
    ("path", "cause"),
    [("nowhere", "does not exist"), ("office/staff.txt", "--file"), (".ssh", "may hold secrets")],
)
def test_a_bad_workspace_is_refused_before_any_call(committee, server, path, cause):
    office(), write(".ssh/notes", "")
    result = committee.ask("--workspace", path)
    assert (result.code, server.requests) == (2, []) and cause in result.err


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("loop", "does not exist"),
        ("loop/inside", "does not exist"),
        ("~nobody-of-this-name", "does not exist"),
        ("x" * 300, "does not exist"),
        (".committee", "own records"),
        ("results", "own records"),
    ],
)
def test_a_dry_run_refuses_a_workspace_that_could_not_be_indexed(committee, path, cause):
    write(".committee/notes", ""), write("results/batch.db", "")
    Path("loop").symlink_to("loop")
    result = committee.ask("--workspace", path, "--dry-run")
    assert result.code == 2 and cause in result.err


def test_the_home_of_an_unknown_user_is_an_ordinary_name(committee):
    write("~nobody-of-this-name/notes/a.txt", "A note.")
    paths = ("--workspace", "~nobody-of-this-name/notes", "--out", "~nobody-of-this-name/out")
    assert committee.ask(*paths, "--protocol", "solo").code == 0
    assert any(Path("~nobody-of-this-name/out").iterdir())


def test_a_protocol_that_could_not_use_it_is_refused(committee):
    result = committee.ask(*inquiry("[calculate]"), *office())
    assert result.code == 2 and "tools: all" in result.err


def test_indexing_shows_progress_and_names_what_it_leaves_out(committee):
    flags = office()
    write("office/.env", "A=1")
    result = committee("ask", "Is it?", *committee.model, *inquiry(), *flags)
    assert (
        "indexing the workspace" in result.err and "Left out of the workspace: .env" in result.err
    )


def test_a_resume_repeats_no_lookup_and_tells_of_a_change(committee, server):
    flags, respond = office(), looking(READ, then={"citations": [RENT]})
    server.respond = lambda seen: Status(400, "Not now.") if seen.results else respond(seen)
    assert committee.ask(*inquiry(), *flags).code == 1
    failed = server.requests[-1] if server.requests[-1].results else server.requests[-2]
    write("office/terms/lease.md", "The rent has doubled.")
    server.respond, server.requests = respond, []
    result = committee("resume", "last", "--json").json
    assert server.requests[0].body == failed.body and len(lookups(committee)) == 1
    assert result["result"]["look"][0]["citations"][0]["found"]
    assert "changed since this run began, including terms/lease.md" in result["notes"][-1]


def test_a_fork_reuses_lookups_and_says_if_the_files_have_changed(committee, server):
    server.respond = looking(READ)
    first = committee.ask(*inquiry(), *office()).json["run"]

    def fork(*flags):
        result = committee("fork", first, "--json", *flags).json
        told = " ".join(note for note in result["notes"] if "changed" in note)
        return result["usage"]["calls"], told, lookups(committee)[0]["passages"][0]["text"]

    assert fork("--max-revisions", 1) == (0, "", LEASE.strip())
    write("office/staff.txt", "Ten people.")
    assert "in no file that a seat read" in fork("--max-revisions", 1)[1]
    write("office/terms/lease.md", "The rent has doubled.")
    calls, told, read = fork("--max-revisions", 1)
    assert (calls, read) == (0, LEASE.strip()) and f"run {first}, including terms/lease.md" in told
    assert "including terms/lease.md" in committee("fork", "last", "--size", 2).err
    calls, told, read = fork("--from", 1)
    assert (calls, read) == (5, "The rent has doubled.") and told and "kept" not in told
    assert "changed" not in committee("fork", first, "--workspace", "office/terms").err


def test_a_fork_with_another_workspace_or_bound_asks_again(committee, server):
    first = committee.ask(*inquiry(), *office()).json["run"]
    for flags in (("--workspace", "office/terms"), ("--max-lookups", 1)):
        assert committee("fork", first, "--json", *flags).json["usage"]["calls"] >= 2


def test_a_fork_from_another_folder_keeps_the_workspace(committee, server, monkeypatch):
    server.respond = looking(READ)
    committee.ask(*inquiry(), *office())
    monkeypatch.chdir("office/terms")
    committee("fork", "last", "--from", 1)
    assert not lookups(committee)[0]["failed"]


@pytest.mark.parametrize("out", [(), ("--out", "results"), ("--out", ".")])
def test_a_fork_sees_nothing_that_was_kept_from_its_parent_or_written_by_it(
    committee, server, monkeypatch, out
):
    office()
    write("office/frankie.md", "It is a plum.")
    write(
        "committees/other.yml",
        "members: [maya, {card: frankie, knows: [{file: ../office/frankie.md}]}]",
    )
    server.respond = lambda seen: {"analysis": "It is a plum."}
    written = committee.ask("--protocol", "adversarial-proposal", "--workspace", ".", *out).json[
        "files"
    ]
    assert any("plum" in Path(file).read_text() for file in written)
    monkeypatch.chdir("office")
    server.respond = lambda seen: (
        None if seen.results or not seen.tools else Use(search={"query": "plum"})
    )
    assert "has changed" not in committee("fork", "last", "--from", 1).err
    assert {it["output"] for it in lookups(committee)} == {"No file holds these words."}


def test_a_fork_says_if_an_attached_file_has_changed(committee):
    committee.ask(*inquiry(), "--file", write("lease.md", LEASE))
    os.utime(write("lease.md", "The rent has doubled."), (2**32, 2**32))
    notes = committee("fork", "last", "--max-revisions", 1, "--json").json["notes"]
    assert any("lease.md has changed" in note for note in notes)


class TestFilesTooLargeForTheWindow:
    @pytest.fixture
    def flags(self, home):
        write(home / "config.yml", "aliases: {openai/mock: {model: openai/mock, window: 30000}}")
        long = write("long.md", prose(200_000).replace(". ", ".\n") + f"\n{LEASE}")
        return "--file", long, "--file", write("brief.md", "Nine people work here.")

    def test_the_plan_says_which_are_shown_whole(self, committee, flags):
        plan = committee("ask", "Is it?", *committee.model, *flags, "--dry-run")
        assert "Shown whole: brief.md. Only searched: long.md." in plan.out + plan.err

    def test_the_rest_are_searched_and_cited(self, committee, server, flags):
        cited = {"citations": [RENT | {"file": "long.md"}]}
        server.respond = looking(Use(search={"query": "rent"}), then=cited)
        maya, frankie = committee.ask(*inquiry(), *flags).json["result"]["look"]
        assert [it["citations"][0]["found"] for it in (maya, frankie)] == [True, False]
        assert all("Nine people" in it.prompt and len(it.prompt) < 9_000 for it in server.requests)

    def test_without_lookups_they_are_still_refused(self, committee, flags):
        result = committee.ask(*flags, "--max-lookups", 0)
        assert result.code == 2 and "long.md" in result.err


def test_no_request_about_a_large_workspace_is_large(committee, server):
    write("big/log.txt", prose(400_000).replace(". ", ".\n"))
    server.respond = greedy(Use(read_file={"path": "log.txt"}))
    assert committee.ask("--workspace", "big", "--protocol", "adversarial-proposal").code == 0
    assert 50_000 < max(len(json.dumps(seen.body)) for seen in server.requests) < 100_000


class TestPictures:
    @pytest.fixture
    def flags(self):
        Image.new("RGB", (4, 4)).save(data := BytesIO(), "PNG")
        Path("plan.png").write_bytes(data.getvalue())
        return "--file", "plan.png"

    def test_each_seat_is_shown_one_in_a_run_and_in_its_fork(self, committee, server, flags):
        assert committee.ask("--protocol", "quick", *flags).code == 0
        assert committee("fork", "last", "--from", 1).code == 0
        assert "evaluator" in map(speaker, server.requests)
        assert all("data:image/png;base64,iVBOR" in json.dumps(it.body) for it in server.requests)

    @pytest.mark.parametrize("model", ["openai/gpt-3.5-turbo", "local"])
    def test_a_model_that_cannot_see_is_refused(self, committee, server, flags, model):
        result = committee.ask(*flags, "--seat", f"vic={model}")
        assert (result.code, server.requests) == (2, [])
        assert "cannot see pictures, such as plan.png" in result.err

    def test_one_cannot_be_private(self, committee, flags):
        board = write("board.yml", "members: [joe, {card: maya, knows: [{file: plan.png}]}]")
        assert "plan.png is a picture" in committee.ask("--committee", board).err
