import json
import os
import subprocess
import sys
from datetime import date

import pytest

from moollm_committee.errors import InputError, StorageError
from moollm_committee.project.memory import storage
from moollm_committee.project.memory.store import recall, remember, topics
from moollm_committee.rules.graph import extend
from moollm_committee.specs.protocols.types import COLLECTIONS

THESIS = extend(None, {"by": "advocate", "nodes": [{"type": "claim", "text": "Move."}]})


def attacked(text):
    weakness = {"type": "weakness", "text": text, "target": "n1"}
    return extend(THESIS, {"by": "adversary", "nodes": [weakness]})


def test_recall_from_a_new_project_is_empty_and_creates_nothing(project):
    empty = {name: recall(project, name, "key") for name in COLLECTIONS}
    assert empty == {"graph": extend(None, None), "lessons": [], "minutes": []}
    assert topics(project) == list(project.iterdir()) == []


def test_the_latest_minutes_come_oldest_first_and_once_for_each_run(project):
    for number in (1, 2, 3, 4, 4, 1):
        remember(project, "minutes", "board", {"motion": number}, run=f"run{number}")
    assert recall(project, "minutes", "board") == [
        {"motion": n, "date": date.today().isoformat(), "run": f"run{n}"} for n in (2, 3, 4)
    ]


def test_any_text_is_a_key_of_its_own(project):
    keys = [
        "",
        "..",
        "../../x",
        "a/b",
        "a b",
        "A B",
        "nul",
        "委员会",
        "董事会",
        "\0\ud800",
        "x" * 999,
    ]
    for key in keys:
        remember(project, "minutes", key, {"motion": key}, run="run")
    assert [recall(project, "minutes", key)[0]["motion"] for key in keys] == keys
    assert len(list((project / ".committee/minutes").iterdir())) == len(keys)


def test_a_graph_comes_back_as_it_was_left(project):
    graph = attacked("Lock-in.")
    for _ in range(2):
        remember(project, "graph", "Move?", graph, run="run")
    assert recall(project, "graph", "Move?") == graph


def test_two_runs_from_one_graph_both_keep_their_arguments(project):
    remember(project, "graph", "Move?", attacked("Lock-in."), run="one")
    remember(project, "graph", "Move?", attacked("Cost."), run="two")
    nodes = recall(project, "graph", "Move?")["nodes"]
    assert {n["id"]: n["text"] for n in nodes} == {"n1": "Move.", "n2": "Lock-in.", "n3": "Cost."}


def test_topics_end_with_the_one_changed_last(project):
    for topic, graph in [("a", THESIS), ("b", THESIS), ("a", attacked("Cost."))]:
        remember(project, "graph", topic, graph, run="run")
    assert topics(project) == ["b", "a"]


def test_processes_that_write_at_once_lose_nothing(project):
    script = """
import pathlib, sys
from moollm_committee.project.memory.store import remember
for n in range(15):
    remember(pathlib.Path.cwd(), "minutes", "board", {}, run=f"{sys.argv[1]}{n}")
"""
    writers = [subprocess.Popen([sys.executable, "-c", script, n], cwd=project) for n in "abc"]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    assert (
        len(json.loads(storage.keyed_path(project, "minutes", "board").read_text())["minutes"])
        == 45
    )


def test_a_failed_write_leaves_the_old_file_whole(project, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    remember(project, "graph", "Move?", THESIS, run="one")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(StorageError, match="No space left"):
        remember(project, "graph", "Move?", attacked("Cost."), run="two")
    assert recall(project, "graph", "Move?") == THESIS


def test_a_writer_that_cannot_get_the_lock_is_told(project, monkeypatch):
    monkeypatch.setattr(storage, "LOCK_SECONDS", 0)
    with storage.locked(project), pytest.raises(StorageError, match="Another process"):
        remember(project, "minutes", "board", {}, run="run")


@pytest.mark.parametrize(
    ("before", "after", "cause"),
    [
        ('"format": 1', '"format": 2', "Upgrade"),
        ('"format": 1,', "", "malformed"),
        ("{", "[", "malformed"),
        ('"seq": 1', '"seq": "one"', r"nodes\[0\].seq"),
        ('"source": "n2"', '"source": "n9"', 'missing node "n9"'),
    ],
)
def test_a_newer_or_malformed_file_is_refused_and_kept(project, before, after, cause):
    remember(project, "graph", "Move?", attacked("Cost."), run="one")
    path = storage.keyed_path(project, "graphs", "Move?")
    path.write_text(edited := path.read_text().replace(before, after))
    with pytest.raises(StorageError, match=cause):
        remember(project, "graph", "Move?", attacked("Lock-in."), run="two")
    assert path.read_text() == edited


def test_a_protocols_mistakes_are_named(project):
    with pytest.raises(InputError, match='Did you mean "minutes"'):
        recall(project, "minute", "board")
    with pytest.raises(InputError, match="a value that it cannot keep"):
        remember(project, "lessons", "", ["Be careful."], run="run")
