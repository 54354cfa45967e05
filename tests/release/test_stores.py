"""What a release stored opens whole, and goes on without repeating a finished call."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.release.record import DATABASES, FINISHED, KNOWING, PAUSED, WAITING
from tests.support.command import speaker, write


@pytest.fixture(autouse=True)
def stored(release, own_copies, home, project, server):
    shutil.copytree(release / "project", project, dirs_exist_ok=True)
    Path("memory").rename(".committee")
    Path("out").mkdir()
    for name, path in DATABASES.items():
        dump = (release / name).read_text("utf-8")
        dump = dump.replace("<project>", str(project)).replace("<server>", server.url)
        with closing(sqlite3.connect(path.format(home=home))) as database:
            database.executescript(dump)


@pytest.fixture
def runs(committee):
    """Run ids, by question."""
    return {it["question"]: it["run"] for it in committee("runs", "--json").json}


def test_every_run_opens_whole_in_every_form(promised, runs, committee):
    assert runs.keys() == promised["outcomes"].keys() >= {FINISHED, KNOWING, PAUSED, WAITING}
    for question, run in runs.items():
        for format in ("text", "markdown", "html", "json", "yaml"):
            assert question in committee("show", run, "--format", format).out
        assert question in committee("audit", run, "--call", 1).out
        shown, released = committee("show", run, "--json").json, promised["outcomes"][question]
        assert within(released, shown), json.dumps(shown)


def within(released, current):
    if isinstance(released, dict):
        return all(key in current and within(it, current[key]) for key, it in released.items())
    if isinstance(released, list):
        return len(released) == len(current) and all(map(within, released, current))
    return released == current


def test_a_run_keeps_its_file_and_its_private_knowledge(runs, committee, server):
    for name in ("lease.md", "ann.md"):
        Path(name).unlink()
    whole = committee("show", runs[KNOWING], "--private").out
    assert "The bank has called." in whole and "The roof leaks." in whole
    shareable = committee("show", runs[KNOWING]).out
    assert "Ann" in shareable and "The bank has called." not in shareable
    assert committee("follow-up", runs[KNOWING], "Should we sign?").code == 0
    told = {speaker(seen) for seen in server.requests if "The roof leaks." in seen.prompt}
    assert told == {"Ann"}
    assert all("The rent is 4,000." in seen.prompt for seen in server.requests)


def test_a_run_that_was_capped_goes_on_with_what_the_chair_did(runs, committee, server):
    result = committee("resume", runs[PAUSED], "--max-calls", 99)
    assert (result.code, len(server.requests)) == (0, 3 + 2)
    [maya] = [seen.prompt for seen in server.requests if speaker(seen) == "Maya"]
    assert "They pay late." in maya and "Paranoia 4/10" in maya


def test_a_run_at_a_checkpoint_goes_on(runs, committee, server):
    resume = ["resume", runs[WAITING], "--answer", "proceed=yes"]
    assert committee(*resume).code == 4
    assert committee(*resume, "--json").json["result"]["outcome"] == "reconciled"
    assert speaker(server.requests[0]) == "Synthesizer C"


@pytest.mark.parametrize("question", [FINISHED, KNOWING])
def test_a_fork_with_a_new_rubric_pays_only_for_its_grading(question, runs, committee, server):
    fork = committee("fork", runs[question], "--rubric", "technical-plan", "--json").json
    assert [speaker(seen) for seen in server.requests] == ["evaluator"]
    assert fork["status"] == "accepted"
    assert fork["decision"] == committee("show", runs[question], "--json").json["decision"]


def test_a_card_that_is_read_again_keeps_its_private_knowledge(runs, committee, server):
    write("personas/ann.yml", "name: Ann\nvoice: And next year?")
    assert committee("fork", runs[KNOWING], "--card", "ann").code == 0
    [ann] = [seen.prompt for seen in server.requests if speaker(seen) == "Ann"]
    assert all(it in ann for it in ("And next year?", "The bank has called.", "The roof leaks."))


def test_a_batch_pays_only_for_what_it_had_not_finished(committee, server):
    batch = ["batch", "questions.csv", "--out", "out", "--committee", "board.yml", "--json"]
    summary = committee(*batch, *committee.model).json
    asked = [(speaker(seen), "Should we hire?" in seen.prompt) for seen in server.requests]
    assert sorted(asked) == [
        ("Ann", True),
        ("Ben", True),
        ("evaluator", False),
        ("evaluator", True),
    ]
    assert (summary["status"], summary["spent"]["calls"], summary["notes"]) == ("finished", 9, [])
    accuracy = summary["arms"][0]["accuracy"]
    assert (accuracy["correct"], accuracy["scored"]) == (1, 3)
    assert "Which way should the crane go?" in Path("out/report.html").read_text("utf-8")


def test_a_graph_is_found_by_its_question_and_grows(promised, committee):
    assert within(promised["graph"], committee("graph", "export").json)
    assert promised["graph"]["nodes"][0]["text"] in committee("graph", "show").out
    committee.ask("--protocol", "adversaria", question="We should move to Postgres.")
    graphs = promised["graph"], committee("graph", "export").json
    old, new = ({(node["id"], node["text"]) for node in it["nodes"]} for it in graphs)
    assert old < new


def test_a_lesson_can_be_accepted_and_reaches_its_seat(promised, committee, server):
    assert within(promised["lessons"], committee("lessons", "--json").json)
    lesson = next(it for it in promised["lessons"] if it.get("for") == "advocate")
    assert committee("lessons", "accept", lesson["id"]).code == 0
    committee.ask("--protocol", "adversaria", question="We should hire.")
    assert {speaker(s) for s in server.requests if lesson["action"] in s.prompt} == {"Advocate"}


def test_minutes_reach_the_next_meeting(committee, server):
    [book] = Path(".committee/minutes").iterdir()
    [earlier] = json.loads(book.read_text("utf-8"))["minutes"]
    committee.ask("--protocol", "roberts-rules")
    assert earlier["decision"] in server.requests[0].prompt
