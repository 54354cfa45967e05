"""What earlier versions stored opens whole, and goes on. Never regenerate a fixture."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.command import speaker

FORMATS = sorted(Path(__file__).with_name("fixtures").glob("format-*"))


@pytest.fixture(autouse=True, params=FORMATS, ids=lambda path: path.name)
def stored(request, home, project):
    shutil.copytree(request.param, project, dirs_exist_ok=True)
    Path("store").rename(".committee")
    Path("out").mkdir()
    for dump, path in [("journal.sql", home / "journal.db"), ("batch.sql", "out/batch.db")]:
        with closing(sqlite3.connect(path)) as database:
            database.executescript(Path(dump).read_text("utf-8"))


@pytest.fixture
def runs(committee):
    """Run ids, by question."""
    return {it["question"]: it["run"] for it in committee("runs", "--json").json}


def test_every_run_opens_in_every_form(runs, committee):
    assert len(runs) == 3
    for question, run in runs.items():
        for format in ("text", "markdown", "html", "json"):
            assert question in committee("show", run, "--format", format).out
        assert question in committee("audit", run, "--call", 1).out
    finished = committee("show", runs["Should we finish?"], "--json").json
    assert (finished["status"], finished["decision"]["counts"]["yes"]) == ("accepted", 2)


def test_a_run_that_was_capped_goes_on_with_what_the_chair_did(runs, committee, server):
    result = committee("resume", runs["Should we pause?"], "--max-calls", 99, *committee.model)
    assert (result.code, len(server.requests)) == (0, 3 + 2)
    [maya] = [seen.prompt for seen in server.requests if speaker(seen) == "Maya"]
    assert "They pay late." in maya and "Paranoia 4/10" in maya


def test_a_run_at_a_checkpoint_goes_on(runs, committee, server):
    resume = ["resume", runs["Why does it wait?"], "--answer", "proceed=yes", *committee.model]
    assert committee(*resume).code == 4
    assert committee(*resume, "--json").json["result"]["outcome"] == "reconciled"
    assert speaker(server.requests[0]) == "Synthesizer C"


def test_a_batch_knows_its_finished_rows_and_pays_only_for_the_rest(committee, server):
    batch = ["batch", "questions.csv", "--out", "out", "--committee", "board.yml", "--json"]
    summary = committee(*batch, *committee.model).json
    assert ["Should we hire?" in seen.prompt for seen in server.requests] == [True] * 3
    assert (summary["spent"]["calls"], summary["notes"]) == (9, [])
    accuracy = summary["arms"][0]["accuracy"]
    assert (accuracy["correct"], accuracy["scored"]) == (1, 3)


def test_a_graph_is_found_by_its_question_and_grows(committee):
    before = committee("graph", "export").json
    assert (len(before["nodes"]), len(before["edges"])) == (9, 7)
    committee.ask("--protocol", "adversaria", question="We should move to Postgres.")
    after = committee("graph", "export").json
    old, new = ({(node["id"], node["text"]) for node in it["nodes"]} for it in (before, after))
    assert old < new


def test_a_lesson_can_be_accepted_and_reaches_its_seat(committee, server):
    assert committee("lessons", "accept", "491e7cd9").code == 0
    committee.ask("--protocol", "adversaria", question="We should hire.")
    taught = {speaker(s) for s in server.requests if "Birch kelp harbor amber atlas" in s.prompt}
    assert taught == {"Advocate"}


def test_minutes_reach_the_next_meeting(committee, server):
    committee.ask("--protocol", "roberts-rules")
    assert "Umber kelp pearl xenon quill amber dune." in server.requests[0].prompt
