"""`committee graph` and `committee lessons`, on a project's store."""

import json

import pytest
from click.testing import CliRunner

from moollm_committee.cli.commands.graph import graph
from moollm_committee.cli.commands.lessons import lessons
from moollm_committee.errors import InputError
from moollm_committee.project.memory.store import recall, remember
from moollm_committee.rules.graph import extend


def run(command, *arguments):
    result = CliRunner().invoke(
        command, arguments, catch_exceptions=False, color=True, help_option_names=["-h", "--help"]
    )
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture
def two_topics(project):
    for topic in ("Rewrite in Go?", "Rewrite in Rust?"):
        reply = {"by": "advocate", "nodes": [{"text": f"{topic} \x1b[2J"}]}
        remember(project, "graph", topic, extend(None, reply), run="run")


def test_show_takes_the_latest_topic_or_part_of_one(two_topics):
    assert r"claim by advocate: Rewrite in Rust? \x1b[2J" in run(graph, "show")
    assert json.loads(run(graph, "show", "--topic", "go", "--json"))["topic"] == "Rewrite in Go?"


@pytest.mark.parametrize(("topic", "cause"), [("rewrite", "several topics"), ("zig", "no topic")])
def test_an_unclear_topic_lists_the_choices(two_topics, topic, cause):
    with pytest.raises(InputError, match=f'(?s){cause}.*"Rewrite in Go'):
        run(graph, "show", "--topic", topic)


def test_a_project_without_graphs_or_lessons_says_so(project):
    with pytest.raises(InputError, match="no argument graph"):
        run(graph, "export")
    with pytest.raises(InputError, match="no lessons"):
        run(lessons, "accept", "a1")
    assert run(lessons) == "No lessons yet.\n"
    assert json.loads(run(lessons, "--json")) == list(project.iterdir()) == []


@pytest.mark.parametrize("options", [[], ["--json"], ["--format", "APX"]])
def test_an_export_can_be_labelled(two_topics, project, options):
    (project / "exported").write_text(run(graph, "export", *options))
    assert json.loads(run(graph, "label", "exported", "--json")) == {"labels": {"n1": "IN"}}
    assert run(graph, "label", "exported") == "IN         n1 (never attacked)\n"


def test_lessons_are_listed_accepted_and_dropped(project):
    lesson = {"trigger": "when caching", "action": "measure \x1b[2J"}
    remember(project, "lessons", "", [lesson], run="run")
    assert r"when caching: measure \x1b[2J" in run(lessons)
    (name,) = (each["id"] for each in json.loads(run(lessons, "--json")))
    assert run(lessons, "accept", name[:3]).startswith(f"{name}  accepted")
    assert recall(project, "lessons", "") == [lesson]
    assert json.loads(run(lessons, "--json", "drop", name))[0]["status"] == "dropped"
    assert recall(project, "lessons", "") == []
