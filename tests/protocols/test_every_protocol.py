"""What holds for every shipped protocol."""

from pathlib import Path

import pytest

from moollm_committee.specs.library import SHIPPED, Library
from tests.support.command import speaker, write
from tests.support.protocols import PROTOCOLS, arguments, finish


def test_the_shipped_files_are_valid(committee):
    assert committee("validate", SHIPPED, "--json").json["problems"] == []


@pytest.mark.parametrize("name", PROTOCOLS)
def test_it_uses_the_common_inputs_and_has_a_deliverable(committee, server, name):
    write("notes.md", "FILE-MARK")
    given = ["--file", "notes.md", "--option", "OPTION-A", "--option", "OPTION-B"]
    asked = committee.ask(
        *arguments(name), *given, "--rubric", "decision-quality", question="QUESTION-MARK"
    )
    outcome = finish(committee, asked).json
    assert outcome["status"] == "accepted"
    assert outcome["deliberation"]["recommendation"]
    *debate, grading = server.requests
    for mark in ("QUESTION-MARK", "FILE-MARK", "OPTION-B"):
        assert any(mark in seen.prompt for seen in debate)
    assert speaker(grading) == "evaluator"
    assert "## The work to grade\n> " in grading.prompt


@pytest.mark.parametrize("name", PROTOCOLS)
def test_the_dry_run_calls_nothing_and_bounds_the_real_run(committee, server, name):
    manifest = committee.ask(*arguments(name), "--dry-run").json
    assert server.requests == []
    assert finish(committee, committee.ask(*arguments(name))).code == 0
    assert 0 < len(server.requests) <= manifest["calls"] <= manifest["worst_case_calls"]


def test_the_engine_names_no_persona_or_protocol():
    names = {*PROTOCOLS, *Library(Path.cwd()).names("persona")}
    code = "".join(path.read_text() for path in (SHIPPED / "moollm_committee/engine").glob("*.py"))
    assert {"quick", "maya"} <= names and "class Context" in code
    assert {name for name in names if f'"{name}"' in code} == set()
