"""A paid reply is never lost."""

import os
import random
import shutil
import signal
import sqlite3
import threading
import time
from collections import Counter

import pytest

from moollm_committee.journal.store import Journal
from tests.support import processes
from tests.support.command import YES_OR_NO, speaker, write
from tests.support.looking import inquiry, looking, results
from tests.support.protocols import PROTOCOLS, arguments, finish
from tests.support.server import Use

QUICK = ("ask", "Should we?", "--protocol", "quick")


def wait_until(condition, process):
    while not condition() and process.is_alive():
        time.sleep(0.002)


def substance(outcome):
    return {
        key: outcome[key] for key in ("status", "deliberation", "decision", "result", "evaluation")
    }


def test_a_killed_run_resumes_to_the_same_result(committee, server, project, moment):
    chance = random.Random(moment)
    server.respond = lambda seen: {"same_finding": False, "satisfied": False}
    command = ["ask", "Should we?", "--json", "--seed", moment, *committee.model]
    command += arguments(PROTOCOLS[moment % len(PROTOCOLS)])
    whole = finish(committee, committee(*command)).json
    prompts = Counter(seen.prompt for seen in server.requests)
    shutil.rmtree(project / ".committee", ignore_errors=True)
    server.requests.clear()

    server.delay, count = 0.02, chance.randint(1, prompts.total())
    process = processes.start(*command)
    wait_until(lambda: len(server.requests) >= count, process)
    time.sleep(chance.uniform(0, 0.04))
    process.kill()
    process.join()
    state = Journal().state("last")
    replied = sum(map(len, state.replies.values()))
    in_flight = len(state.requests) - replied
    time.sleep(0.05)  # Lets the last requests that it sent arrive.
    before = len(server.requests)

    resumed = finish(committee, committee("resume", "last", "--yes", "--json")).json
    assert resumed["run"] != whole["run"]
    assert substance(resumed) == substance(whole)
    assert len(server.requests) - before == prompts.total() - replied
    repeated = Counter(seen.prompt for seen in server.requests) - prompts
    assert repeated.keys() <= prompts.keys() and repeated.total() <= in_flight


@pytest.fixture
def held(committee, server, project):
    """A run in another process, whose clerk gets no reply until it is set free."""
    free = threading.Event()
    server.respond = lambda seen: (
        free.wait(60) and None if speaker(seen) == "Clerk" and "held" in seen.prompt else None
    )
    process = processes.start(
        "ask", "Should it be held?", *QUICK[2:], *YES_OR_NO, *committee.model, log=project / "log"
    )
    wait_until(lambda: len(server.requests) == 16, process)
    yield process, free
    free.set()
    process.join()


def test_ctrl_c_leaves_a_resumable_run(committee, server, held, project):
    process, free = held
    os.kill(process.pid, signal.SIGINT)
    process.join()
    free.set()
    assert process.exitcode == 130
    assert "committee resume" in (project / "log").read_text()
    assert committee("show", "last", "--json").json["status"] == "interrupted"
    assert (committee("resume", "last").code, len(server.requests)) == (0, 18)


def test_a_run_has_one_writer_and_blocks_no_other(committee, held):
    assert committee("runs", "--json").json[0]["status"] == "running"
    second = committee("resume", "last")
    assert second.code == 2
    assert "in use by another process" in second.err
    assert committee(*QUICK, *committee.model).code == 0
    held[0].kill()
    held[0].join()
    assert committee("runs", "--json").json[1]["status"] == "interrupted"


def test_many_processes_can_make_the_journal_at_once(committee):
    running = [processes.start(*QUICK, "--size", 2, *committee.model) for _ in range(5)]
    for process in running:
        process.join()
    assert [process.exitcode for process in running] == [0] * 5
    assert [it["status"] for it in committee("runs", "--json").json] == ["accepted"] * 5


def test_a_full_disk_is_named_and_the_run_resumes(committee, project):
    process = processes.start(*QUICK, *committee.model, log=project / "log", file_limit=400_000)
    process.join()
    log = (project / "log").read_text()
    assert process.exitcode == 1
    assert "Free some space" in log and "Traceback" not in log
    assert committee("resume", "last", "--json").json["decision"]["counts"]["yes"] == 5


def test_a_home_that_cannot_be_written_is_named_before_any_call(committee, server, monkeypatch):
    monkeypatch.setenv("COMMITTEE_HOME", str(write("a-file", "") / "home"))
    result = committee.ask()
    assert (result.code, server.requests) == (1, [])
    assert "COMMITTEE_HOME" in result.json["error"]["remedy"]


def test_a_newer_journal_is_refused_and_left_alone(committee, home):
    committee(*QUICK, "--size", 2, *committee.model)
    with sqlite3.connect(home / "journal.db") as database:
        database.execute("PRAGMA user_version = 99")
    assert "newer moollm-committee" in committee("runs").err
    assert database.execute("PRAGMA user_version").fetchone() == (99,)


def test_repeated_text_is_stored_once(committee, home):
    write("notes.md", "UNIQUE-MARK " + "filler " * 500)
    for _ in range(2):
        committee(*QUICK, "--file", "notes.md", *committee.model)
    with sqlite3.connect(home / "journal.db") as database:
        dump = "\n".join(database.iterdump())
    assert dump.count("UNIQUE-MARK") == 2  # As the attachment, and as a prompt quotes it.


def test_a_kill_between_lookups_repeats_none(committee, server):
    free, dice = threading.Event(), Use(calculate={"code": "import random\nrandom.random()"})
    respond = looking(dice, dice)
    server.respond = lambda seen: (
        (len(seen.results) == 1 and free.wait(60) and None) or respond(seen)
    )
    process = processes.start("ask", "Is it?", *inquiry(), *committee.model)
    wait_until(lambda: any(seen.results for seen in server.requests), process)
    process.kill()
    process.join()
    free.set()
    [thrown] = results(server)
    assert committee("resume", "last").code == 0
    assert results(server)[0] == thrown != results(server)[1]
    assert len(committee("audit", "last", "--json").json["lookups"]) == 2
