"""Forks and trials are listed under the run that they came from."""

import os
import sqlite3
from contextlib import closing

import pytest

from moollm_committee.journal.index import Index
from moollm_committee.reports import run_list
from tests.tuning.test_calibration import deadlock, members


@pytest.fixture
def family(committee, server):
    """A run with two trials, then another run, then a fork of the first and a fork of that."""
    server.respond = members(deadlock)
    first = committee.ask("--protocol", "quick", question="First?").json["run"]
    trials = committee("calibrate", "--iterations", 2, "--json").json["trials"]
    assert committee("show", "last", "--json").json["run"] == first
    other = committee.ask("--protocol", "solo", question="Second?").json["run"]
    fork = committee("fork", first, "--rubric", "none", "--out", "trials/mine", "--json").json[
        "run"
    ]
    again = committee("fork", "last", "--rubric", "technical-plan", "--json").json["run"]
    return [first, *(it["run"] for it in trials), fork, again, other]


def test_each_stands_under_its_run_and_says_what_it_is(family, committee):
    rows = committee("runs").out.splitlines()[1:]
    assert [row.split()[0] for row in rows] == family
    assert [row.rpartition("  ")[2] for row in rows] == [
        "First?",
        "└ trial: Maya paranoia 7",
        "└ trial: Maya stubbornness 6, Maya paranoia 7",
        "└ fork: First?",
        "└─ fork: First?",
        "Second?",
    ]
    assert not any("paused" in row for row in rows)

    latest = committee("runs", "--limit", 1).out.splitlines()[1:]
    assert [row.split()[0] for row in latest] == [family[0], *family[3:5]]

    listed = committee("runs", "--json").json  # Flat and newest first, as it was released.
    assert [it["run"] for it in listed] == [family[n] for n in (4, 3, 5, 2, 1, 0)]
    assert (listed[4]["parent"], listed[4]["trial"]) == (family[0], "Maya paranoia 7")


def test_a_narrow_terminal_still_shows_what_each_is(family, committee, monkeypatch):
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    monkeypatch.setattr(os, "environ", os.environ | {"COLUMNS": "80"})
    shown = committee("runs").out
    assert "└ trial: Maya paranoia 7\n" in shown
    assert max(map(len, shown.splitlines())) <= 80


@pytest.mark.parametrize(
    "folder", ["/h", "C:\\\\Users\\\\ann", None], ids=["short", "windows", "long"]
)
def test_a_journal_of_format_1_lists_the_same(folder, family, home):
    def listed():
        with closing(Index()) as index:
            return [
                (depth, it._replace(trial=it.trial and set(it.trial.split(", "))))
                for depth, it in index.families()
            ]

    before = listed()
    with closing(sqlite3.connect(home / "journal.db")) as database:
        if folder:  # Only a long path is stored apart from its event.
            separator = "/" if folder == "/h" else "\\\\"
            out = separator.join([folder, "trials", "0123456789"])
            database.execute(
                "UPDATE events SET data = json_set(data, '$.plan.out', json(?)) "
                "WHERE seq = 1 AND json_extract(data, '$.trial') IS NOT NULL",
                [f'"{out}"'],
            )
        database.executescript(
            "DROP TABLE forks; PRAGMA user_version = 1;"
            "UPDATE events SET data = json_remove(data, '$.trial') WHERE seq = 1;"
        )
    assert listed() == before


def test_listing_does_not_read_through_the_journal(home):
    index = Index()
    with index._database() as database:
        runs = ((f"{n:010}",) for n in range(20_000))
        database.executemany(
            "INSERT INTO runs VALUES (NULL, ?, 0, 'Q', '', '', 'paused', '')", runs
        )
        database.execute(
            "INSERT INTO forks SELECT id, '0000000000', 'x' FROM runs WHERE number % 2 = 0"
        )
        steps = []
        database.set_progress_handler(lambda: steps.append(1), 1_000)
    rows = list(run_list.rows(index.families(20), brief=True))
    assert (len(rows), index.find("last"), index.trials("0000000002")) == (21, "0000019998", [])
    assert len(steps) < 10  # A scan takes several instructions for each run.
    index.close()
